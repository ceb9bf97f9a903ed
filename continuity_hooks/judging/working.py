"""Judges the files on disk, with no rule on who wrote them."""

from continuity_hooks.base.wording import git_on_path
from continuity_hooks.changes.idleness import idle_seconds
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.changes.policy import (
    integration_branch,
    is_active,
    project_of,
    required_config,
)
from continuity_hooks.changes.staged import standing
from continuity_hooks.claims.live import claims_in, revoked_grants
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Change, Project, Skipped, State, Verdict
from continuity_hooks.engine.judge import (
    judge_net_change,
    judge_state,
    make_verdict,
    rules_of_changes_only,
)
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository


def working_state(repo: Repository) -> State:
    tree = DiskTree(repo)
    config = required_config(tree) or Config()
    return State(Project(tree, config.layout), config, integration_branch(repo, config))


def judge_working_tree(repo: Repository) -> Verdict:
    project, config, integration, *_ = state = working_state(repo)
    head = project_of(repo.tree(repo.head), config.layout)
    if not is_active(project) and not is_active(head):
        return Verdict()
    upstream = standing(repo, head, config).upstream
    claims = [claim for claim in claims_in(project) if claim.grants - revoked_grants(upstream)]
    idle = zip(claims, idle_seconds(repo, claims, project, None), strict=True)
    state = state._replace(
        upstream=upstream, idle_seconds={(c.path, c.task.line): seconds for c, seconds in idle}
    )
    paths = tuple(
        filter(head.tree.is_file, (head.layout.state, head.layout.quality))
    )  # They may be gone.
    change = Change(
        head,
        project,
        paths,
        config,
        repo.branch,
        integration,
        lambda path: git_on_path("diff HEAD", path),
    )
    change = change._replace(session=local_session(repo, config.layout))
    findings = [*judge_state(state), *judge_net_change(change)]
    reason = "they judge a commit, and --all looks only at the files"
    skipped = [Skipped(name, reason) for name in rules_of_changes_only(state)]
    return make_verdict(findings, skipped, config)
