"""Tells the branch that a waiver was given for from a later one of the same name."""

from continuity_hooks.base.patterns import covers
from continuity_hooks.changes.commits import Commits
from continuity_hooks.core.claim_files import WaiverFile


def is_for_an_earlier_branch(
    waiver: WaiverFile, commits: Commits, head: str, integration: str
) -> bool:
    """No hook sees a branch being deleted and made anew, as a bot does after each merge.

    It shows in history: the waived path has changed on the integration branch since the waiver,
    and this branch was begun after that. One that was only rebased has commits from before.
    """
    repo = commits.repo
    base = repo.resolve(waiver.base) if waiver.base.isalnum() else None
    if base is None:
        return False
    fork = repo.merge_base(head, integration)
    if fork is None or repo.merge_base(base, fork) != base:
        return False
    changed = commits.tree(base).differences(commits.tree(fork))
    if not any(covers(waiver.path, path) for path in changed):
        return False
    forked = commits.objects.commit(fork).time
    own = commits.history.walk(head, [integration])
    return all(commits.objects.commit(oid).author_time >= forked for oid in own)
