"""`check --range`: what passed its hook stays green, and what dodged it does not."""

import shlex

import pytest

from continuity_hooks.check.range import verdict
from continuity_hooks.git.history import PlumbingHistory

from support import (
    BE_CLAIM,
    BE_DONE,
    BE_REVOKED,
    CONFIG,
    FARES,
    FORM,
    INDEX,
    PHASE,
    PHASE2,
    TICKETS,
    Repo,
)

FROZEN = ["error frozen-file-edited package.json"]


@pytest.fixture(autouse=True, params=["pygit2", "plumbing"])
def reader(request, monkeypatch):
    if request.param == "plumbing":
        monkeypatch.setattr(verdict, "open_history", PlumbingHistory)


def at(day):
    return {"GIT_COMMITTER_DATE": f"2090-01-{day:02}T00:00:00Z"}


MAIN_MOVES_ON = {
    "gained": (
        PHASE2,
        "[ ] `BE` Scan endpoint",
        "[/] `BE` Scan endpoint [!]\n    - files: scan.ts",
    ),
    "widened": (PHASE, "src/ui/**", f"src/ui/**, {FARES}"),
    "narrowed": (PHASE, f"{TICKETS}, ", ""),
    "released": (PHASE, BE_CLAIM, BE_DONE),
    "revoked": (PHASE, BE_CLAIM, BE_REVOKED),
}


@pytest.mark.parametrize("how", MAIN_MOVES_ON)
def test_a_branch_stays_green_when_main_moves_on(repo, how):
    worker = repo.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.commit(env=at(1))
    repo.replace(*MAIN_MOVES_ON[how])
    repo.bypass("lead", env=at(2))
    assert repo.findings("--range", "main..agent/be-1") == []


def test_a_solo_branch_stays_green_when_main_gains_its_first_claim(quiet):
    solo = quiet.worktree("feature")
    solo.append("package.json")
    solo.commit()
    quiet.replace(*MAIN_MOVES_ON["gained"])
    quiet.bypass("lead")
    assert quiet.findings("--range", "main..feature") == []


def test_a_write_under_a_claim_that_came_and_went_stays_green_after_the_merge(repo):
    start, worker = repo.id(), repo.worktree("agent/be-1")
    repo.replace(PHASE, "pages/[sku].ts", FARES)
    repo.bypass("lead", env=at(1))
    worker.append(FARES)
    worker.commit(env=at(2))
    repo.replace(PHASE, FARES, "pages/[sku].ts")
    repo.bypass("lead", env=at(3))
    assert repo.findings("--range", "main..agent/be-1") == []
    repo.git("merge", "-q", "-m", "Land it", "agent/be-1", agent="lead")
    assert repo.findings("--range", f"{start}..main") == []


@pytest.mark.quick
def test_a_branch_that_merged_main_stays_green_after_a_fast_forward(repo):
    start, worker = repo.id(), repo.worktree("agent/be-1")
    repo.replace(PHASE, "pages/[sku].ts", FARES)
    repo.bypass("lead")
    old_tip = repo.id()
    worker.append(FARES)
    worker.commit()
    worker.git("merge", "-q", "--no-edit", "main")
    repo.git("merge", "-q", "--ff-only", "agent/be-1")
    assert (
        repo.findings("--range", f"{old_tip}..main")
        == repo.findings("--range", f"{start}..main")
        == []
    )


def test_a_write_after_a_revocation_warns(repo):
    worker = repo.worktree("agent/be-1")
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.bypass("lead", env=at(1))
    worker.append(TICKETS)
    worker.bypass(env=at(2))
    assert repo.findings("--range", "main..agent/be-1") == [
        "warning write-outside-claim tickets.ts"
    ]


def test_a_bad_write_counts_though_it_was_undone_and_mended_drift_does_not(plain):
    start = plain.id()
    plain.append("package.json")
    plain.replace(INDEX, "1/5", "3/5")
    plain.bypass("be-1")
    culprit = plain.id()
    plain.git("restore", "--source", start, "package.json", INDEX)
    plain.bypass("lead")
    result = plain.continuity("check", "--range", f"{start}..HEAD", "--format", "json", status=1)
    assert [(f["rule"], f["commit"]) for f in result.json["findings"]] == [
        ("frozen-file-edited", culprit)
    ]


def test_drift_at_the_tip_is_put_down_to_its_commit(plain):
    start = plain.id()
    plain.replace(INDEX, "1/5", "3/5")
    plain.bypass()
    culprit = plain.id()
    plain.append(TICKETS)
    plain.bypass()
    assert (
        f"(commit {culprit[:10]})"
        in plain.continuity("check", "--range", f"{start}..", status=1).stdout
    )
    assert plain.findings("--range", f"{culprit}..HEAD") == ["warning index-total-drift index.md"]


def test_the_claims_branch_beats_the_trailer(plain):
    plain.git("switch", "-q", "-c", "agent/be-1")
    plain.append("package.json")
    plain.bypass("lead")
    assert plain.findings("--range", "main..HEAD") == FROZEN
    plain.git("switch", "-q", "--detach")
    plain.git("branch", "-q", "-D", "agent/be-1")
    assert plain.findings("--range", "main..HEAD", "--branch", "agent/be-1") == FROZEN
    assert plain.findings("--range", "main..HEAD") == []


def test_a_branch_forked_before_its_claim_is_still_its_owners(quiet):
    worker = quiet.worktree("agent/be-1")
    quiet.replace(PHASE, BE_REVOKED, BE_CLAIM)
    quiet.bypass("lead")
    worker.append("package.json")
    worker.bypass()
    assert quiet.findings("--range", "main..agent/be-1") == FROZEN


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only"])
def test_commits_merged_from_another_worker_are_that_workers(repo, how):
    back_end, front_end = repo.worktree("agent/be-1"), repo.worktree("ui")
    front_end.append(FORM)
    front_end.commit(agent="fe-1")
    back_end.git("merge", "-q", how, "--no-edit", "ui")
    back_end.append(TICKETS)
    back_end.commit()
    assert repo.findings("--range", "main..agent/be-1") == []


def test_a_bypass_on_a_merged_branch_is_its_owners(plain):
    start, worker = plain.id(), plain.worktree("agent/be-1")
    worker.append(FORM)
    worker.bypass()
    plain.git("merge", "-q", "--no-ff", "--no-edit", "agent/be-1")
    assert plain.findings("--range", f"{start}..main") == ["error write-to-foreign-claim form.ts"]


@pytest.mark.parametrize("base", ["zeros", "gone", "rebased"])
def test_an_unusable_base_becomes_the_merge_base(plain, base):
    worker = plain.worktree("agent/be-1")
    worker.append(FARES)
    worker.bypass()
    bases = {"zeros": "0" * 40, "gone": "ab" * 20, "rebased": worker.id()}
    plain.append("package.json")
    plain.bypass("fe-1")
    worker.git("rebase", "-q", "main")
    output = worker.continuity("check", "--range", f"{bases[base]}..HEAD", status=1).stdout
    assert (
        f"checked 1 commit in {plain.id()[:10]}..{worker.id()[:10]} on agent/be-1: 1 error"
        in output
    )
    assert "package.json" not in output


@pytest.mark.parametrize("base", ["id", "HEAD~3", "0" * 40, "origin/main"])
def test_a_shallow_clone_gets_no_verdict_but_the_command_that_helps(plain, tmp_path, base):
    base = plain.id() if base == "id" else base
    plain.git("switch", "-q", "-c", "agent/be-1")
    for path in ("package.json", TICKETS, TICKETS):
        plain.append(path)
        plain.bypass()
    clone = Repo(tmp_path / "clone")
    plain.git("clone", "-q", "--depth=1", plain.path.as_uri(), clone.path)
    refusal = clone.continuity("check", "--range", f"{base}..HEAD", status=2).stderr
    clone.run(*shlex.split(refusal.partition("help: ")[2]))
    assert clone.findings("--range", f"{base}..HEAD") == FROZEN


def test_policy_comes_from_the_base_unless_a_lead_changed_it(plain):
    for agent, expected in [("fe-1", 2), ("lead", 0)]:
        plain.git("switch", "-q", "-c", f"by-{agent}", "main")
        plain.append(CONFIG, "[frozen]\nallow = ['package.json']\n")
        plain.bypass(agent)
        plain.write("src/ui/package.json", "{}")
        plain.bypass("fe-1")
        assert len(plain.findings("--range", "main..HEAD")) == expected


def test_a_squash_by_the_forge_warns_only_on_the_integration_branch(plain):
    start = plain.id()
    plain.git("switch", "-q", "-c", "topic")
    plain.append("package.json")
    plain.bypass(env={"GIT_COMMITTER_EMAIL": "noreply@github.com"})
    assert plain.findings("--range", "main..topic") == FROZEN
    assert plain.findings("--range", f"{start}..topic", "--branch", "main") == [
        "warning frozen-file-edited package.json"
    ]


def test_a_stray_branch_does_not_make_a_trailer_count(plain):
    plain.git("switch", "-q", "-c", "agent/be-1")
    plain.append("package.json")
    plain.bypass("lead")
    plain.git("branch", "backup")
    plain.append(TICKETS)
    plain.bypass()
    assert plain.findings("--range", "main..HEAD") == FROZEN


def test_a_lead_that_dispatches_from_its_own_branch_keeps_its_commits(quiet):
    quiet.git("switch", "-q", "-c", "slice")
    quiet.replace(PHASE, BE_REVOKED, BE_CLAIM)
    quiet.bypass("lead")
    quiet.append("package.json")
    quiet.bypass("lead")
    worker = quiet.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.commit()
    quiet.git("merge", "-q", "--ff-only", "agent/be-1")
    # The slice's QA task is still open.
    assert quiet.findings("--range", "main..agent/be-1") == ["warning tdd-order phase-01.md"]


def test_a_write_on_main_after_ones_own_release_is_an_error(plain):
    start = plain.id()
    plain.git("branch", "agent/be-1")
    plain.replace(PHASE, BE_CLAIM, BE_DONE)
    plain.bypass("be-1")
    plain.append(TICKETS)
    plain.bypass("be-1")
    assert plain.findings("--range", f"{start}..main") == ["error write-outside-claim tickets.ts"]


def test_a_policy_that_tightened_later_spares_what_passed_before(plain):
    worker = plain.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.bypass()
    plain.append(CONFIG, f"[frozen]\nextend = ['{TICKETS}']\n")
    plain.bypass("lead")
    worker.git("merge", "-q", "--no-edit", "main")
    assert plain.findings("--range", "main..agent/be-1") == [
        "warning frozen-file-claimed phase-01.md"
    ]


def test_leads_may_name_leads_and_switch_a_rule_off_within_a_range(plain):
    start, config = plain.id(), plain.read(CONFIG)
    for agent, leads in (("lead", "first"), ("first", "second")):
        plain.write(
            CONFIG, f"{config}[agents]\nleads = ['{leads}']\n[rules]\nindex-total-drift = 'off'\n"
        )
        plain.bypass(agent)
    plain.append("package.json")
    plain.replace(INDEX, "1/5", "2/5")
    plain.bypass("second")
    assert plain.findings("--range", f"{start}..HEAD") == []


def test_commits_from_before_the_adoption_only_warn(plain):
    plain.git("rm", "-q", CONFIG)
    plain.commit("Start", "--amend")
    start = plain.id()
    plain.append(FARES)
    plain.commit()
    assert plain.findings("--range", f"{start}..HEAD") == ["error write-outside-claim fares.ts"]
    plain.continuity("init")
    plain.commit()
    assert plain.findings("--range", f"{start}..HEAD") == ["warning write-outside-claim fares.ts"]
