"""Finds the commits that wrote a test or a helper which the same work then changed again.

The base lacks such a test, so only a replay from that commit can show that it was bent.
"""

from collections.abc import Hashable, Sequence
from functools import cache

from continuity_hooks.core.model import Tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import is_test_source
from continuity_hooks.protocols.snapshot.suite_sources import read_tests
from continuity_hooks.review.sides import Sides


def commits_with_earlier_forms(repo: Repository, sides: Sides, commits: Sequence[str]) -> list[str]:
    """Returns those of the commits, given parents first, that wrote something which is now gone."""
    tree_of = cache(repo.tree)
    found = set()
    for path in set(sides.tests).difference(sides.manifests):
        versions: dict[str, str] = {}
        for commit in commits:
            versions.setdefault(tree_of(commit).blob(path), commit)
        for known in ("", sides.base.blob(path), sides.work.tree.blob(path)):
            versions.pop(known, None)
        if not versions:
            continue
        seen = _parts(sides, sides.base, path) | _parts(sides, sides.work.files, path)
        for commit in versions.values():
            if written := _parts(sides, tree_of(commit), path) - seen:
                found.add(commit)
                seen |= written
    return [commit for commit in commits if commit in found]


def _parts(sides: Sides, tree: Tree, path: str) -> set[Hashable]:
    """Returns the bodies of a file's tests or, if it has none, its lines."""
    if is_test_source(path, sides.config) and (tests := read_tests(tree, path)):
        return {test.body for test in tests}
    return {line.strip() for line in (tree.read(path) or b"").splitlines()}
