"""Worktrees from dispatch to `tidy`, handing a claim over, and plans of several phases."""

import pytest

from support import CONFIG, PHASE2, Repo, add_tasks
from support.pull_requests import live_claims, push

PHASE3 = PHASE2.replace("02", "03")


def dispatch(lead, task, folder, file):
    arguments = ("--files", file, "--agent", "ann", "--worktree", str(folder))
    lead.continuity("claim", task, *arguments, agent="lead")
    return Repo(folder)


@pytest.mark.quick
def test_a_worktree_is_set_up_once_reused_and_kept_while_it_has_work(plain, tmp_path):
    add_tasks(plain, 1)
    plain.append(CONFIG, '\n[claims]\nsetup = "echo run >> ../runs"\n')
    plain.bypass("lead")
    plain.continuity("verify")  # It approves the command, which `done` runs.
    ann = dispatch(plain, "2.1.1", tmp_path / "ann", "scan.ts")
    assert "ann holds 2.1.1" in plain.continuity("tidy").stdout
    ann.continuity("done", "--commit")
    plain.git("merge", "-q", "agent/ann")
    dispatch(plain, "2.2.1", ann.path, "part.ts")
    assert ann.id() == plain.id() and (tmp_path / "runs").read_text() == "run\n"
    ann.continuity("done", "--commit")
    plain.git("merge", "-q", "agent/ann")
    ann.write("notes.txt", "mine\n")
    assert "uncommitted work: notes.txt" in plain.continuity("tidy").stdout
    ann.commit()
    assert "not merged" in plain.continuity("tidy").stdout and ann.path.exists()


@pytest.mark.slow
def test_a_successors_request_is_green_and_is_tidied_after_a_squash(forge, tmp_path):
    lead = forge.lead
    ann = dispatch(lead, "2.2.1", tmp_path / "ann", "a.ts")
    ann.write("a.ts", "one\n")
    ann.commit()
    ann.append("a.ts", "two\n")
    bob = Repo(tmp_path / "bob")
    lead.continuity("recover", "2.2.1", "--to", "bob", "--worktree", str(bob.path))
    assert [claim["owner"] for claim in live_claims(lead)] == ["bob"]
    assert bob.read("a.ts") == ann.read("a.ts") == "one\ntwo\n"
    bob.continuity("done")
    bob.bypass("bob")
    push(bob)
    assert not [finding for finding in forge.judge("agent/bob") if finding.startswith("error")]
    forge.merge("agent/bob")
    assert "removed the branch agent/bob" in lead.continuity("tidy").stdout
    assert ann.path.exists() and not bob.path.exists()


def test_a_plan_of_two_phases_finds_its_slices_by_title(plain, tmp_path):
    plan = tmp_path / "plan.md"
    plan.write_text(
        "# Phase 2: Boarding\n## Slice 1: Queue\n- Signs\n## Slice 2: Gate scanner\n- Beep\n"
        "# Phase 3: Cargo\nSome prose\n## Slice 1: Weigh\n- Scales\n"
    )
    preview = plain.continuity("plan", str(plan), "--diff").stdout
    assert "+  - [ ] Scales" in preview and ":7: not used" in preview and plain.status() == []
    plain.continuity("plan", str(plan), agent="lead")
    assert "Scan endpoint\n  - [ ] Beep" in plain.read(PHASE2)
    assert "**Slice 3**: Queue" in plain.read(PHASE2)


@pytest.mark.parametrize("command", ["task add", "tidy", "hook", "agent-hook"])
def test_help_knows_every_command(home, command):
    assert f"usage: continuity {command}" in Repo(home).continuity("help", *command.split()).stdout


@pytest.mark.slow
def test_a_worktree_takes_its_next_request_on_a_new_branch(forge, tmp_path):
    lead = forge.lead
    ann = dispatch(lead, "2.2.1", tmp_path / "ann", "a.ts")
    again = ("claim", "2.2.2", "--files", "b.ts", "--worktree", str(ann.path))
    assert "still on 2.2.1" in lead.continuity(*again, status=1).stderr
    ann.continuity("done", "--commit")
    lead.continuity(*again)
    assert ann.id() == forge.start and ann.git("branch", "--show-current").stdout != "agent/ann\n"
    assert [claim["owner"] for claim in live_claims(lead)] == ["ann", "ann"]


@pytest.mark.slow
def test_a_successors_branch_merges_with_the_old_owners_ticks(repo):
    old = repo.worktree("agent/be-1")
    old.continuity("done", "1.2.1.1", "--commit")
    new = Repo(repo.path.with_name("be-2"))
    repo.continuity("recover", "1.2.1", "--to", "be-2", "--worktree", str(new.path), agent="lead")
    new.continuity("done", "--commit")
    repo.continuity("merge", "agent/be-2", agent="lead")
    assert [claim["owner"] for claim in live_claims(repo)] == ["fe-1"]


@pytest.mark.parametrize("verb", ["claim 2.1.1 --files a.ts --agent ann", "recover 1.2.1 --to ann"])
def test_a_folder_that_cannot_be_made_changes_nothing(repo, verb):
    before = repo.git("for-each-ref").stdout
    folder = ("--worktree", "package.json/ann")
    refusal = repo.continuity(*verb.split(), *folder, agent="lead", status=1)
    assert "package.json is a file" in refusal.output
    assert repo.git("for-each-ref").stdout == before and repo.status() == []


def test_a_plan_that_is_run_again_undoes_no_edit(plain, tmp_path):
    plan = tmp_path / "plan.md"
    text = "# Phase 3: Cargo\n## Slice 1: Weigh\n- Scales\n  - Tare\n- Labels\n- Fax\n- Tests\n"
    plan.write_text(f"{text}## Slice 2: Load\n- Crane\n")
    plain.continuity("plan", str(plan), agent="lead")
    plain.bypass("lead")
    for edit in ("drop 3.1.3", "move 3.1.2 --to 2.1", "drop 3.1.1.1", "rename 3.2.1 Forklift"):
        plain.continuity("task", *edit.split(), agent="lead")
    plain.bypass("lead")
    said = plain.continuity("plan", str(plan), agent="lead").stdout
    assert plain.status() == [] and said.count("is not added") == 4
    assert "continuity task add 3.1 Fax" in said
    plan.write_text(f"{text}## Slice 2: Load\n- Fax\n- Tests\n")
    plain.continuity("plan", str(plan), agent="lead")
    assert "Forklift\n  - [ ] Fax\n  - [ ] Tests\n" in plain.read(PHASE3)


def test_a_finished_task_that_a_plan_puts_elsewhere_is_not_doubled(plain, tmp_path):
    plan = tmp_path / "plan.md"
    plan.write_text("# Phase 3: Cargo\n## Slice 1: Weigh\n- Scales\n- Labels\n")
    plain.continuity("plan", str(plan), agent="lead")
    plain.continuity("done", "3.1.2", agent="lead")
    plan.write_text("# Phase 3: Cargo\n## Slice 1: Weigh\n- Scales\n## Slice 2: Load\n- Labels\n")
    assert "it is in slice 1" in plain.continuity("plan", str(plan), agent="lead").stdout
    assert "[x] Labels" in plain.read(PHASE3) and "[ ] Labels" not in plain.read(PHASE3)


def test_a_dropped_task_stays_out_whatever_its_title_holds(plain, tmp_path):
    plan = tmp_path / "plan.md"
    titles = ["`BE` Read <b> & *.csv | a_b", "Größe [prüfen](x.md)", "[x]ray <!-- it", "Keep"]
    tasks = "".join(f"- [ ] {title}\r\n  - Part\r\n" for title in titles)
    plan.write_bytes(f"# Phase 3: Cargo\r\n## Slice 1: Weigh\r\n{tasks}".encode())
    plain.continuity("plan", str(plan), agent="lead")
    plain.bypass("lead")
    for _ in range(3):
        plain.continuity("task", "drop", "3.1.1", agent="lead")
    plain.bypass("lead")
    said = plain.continuity("plan", str(plan), agent="lead").stdout
    assert plain.status() == [] and said.count("with its subtasks, is not added") == 3


def test_a_plan_names_its_code_its_ticks_and_the_phase_with_no_slice(plain, tmp_path):
    plan = tmp_path / "plan.md"
    text = "\ufeff# Phase 3: Cargo\n## Slice 1: Weigh\n- [X] Scales\n"
    text += "\n```\n- Größe\n```\n<!-- Tare -->\n"
    plan.write_bytes(text.replace("\n", "\r\n").encode())
    said = plain.continuity("plan", str(plan), "--diff").stdout
    assert ":6: not used: - Größe" in said and ":8: not used: <!-- Tare -->" in said
    assert ":3: a tick is not used" in said and said.count("not used") == 3
    plan.write_text(f"{text}# Phase 4: Later\n")
    assert "no slice in phase 4" in plain.continuity("plan", str(plan), status=2).stderr
    assert plain.status() == []


def test_a_new_title_for_a_claimed_task_tells_what_its_owner_must_do(plain, tmp_path):
    ann = dispatch(plain, "2.1.1", tmp_path / "ann", "scan.ts")
    said = plain.continuity("task", "rename", "2.1.1", "Read a code", "--commit", agent="lead")
    assert "ann should merge main" in said.stdout
    ann.git("merge", "-q", "main")
    assert "Read a code) is done" in ann.continuity("done").stdout


@pytest.mark.parametrize(
    "command", ["claim 1.2.BE --files more.ts --agent be-1", "quality accept --reason Agreed"]
)
def test_a_refusal_gives_the_name_that_leads_in_this_project(plain, command):
    plain.append(CONFIG, '\n[agents]\nleads = ["captain"]\n')
    plain.bypass("captain")
    assert "whoami --set captain" in plain.continuity(*command.split(), status=1).stderr
