"""The only functions that build a `Change`."""

from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.context.identity import BY_BRANCH, Evidence, identify
from continuity_hooks.core.change import WORKER, Actor, Branch, Change, Diff, LocalSession, Standing
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import DEFAULT_CONFIG, has_tasks, usable_config

_NO_BRANCH = Branch()


def build_change(
    diff: Diff,
    config: Config,
    branch: Branch,
    evidence: Evidence,
    *,
    has_policy: bool,
    session: LocalSession | None = None,
    green: bool | None = None,
) -> Change:
    """Builds a `Change`: identifies the committer, and finds the paths exempt from guards.

    `has_policy` is false if the config comes from the change itself.
    """
    actor = identify(diff, config, branch, evidence)
    is_adopted = anonymous_change(diff, config, branch).is_after_adoption
    may_not_adopt = actor.is_nameless_agent and is_adopted
    if not has_policy and (may_not_adopt or _is_a_worker_by_default(actor)):
        # An agent does not get to bring the config that it is judged by.
        config = config.without_policy()
        actor = identify(diff, config, branch, evidence)
    standing = Standing(branch, actor, session, waivers=evidence.waivers)
    change = Change(diff, standing, config, green)
    if actor.role == WORKER:
        return change
    standing = standing._replace(is_adoption=not has_tasks(diff.before))
    if not may_not_adopt:
        standing = standing._replace(exempt=_exempt_paths(diff, config))
    return change._replace(standing=standing)


def anonymous_change(
    diff: Diff,
    config: Config,
    branch: Branch = _NO_BRANCH,
    *,
    session: LocalSession | None = None,
    rerun: str = "",
) -> Change:
    """Builds a `Change` with no committer, for rules that ask only what changed."""
    return Change(diff, Standing(branch, Actor(), session), config, rerun=rerun)


def on_behalf_of(actor: Actor, change: Change) -> Change:
    """Returns the change with another actor, for a command run from another worktree."""
    return change._replace(standing=change.standing._replace(actor=actor))


def on_integration_branch(change: Change, project: Project, config: Config) -> Change:
    """Returns an empty change by the same actor, on a state of the integration branch."""
    branch = Branch(change.integration_branch, change.integration_branch)
    return Change(Diff(project, project), change.standing._replace(branch=branch), config)


def _is_a_worker_by_default(actor: Actor) -> bool:
    is_dispatched = actor.source == BY_BRANCH and not DEFAULT_CONFIG.is_lead(actor.name)
    return actor.role == WORKER or is_dispatched


def _exempt_paths(diff: Diff, config: Config) -> frozenset[str]:
    """Returns the paths that a commit may write to adopt the hooks or repair their config."""
    had_config = diff.before.tree.is_file(CONFIG_PATH)
    if not had_config and diff.after.tree.is_file(CONFIG_PATH):
        return frozenset(diff.paths)
    if not has_tasks(diff.before) and has_tasks(diff.after):
        always_frozen = frozen_paths(config).always
        return frozenset(path for path in diff.paths if path not in always_frozen)
    if had_config and not usable_config(diff.before.tree):
        return frozenset([CONFIG_PATH])
    return frozenset()
