"""A change that is made in this worktree: on its branch, by whoever is at work in it."""

import os
from collections.abc import Sequence
from functools import partial

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.claims.live import claims_held_on
from continuity_hooks.context.change import build_change
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.identity import WAIVERS_FILE, local_evidence, without_inherited_lead
from continuity_hooks.core.change import Branch, Change, Diff, LocalSession, Upstream
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project, Skipped
from continuity_hooks.engine.config import config_of, usable_config
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository


class Name(NamedTuple):
    """A fallback name for a committer who has no other, or whose other is only inherited."""

    name: str
    source: str
    overrides: bool = False
    is_agent: bool = False  # Known by its own hook.


def integration_branch(repo: Repository, config: Config) -> str:
    """Returns the configured integration branch, or else the repository's default branch."""
    return config.integration_branch or refs.default_branch(repo)


def integration_branch_by(repo: Repository, commits: Sequence[str | None]) -> str:
    """Returns the integration branch, by the first of the commits with a usable config."""
    return integration_branch(repo, config_of(*map(repo.tree, commits)))


def lapses(repo: Repository, integration: str) -> list[Skipped]:
    """Returns a notice if claims are read from a branch where they may no longer be made."""
    lapse = lapse_of(repo, integration)
    return [Skipped("write-to-foreign-claim", "; ".join(lapse))] if lapse else []


def lapse_of(repo: Repository, integration: str) -> tuple[str, str] | None:
    """Returns what is amiss with the integration branch and how to mend it, if anything is."""
    if not integration or integration in repo.incoming:
        return None
    local = repo.resolve(f"refs/heads/{integration}")
    remote = repo.resolve(refs.remote_of(repo, integration).tracking_ref)
    configs = [usable_config(repo.tree(tip)) for tip in (local, remote) if tip]
    names = {config.integration_branch for config in configs if config} - {"", integration}
    if local and not names and not refs.has_lost_upstream(repo, integration):
        return None

    from continuity_hooks.context.integration_branch import what_is_amiss

    return what_is_amiss(repo, integration, names)


def empty_change(
    repo: Repository, project: Project, config: Config, fallback: Name | None = None
) -> Change:
    """Returns a change with no paths, which tells who works here and which claims bind them."""
    return change_on_head(repo, Diff(project, project), config, fallback)


def change_on_head(
    repo: Repository, diff: Diff, config: Config, fallback: Name | None = None
) -> Change:
    """Builds the `Change` for a diff that is made on HEAD in this worktree."""
    parents = [repo.head] if repo.head else []
    commits = Commits(repo, config.layout)
    diff = diff._replace(past=partial(commits.past, parents, None))
    return change_on(commits, parents, diff, config, fallback)


def change_on(
    commits: Commits,
    parents: Sequence[str],
    diff: Diff,
    config: Config,
    fallback: Name | None = None,
    session: LocalSession | None = None,
) -> Change:
    """Builds the `Change` for a diff that is made on `parents` in this worktree."""
    repo = commits.repo
    integration = integration_branch(repo, config)
    tips = refs.branch_tips(repo, integration) if parents else []
    upstream, tip = _upstream(commits, parents, tips)
    evidence = local_evidence(repo, is_agent=bool(fallback and fallback.is_agent))
    if fallback and fallback.name and (fallback.overrides or not evidence.name):
        evidence = evidence._replace(name=fallback.name, source=fallback.source)
    if os.path.exists(repo.own_path(WAIVERS_FILE)):
        from continuity_hooks.context.commit_waivers import waiting  # Few commits have one.

        evidence = evidence._replace(waivers=waiting(repo))
    if upstream and not config.has_pull_requests:
        evidence = evidence._replace(former_claims=lambda: commits.former_claims(tip, repo.branch))
    policy = usable_config(diff.before.tree) or usable_config(commits.tree(first_of(parents)))
    claims = None
    if config.uses_claims_branch:
        from continuity_hooks.context.claims_branch import AtWork, open_claims_branch

        at_work = AtWork(repo.branch, lambda: [without_inherited_lead(evidence, config).name])
        claims_branch = open_claims_branch(commits, integration, tips, at_work)
        claims = claims_branch.as_seen_from(repo.branch, first_of(parents))
    branch = Branch(repo.branch, integration, upstream, claims, config.ignores_branch(repo.branch))
    is_unclaimed = may_be_a_hotfix(config, branch, diff, evidence.name)
    if is_unclaimed and _is_headed_for_ignored(repo, config, tip):
        branch = branch._replace(is_ignored=True)
    if repo.branch != integration and not config.has_pull_requests:
        branch = branch._replace(last_fetched=_last_fetched(integration, tips))
    return build_change(diff, config, branch, evidence, has_policy=bool(policy), session=session)


def may_be_a_hotfix(config: Config, branch: Branch, diff: Diff, name: str) -> bool:
    """Tells whether there are claims to be free of, and none is meant for this branch."""
    if not config.ignore_branches or branch.upstream is None or branch.name == branch.integration:
        return False
    if name and not config.has_pull_requests:
        return False  # A claim that names no branch may be this worker's.
    claims = claims_held_on(branch, diff)
    return bool(claims) and all(claim.branch != branch.name for claim in claims)


def _is_headed_for_ignored(repo: Repository, config: Config, tip: str) -> bool:
    """Tells whether the branch was cut from an ignored one.

    Claims will not bind its merge into that branch, so they do not bind its hooks.
    """
    if repo.head is None:
        return False

    from continuity_hooks.context.integration_branch import is_cut_from_an_ignored_branch

    return is_cut_from_an_ignored_branch(repo, config, repo.head, tip, repo.branch)


def _last_fetched(integration: str, tips: list[refs.Tip]) -> str:
    """Returns the short id of the remote integration branch's tip, as last fetched.

    Returns "nothing" if there is no tip at all, and "" if the branch is only local and so is never
    out of date.
    """
    if not tips:
        return "nothing"
    remote = [tip.commit[:12] for tip in tips if tip.ref != integration]
    return remote[0] if remote else ""


def _upstream(
    commits: Commits, parents: Sequence[str], tips: list[refs.Tip]
) -> tuple[Upstream | None, str]:
    """Returns the integration branch as seen from here, and its commit.

    On the integration branch itself that is the remote's copy, if it has new commits.
    """
    repo = commits.repo
    if not tips:
        return None, ""
    ref, tip = tips[0]
    diverged = None
    if len(tips) == 2:
        other_ref, other_tip = tips[1]
        parting = repo.merge_base(tip, other_tip)
        if parting != other_tip:
            if ref == repo.branch:
                (ref, tip), (other_ref, other_tip) = tips[1], tips[0]
            diverged = Upstream(other_ref, commits.project(other_tip), commits.project(parting))
    if ref == repo.branch:
        return None, ""
    fork = commits.fork_before_rebase(repo.merge_base(tip, *parents), parents[0], tip)
    return Upstream(ref, commits.project(tip), commits.project(fork), diverged), tip
