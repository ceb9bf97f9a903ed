"""Judges the files on disk, with no rule on who wrote them."""

from functools import partial

from continuity_hooks.base.wording import git_on_path
from continuity_hooks.check.absent_project import why_nothing_was_checked
from continuity_hooks.claims.live import revoked_grants
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.here import empty_change, lapses
from continuity_hooks.context.idle_claims import idle_seconds
from continuity_hooks.context.local_session import local_session
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.branch_claims import unreadable
from continuity_hooks.core.change import Branch, Change, Diff, State
from continuity_hooks.core.model import Project, Skipped, Verdict
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import is_active, open_project
from continuity_hooks.engine.judge import (
    judge_net_change,
    judge_state,
    make_verdict,
    rules_of_changes_only,
)
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.outline import located
from continuity_hooks.tasks.sources import claims_in


def judge_working_tree(repo: Repository) -> Verdict:
    """Returns the verdict of `check --all` on the files on disk."""
    state = working_state(repo)
    head = open_project(repo.tree(repo.head), state.config.layout)
    if not is_active(state.project) and not is_active(head):
        return Verdict(unchecked=why_nothing_was_checked(repo))
    change = empty_change(repo, head, state.config)
    state = state._replace(upstream=change.upstream, idle_claims=_idle_claims(repo, state, change))
    findings = [*judge_state(state), *judge_net_change(_since(head, repo, state))]
    reason = "they judge a commit, and --all looks only at the files"
    skipped = [Skipped(name, reason) for name in rules_of_changes_only(state)]
    if repo.head:
        skipped += lapses(repo, state.integration_branch)
    return make_verdict(findings, skipped, state.config)


def _idle_claims(repo: Repository, state: State, change: Change) -> tuple[tuple[Claim, int], ...]:
    revoked = revoked_grants(change.upstream)
    claims = [claim for claim in claims_in(state.project) if claim.grants - revoked]
    if branch_claims := change.standing.branch.claims:
        for problem in branch_claims.problems:
            raise unreadable(problem)
        claims += [located(claim, state.project) for claim in branch_claims.live]
    return tuple(zip(claims, idle_seconds(repo, claims, state.project, None), strict=True))


def _since(head: Project, repo: Repository, state: State) -> Change:
    """Returns the change from HEAD to the disk, for rules that notice a deleted file."""
    paths = tuple(filter(head.tree.is_file, head.layout.bookkeeping_patterns))
    diff = Diff(head, state.project, paths, undo=partial(git_on_path, "diff HEAD"))
    branch = Branch(repo.branch, state.integration_branch)
    session = local_session(repo, state.config.layout)
    return anonymous_change(diff, state.config, branch, session=session)
