"""Judges what is staged."""

from typing import NamedTuple

from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.identity import TRAILER, attribute, local_evidence, name_in_trailer
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.changes.policy import (
    integration_branch,
    project_of,
    required_config,
    usable_config,
)
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import (
    ERROR,
    WARNING,
    Change,
    Finding,
    Merge,
    Project,
    Skipped,
    Twin,
    Upstream,
    Verdict,
)
from continuity_hooks.engine.judge import (
    judge_change,
    judge_files_of,
    judge_net_change,
    make_verdict,
    unanswerable,
)
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import commit_options
from continuity_hooks.git.tree import GitTree

Name = tuple[str, str]  # A name for a committer who has no other, and its source.
NOBODY = ("", "")
_AMENDED = "; this amend makes the whole commit yours, so CI will reject it"


class Staged(NamedTuple):
    change: Change
    tree: GitTree
    own_config: Config  # The staged one. The change is judged by HEAD's.
    skipped: tuple[Skipped, ...]
    amended: Change | None  # In `git commit --amend`: the whole commit that it will make.


def read_staged(repo: Repository) -> Staged | None:
    """None on a branch that uses none of the protocols."""
    tree = staged_tree(repo)
    own_config = required_config(tree, advice=f"correct it, then: git add {CONFIG_PATH}")
    parents = [*filter(None, [repo.head]), *repo.merge_heads]
    found = _change_from(repo, parents, tree, own_config)
    if found is None:
        return None
    if heads := repo.automatic_merge_heads:
        # Git's own result writes nothing. It can only hold drift that neither parent had.
        change, commits = found[0], Commits(repo, found[0].config.layout)
        merge = Merge(
            tuple(map(commits.project, (repo.head, *heads))),
            change.before,
            frozenset(),
            change.paths,
        )
        found = change._replace(before=change.after, paths=(), merge=merge), found[1]
    amended = None
    if repo.head and "--amend" in commit_options():
        head = repo.objects.commit(repo.head)
        amended = _change_from(
            repo, list(head.parents), tree, own_config, name_in_trailer(head.message)
        )
    return Staged(found[0], tree, own_config or Config(), found[1], amended[0] if amended else None)


def _change_from(
    repo: Repository, parents: list[str], tree: GitTree, own_config: Config | None, signer: str = ""
) -> tuple[Change, tuple[Skipped, ...]] | None:
    config = usable_config(repo.tree(next(iter(parents), None))) or own_config or Config()
    commits = Commits(repo, config.layout)
    change = commits.change(
        parents, tree, project_of(tree, config.layout), config, local_session(repo, config.layout)
    )
    return (
        _on_this_branch(commits, change, parents, (signer, f"the {TRAILER} trailer"))
        if change
        else None
    )


def standing(repo: Repository, project: Project, config: Config, fallback: Name = NOBODY) -> Change:
    """A change of nothing on top of a project: who is at work here, and which claims bind them."""
    return attributed(repo, Change(project, project, (), config, "", "", str), fallback)


def attributed(repo: Repository, change: Change, fallback: Name = NOBODY) -> Change:
    """A change on top of HEAD, with its branch and its author."""
    return _on_this_branch(
        Commits(repo, change.config.layout), change, [repo.head] if repo.head else [], fallback
    )[0]


def judge_staged(staged: Staged | None) -> Verdict:
    if staged is None:
        return Verdict()
    change = staged.change
    findings = [*_judge_writes(staged), *judge_net_change(change), *judge_files_of(change)]
    return make_verdict(findings, [*staged.skipped, *unanswerable(change)], change.config)


def _judge_writes(staged: Staged) -> list[Finding]:
    findings = judge_change(staged.change)
    if staged.amended is None:
        return findings
    # CI will see the amended commit whole. What the amend itself does not add only warns.
    new = {finding.identity for finding in findings}
    return [
        finding
        if finding.identity in new
        else finding._replace(severity=WARNING, message=finding.message + _AMENDED)
        for finding in judge_change(staged.amended)
        if finding.identity in new or finding.severity == ERROR
    ]


def _on_this_branch(
    commits: Commits, change: Change, parents: list[str], fallback: Name
) -> tuple[Change, tuple[Skipped, ...]]:
    repo, evidence = commits.repo, local_evidence(commits.repo)
    if fallback[0] and not evidence.name:
        evidence = evidence._replace(name=fallback[0], source=fallback[1])
    integration = integration_branch(repo, change.config)
    change = change._replace(branch=repo.branch, integration_branch=integration)
    skipped: tuple[Skipped, ...] = ()
    tips = refs.branch_tips(repo, integration) if parents else []
    parting = repo.merge_base(tips[0][1], tips[1][1]) if len(tips) == 2 else None
    has_diverged = len(tips) == 2 and parting != tips[1][1]
    if has_diverged and tips[0][0] == repo.branch:
        tips.reverse()
    # On the integration branch itself, its upstream counts if that has anything new.
    if tips and tips[0][0] != repo.branch:
        ref, tip = tips[0]
        twin = (
            Twin(tips[1][0], commits.project(tips[1][1]), commits.project(parting))
            if has_diverged
            else None
        )
        fork = repo.merge_base(tip, *parents)
        change = change._replace(
            upstream=Upstream(ref, commits.project(tip), commits.project(fork), twin)
        )
        evidence = evidence._replace(former_claims=lambda: commits.former_claims(tip, repo.branch))
    elif parents and not tips and integration not in ("", repo.branch):
        skipped = (missing_integration_branch(integration),)
    has_policy = any(map(usable_config, (change.before.tree, *map(commits.tree, parents[:1]))))
    return attribute(change, evidence, has_policy), skipped


def missing_integration_branch(name: str) -> Skipped:
    reason = (
        f"the integration branch {name} is not in this clone, so only this branch's claims count"
    )
    return Skipped("write-to-foreign-claim", reason)
