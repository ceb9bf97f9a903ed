"""Tells a branch from a later one of the same name, though it may be rebased or amended.

A mark is a commit's date of writing, with a path that it changes. Both outlive a rebase.
"""

from collections.abc import Collection, Iterator

from continuity_hooks.context.commits import Commits

_MOST_MARKS = 100


def marks_of(commits: Commits, tip: str, base: str) -> tuple[str, ...]:
    """Returns a mark for each of a branch's own commits, oldest first."""
    marks = (next(_marks(commits, oid), "") for oid in commits.history.walk(tip, [base]))
    return tuple(dict.fromkeys(filter(None, marks)))[:_MOST_MARKS]


def bears_any(commits: Commits, tip: str, base: str, marks: Collection[str]) -> bool:
    """Tells whether any commit of `tip` since `base` has one of these marks."""
    times = {mark.partition(" ")[0] for mark in marks}
    return any(
        mark in marks
        for oid in commits.history.walk(tip, [base])
        if str(commits.objects.commit(oid).author_time) in times
        for mark in _marks(commits, oid)
    )


def _marks(commits: Commits, oid: str) -> Iterator[str]:
    commit = commits.objects.commit(oid)
    if len(commit.parents) == 1:
        for path in commits.whole_tree(commit.parents[0]).differences(commits.whole_tree(oid)):
            yield f"{commit.author_time} {path}"
