"""Commits as projects, and the change that a commit makes, be it staged or in history."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from continuity_hooks.base.wording import git_on_path
from continuity_hooks.changes.policy import is_active, is_guarded, project_of
from continuity_hooks.claims.live import claims_in
from continuity_hooks.core.config import Config, Layout
from continuity_hooks.core.model import Change, LocalSession, Merge, Project
from continuity_hooks.git import refs
from continuity_hooks.git.history import History, open_history
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.progress.model import Claim

# How far back a claim that named a branch is looked for, in commits that touch the progress tree.
CLAIM_MEMORY = 500


class Commits:
    def __init__(self, repo: Repository, layout: Layout, history: History | None = None) -> None:
        self.repo, self.layout, self._history = repo, layout, history
        self.objects = (history or repo).objects
        self.project = lru_cache(maxsize=256)(self._project)

    @cached_property
    def history(self) -> History:
        return self._history or open_history(self.repo)

    def tree(self, commit: str | None) -> GitTree:
        return GitTree(
            self.objects, self.repo.cache, self.objects.commit(commit).tree if commit else ""
        )

    def _project(self, commit: str | None) -> Project:
        return project_of(self.tree(commit), self.layout)

    def change(
        self,
        parents: Sequence[str],
        tree: GitTree,
        after: Project,
        config: Config,
        session: LocalSession | None = None,
    ) -> Change | None:
        """What `tree` changes beyond its parents, on no branch and by nobody. None if no protocol is in use."""
        first = parents[0] if parents else None
        if session is None and not any(map(is_active, (after, *map(self.project, parents)))):
            return None
        old, before, merge = self.tree(first), self.project(first), None
        if len(parents) > 1:
            old, merge = self._automatic_merge(parents, tree)
            before = project_of(old, self.layout)
        paths = tuple(old.differences(tree))
        guarded = is_guarded(before) or is_guarded(after)
        undo = self.undo(parents, old)
        return Change(
            before,
            after,
            paths,
            config,
            "",
            "",
            undo,
            merge=merge,
            guarded=guarded,
            session=session,
        )

    def former_claims(self, tip: str, branch: str) -> tuple[Claim, ...]:
        """The latest claims in the history of `tip` that named a branch."""

        def search() -> tuple[Claim, ...]:
            folder = self.layout.progress
            for commit in refs.last_commits_mentioning(
                self.repo, tip, folder, branch, CLAIM_MEMORY
            ):
                for state in (commit, *self.objects.commit(commit).parents):
                    if named := [
                        claim for claim in claims_in(self.project(state)) if claim.branch == branch
                    ]:
                        return tuple(named)
            return ()

        key = ascii(
            ("former claims", tip, branch, self.layout.progress, len(self.repo.shallow_commits))
        )
        return self.repo.cache.get(key, search)

    def _automatic_merge(self, parents: Sequence[str], result: GitTree) -> tuple[GitTree, Merge]:
        ours = self.tree(parents[0])
        merged: dict[str, Entry | None] = {}
        conflicted: set[str] = set()
        for other in parents[1:]:
            root, conflicts = self.history.merge(parents[0], other)
            automatic = GitTree(self.objects, self.repo.cache, root)
            for path in ours.differences(automatic):
                # What several heads of an octopus changed has no one automatic result here.
                merged[path] = (
                    result.file_entry(path) if path in merged else automatic.file_entry(path)
                )
            conflicted |= conflicts
        for path in conflicted:
            # Settling a conflict with either side's file writes nothing new.
            chosen = result.file_entry(path)
            is_a_side = any(self.tree(parent).file_entry(path) == chosen for parent in parents)
            merged[path] = chosen if is_a_side else ours.file_entry(path)
        base = self.project(self.history.merge_base(*parents[:2]))
        return ours.with_changes(merged), Merge(
            tuple(map(self.project, parents)),
            base,
            frozenset(conflicted),
            tuple(ours.differences(result)),
        )

    def undo(self, parents: Sequence[str], before: GitTree) -> Callable[[str], str]:
        def undo(path: str) -> str:
            if not parents:
                return git_on_path("rm --cached", path)
            is_theirs = before.file_entry(path) != self.tree(parents[0]).file_entry(path)
            return git_on_path("restore --staged" + " --source=MERGE_HEAD" * is_theirs, path)

        return undo
