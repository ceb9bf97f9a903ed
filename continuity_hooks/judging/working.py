"""Judges the files on disk, with no rule on who wrote them."""

from continuity_hooks import engine
from continuity_hooks.config import Config
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.idleness import idle_seconds
from continuity_hooks.judging.local import local_session
from continuity_hooks.judging.policy import integration_branch, is_active, project_of, required_config
from continuity_hooks.judging.staged import standing
from continuity_hooks.model import Change, Project, Skipped, State, Verdict
from continuity_hooks.protocols.progress.ledger import claims_in, revoked_grants
from continuity_hooks.wording import git_on_path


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
    state = state._replace(upstream=upstream, idle_seconds={(c.path, c.task.line): seconds for c, seconds in idle})
    paths = tuple(filter(head.tree.is_file, (head.layout.state, head.layout.quality)))  # They may be gone.
    change = Change(head, project, paths, config, repo.branch, integration, lambda path: git_on_path("diff HEAD", path))
    change = change._replace(session=local_session(repo, config.layout))
    findings = [*engine.judge_state(state), *engine.judge_net_change(change)]
    reason = "they judge a commit, and --all looks only at the files"
    skipped = [Skipped(name, reason) for name in engine.rules_of_changes_only(state)]
    return engine.verdict(findings, skipped, config)
