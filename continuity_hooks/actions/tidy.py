"""The `tidy` verb: removes the worktrees and branches of agents whose work has landed."""

import os
from collections.abc import Iterator

from continuity_hooks.actions.claim import worktrees
from continuity_hooks.actions.new_worktrees import holds_only_copies
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote, shorten, some
from continuity_hooks.claims.live import require_readable_claims
from continuity_hooks.context.claims_branch import open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.identity import name_bound_in
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import WORKER
from continuity_hooks.git import ignored_files, kept, refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths, unstaged_differences
from continuity_hooks.git.worktrees import Worktree, list_worktrees


class Tidying:
    """One run of `tidy`. The caller holds the clone's lock."""

    def __init__(self, repo: Repository, is_dry_run: bool) -> None:
        self._repo = repo
        self._is_dry_run = is_dry_run
        self._change = working_change(repo)
        self._integration = self._change.integration_branch
        if self._change.actor.role == WORKER:
            raise Refused(f"`tidy` is a lead's, and you are {self._change.actor.name}")
        require_readable_claims(self._change)
        self._tips = [tip.commit for tip in refs.branch_tips(repo, self._integration)]
        if not self._tips:
            raise Refused(f"this clone has no branch {self._integration}, so nothing has landed")
        self._claims = all_live_claims(repo, self._change)
        self._worktrees = list_worktrees(repo)
        self._kept: list[str] = []

    def run(self) -> Iterator[str]:
        """Removes landed worktrees and branches, and yields a line for each removed or kept."""
        for day in kept.expired_days(self._repo):
            if not self._is_dry_run:
                kept.drop_day(self._repo, day)
            yield f"{self._did('dropped', 'drop')} what tidy kept on {day}"
        rows = self._repo.git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        not_checked_out = set(rows.split("\n")) - {"", self._integration, CLAIMS_BRANCH}
        for worktree in self._worktrees:
            not_checked_out.discard(worktree.branch)
            if worktree.branch != self._integration:
                yield from self._tidy_worktree(worktree)
        claimed = {claim.branch for claim in self._claims}
        for branch in sorted(not_checked_out):
            if branch not in claimed and not self._was_an_agents(branch):
                continue  # People's own branches are none of our business.
            tip = str(self._repo.resolve(f"refs/heads/{branch}"))
            if reason := self._reason_in_history(branch, tip, agent=""):
                yield f"{self._did('kept', 'keep')} the branch {branch}: {reason}"
            else:
                yield from self._delete(branch, tip)

    def _did(self, past: str, infinitive: str) -> str:
        return f"would {infinitive}" if self._is_dry_run else past

    def _tidy_worktree(self, worktree: Worktree) -> Iterator[str]:
        ways_back: list[str] = []
        reason = self._reason_on_disk(worktree)
        if not reason:
            agent = name_bound_in(worktree.git_dir)
            reason = self._reason_in_history(worktree.branch, worktree.head, agent)
        if not reason:
            reason, ways_back = self._remove(worktree)
        if reason:
            place = f"{worktree.path} ({worktree.branch or 'detached'})"
            yield f"{self._did('kept', 'keep')} {place}: {reason}"
            return
        yield f"{self._did('removed', 'remove')} the worktree {worktree.path}"
        yield from ways_back
        if worktree.branch:
            yield from self._delete(worktree.branch, worktree.head)

    def _remove(self, worktree: Worktree) -> tuple[str, list[str]]:
        """Returns why a worktree stays after all, or else the ways back to what it had."""
        with open_repository(worktree.path) as there:
            work, unproven = _sort_ignored(there)
            commits = [worktree.head, *kept.commits_in_reflog(there, "HEAD")]
        if work:
            removal = f"if not: git worktree remove {quote(worktree.path)}"
            return f"it has ignored files, which may be work: {some(work)}; {removal}", []
        lines = self._keep_commits(commits)
        folder = kept.folder_for(self._repo, worktree.path)
        if unproven:
            moved = f"{self._did('moved', 'move')} {some(unproven)} to {folder}"
            lines.append(f"  {moved}, to stay until {kept.last_day()}")
        if self._is_dry_run:
            return "", lines
        try:
            kept.move_files(unproven, worktree.path, folder)
            # Git checks once more that nothing is uncommitted.
            status, output = self._repo.git.to_the_end("worktree", "remove", worktree.path)
        finally:
            if worktree.exists:
                kept.move_files(unproven, folder, worktree.path)
        return " ".join(output.split()) if status else "", lines

    def _keep_commits(self, commits: list[str]) -> list[str]:
        """Gives a ref to those that the integration branch lacks. Returns lines that say so."""
        lines = []
        for commit in kept.heads_outside(self._repo, commits, [*self._tips, *self._kept]):
            if not self._is_dry_run:
                kept.keep_commit(self._repo, commit)
            self._kept.append(commit)
            subject, _, _ = self._repo.objects.commit(commit).message.partition("\n")
            way_back = f"git branch NAME {kept.ref_for(commit)}"
            lines.append(f"  `{shorten(subject, 40)}` stays until {kept.last_day()}: {way_back}")
        return lines

    def _reason_on_disk(self, worktree: Worktree) -> str:
        """Returns why a worktree's folder must be kept, or ""."""
        if not worktree.exists:
            return "its folder is gone; if it was not moved: git worktree prune"
        if worktree.path == os.path.realpath(self._repo.whole.root):
            return "you are in it"
        if os.path.exists(os.path.join(worktree.git_dir, "locked")):
            return "it is locked"
        if os.path.isdir(f"{worktree.path}/.git"):
            return "it is the main checkout"
        for other in self._worktrees:
            if other.path.startswith(worktree.path + os.sep):
                return f"it holds the worktree {other.path}"
        with open_repository(worktree.path) as opened:
            there = opened.whole
            if there.is_rebasing or there.is_bisecting or there.merge_heads:
                return "git is in the middle of something there"
            if unsaved := uncommitted_paths(there) or _hidden_edits(there):
                return f"it has uncommitted work: {some(unsaved)}"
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
        if not (agent and not config.is_lead(agent)) and not self._was_an_agents(branch):
            return "no agent had it"
        return ""

    def _was_an_agents(self, branch: str) -> bool:
        """Tells whether a branch is one that we name for agents, or a worker's claim named it."""
        if not branch or branch.startswith("agent/"):
            return bool(branch)
        config = self._change.config
        commits = Commits(self._repo, config.layout)
        claims = list(commits.former_claims(self._tips[0], branch))
        if config.uses_claims_branch:
            claims += open_claims_branch(commits, self._integration).ended_on(branch)
        return any(not config.is_lead(claim.owner) for claim in claims)

    def _delete(self, branch: str, tip: str) -> Iterator[str]:
        ref = f"refs/heads/{branch}"
        if self._repo.git.line("rev-parse", ref) != tip:
            yield f"kept the branch {branch}: it has just moved"
            return
        ways_back = self._keep_commits([tip, *kept.commits_in_reflog(self._repo, ref)])
        if not self._is_dry_run:
            attempt = self._repo.git.attempt("branch", "-D", branch)
            if not attempt.succeeded:
                yield f"kept the branch {branch}: {attempt.complaint()}"
                return
        yield f"{self._did('removed', 'remove')} the branch {branch} (it was at {tip[:10]})"
        yield from ways_back


def _sort_ignored(there: Repository) -> tuple[list[str], list[str]]:
    """Returns the ignored paths that may be work, and those that only seem to be a tool's.

    The others can be made again for certain.
    """
    made, set_up_at = worktrees.made_by_setup(there)
    work, unproven = [], []
    for path in ignored_files.ignored_paths(there):
        is_as_made = path in made and ignored_files.is_untouched_since(there.top, path, set_up_at)
        if is_as_made or ignored_files.can_be_made_again(there.top, path):
            continue
        if path in made or ignored_files.looks_made_by_a_tool(there.top, path):
            unproven.append(path)
        elif not holds_only_copies(there, path):
            work.append(path + "/" * os.path.isdir(os.path.join(there.top, path)))
    return work, unproven


def _hidden_edits(there: Repository) -> list[str]:
    """Returns the edited files that git was told not to look at.

    Nothing is staged at this point, so HEAD stands for the index.
    """
    differences = unstaged_differences(there, there.whole_tree(there.head), lambda path: True)
    return [difference.path for difference in differences if not difference.is_left_out]
