"""Judges what is staged."""

from typing import NamedTuple

from continuity_hooks import engine
from continuity_hooks.config import CONFIG_PATH, Config
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.judging.commits import Commits
from continuity_hooks.judging.identity import attribute, local_evidence
from continuity_hooks.judging.policy import integration_branch, project_of, required_config, usable_config
from continuity_hooks.model import Change, Project, Skipped, State, Upstream, Verdict


class Staged(NamedTuple):
    change: Change
    tree: GitTree
    own_config: Config  # The staged one. The change is judged by HEAD's.
    skipped: tuple[Skipped, ...]


def read_staged(repo: Repository) -> Staged | None:
    """None on a branch that uses none of the protocols."""
    tree = staged_tree(repo)
    own_config = required_config(tree, advice=f"correct it, then: git add {CONFIG_PATH}")
    parents = [*filter(None, [repo.head]), *repo.merge_heads]
    config = usable_config(repo.tree(repo.head)) or own_config or Config()
    commits = Commits(repo, config.layout)
    change = commits.change(parents, tree, project_of(tree, config.layout), config)
    if change is None:
        return None
    change, skipped = _on_this_branch(commits, change, parents)
    return Staged(change, tree, own_config or Config(), skipped)


def standing(repo: Repository, project: Project, config: Config) -> Change:
    """A change of nothing on top of a project: who is at work here, and which claims bind them."""
    change = Change(project, project, (), config, "", "", str)
    return _on_this_branch(Commits(repo, config.layout), change, [repo.head] if repo.head else [])[0]


def judge_staged(staged: Staged | None) -> Verdict:
    if staged is None:
        return Verdict()
    change = staged.change
    parents = change.merge.parents if change.merge else (change.before,)
    state, *old = (State(side, change.config, change.integration_branch) for side in (change.after, *parents))
    findings = [*engine.judge_change(change), *engine.judge_net_change(change), *engine.judge_state(state, old)]
    return engine.verdict(findings, [*staged.skipped, *engine.unanswerable(change)], change.config)


def _on_this_branch(commits: Commits, change: Change, parents: list[str]) -> tuple[Change, tuple[Skipped, ...]]:
    repo, evidence = commits.repo, local_evidence(commits.repo)
    integration = integration_branch(repo, change.config)
    change = change._replace(branch=repo.branch, integration_branch=integration)
    skipped: tuple[Skipped, ...] = ()
    if parents and integration and integration != repo.branch:
        if found := refs.branch_tip(repo, integration):
            ref, tip = found
            fork = repo.merge_base(tip, *parents)
            change = change._replace(upstream=Upstream(ref, commits.project(tip), commits.project(fork)))
            evidence = evidence._replace(former_claims=lambda: commits.former_claims(tip, repo.branch))
        else:
            skipped = (missing_integration_branch(integration),)
    has_policy = usable_config(repo.tree(repo.head)) is not None or usable_config(change.before.tree) is not None
    return attribute(change, evidence, has_policy), skipped


def missing_integration_branch(name: str) -> Skipped:
    reason = f"the integration branch {name} is not in this clone, so only this branch's claims count"
    return Skipped("write-to-foreign-claim", reason)
