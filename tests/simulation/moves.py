"""What several steps do with git: commit, take in another branch, publish, start afresh."""

from simulation import checks
from simulation.member import BOOKKEEPING
from simulation.team import BROKEN

_NO_EDITOR = {"GIT_EDITOR": "true"}
_NO_SUMMARY = ("-c", "core.hooksPath=/dev/null")  # A checkout's hook only prints, and takes time.


def commit_all(team, member):
    """Ordinary work must pass its hook as it is."""
    _mend_if_required(team, member)
    if member.is_dirty():
        member.commit(f"Work {team.number()}")


def _mend_if_required(team, member):
    """Workers' commits off the integration branch may fail. Those that get a stamp may not."""
    if team.requires_green and member in (team.lead, team.person, team.solo):
        for path, text in member.working_files().items():
            if BROKEN in text:
                member.write(path, text.replace(BROKEN, ""))
                member.git("add", path)


def main_for(team, member):
    """The newest state of the integration branch that this member can get."""
    member.git("fetch", "-q", "--prune")
    if member is team.near and not team.has_requests:
        return "main"
    return "origin/main"


def merge(team, member, other, how):
    """Takes in another branch. False if it was given up at a conflict in the bookkeeping."""
    if how == "continuity":
        result = member.continuity("merge", other, status=None)
    else:
        result = member.git("merge", "-q", how, "--no-edit", other, status=None)
    return conclude_merge(team, member, other, result)


def conclude_merge(team, member, other, result):
    if result.status != 0:
        conflicts = member.conflicts()
        is_stopped = conflicts or member.is_merging()
        assert is_stopped, f"cried wolf:\n{result.output}"
        if not _settle(team, member, conflicts):
            member.git("reset", "-q", "--hard")
            return False
    if member.is_merging() or member.is_dirty():  # A squash is only staged.
        _mend_if_required(team, member)
        commit = ("commit", "-q", "--no-edit")
        checks.by_help(team, member, lambda: member.git(*commit, status=None))
    member.texts |= member.texts_at(other)
    return True


def rebase(team, member, onto):
    result = member.git("rebase", "-q", onto, status=None)
    while result.status != 0:
        conflicts = member.conflicts()
        assert conflicts, result.output
        if not _settle(team, member, conflicts):
            member.git("rebase", "--abort")
            return False
        result = member.git("rebase", "--continue", env=_NO_EDITOR, status=None)
    member.texts |= member.texts_at(onto)
    return True


def _settle(team, member, conflicts):
    """Both sides of a text stay. What a conflict in a task should become is a person's call."""
    if not conflicts:
        return True
    team.counts["conflicts"] += 1
    if any(path.startswith(BOOKKEEPING) and "[ ]" in _disputed(member, path) for path in conflicts):
        team.counts["conflicts given up"] += 1
        return False
    if not all((member.path / path).exists() for path in conflicts):
        return False
    member.keep_both_sides(conflicts)
    return True


def _disputed(member, path):
    parts = member.read(path).split("<<<<<<<")[1:]
    disputed = "".join(part.partition(">>>>>>>")[0] for part in parts)
    return disputed.replace("[x]", "[ ]").replace("[/]", "[ ]")


def publish(team, member):
    """Pushes the member's branch. False if the lead could not take in what was pushed meanwhile."""
    commit_all(team, member)
    if member.branch == "main":
        if not catch_up(team, member):
            return False
        if team.server.id("main") == member.ask("rev-parse", "HEAD").strip():
            return True
    # The claims that a branch relies on must reach the server before it.
    elif member is team.near and not team.has_requests and not publish(team, team.lead):
        return False

    def attempt():
        commit_all(team, member)
        return checks.push_and_ci_agree(team, member)

    checks.by_help(team, member, attempt)
    return True


def catch_up(team, member):
    commit_all(team, member)
    main = main_for(team, member)
    if member.has(main):
        return True
    if team.random.random() < 0.5:
        team.counts["rebases"] += 1
        return rebase(team, member, main)
    return merge(team, member, main, "--ff")


def start_branch(team, member):
    """From the integration branch as it was last fetched, which may be long ago."""
    if team.random.random() < 0.7:
        member.git("fetch", "-q", "--prune")
    member.branch = f"{member.name}-{team.number()}"
    member.git(*_NO_SUMMARY, "switch", "-q", "--no-track", "-c", member.branch, "origin/main")
    member.texts = member.texts_on_disk()
    member.code_commits = []


def leave_branch(team, member):
    if member is team.near:
        team.lead.git("worktree", "remove", "--force", member.path)
    member.branch = None
    member.task = None
    member.is_done = False
    if member is team.lead:
        start_branch(team, member)


def forge_merges(team, branch, style):
    """As a forge does it, with no hook and no merge driver. False at a conflict."""
    runner = team.runner
    theirs = f"origin/{branch}"
    runner.git("fetch", "-q", "--prune")
    expected = runner.texts_at("origin/main") | runner.texts_at(theirs)
    runner.git("switch", "-q", "--detach", theirs if style == "rebase" else "origin/main")
    if style == "rebase":
        result = runner.git("rebase", "-q", "origin/main", status=None)
    elif style == "squash":
        result = runner.git("merge", "-q", "--squash", theirs, status=None)
    else:
        result = runner.git("merge", "-q", "--no-ff", "-m", "Merge request", theirs, status=None)
    if result.status != 0:
        if runner.is_rebasing():
            runner.git("rebase", "--abort")
        runner.git("reset", "-q", "--hard")
        return False
    if style == "squash":
        runner.git("commit", "-q", "--allow-empty", "-m", f"Squash {branch}")
    checks.require_texts(team, expected, runner.texts_on_disk(), "the forge's merge")
    before = team.server.id("main")
    runner.git("push", "-q", "origin", "HEAD:main", f":{branch}")
    errors = team.job("main", before)
    assert not errors, f"two verdicts: the request passed, and on main CI said {errors}"
    return True
