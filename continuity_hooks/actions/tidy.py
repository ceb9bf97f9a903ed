"""The `tidy` verb: removes the worktrees and branches whose work has landed."""

import os
from collections.abc import Iterator

from continuity_hooks.actions.claim import worktrees
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote, some
from continuity_hooks.claims.live import unreadable_claims
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.branch_claims import unreadable
from continuity_hooks.core.change import WORKER
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths, unstaged_differences
from continuity_hooks.git.worktrees import Worktree, list_worktrees


class Tidying:
    """One run of `tidy`. The caller holds the clone's lock."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._change = working_change(repo)
        self._integration = self._change.integration_branch
        if self._change.actor.role == WORKER:
            raise Refused(f"`tidy` is a lead's, and you are {self._change.actor.name}")
        if problems := unreadable_claims(self._change):  # Any branch may be the one that it names.
            raise unreadable(problems[0])
        self._tips = [tip.commit for tip in refs.branch_tips(repo, self._integration)]
        if not self._tips:
            raise Refused(f"this clone has no branch {self._integration}, so nothing has landed")
        self._claims = all_live_claims(repo, self._change)
        self._worktrees = list_worktrees(repo)
        self._mainline = set(repo.git.line("rev-list", "--first-parent", *self._tips, "--").split())

    def run(self) -> Iterator[str]:
        """Removes landed worktrees and branches, and yields a line for each removed or kept."""
        rows = self._repo.git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        not_checked_out = set(rows.split()) - {self._integration, CLAIMS_BRANCH}
        for worktree in self._worktrees:
            not_checked_out.discard(worktree.branch)
            if worktree.branch != self._integration:
                yield from self._tidy_worktree(worktree)
        for branch in sorted(not_checked_out):
            tip = str(self._repo.resolve(f"refs/heads/{branch}"))
            reason = self._reason_in_history(branch, tip, agent="")
            yield f"kept the branch {branch}: {reason}" if reason else self._delete(branch, tip)

    def _tidy_worktree(self, worktree: Worktree) -> Iterator[str]:
        reason = self._reason_on_disk(worktree)
        if not reason:
            agent = name_bound_in(worktree.git_dir)
            reason = self._reason_in_history(worktree.branch, worktree.head, agent)
        if not reason:  # Git checks once more, and keeps one that is locked.
            status, output = self._repo.git.to_the_end("worktree", "remove", worktree.path)
            reason = " ".join(output.split()) if status else ""
        if reason:
            yield f"kept {worktree.path} ({worktree.branch or 'detached'}): {reason}"
            return
        yield f"removed the worktree {worktree.path}"
        if worktree.branch:
            yield self._delete(worktree.branch, worktree.head)

    def _reason_on_disk(self, worktree: Worktree) -> str:
        """Returns why a worktree's folder must be kept, or ""."""
        if not worktree.exists:
            return "its folder is gone; if it was not moved: git worktree prune"
        if worktree.path == os.path.realpath(self._repo.whole.root):
            return "you are in it"
        for other in self._worktrees:
            if other.path.startswith(worktree.path + os.sep):
                return f"it holds the worktree {other.path}"
        with open_repository(worktree.path) as opened:
            there = opened.whole
            if there.is_rebasing or there.is_bisecting or there.merge_heads:
                return "git is in the middle of something there"
            if unsaved := uncommitted_paths(there) or _hidden_edits(there):
                return f"it has uncommitted work: {some(unsaved)}"
            if ignored := worktrees.ignored_files_since(there):
                removal = f"if not: git worktree remove {quote(worktree.path)}"
                return f"it has ignored files, which may be work: {some(ignored)}; {removal}"
        return ""

    def _reason_in_history(self, branch: str, tip: str, agent: str) -> str:
        """Returns why a branch must be kept, by its claims and its commits, or ""."""
        config = self._change.config
        if config.ignores_branch(branch):
            return "it is in ignore_branches"
        for claim in self._claims:
            if (branch and claim.branch == branch) or (
                agent and claim.is_held_by(agent) and not claim.branch
            ):
                return f"{claim.owner} holds {claim.address} there"
        if not any(has_landed(self._repo, tip, target) for target in self._tips):
            return f"it has work that is not merged into {self._integration}"
        is_an_agents = branch.startswith("agent/") or (agent and not config.is_lead(agent))
        if tip in self._mainline and not is_an_agents:
            return "it is no agent's, and has no commit of its own"
        return ""

    def _delete(self, branch: str, tip: str) -> str:
        if self._repo.git.line("rev-parse", f"refs/heads/{branch}") != tip:
            return f"kept the branch {branch}: it has just moved"
        attempt = self._repo.git.attempt("branch", "-D", branch)
        if not attempt.succeeded:
            return f"kept the branch {branch}: {attempt.complaint()}"
        return f"removed the branch {branch} (it was at {tip[:10]})"


def _hidden_edits(there: Repository) -> list[str]:
    """Returns the edited files that git was told not to look at.

    Nothing is staged at this point, so HEAD stands for the index.
    """
    differences = unstaged_differences(there, there.whole_tree(there.head), lambda path: True)
    return [difference.path for difference in differences if not difference.is_left_out]
