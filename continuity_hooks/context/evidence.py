"""What git and this clone know about a commit, beyond its own files. Only a tick asks for it."""

from collections.abc import Iterator, Sequence

from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.model import Project
from continuity_hooks.core.trail import EarlierCommit
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import baseline_of, command_of, load_snapshot

_MOST_COMMITS = 200


class GitTrail:
    """A `Trail`, for a commit that is staged or in history."""

    def __init__(self, repo: Repository, parent: str | None, tree: GitTree) -> None:
        self._repo = repo
        self._parent = parent
        self._tree = tree

    @property
    def paths(self) -> Sequence[str]:
        return list(self._repo.tree(self._parent).differences(self._tree))

    def paths_since(self, earlier: Project) -> Sequence[str]:
        assert isinstance(earlier.tree, GitTree), "a commit's tree is git's"
        return list(earlier.tree.differences(self._tree))

    def earlier_commits(self) -> Iterator[EarlierCommit]:
        repo = self._repo
        commit = self._parent
        for _ in range(_MOST_COMMITS):
            if commit is None or commit in repo.shallow_commits:
                return
            parents = repo.objects.commit(commit).parents
            parent = parents[0] if parents else None
            before, after = repo.tree(parent), repo.tree(commit)
            yield EarlierCommit(list(before.differences(after)), before, after)
            commit = parent


def known_result(repo: Repository, tree: GitTree) -> str:
    """Returns the verification's result for a tree's content, or "" if none is known.

    It comes from a stored proof or from the tree's stamp.
    """
    front = open_project(tree).load(load_snapshot)
    command = command_of(front)
    if not command:
        return ""
    digest = content_digest(tree, config_of(tree), repo.algorithm)
    for run in (Proofs(repo, command).find(digest), baseline_of(front)):
        if run and run.exit_status is not None and (run.command, run.content) == (command, digest):
            return run.without_output().result
    return ""
