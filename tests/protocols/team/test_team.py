"""The team memory's verbs, its merges, and what `resume` tells each role."""

import time

import pytest

from support import (
    CONFIG,
    CONVENTIONS,
    HANDOFF,
    NOTES,
    REGISTRY,
    TEAM,
    TEAM_DECISIONS,
    TEAM_INDEX,
    TEAM_STATE,
)

DECISION = [
    word
    for flag in ("context", "decision", "rationale", "alternatives", "impact")
    for word in (f"--{flag}", "x")
]
HOSTILE = "<<<<<<< a | b\n## web-dev\n<!-- Appended by lead on 2026-01-01 -->\n```"


@pytest.fixture
def team(repo):
    return repo.use("team")


def verb(repo, agent, *words, **options):
    return repo.continuity("team", *words, agent=agent, **options)


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Seat maps", HOSTILE])
def test_a_task_from_the_first_run_to_merged(repo, text):
    repo.continuity("init", "--with", "team")
    repo.commit(agent="project-owner")
    base = repo.id()
    steps = [
        ("project-owner", "phase", "4", "--feature", text, "--next", text),
        ("business-analyst", "decide", text, *DECISION, "--impact", text),
        ("team-lead", "task", "add", text, "--agent", "Web-Dev", "--title", text),
        ("team-lead", "task", "add", text, "--agent", "backend-dev"),
        ("web-dev", "task", "set", "TASK-001", "in-progress", "--branch", "web/seats"),
        ("reviewer", "task", "set", "1", "blocked", "--blocker", text),
        ("web-dev", "task", "set", "task-1", "Review"),
        ("web-dev", "note", "TASK-001", text),
        ("backend-dev", "note", text, text),
        ("web-dev", "note", "TASK-001", "More"),
        ("web-dev", "note", "conventions", text, "--title", text),
        ("web-dev", "handoff", "--status", text, "--next", text, "--context", text, "--done", text),
        (
            "web-dev",
            "handoff",
            "--status",
            "Waiting",
            "--next",
            "Read the review",
            "--done",
            "Tests",
        ),
        ("reviewer", "task", "set", "TASK-001", "done"),
        ("team-lead", "task", "set", "TASK-001", "merged"),
    ]
    for step in steps:
        assert "committed" in verb(repo, *step, "--commit").stdout
        assert repo.findings("--all") == [] and repo.status() == [], step
    assert repo.findings("--range", f"{base}..HEAD") == []
    today = time.strftime("%Y-%m-%d")
    assert f"| web-dev | merged | web/seats | {today} | — |\n| TASK-002 |" in repo.read(REGISTRY)
    accomplished = repo.read(f"{TEAM}/agents/web-dev/sessions/{today}-summary.md").split(
        "## What Was Accomplished\n"
    )[1]
    assert accomplished.splitlines()[1] == "- Tests"
    briefing = repo.continuity("resume", "--format", "json", agent="web-dev").json["team"]
    assert (
        briefing["handoff"]["next_action"] == "Read the review"
        and briefing["phase"] == "4 PLAN, in-progress"
    )
    assert briefing["tasks"] == {"merged": 1, "planned": 1}


@pytest.mark.parametrize(
    ("agent", "words", "status", "cause"),
    [
        ("team-lead", "task add seats --agent webdev", 2, "did you mean web-dev"),
        ("web-dev", "task add seats --agent web-dev", 1, "row-created-by-non-lead"),
        ("web-dev", "task set TASK-002 started", 2, "in-progress"),
        ("web-dev", "task set TASK-009 review", 2, "no task TASK-009"),
        ("web-dev", "task set TASK-002 review", 1, "invalid-status-transition"),
        ("web-dev", "task set TASK-002 blocked", 1, "blocked-without-blocker"),
        ("web-dev", "phase 6", 1, "write-by-non-owner"),
        ("project-owner", "phase 8", 2, "invalid choice"),
        ("web-dev", "note seats text", 1, "it belongs to mobile-dev"),
        ("web-dev", "note bikes text", 2, "no feature"),
        ("web-dev", f"decide Title {' '.join(DECISION)}", 1, "write-by-non-owner"),
        (None, "handoff --status a --next b", 2, "whoami --set"),
        ("stranger", "handoff --status a --next b", 2, "not on the roster"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(team, agent, words, status, cause):
    assert cause in verb(team, agent, *words.split(), status=status).output
    assert team.status() == []


def test_a_second_step_before_a_commit_warns_and_can_be_taken_back(team):
    verb(team, "web-dev", "task", "set", "2", "in-progress")
    assert "one step at a time" in verb(team, "web-dev", "task", "set", "2", "review").stdout
    verb(team, "web-dev", "task", "set", "2", "in-progress", "--commit")
    assert team.status() == []


def test_a_verb_keeps_the_form_of_the_file(team):
    team.replace(REGISTRY, "| planned |", "| planned     |")
    team.write(
        REGISTRY,
        "\ufeff" + team.read(REGISTRY).replace("Task ID", "**task id**").replace("\n", "\r\n"),
    )
    team.append(HANDOFF, "\n## Mine\nProse.\n")
    before = team.read(REGISTRY)
    verb(team, "web-dev", "task", "set", "2", "in-progress")
    assert team.read(REGISTRY) == before.replace("planned    ", "in-progress").replace(
        "2026-04-07", time.strftime("%Y-%m-%d")
    )
    verb(team, "backend-dev", "handoff", "--status", "Done", "--next", "Rest")
    assert "rounds down\n\n## Open Questions\n\n## Mine\nProse.\n" in team.read(HANDOFF)


@pytest.mark.slow
@pytest.mark.parametrize("has_driver", [True, False])
def test_neighbouring_rows_and_appends_merge(team, has_driver):
    base, sides = team.id(), {agent: team.worktree(agent) for agent in ("backend-dev", "web-dev")}
    for (agent, side), step in zip(
        sides.items(), (("1", "review"), ("2", "in-progress")), strict=True
    ):
        for words in (
            ("task", "set", *step),
            ("note", "conventions", f"By {agent}"),
            ("note", "refunds", f"By {agent}"),
        ):
            verb(side, agent, *words, "--commit")
    assert verb(
        team, "team-lead", "task", "add", "bikes", "--agent", "web-dev", "--commit"
    ).stdout.startswith("TASK-004")
    sides["web-dev"].git("merge", "-q", "--no-edit", "main")
    for agent in sides:
        team.git("merge", "-q", "--no-edit", agent, agent="project-owner")
    assert team.resume()["team"]["tasks"] == {"review": 2, "in-progress": 1, "planned": 1}
    assert all(f"By {agent}" in team.read(path) for agent in sides for path in (CONVENTIONS, NOTES))
    if not has_driver:  # As in CI, where the same merges are conflicts that someone settled.
        team.continuity("uninstall")
        team.git("config", "remote.none.promisor", "false")
    assert team.findings("--range", f"{base}..HEAD") == team.findings("--all") == []


def test_one_row_changed_twice_is_a_conflict(team):
    other = team.worktree("other")
    verb(other, "backend-dev", "task", "set", "1", "review", "--commit")
    verb(team, "team-lead", "task", "set", "1", "deferred", "--commit")
    team.git("merge", "other", status=1)
    assert "| review | backend" in team.read(REGISTRY) and "| deferred |" in team.read(REGISTRY)


@pytest.mark.slow
def test_a_merge_may_not_drop_the_other_sides_decision(team):
    other = team.worktree("other")
    for side, agent in ((team, "team-lead"), (other, "business-analyst")):
        verb(side, agent, "decide", f"By {agent}", *DECISION, "--commit")
    team.git("merge", "--no-commit", "other")
    both = team.read(TEAM_DECISIONS)
    team.git("restore", "--source=HEAD", "--staged", "--worktree", TEAM_DECISIONS)
    assert "error[append-only-rewritten]" in team.commit(agent="team-lead", status=1).output
    team.write(TEAM_DECISIONS, both)
    team.commit(agent="team-lead")
    assert both.count("**Impact**") == 3


def test_task_ids_are_unique_across_branches(team):
    ids = [
        verb(side, "team-lead", "task", "add", "bikes", "--agent", "web-dev")
        for side in (team.worktree("other"), team)
    ]
    assert [result.stdout.split()[0] for result in ids] == ["TASK-004", "TASK-005"]


@pytest.mark.slow
@pytest.mark.quick
def test_the_roster_and_the_index(team):
    team.append(
        CONFIG,
        '[team]\nroster = ["project-owner", "team-lead", "backend-dev", "web-dev", "mobile-dev"]\n',
    )
    team.write(".claude/agents/data/dba.md", "---\nname: DBA\ndescription: Tunes | queries\n---\n")
    team.write(
        ".claude/agents/sre.md", "---\nname: on-call\ndescription: Use when: it burns\n---\n"
    )
    team.write(".claude/commands/ship.md", "---\ndescription: Ships it\n---\n")
    team.write(f"{TEAM}/architecture/queues.md", "# Queues\n")
    (team.path / CONVENTIONS).unlink()
    team.bypass("lead")
    for name, status in (("dba", 0), ("on-call", 0), ("sre", 2), ("ship", 2), ("ui-designer", 2)):
        verb(team, "team-lead", "task", "add", "bikes", "--agent", name, "--commit", status=status)
    said = verb(team, "web-dev", "index").stdout
    assert (
        "ship  .claude/commands/ship.md  Ships it" in said
        and "only project-owner" in said
        and team.status() == []
    )
    assert "only project-owner" in verb(team, "team-lead", "index", "--commit").stdout
    assert "| architecture/queues.md | team-lead | Queues |" in team.read(TEAM_INDEX)
    verb(team, "project-owner", "index", "--commit")
    assert team.findings(
        "--all"
    ) == [] and "| dba | .claude/agents/data/dba.md | Tunes \\| queries |" in team.read(TEAM_INDEX)
    assert "wrote" not in verb(team, "project-owner", "index").stdout


def test_fix_mends_what_the_committer_may_write(team):
    team.replace(TEAM_STATE, "**: 5", "**: 6")
    team.write(f"{TEAM}/architecture/queues.md", "# Queues\n")
    team.bypass()
    assert (
        "phase-name-mismatch" in team.continuity("fix", agent="web-dev", status=1).stdout
        and team.status() == []
    )
    team.continuity("fix", "--stage", agent="project-owner")
    assert "**Phase Name**: REVIEW\n" in team.show(TEAM_STATE, "") and team.findings("--all") == []
    team.replace(TEAM_STATE, "**: 6", "**: 9")
    team.continuity("fix", status=1)


@pytest.mark.parametrize(
    ("agent", "reading", "tasks"),
    [
        ("backend-dev", "tasks/registry.md agents/backend-dev/handoff.md", "TASK-001"),
        ("reviewer", "tasks/registry.md project/decisions.md", "TASK-003"),
        ("ui-designer", "project/state.md project/decisions.md", ""),
        ("team-lead", "project/state.md tasks/registry.md", ""),
    ],
)
def test_resume_gives_each_role_its_own(team, agent, reading, tasks):
    briefing = team.continuity("resume", "--format", "json", agent=agent).json["team"]
    assert briefing["reading"] == [f"{TEAM}/{name}" for name in ("INDEX.md", *reading.split())]
    assert [task.split()[0] for task in briefing["own_tasks"]] == tasks.split()
    assert ("Handle part refunds" in team.continuity("resume", agent=agent).stdout) == (
        agent == "backend-dev"
    )


@pytest.mark.slow
def test_appends_merge_again_after_an_earlier_merge(team):
    base, other = team.id(), team.worktree("other")
    for round_ in "12":
        for side in (team, other):
            verb(side, "team-lead", "decide", f"{side.path.name} {round_}", *DECISION, "--commit")
        other.git("merge", "-q", "--no-edit", "main") if round_ == "1" else team.git(
            "merge", "--no-commit", "other"
        )
    all_five = team.read(TEAM_DECISIONS)
    team.git("restore", "--source=HEAD", "--staged", "--worktree", TEAM_DECISIONS)
    team.commit(agent="team-lead", status=1)
    team.write(TEAM_DECISIONS, all_five)
    team.commit(agent="team-lead")
    assert all_five.count("Decision: ") == 5 and team.findings("--range", f"{base}..HEAD") == []


@pytest.mark.slow
def test_a_merge_keeps_both_tasks_of_one_id_and_a_final_status(team):
    other = team.worktree("other")
    rows = [
        f"| TASK-004 | {feature} | web-dev | planned | — | — | — |\n"
        for feature in ("bikes", "dogs")
    ]
    for side, row in zip((team, other), rows, strict=True):
        side.append(REGISTRY, row)
        side.commit(agent="team-lead")
    verb(other, "project-owner", "task", "set", "1", "cancelled", "--commit")
    verb(team, "backend-dev", "task", "set", "1", "review", "--commit")
    team.git("merge", "other", status=1)
    team.git("checkout", "--ours", REGISTRY)
    team.git("add", REGISTRY)
    assert [f.split()[1] for f in team.findings(agent="backend-dev")] == [
        "invalid-status-transition",
        "registry-reordered",
    ]
    team.write(REGISTRY, other.read(REGISTRY) + rows[0].replace("004", "005"))
    team.commit(agent="backend-dev")


def test_init_leaves_a_memory_that_has_its_index_alone(team):
    before = team.files(TEAM)
    team.continuity("init", "--with", "team")
    assert team.files(TEAM) == before


def test_a_clean_merge_that_makes_a_fault_is_stopped(team):
    name = "**Phase Name**: DEVELOPMENT\n"
    team.replace(TEAM_STATE, name, "")
    team.bypass()
    other = team.worktree("other")
    other.replace(TEAM_STATE, "\n## References", f"{name}\n## References")
    team.replace(TEAM_STATE, "**: 5", "**: 6")
    for side in (team, other):
        side.commit(agent="project-owner")
    assert "error[phase-name-mismatch]" in team.git("merge", "--no-edit", "other", status=1).output
    assert "error phase-name-mismatch state.md" in team.findings()


@pytest.mark.slow
@pytest.mark.parametrize("take", [("merge", "--no-edit"), ("cherry-pick",)])
def test_a_branch_that_was_taken_once_lands_again(team, take):
    base, other = team.id(), team.worktree("other")
    verb(other, "business-analyst", "decide", "X1", *DECISION, "--commit")
    verb(team, "team-lead", "decide", "L1", *DECISION, "--commit")
    team.git(*take, "other", agent="team-lead")
    verb(other, "business-analyst", "decide", "X2", *DECISION, "--commit")
    other.git("merge", "--no-edit", "main", agent="business-analyst")
    team.continuity("merge", "other", agent="team-lead")
    assert [
        team.read(TEAM_DECISIONS).count(f"Decision: {title}") for title in ("X1", "X2", "L1")
    ] == [1, 1, 1]
    assert team.findings("--range", f"{base}..HEAD") == []


@pytest.mark.slow
def test_an_edit_of_ones_own_notes_is_no_licence_to_drop_anothers(team):
    other = team.worktree("other")
    verb(other, "web-dev", "note", "refunds", "Keep me", "--commit")
    team.replace(NOTES, "in pence", "in cents")
    team.commit(agent="backend-dev")
    verb(other, "backend-dev", "note", "refunds", "Next to it", "--commit")
    team.git("merge", "other", status=1)
    team.git("checkout", "--ours", NOTES)
    assert "error[append-only-rewritten]" in team.commit(agent="backend-dev", status=1).output
