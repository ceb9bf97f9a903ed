"""Commits as projects, and what a commit does to the files, be it staged or in history."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial

from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.base.wording import git_on_path
from continuity_hooks.claims.live import grants_in
from continuity_hooks.core.change import Change, Diff, Merge
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import is_active, is_guarded, open_project
from continuity_hooks.git import refs
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree, paths_inside
from continuity_hooks.tasks.sources import claim_folders, claims_in

if TYPE_CHECKING:
    from continuity_hooks.core.proofs import Past
    from continuity_hooks.core.trail import Trail
    from continuity_hooks.git.history import History

# How far back a claim that named a branch is looked for, in commits that touch the claims' folder.
CLAIM_MEMORY = 500


def first_of(parents: Sequence[str]) -> str | None:
    return parents[0] if parents else None


class Commits:
    """A reader of commits as trees and projects. `None` is the state before any commit."""

    def __init__(self, repo: Repository, layout: Layout, history: "History | None" = None) -> None:
        self.repo = repo
        self.layout = layout  # For a commit with no config of its own.
        self.objects = (history or repo).objects
        self.project = lru_cache(maxsize=256)(self._project)
        self._history = history

    @cached_property
    def history(self) -> "History":
        from continuity_hooks.git.history import open_history  # A plain commit needs none.

        return self._history or open_history(self.repo)

    def tree(self, commit: str | None) -> GitTree:
        """Returns the part of a commit's tree that is in the project's folder."""
        return self.whole_tree(commit).project_part(self.repo.folder)

    def whole_tree(self, commit: str | None) -> GitTree:
        root = self.objects.commit(commit).tree if commit else ""
        return GitTree(self.objects, self.repo.cache, root, self.repo.folded)

    def parent(self, commit: str) -> str | None:
        return first_of(self.objects.commit(commit).parents)

    def _project(self, commit: str | None) -> Project:
        return open_project(self.tree(commit), self.layout)

    def is_idle(self, parents: Sequence[str], after: Project) -> bool:
        """Tells whether no protocol is in use, either before a commit or after it."""
        return not is_active(after) and not any(is_active(self.project(oid)) for oid in parents)

    def diff(
        self, parents: Sequence[str], tree: GitTree, after: Project, is_rough: bool = False
    ) -> Diff:
        """Returns what a commit changes beyond its parents. `after` is `tree` as a project.

        A rough diff starts no process, and may take some of git's own merging for the committer's.
        """
        if len(parents) > 1 and not self.is_import(parents):
            old, merge = self._automatic_merge(parents, tree)
            if not is_rough and len(parents) == 2:
                old = self._corrected_by_git(old, parents, tree, after)
            before = open_project(old, self.layout)
        else:
            old, merge = self.tree(first_of(parents)), None
            before = self.project(first_of(parents))
        return Diff(
            before=before,
            after=after,
            paths=tuple(old.differences(tree)),
            undo=self.unstaging(parents, old),
            merge=merge,
            is_guarded=is_guarded(before) or is_guarded(after),
            trail=partial(self.trail, first_of(parents), tree),
            result=partial(self._result, tree),
            past=partial(self.past, parents, tree),
        )

    def trail(self, parent: str | None, tree: GitTree, tip: str | None = None) -> "Trail":
        """Returns the history around a commit. `tip` ends the range that it is judged in."""
        from continuity_hooks.context.evidence import GitTrail  # Only a tick asks for it.

        return GitTrail(self.repo, parent, tree, self.project(tip) if tip else None)

    def past(self, parents: Sequence[str], tree: GitTree | None, change: Change) -> "Past":
        """Returns the ticks and runs before a commit or, with no tree, before the files on disk."""
        from continuity_hooks.context.past import GitPast  # Likewise.

        return GitPast(self.repo, parents, tree, change)

    def _result(self, tree: GitTree) -> str:
        from continuity_hooks.context.evidence import known_result  # Likewise.

        return known_result(self.repo, tree)

    def is_import(self, parents: Sequence[str]) -> bool:
        """Tells whether a merge brings in another project, as `git subtree` does.

        No rule has judged that project's commits, so its files are the committer's writes.
        """
        ours, *others = parents
        if any(is_active(self.project(other)) for other in others):
            return False
        if not is_active(self.project(ours)) or self.repo.shallow_commits:
            return False
        root = refs.first_commit(self.repo, ours)
        return all(refs.first_commit(self.repo, other) != root for other in others)

    def unstaging(self, parents: Sequence[str], before: GitTree) -> Callable[[str], str]:
        """Returns a function that gives the git command to take a path out of the commit."""

        def command(path: str) -> str:
            if not parents:
                return git_on_path("rm --cached", path)
            if before.file_entry(path) != self.tree(parents[0]).file_entry(path):
                return git_on_path("restore --staged --source=MERGE_HEAD", path)
            return git_on_path("restore --staged", path)

        return command

    def former_claims(self, tip: str, branch: str) -> tuple[Claim, ...]:
        """Returns the latest claims in the history of `tip` that named a branch."""
        folders = claim_folders(self.layout)
        key = ascii(("former claims", tip, branch, folders, len(self.repo.shallow_commits)))
        return self.repo.cache.get(key, lambda: self._search_claims(tip, branch, folders))

    def fork_before_rebase(self, fork: str | None, head: str, tip: str) -> str | None:
        """Returns where a branch forked, as if the integration branch had not been rebased.

        Otherwise a claim that the branch inherited would pass for its own, and could not be
        revoked.
        """
        added = grants_in(self.project(head)) - grants_in(self.project(fork))
        if fork == tip or not added - grants_in(self.project(tip)):
            return fork
        folders = claim_folders(self.layout)
        key = ascii(("last rebased", fork, tip, self.repo.branch, sorted(added)))
        rebased = self.repo.cache.get(key, lambda: refs.last_rebased(self.repo, head, tip, folders))
        return rebased if rebased and self.repo.resolve(rebased) else fork

    def _search_claims(self, tip: str, branch: str, folders: list[str]) -> tuple[Claim, ...]:
        for folder in folders:
            for commit in refs.last_commits_mentioning(
                self.repo, tip, folder, branch, CLAIM_MEMORY
            ):
                for state in (commit, *self.objects.commit(commit).parents):
                    claims = claims_in(self.project(state))
                    if naming := [claim for claim in claims if claim.branch == branch]:
                        # The result is cached, and an origin cannot be stored.
                        return tuple(claim._replace(origin=None) for claim in naming)
        return ()

    def _corrected_by_git(
        self, automatic: GitTree, parents: Sequence[str], result: GitTree, after: Project
    ) -> GitTree:
        bookkeeping = after.layout.bookkeeping
        suspects = [path for path in automatic.differences(result) if path not in bookkeeping]
        if not suspects:
            return automatic

        from continuity_hooks.context.merges import as_git_merged  # A plain commit needs none.

        ours, theirs = parents
        written = as_git_merged(self.repo, ours, theirs, result, bookkeeping)
        if written is None:
            return automatic
        cleared = {path: result.file_entry(path) for path in suspects}
        return automatic.with_changes(cleared | written)

    def _automatic_merge(self, parents: Sequence[str], result: GitTree) -> tuple[GitTree, Merge]:
        ours = self.tree(parents[0])
        merged: dict[str, Entry | None] = {}
        conflicted: set[str] = set()
        for other in parents[1:]:
            root, conflicts = self.history.merge(parents[0], other)
            automatic = GitTree(self.objects, self.repo.cache, root).project_part(self.repo.folder)
            for path in ours.differences(automatic):
                # What several heads of an octopus changed has no one automatic result here.
                source = result if path in merged else automatic
                merged[path] = source.file_entry(path)
            conflicted.update(paths_inside(automatic.folder, conflicts))
        for path in conflicted:
            # Settling a conflict with either side's file writes nothing new.
            chosen = result.file_entry(path)
            is_a_side = any(self.tree(parent).file_entry(path) == chosen for parent in parents)
            merged[path] = chosen if is_a_side else ours.file_entry(path)
        merge = Merge(
            parents=tuple(map(self.project, parents)),
            base=self.project(self.history.merge_base(parents[0], parents[1])),
            conflicted=frozenset(conflicted),
            brought=tuple(ours.differences(result)),
        )
        return ours.with_changes(merged), merge
