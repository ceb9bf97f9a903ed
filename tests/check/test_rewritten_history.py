"""Commits that git makes by itself, and branches that the integration branch has left behind."""

import shlex

import pytest

from support import BE_CLAIM, BE_REVOKED, CONFIG, FARES, FE_CLAIM, FE_FREE, FORM, PHASE, TICKETS

FROZEN = ["error frozen-file-edited package.json"]


def at(day):
    return {"GIT_COMMITTER_DATE": f"2090-01-{day:02}T00:00:00Z"}


@pytest.mark.parametrize(("agent", "expected"), [("lead", []), ("fe-1", FROZEN)])
@pytest.mark.parametrize("verb", ["revert", "cherry-pick", "am"])
def test_a_replayed_commit_is_the_replayers(repo, tmp_path, verb, agent, expected):
    repo.append("package.json")
    repo.bypass("be-1" if agent == "lead" else "lead")
    source = repo.id()
    if verb != "revert":
        repo.git("reset", "-q", "--hard", "HEAD~")
    if verb == "am":
        source = repo.git("format-patch", "-1", "-o", tmp_path, source).stdout.strip()
    repo.git(verb, source, agent=agent)
    assert repo.message().endswith(f"Continuity-Agent: {agent}")
    assert repo.findings("--range", "HEAD~..HEAD") == expected


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
@pytest.mark.quick
def test_a_rebase_keeps_the_names(repo, backend):
    other = repo.worktree("topic")
    other.append(FORM)
    other.bypass("fe-1")
    repo.append(FARES)
    repo.bypass("lead")
    other.git("rebase", backend, "main", agent="lead")
    assert other.message().endswith("Continuity-Agent: fe-1")


@pytest.mark.parametrize(
    ("is_buried", "agent", "expected"),
    [(False, "lead", []), (True, "lead", []), (True, "fe-1", FROZEN)],
)
def test_the_help_signs_a_commit_that_has_no_name(repo, is_buried, agent, expected):
    span = f"{repo.id()}..HEAD"
    repo.append("package.json")
    repo.bypass()
    if is_buried:
        repo.append(FARES)
        repo.bypass("lead")
    output = repo.continuity("check", "--range", span, status=1).stdout
    command, *_ = output.partition("sign the commit: ")[2].splitlines()
    assert ("--amend" in command) != is_buried
    repo.run(*shlex.split(command), agent=agent)
    assert repo.findings("--range", span) == expected


@pytest.mark.parametrize("is_tampered", [False, True])
def test_an_old_copy_of_a_rebased_commit_is_not_the_workers(plain, is_tampered):
    elsewhere = plain.worktree("elsewhere")
    elsewhere.append(FARES)
    elsewhere.bypass("lead")
    plain.append("package.json")
    plain.bypass("lead")
    worker = plain.worktree("agent/be-1")
    if is_tampered:
        worker.append("package.json", "// mine\n")
        worker.git("commit", "-qa", "--amend", "--no-edit")
    plain.git("rebase", "-q", "elsewhere", env=at(1))
    assert plain.findings("--range", "main..agent/be-1") == (FROZEN if is_tampered else [])


@pytest.mark.parametrize(("agent", "subject"), [("qa", "Work"), ("qa", "#1 work"), (None, "Work")])
@pytest.mark.parametrize("ran_hook", [True, False])
def test_a_write_after_a_claim_passes_only_if_its_hook_had_not_fetched_the_claim(
    quiet, agent, subject, ran_hook
):
    follow_origin(quiet, "main")
    quiet.append(FARES)
    quiet.commit("Work\n\nContinuity-Saw: nothing", agent="lead")
    worker = quiet.worktree("topic")
    worker.append(TICKETS)
    if ran_hook:
        worker.commit(subject, agent=agent, env=at(2))
    else:
        worker.bypass(agent, env=at(2))
    quiet.replace(PHASE, FE_FREE, FE_CLAIM)
    quiet.bypass("lead", env=at(1))
    expected = [] if ran_hook else ["error write-outside-claim tickets.ts"]
    assert quiet.findings("--range", "main..topic") == expected


@pytest.mark.parametrize(
    ("is_set_up_now", "has_remote", "is_bound"),
    [(False, True, False), (False, False, True), (True, True, True)],
)
def test_a_commit_as_version_1_made_it_passes_in_a_project_from_before_the_upgrade(
    quiet, is_set_up_now, has_remote, is_bound
):
    if has_remote:
        follow_origin(quiet, "main")
    if is_set_up_now:
        config = quiet.read(CONFIG)
        quiet.git("rm", "-q", CONFIG)
        quiet.bypass("lead")
        quiet.write(CONFIG, config)
        quiet.commit(agent="lead")
    worker = quiet.worktree("topic")
    worker.append(TICKETS)
    worker.bypass("qa", env=at(2))
    quiet.replace(PHASE, FE_FREE, FE_CLAIM)
    quiet.bypass("lead", env=at(1))
    expected = ["error write-outside-claim tickets.ts"] if is_bound else []
    assert quiet.findings("--range", "main..topic") == expected


def rebase_main(repo):
    """As `git pull --rebase` does, onto a commit that someone else made on top of the first."""
    elsewhere = repo.worktree(
        "elsewhere", repo.git("rev-list", "--max-parents=0", "main").stdout.strip()
    )
    elsewhere.append("NOTES.md")
    elsewhere.bypass("lead")
    repo.git("rebase", "-q", "elsewhere")


def test_a_claim_can_be_revoked_after_main_was_rebased(quiet):
    quiet.replace(PHASE, BE_REVOKED, BE_CLAIM)
    quiet.bypass("lead")
    worker = quiet.worktree("agent/be-1")
    rebase_main(quiet)
    worker.append(TICKETS)
    worker.git("add", "-A")
    assert worker.findings() == []
    quiet.continuity("release", "1.2.1", agent="lead")
    quiet.bypass("lead")
    assert worker.findings() == ["error write-outside-claim tickets.ts"]


@pytest.mark.parametrize(
    ("path", "expected"), [(TICKETS, []), (FORM, ["error write-to-foreign-claim form.ts"])]
)
def test_a_rebase_that_flattens_a_merge_keeps_the_workers_claim(plain, path, expected):
    worker = plain.worktree("agent/be-1")
    worker.append(path)
    worker.bypass("be-1")
    plain.replace(PHASE, BE_CLAIM, BE_REVOKED)
    plain.bypass("lead")
    plain.git("merge", "-q", "--no-edit", "agent/be-1")
    rebase_main(plain)
    assert plain.findings("--range", "elsewhere..main") == expected


def follow_origin(repo, *fetched):
    repo.git("remote", "add", "origin", repo.path)
    repo.git("config", "branch.main.remote", "origin")
    repo.git("config", "branch.main.merge", "refs/heads/main")
    for name in fetched:
        repo.git("update-ref", f"refs/remotes/origin/{name}", "main")


def renamed(repo):
    follow_origin(repo, "main")
    repo.git("branch", "-m", "main", "trunk")


def deleted(repo):
    repo.git("switch", "-q", "--detach")
    repo.git("branch", "-D", "main")


def handed_over(repo):
    repo.replace(CONFIG, '"main"', '"develop"')
    repo.bypass("lead")


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (renamed, "main was renamed to trunk"),
        (deleted, "main is not in this clone"),
        (lambda repo: follow_origin(repo, "trunk"), "origin no longer has the integration branch"),
        (handed_over, "main now gives develop"),
        (follow_origin, ""),
    ],
)
def test_claims_do_not_stop_binding_in_silence(plain, event, words):
    plain.write(CONFIG, 'integration_branch = "main"\n')
    plain.bypass("lead")
    worker = plain.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.bypass()
    event(plain)
    for options in ([], ["--all"], ["--range", "HEAD~..HEAD"]):
        output = worker.continuity("check", *options).output
        assert words in output
        assert ("integration branch" in output) == bool(words)
    assert words in worker.continuity("doctor", status=None).output


def test_with_no_name_in_the_config_claims_follow_a_renamed_main(plain):
    plain.write(CONFIG, "")
    plain.bypass("lead")
    worker = plain.worktree("agent/be-1")
    plain.git("branch", "-m", "main", "trunk")
    plain.replace(PHASE, BE_CLAIM, BE_REVOKED)
    plain.bypass("lead")
    worker.append(TICKETS)
    worker.git("add", "-A")
    assert worker.findings() == ["error write-outside-claim tickets.ts"]
