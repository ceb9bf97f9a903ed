"""Where many branches left another, and what each has changed, in a few runs of git for all."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from continuity_hooks.git.repository import Repository


def forks_of(repo: Repository, tips: Collection[str], targets: Sequence[str]) -> dict[str, str]:
    """Returns each tip's merge base with the targets.

    A tip is left out if the targets have it already, or if it shares no history with them.
    """
    if not tips or not targets:
        return {}

    @cache
    def ages() -> dict[str, int]:
        mainline = repo.git.line("rev-list", "--first-parent", targets[0], "--").split()
        return {commit: age for age, commit in enumerate(mainline)}

    def newest(tip: str, bases: set[str]) -> str | None:
        if len(bases) < 2:
            return min(bases, default=None)
        if all(base in ages() for base in bases):  # The branch has merged the target.
            return min(bases, key=ages().__getitem__)
        return repo.merge_base(tip, *targets)

    bases = _bases_under(repo, tips, targets)
    return {tip: fork for tip in tips if (fork := newest(tip, bases.get(tip, set())))}


def _bases_under(
    repo: Repository, tips: Collection[str], targets: Sequence[str]
) -> dict[str, set[str]]:
    """Returns, for each commit that the targets lack, their commits that it was built on."""
    revisions = "".join(f"{tip}\n" for tip in tips) + "".join(f"^{one}\n" for one in targets)
    options = ("--parents", "--topo-order", "--reverse", "--stdin")
    bases: dict[str, set[str]] = {}
    for row in repo.git.line("rev-list", *options, stdin=revisions.encode()).splitlines():
        commit, *parents = row.split()
        bases[commit] = {base for parent in parents for base in bases.get(parent, (parent,))}
    return bases


def changed_since(repo: Repository, forks: Mapping[str, str]) -> dict[str, list[str]]:
    """Returns the paths, from the top, in which each tip differs from its fork."""
    changed: dict[str, list[str]] = {tip: [] for tip in forks}
    if not forks:
        return changed
    pairs = "".join(f"{tip} {fork}\n" for tip, fork in forks.items())
    options = ("--stdin", "-r", "-z", "--no-renames", "--raw")
    fields = iter(repo.whole.git.fields("diff-tree", *options, stdin=pairs.encode()))
    tip = ""
    for field in fields:  # A tip's id, and then a header and a path for each of its files.
        if field.startswith(":"):
            changed[tip].append(next(fields))
        else:
            tip = field
    return changed
