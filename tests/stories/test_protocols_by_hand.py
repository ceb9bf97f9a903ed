"""Each protocol's steps as an agent takes them from its prose: no verb, and a commit at each."""

import json
import shutil

import pytest

from support import INDEX, PHASE, PROGRESS, STATE, TRACKER, Repo

pytestmark = pytest.mark.slow

DAY = "2026-05-04"
WIKI = ".memory/wiki"
TEAM = ".serena/memories/ouroboros"
NAMELESS_AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture
def adopt(tmp_path):
    def adopted(*options):
        repo = Repo.create(tmp_path / "bakery")
        repo.write("test.sh", "echo '4 passed'\n")
        repo.continuity("init", "--verify", "sh test.sh", *options)
        repo.commit("Adopt", agent="lead")
        return repo

    return adopted


def step(repo, agent, files=None):
    """Writes whole files, and commits all through the hooks. Returns what they said."""
    for path, text in (files or {}).items():
        repo.write(path, text)
    return repo.commit(agent=agent).output


def fields(prefix, **values):
    return "".join(f"{prefix}**{key.replace('_', ' ')}**: {text}\n" for key, text in values.items())


def sections(*titles_and_bodies):
    return "".join(f"\n## {title}\n{body}\n" for title, body in titles_and_bodies)


def table(header, *rows):
    rule = "|".join("---" for _ in header.split("|"))
    return "".join(f"| {line} |\n" for line in (header, rule, *rows))


def claimed(task, path):
    return f"[/] {task} [!]\n    - files: {path}"


def track_specs(repo):
    head = fields("", Project="Bakery", Last_updated=DAY, Overall="0/3 specs (0%)")
    shards = table("# | Shard | IA Spec | BE Spec | FE Spec", "00 | orders | ❌ | ❌ | ❌")
    body = sections(("Shard Spec Status", shards), ("Spec Completion Tracking", "- (none yet)"))
    step(repo, "lead", {TRACKER: f"# Spec Pipeline Progress\n\n{head}{body}"})
    step(repo, "lead", {f"{WIKI}/specs/ia/00-orders.md": "An order is for one loaf.\n"})
    repo.replace(TRACKER, "orders | ❌", "orders | ✅")
    repo.replace(TRACKER, "0/3 specs (0%)", "1/3 specs (33%)")
    step(repo, "lead")
    repo.replace(TRACKER, "❌", "✅")
    repo.replace(TRACKER, "1/3 specs (33%)", "3/3 specs (100%)")
    assert "error[spec-not-written]" in repo.commit(agent="lead", status=1).output
    step(
        repo, "lead", {f"{WIKI}/specs/{layer}/00-orders.md": "Loaves.\n" for layer in ("be", "fe")}
    )
    repo.replace(TRACKER, "(none yet)", "✅ Shard 00: orders")
    step(repo, "lead")


def generate_progress(repo, own_file):
    head = fields("", Project="Bakery", Last_updated=DAY, Overall="0/2 slices (0%)")
    row = "Phase 1: Orders | not-started | 0/2 | [→](phases/phase-01.md)"
    phases = sections(("Phases", table("Phase | Status | Progress | Link", row)))
    slices = (
        "- [ ] **Slice 1**: Order a loaf (M)\n  - [ ] Contract: the order's schema\n"
        "  - [ ] `BE` Store an order\n    - [ ] Count the loaves\n  - [ ] `FE` Order form\n"
        "  - [ ] `QA` Order tests\n  → [log](../slices/phase-01-slice-01.md)\n\n"
        "- [ ] **Slice 2**: Cancel (S)\n  - [ ] The loaf is back on sale"
    )
    status = fields("", Status="not-started", Progress="0/2 slices")
    # One commit, since the index counts the boxes of the phase file.
    repo.write(INDEX, f"# Implementation Progress\n\n{head}{phases}")
    step(repo, "lead", {PHASE: f"# Phase 1: Orders\n\n{status}{sections(('Slices', slices))}"})
    body = sections(
        ("Acceptance Criteria", "- [ ] Stored\n- [ ] Shown\n- [ ] Priced"),
        ("Implementation Notes", ""),
        ("Files Changed", ""),
    )
    status = fields("", Status="not-started", Complexity="M")
    step(repo, "lead", {own_file: f"# Phase 1 / Slice 1: Order a loaf\n\n{status}{body}"})
    names = ("patterns", "blockers", "decisions")
    step(repo, "lead", {f"{WIKI}/{name}.md": f"# {name.title()}\n" for name in names})


def work_in_turn(repo):
    def claim(agent, task, path, mark=" "):
        repo.replace(PHASE, f"[{mark}] {task}", claimed(task, path))
        assert "tdd-order" not in step(repo, agent)

    def finish(agent, task, path):
        repo.append(path)
        repo.replace(PHASE, claimed(task, path), f"[x] {task}")
        step(repo, agent)

    tests = ("QA", "`QA` Order tests", "tests/orders.test.ts")
    back = ("BE", "`BE` Store an order", "src/orders/[id].ts")
    front = ("FE", "`FE` Order form", "src/form.tsx")
    repo.replace(PHASE, "[ ] Contract", "[x] Contract")
    step(repo, "lead", {"src/contracts/order.ts": "export {}\n"})
    claim(*tests)
    finish(*tests)
    claim(*back)
    claim(*front)
    repo.replace(PHASE, claimed(*front[1:]), f"[ ] {front[1]}")  # Its agent has crashed.
    step(repo, "lead")
    claim(*front)
    repo.replace(PHASE, "[ ] Count", "[x] Count")
    finish(*back)
    finish(*front)
    claim(*tests, mark="x")
    claim("lead", *back[1:], mark="x")  # The correction loop.
    finish(*back)
    finish(*tests)


def close_slice(repo, own_file):
    repo.replace(own_file, "[ ]", "[x]")
    step(repo, "lead")
    # One commit, since the counts follow from the slice's box.
    repo.replace(PHASE, "[ ] **Slice 1**: Order a loaf (M)", "[x] **Slice 1**: Order a loaf (M)")
    repo.replace(PHASE, "loaf (M)", f"loaf (M) ✅ {DAY}")
    for path in (PHASE, INDEX):
        repo.replace(path, "not-started", "in-progress")
        repo.replace(path, "0/2", "1/2")
    repo.replace(INDEX, "(0%)", "(50%)")
    step(repo, "lead")
    repo.append(own_file, "- src/form.tsx\n")
    step(repo, "lead")


def keep_records(repo):
    def record(name, heading, **values):
        repo.append(f"{WIKI}/{name}.md", f"\n### {heading} ({DAY})\n{fields('- ', **values)}")
        return step(repo, "lead")

    repo.append(f"{WIKI}/blockers.md", "\n## Active Blockers\n")
    record("blockers", "BLK-001: No till", Slice="Phase 1, Slice 2", Impact="Refunds", Needs="One")
    pattern = {"Context": "Prices", "Pattern": "Count in cents", "Source": "Phase 1, Slice 1"}
    old = "0.7 (applied 1 time)"
    record("patterns", "PAT-001: Cents", Type="best-practice", Confidence=old, **pattern)
    confidence = 0.7
    for uses in (2, 3, 4):
        confidence = min(0.95, confidence + 0.1)
        new = f"{confidence} (applied {uses} times)"
        repo.replace(f"{WIKI}/patterns.md", old, new)
        step(repo, "lead")
        old = new
    choice = {"Options_considered": "Paper, a file, a table", "Decision": "A table"}
    record("decisions", "DEC-001: Where orders go", Problem="They get lost", **choice)
    review = {"What_changed": "Two shops", "Verdict": "It holds", "Action": "Add a column"}
    record("decisions", "DEC-001-REVIEW: Orders again", Original="DEC-001", **review)
    sure = {"Type": "anti-pattern", "Confidence": "0.95 (applied 1 time)", **pattern}
    assert "warning[confidence-drift]" in record("patterns", "PAT-002: Floats", **sure)
    disputed = {**choice, "Devil's Advocate concurrence": "I disagree: paper is enough"}
    assert "does not agree" in record("decisions", "DEC-002: Where tips go", **disputed)


def test_progress(adopt):
    repo = adopt()
    own_file = f"{PROGRESS}/slices/phase-01-slice-01.md"
    track_specs(repo)
    generate_progress(repo, own_file)
    work_in_turn(repo)
    close_slice(repo, own_file)
    keep_records(repo)
    log = f"{PROGRESS}/sessions/{DAY}.md"
    done = "- [x] Phase 1, Slice 1 — Order a loaf (complete)"
    body = sections(
        ("Context", "- Resumed from: the start"),
        ("Accomplished", done),
        ("Deferred", "- none"),
        ("Patterns Learned", "- PAT-001: Cents"),
        ("Next Session", "- Buy a till"),
    )
    step(repo, "lead", {log: f"# Session: {DAY}\n{body}"})
    repo.replace(log, done, f"{done}\n- [x] Priced the tills")
    repo.replace(log, "- none", "- [ ] Phase 1, Slice 2 — Cancel")
    step(repo, "lead")

    summary = repo.resume()
    assert (summary["progress"]["done"], summary["resume_at"]["slice"]) == (1, "2")
    assert summary["claims"] == [] and len(summary["blockers"]) == 1
    repo.replace(log, "- [x] Priced the tills\n", "")
    assert "session-log-rewritten" in repo.commit(agent="lead", status=1).output


def snapshot(repo, done, next_action):
    head = repo.id()
    front = (
        f"saved: {DAY}T16:00:00Z\nphase: 3\nwave: none\n"
        f"tasks:\n  total: 3\n  done: {done}\n  blocked: 1\n"
        'verification_baseline:\n  command: "sh test.sh"\n  result: "exit 0, 4 passed"\n'
        f'  commit: {head}\nverification_command: "sh test.sh"\nstate_head: {head}\n'
    )
    body = sections(
        ("Current phase", "Phase 3"),
        ("Active sprint", "Sell rye bread"),
        ("Task status snapshot", f"{done} of 3 done"),
        ("In-progress work", "- The labels"),
        ("Context", "- Ruling: no seeds on top"),
        ("Next actions", f"1. {next_action}"),
        ("Review cycle state", "- Cycle: 1 of 3\n- Convergence mode: fast"),
    )
    return {STATE: f"---\n{front}---\n# Session state\n{body}"}


def test_snapshot(adopt):
    repo = adopt()
    tasks = sections(
        ("Active", "- [ ] T1: Recipe\n- [ ] T2: Labels"),
        ("Blocked", "- [ ] T3: Flour"),
        ("Done", ""),
    )
    step(repo, "lead", {"ops/TASKS.md": f"# Rye\n{tasks}", "ops/REVIEW_1.md": "Too salty.\n"})
    step(repo, "lead", snapshot(repo, 0, "Weigh the salt"))
    summary = repo.resume()
    assert (summary["goal"], summary["next_actions"]) == ("Sell rye bread", ["Weigh the salt"])
    assert (summary["paused"]["phase"], summary["paused"]["in_progress"]) == ("3", ["The labels"])
    assert summary["paused"]["review"] == ["Cycle: 1 of 3", "Convergence mode: fast"]

    entry = f"# Changelog\n\n## {DAY}\n- Baked a trial\n- Ruling: no seeds on top\n"
    step(repo, "lead", {"ops/CHANGELOG.md": entry})
    step(repo, "lead", {"ops/MEMORY.md": "# Memory\n\n## Gotchas\n- Rye rises slowly\n"})
    repo.replace("ops/TASKS.md", "- [ ] T1: Recipe\n", "")
    repo.append("ops/TASKS.md", "- [x] T1: Recipe\n")
    step(repo, "lead")
    archive = repo.path / "ops/archive" / DAY
    archive.mkdir(parents=True)
    shutil.move(repo.path / "ops/REVIEW_1.md", archive)
    step(repo, "lead")
    step(repo, "lead", snapshot(repo, 1, "Print the labels"))

    summary = repo.resume()
    assert summary["tasks"] == {"total": 3, "done": 1, "blocked": 1}
    assert summary["baseline"]["status"] == "fresh" and summary["memory"] == ["Rye rises slowly"]
    repo.replace(STATE, "phase: 3", "phase: 4")
    assert "4 here, and 3 under Current phase" in step(repo, "lead")
    repo.replace(STATE, "phase: 4", "phase: 9")
    assert "not 0 to 6" in step(repo, "lead")
    assert "0 to 6" in repo.continuity("pause", "--phase", "9", agent="lead", status=2).stderr


def quality_state(score, violations, generation):
    state = {
        "quality_score": score,
        "domain_scores": {"style": score},
        "violation_counts": {"style": violations},
        "total_apps": 1,
        "total_tests": 4,
        "compilation_warnings": 0,
        "credo_violations": violations,
        "dialyzer_violations": 0,
        "last_updated": f"{DAY}T1{generation}:00:00Z",
        "session_id": f"shift-{generation}",
        "generation": generation,
    }
    return {".claude/quality-dna/current-state.json": json.dumps(state, indent=2)}


def test_quality(adopt):
    repo = adopt()
    latest = repo.path / ".claude/session-context/LATEST_SESSION.md"
    for generation, topic in enumerate(("dough", "ovens"), 1):
        step(repo, "lead", quality_state(80 + generation, 9 - generation, generation))
        name = f"{DAY}-{topic}-session.md"
        head = fields("", Date=DAY, Session_ID=f"shift-{generation}")
        body = sections(
            ("Objectives", f"- Tidy the {topic}"),
            ("Actions Taken", "- Split a module"),
            ("Decisions", "- Keep the timer"),
            ("Next Steps", f"- Test the {topic}"),
        )
        step(repo, "lead", {latest.with_name(name): f"# Session Context: {topic}\n{head}{body}"})
        latest.unlink(missing_ok=True)
        latest.symlink_to(name)
        step(repo, "lead")
    assert "Test the ovens" in repo.continuity("resume").stdout
    assert repo.resume()["quality"]["status"] == "unverified"  # Nothing says what was measured.
    assert "warning[quality-regression]" in step(repo, "lead", quality_state(79, 7, 3))
    for path, text in quality_state(70, 7, 4).items():
        repo.write(path, text)
    assert "error[quality-regression]" in repo.commit(agent="lead", status=1).output


def test_modes(adopt):
    repo = adopt("--with", "modes")
    session_file = ".session-state/session.json"
    outputs = {
        "vision": "docs/design/vision.md",
        "guardrails": "docs/standards.md",
        "plan": "docs/plans/orders.md",
        "implement": "src/orders.ts",
        "whiteboard": "docs/whiteboard/till.md",
    }
    modes = list(outputs)
    history = []
    for hour, mode in enumerate(modes):
        current = {"type": mode, "started_at": f"{DAY}T0{hour}:00:00Z"}
        session = {**current, "feature": "orders", "tracking_file": outputs[mode]}
        state = {"current_session": session, "history": history}
        repo.write(session_file, json.dumps(state | {"branch": "main", "worktree": str(repo.path)}))
        step(repo, "lead", {outputs[mode]: f"The {mode} of orders.\n"})
        ending = {"ended_at": f"{DAY}T0{hour}:50:00Z", "output": outputs[mode]}
        history.append({**current, **ending, "handed_off_to": modes[(hour + 1) % len(modes)]})
    assert "whiteboard" in repo.continuity("resume").stdout
    repo.continuity("mode", "implement", "--feature", "orders")
    drift = repo.continuity("mode", "detect", "why did we use a table").stdout
    assert "plan (docs/plans/orders.md) -> implement" in drift and "implement (now)" in drift
    wider = repo.continuity("mode", "detect", "can we also sell cakes?").stdout
    assert "Agreed: orders, in docs/plans/orders.md. Asked for: can we also sell cakes." in wider
    assert "`brainstorming` skill" in repo.continuity("mode", "brainstorm").stdout
    assert session_file not in repo.git("ls-files").stdout
    (repo.path / session_file).unlink()
    assert "mode" not in step(repo, "lead", {"src/till.ts": "export {}\n"})
    repo.append("src/till.ts")
    assert "this worktree is in no mode" in repo.commit(env=NAMELESS_AGENT).output


def project_state(number, name):
    head = fields(
        "",
        Last_Updated=f"{DAY} 09:00",
        Updated_By="project-owner",
        Phase=number,
        Phase_Name=name,
        Status="in-progress",
        Active_Feature="orders",
        Active_Agent="team-lead",
    )
    return {f"{TEAM}/project/state.md": f"# Project State\n\n{head}"}


def first_run(repo, registry):
    owner = "project-owner"
    step(repo, owner, {f"{TEAM}/project/onboarding.md": "# Onboarding\nOne shop, one oven.\n"})
    index = table(
        "File | Owner | Description | Last Updated",
        f"project/state.md | {owner} | The phase | {DAY}",
        f"project/decisions.md | {owner} | Choices | {DAY}",
        f"project/onboarding.md | {owner} | The code | {DAY}",
        f"tasks/registry.md | team-lead | Tasks | {DAY}",
        "architecture/data-model.md | team-lead | Tables | —",
    )
    step(repo, owner, {f"{TEAM}/INDEX.md": f"# Memory Index\n\n{index}"})
    step(repo, owner, project_state(1, "Discovery"))
    step(repo, owner, {f"{TEAM}/project/decisions.md": "# Decisions\n"})
    columns = "Task ID | Feature | Agent | Status | Branch | Last Updated | Blockers"
    step(repo, owner, {registry: table(columns)})


def test_team(adopt):
    repo = adopt()
    registry = f"{TEAM}/tasks/registry.md"
    feature = f"{TEAM}/tasks/features/orders"

    def append(agent, name, text):
        repo.append(f"{TEAM}/{name}", f"<!-- Appended by {agent} on {DAY} -->\n{text}")
        step(repo, agent)

    def move(agent, old, new):
        repo.replace(registry, f"backend-dev | {old}", f"backend-dev | {new}")
        step(repo, agent)

    first_run(repo, registry)
    reasons = fields("- ", Context="Waste", Decision="Prepay", Rationale="Fewer no-shows")
    append("business-analyst", "project/decisions.md", f"### [{DAY}] Decision: Prepay\n{reasons}")
    step(repo, "project-owner", project_state(4, "PLAN"))
    for number, agent in enumerate(("backend-dev", "web-dev"), 1):
        repo.append(registry, f"| TASK-00{number} | orders | {agent} | planned | — | {DAY} | — |\n")
    step(repo, "team-lead")
    step(repo, "team-lead", {f"{feature}/breakdown.md": "# Orders\n- The table, then the form\n"})
    move("backend-dev", "planned", "in-progress")
    for agent in ("backend-dev", "web-dev"):
        repo.append(f"{feature}/notes.md", f"## {agent}\n- Loaves are whole numbers\n")
        step(repo, agent)
    append("backend-dev", "architecture/data-model.md", "### Orders\nOne row for each loaf.\n")
    move("backend-dev", "in-progress", "review")
    move("reviewer", "review", "done")
    move("team-lead", "done", "merged")
    folder = f"{TEAM}/agents/web-dev"
    state = {"Status": "Drawing", "Waiting_for": "nothing", "Next_action": "Draw the basket"}
    handoff = fields("", Last_Session=DAY, Phase=5, Active_feature="orders", **state)
    step(repo, "web-dev", {f"{folder}/handoff.md": f"# Web Dev Handoff\n\n{handoff}"})
    summary = f"# Session Summary: {DAY}\n\n{fields('', Agent='web-dev', Duration='1 h')}"
    step(repo, "web-dev", {f"{folder}/sessions/{DAY}-summary.md": summary})
    repo.append(f"{TEAM}/INDEX.md", f"| tasks/features/orders/ | team-lead | Orders | {DAY} |\n")
    step(repo, "team-lead")

    seed = "docs/requirements/seeds/SEED-001.yaml"
    assert "misnamed" not in step(repo, "business-analyst", {seed: "goal: sell bread\n"})
    assert "REQ-001" in step(repo, "business-analyst", {"docs/requirements/bread.md": "Fresh.\n"})
    copy = {f"{feature}-2/breakdown.md": repo.read(f"{feature}/breakdown.md")}
    assert "duplicate-memory" in step(repo, "team-lead", copy)
    for node in ("n1", "n2"):
        design = ("--seed", seed, "--screen", "Basket", node, "shop.pen", "--commit")
        repo.continuity("team", "phase", "5", *design, agent="project-owner")
    state = repo.read(f"{TEAM}/project/state.md")
    assert (
        state.count(f"- **Seed**: {seed}") == state.count("| Basket |") == 1 and "| n2 |" in state
    )
    repo.append(f"{folder}/handoff.md", "Rewritten.\n")
    assert "with no role" in repo.commit(env=NAMELESS_AGENT, status=1).output
    waiver = ("write-by-non-owner", f"{folder}/handoff.md", "--reason", "web-dev wrote it")
    repo.continuity("waive", *waiver, env=NAMELESS_AGENT)
    repo.commit(env=NAMELESS_AGENT)

    assert "Draw the basket" in repo.continuity("resume", agent="web-dev").stdout
    repo.write(f"{TEAM}/architecture/mine.md", f"<!-- Appended by web-dev on {DAY} -->\nMine.\n")
    assert "write-by-non-owner" in repo.commit(agent="web-dev", status=1).output
