"""Judges a write that an agent is about to make, by the rules on who may write which path."""

import os
from collections.abc import Mapping

from continuity_hooks.changes.agent_identity import agent_at_head, worktree_of
from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.staged import attributed
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.model import ERROR, LEAD, Change, Finding, Project
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import is_dirty

_ON_A_PATH = (("write",), ("memory",))  # The facts of the rules that need no content.


def judge_writes(folder: str, writes: Mapping[str, bool], agent_type: str) -> list[Finding]:
    """Each path is judged in the worktree that holds it."""
    by_worktree: dict[str, dict[str, bool]] = {}
    for given, is_removal in writes.items():
        parent, name = os.path.split(os.path.join(folder, os.path.expanduser(given)))
        # Writing goes through a link, and removing does not.
        path = (
            os.path.join(os.path.realpath(parent), name)
            if is_removal
            else os.path.realpath(f"{parent}/{name}")
        )
        if (root := worktree_of(path)) not in ("", path):
            by_worktree.setdefault(root, {})[os.path.relpath(path, root)] = is_removal
    findings = []
    for root, paths in by_worktree.items():
        with open_repository(root) as repo:
            findings += _judge(repo, paths, agent_type)
            repo.cache.save()
    return findings


def _judge(repo: Repository, paths: Mapping[str, bool], agent_type: str) -> list[Finding]:
    change = agent_at_head(repo, agent_type)
    if change is None:
        return []
    team = f"{change.before.layout.team}/"
    judged = tuple(
        sorted(path for path in paths if path.startswith(team) or not change.is_bookkeeping(path))
    )
    parents = [repo.head] if repo.head else []
    change = change._replace(
        paths=judged, undo=Commits(repo, change.before.layout).undo(parents, repo.tree(repo.head))
    )
    errors = _errors(change, paths)
    may_change = errors or (judged and change.actor.role != LEAD and not held_claims(change))
    if may_change and is_dirty(repo, change.before.layout.progress):
        from continuity_hooks.git.disk import DiskTree

        # The commit would also hold what is on disk, such as a claim that was made a moment ago.
        on_disk = Project(DiskTree(repo), change.after.layout)
        errors = _errors(
            attributed(
                repo, change._replace(after=on_disk), (change.actor.name, change.actor.source)
            ),
            paths,
        )
    return [finding for finding in errors if not _is_never_committed(repo, finding)]


def _errors(change: Change, paths: Mapping[str, bool]) -> list[Finding]:
    memory = [path for path in change.paths if change.is_bookkeeping(path)]
    if memory:
        from continuity_hooks.core.overlay import ProposedTree

        # A blank line stands for the edit: it breaks no rule on content, only that on ownership.
        files = {
            path: None if paths[path] else (change.before.tree.read(path) or b"") + b"\n"
            for path in memory
        }
        change = change._replace(
            after=Project(ProposedTree(change.after.tree, files), change.after.layout)
        )
    findings = judge_change(change)
    return [
        finding
        for finding in findings
        if finding.severity == ERROR and finding.facts[:1] in _ON_A_PATH
    ]


def _is_never_committed(repo: Repository, finding: Finding) -> bool:
    """An ignored file is the agent's to write, unless it is a frozen one such as `.env` in a folder that is not."""
    path = os.path.dirname(finding.path) if finding.rule == "frozen-file-edited" else finding.path
    return (
        bool(path)
        and not repo.tree(repo.head).is_file(finding.path)
        and repo.is_ignored(path, path != finding.path)
    )
