"""Tells what git made unaided in a merge from what its committer wrote."""

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.git import merges
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree


def as_git_merged(
    repo: Repository, ours: str, theirs: str, result: GitTree, bookkeeping: PathSet
) -> dict[str, Entry | None] | None:
    """Returns what git's own merge left in each file that the committer then changed.

    Returns None if git cannot say. Of the ways in which git may have merged, the one closest to the
    result counts. Bookkeeping is left out: its rules judge a conflict by what the sides say.
    """
    closest = None
    for trial in merges.trial_merges(repo, ours, theirs):
        written = {}
        for path in {*trial.tree.differences(result), *trial.conflicts}:
            if path in bookkeeping:
                continue
            conflict = trial.conflicts.get(path)
            if conflict is None:
                written[path] = trial.tree.file_entry(path)
            elif not merges.is_settled_by_an_option(repo, conflict, result.file_entry(path)):
                written[path] = conflict.ours or conflict.theirs
        for path in _merged_by_a_driver(repo, ours, theirs, list(written)):
            if result.is_file(path):
                del written[path]
        if closest is None or len(written) < len(closest):
            closest = written
        if not closest:
            break
    return closest


def _merged_by_a_driver(repo: Repository, ours: str, theirs: str, paths: list[str]) -> list[str]:
    """Returns the paths that both sides changed and that git gives to a merge driver.

    CI does not have a project's drivers, so any result there is taken for the driver's.
    """
    if not paths:
        return []
    trees = [repo.tree(commit) for commit in (repo.merge_base(ours, theirs), ours, theirs)]
    changed_on_both = []
    for path in paths:
        base, first, second = (tree.blob(path) for tree in trees)
        if first and second and len({base, first, second}) == len(trees):
            changed_on_both.append(path)
    return merges.given_to_a_driver(repo, ours, changed_on_both)
