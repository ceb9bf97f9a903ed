"""A lead's exception holds for one agent, one rule and one claim."""

import pytest

from support import BE_CLAIM, BE_DONE, FORM, PHASE, PHASE2, PROGRESS, TICKETS

WAIVERS = f"{PROGRESS}/waivers.toml"
REASON = 'Needs "qr" 2\n[[waiver]]'
WAIVE = ("waive", "frozen-file-edited", "package.json", "--agent", "be-1", "--reason", REASON)


@pytest.mark.quick
def test_a_waiver_holds_at_once_shows_and_holds_in_ci(repo):
    start, worker = repo.id(), repo.worktree("agent/be-1")
    repo.continuity(*WAIVE, "--commit", agent="lead")
    assert (
        repo.continuity("claims", "--format", "json").json["claims"][0]["waivers"][0]["reason"]
        == REASON
    )
    worker.append("package.json")
    assert 'waived for be-1 by lead: Needs "qr" 2' in worker.commit().output
    repo.continuity("merge", "agent/be-1", agent="lead")
    assert repo.findings("--range", f"{start}..main") == ["warning frozen-file-edited package.json"]


def test_it_covers_no_other_agent_path_or_rule(repo):
    repo.continuity(*WAIVE, "--commit", agent="lead")
    for path in ("package.json", "Cargo.toml", FORM):
        repo.append(path)
    repo.git("add", "-A")
    assert repo.findings(agent="fe-1") == [
        "error frozen-file-edited Cargo.toml",
        "error frozen-file-edited package.json",
    ]
    assert repo.findings(agent="be-1") == [
        "error frozen-file-edited Cargo.toml",
        "error write-to-foreign-claim form.ts",
        "warning frozen-file-edited package.json",
    ]


@pytest.mark.slow
def test_it_ends_with_the_claim_and_does_not_come_back_with_the_next(repo):
    repo.continuity(*WAIVE, "--commit", agent="lead")
    repo.continuity("release", "1.2.1", "--commit", agent="be-1")
    repo.continuity("claim", "1.2.1", "--files", TICKETS, "--commit", agent="be-1")
    repo.append("package.json")
    assert "error[frozen-file-edited]" in repo.commit(agent="be-1", status=1).output


def test_only_a_lead_waives_by_verb_or_by_hand(repo):
    for agent in ("be-1", None):
        assert "only a lead" in repo.continuity(*WAIVE, agent=agent, status=1).stderr
    assert (
        "holds no claim"
        in repo.continuity(*WAIVE, "--agent", "nobody", agent="lead", status=1).stderr
    )
    assert (
        "invalid choice"
        in repo.continuity("waive", "broken-link", *WAIVE[2:], agent="lead", status=2).stderr
    )
    assert repo.status() == []
    repo.continuity(*WAIVE, agent="lead")
    repo.append("package.json")
    repo.git("add", "-A")
    assert repo.findings(agent="be-1") == [
        "error frozen-file-edited package.json",
        "error frozen-file-edited waivers.toml",
    ]


def test_a_damaged_file_waives_nothing_and_is_named(repo):
    repo.write(WAIVERS, "[[waiver]]\nrule = 1\n")
    assert repo.findings("--all") == ["error unreadable-progress-file waivers.toml"]
    assert "no usable `rule`" in repo.continuity(*WAIVE, agent="lead", status=1).stderr


def test_it_does_not_pass_to_a_task_of_the_same_name(repo):
    repo.continuity(*WAIVE, "--commit", agent="lead")
    repo.replace(
        PHASE2,
        "[ ] `BE` Scan endpoint",
        "[/] `BE` Ticket endpoints [!]\n    - files: s\n    - owner: be-1",
    )
    repo.replace(PHASE, BE_CLAIM, BE_DONE)
    repo.commit(agent="lead")
    repo.append("package.json")
    repo.commit(agent="be-1", status=1)


def frozen_edit(repo):
    repo.append("package.json")
    repo.git("add", "package.json")
    return repo.findings(agent="be-1")


@pytest.mark.parametrize(
    ("title", "is_as_released"), [("Sell fares online", False), ("Ticket API endpoints", True)]
)
def test_it_outlives_a_rewording_and_a_move_of_its_task(plain, title, is_as_released):
    plain.continuity(*WAIVE, agent="lead")
    if is_as_released:
        plain.write(WAIVERS, plain.read(WAIVERS).partition("files = ")[0])
    moved = "[ ] Import the stops\n  - [/] `BE` " + title
    plain.replace(PHASE, "[/] `BE` Ticket endpoints", moved)
    plain.bypass("lead")
    assert frozen_edit(plain) == ["warning frozen-file-edited package.json"]


def test_it_does_not_pass_to_the_next_task_with_the_same_files(plain):
    plain.continuity(*WAIVE, agent="lead")
    plain.replace(PHASE, BE_CLAIM, BE_DONE)
    claim = f"[/] `BE` Scan endpoint [!]\n    - files: {TICKETS}\n    - owner: be-1"
    plain.replace(PHASE2, "[ ] `BE` Scan endpoint", claim)
    plain.bypass("lead")
    assert frozen_edit(plain) == ["error frozen-file-edited package.json"]


def test_it_lasts_while_a_claim_on_the_agents_own_branch_does(plain):
    worker = plain.worktree("agent/be-1")
    worker.continuity("claim", "2.1.1", "--files", "scan.ts", "--commit")
    plain.continuity(*WAIVE, "--commit", agent="lead")
    plain.continuity("release", "1.2.1", "--commit", agent="lead")
    assert frozen_edit(worker) == ["warning frozen-file-edited package.json"]
    worker.continuity("release", "2.1.1", "--commit")
    assert frozen_edit(worker) == ["error frozen-file-edited package.json"]


def test_on_the_claims_branch_it_lasts_until_the_last_claim_ends(forge):
    worker = forge.clone("work")
    for number in (1, 2):
        worker.continuity("claim", f"2.2.{number}", "--files", f"{number}.ts", agent="be-1")
    forge.lead.continuity(*WAIVE)
    for number, level in ((1, "warning"), (2, "error")):
        worker.continuity("release", f"2.2.{number}", agent="be-1")
        assert frozen_edit(worker) == [f"{level} frozen-file-edited package.json"]
