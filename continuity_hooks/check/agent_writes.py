"""Judges a write that an agent is about to make, by the rules on who may write which path."""

import os
import re
from collections.abc import Mapping

from continuity_hooks.adapters.clients import Event
from continuity_hooks.base.patterns import PathSet, path_set
from continuity_hooks.claims.live import held_claims
from continuity_hooks.claims.permissions import covering
from continuity_hooks.context.agent_identity import (
    agent_at_head,
    agent_in,
    has_uncommitted_claims,
    on_disk,
)
from continuity_hooks.context.here import Name, change_on_head
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.model import Finding
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository, open_repository, worktree_of
from continuity_hooks.git.tree import paths_inside
from continuity_hooks.protocols.snapshot import STATE_FILE, is_test_source
from continuity_hooks.protocols.task_lists import LIST_PATHS
from continuity_hooks.tasks.sources import claim_folders

Writes = Mapping[str, bool]  # Each path, and whether the file is being removed.
_CHECKS_IN_GIT = r"(worktrees/[^/]+/)?(hooks/|continuity/|config(\.worktree)?$)"
_ON_A_PATH = (("write",), ("memory",))  # How the facts start, of the rules that need no content.


def judge_writes(event: Event) -> tuple[list[Finding], list[str]]:
    """Returns the errors in an agent's writes, judging each in the worktree that holds it.

    With them come the lines that say which other worktrees are changing those files.
    """
    by_worktree: dict[str, dict[str, str]] = {}
    findings = []
    overlaps = []
    for given, is_removal in event.writes.items():
        path = _real_path(os.path.join(event.folder, os.path.expanduser(given)), is_removal)
        root = worktree_of(path)
        if root not in ("", path):
            by_worktree.setdefault(root, {})[os.path.relpath(path, root)] = given
        elif "/.git/" in path:
            findings += _in_git_directory(path, event)
    for root, paths in by_worktree.items():
        with open_repository(root) as repo:
            inside = paths_inside(repo.folder, paths)
            change = agent_at_head(repo, event) if inside else None
            if change:
                as_given = {
                    _as_tracked(repo, change, path): paths[repo.from_top(path)] for path in inside
                }
                findings += _judge(repo, change, as_given, event)
                if not findings:
                    overlaps += _overlaps(repo, change, list(as_given), event)
            repo.cache.save()
    return findings, overlaps


def _as_tracked(repo: Repository, change: Change, path: str) -> str:
    """Returns the name under which git would commit a file, whose letter case may differ."""
    if change.before.tree.is_file(path):
        return path
    from continuity_hooks.git.spelling import as_git_spells

    return as_git_spells(repo, path, [change.before.tree])


def _in_git_directory(path: str, event: Event) -> list[Finding]:
    """Returns an error for a write to git's hooks or config, or to our own records there."""
    checkout, _, name = path.rpartition("/.git/")
    if not re.match(_CHECKS_IN_GIT, name):
        return []
    change = agent_in(checkout, event)
    if change is None or not change.actor.is_supervised:
        return []
    message = "it decides how commits are checked, so it is frozen for agents"
    advice = "ask the person you work for to change it"
    return [Finding(f".git/{name}", None, message, advice, rule="frozen-file-edited")]


def _overlaps(repo: Repository, change: Change, paths: list[str], event: Event) -> list[str]:
    """Returns the news of other worktrees, for the paths that no claim has settled."""
    has_other_worktrees = os.path.isdir(os.path.join(repo.common_dir, "worktrees"))
    if not has_other_worktrees or not change.actor.is_supervised:
        return []
    claims = held_claims(change)
    free = [
        path
        for path in paths
        if not change.is_bookkeeping(path) and not covering(claims, path, change.before.tree)
    ]
    if not free:
        return []
    from continuity_hooks.context.neighbours import news_of_overlaps

    return news_of_overlaps(repo, free, change.integration_branch, event.session_key)


def _real_path(path: str, is_removal: bool) -> str:
    """Resolves the links in a path. A removal's last part is kept, as it removes the link."""
    if not is_removal:
        return os.path.realpath(path)
    parent, name = os.path.split(path)
    return os.path.join(os.path.realpath(parent), name)


def _judge(
    repo: Repository, change: Change, as_given: Mapping[str, str], event: Event
) -> list[Finding]:
    writes = {path: event.writes[given] for path, given in as_given.items()}
    change = change.with_diff(paths=_judged_paths(change, writes), undo=_leave_it)
    errors = _errors(change, writes)
    is_free_for_now = change.paths and not _is_settled(change)
    if (errors or is_free_for_now) and has_uncommitted_claims(repo, change.before):
        # The commit would also hold what is on disk, such as a claim that was made a moment ago.
        diff = change.diff._replace(after=on_disk(repo, change.after))
        name = Name(change.actor.name, change.actor.source, overrides=True, is_agent=True)
        errors = _errors(change_on_head(repo, diff, change.config, name), writes)
    errors += _errors_in_content(repo, change, as_given, event)
    return [finding for finding in errors if not _is_never_committed(repo, finding)]


def _is_settled(change: Change) -> bool:
    """Tells whether a write that passes would pass under any claim that is not committed yet."""
    if change.actor.is_nameless_agent:
        return any(not claim.branch for claim in held_claims(change))
    return change.actor.role == LEAD or bool(held_claims(change))


def _leave_it(path: str) -> str:
    """Returns the advice for a write that has not happened, and so needs no undoing."""
    return "leave the file as it is"


def _errors_in_content(
    repo: Repository, change: Change, as_given: Mapping[str, str], event: Event
) -> list[Finding]:
    layout = change.before.layout
    patterns = (*layout[LIST_PATHS], *claim_folders(layout), layout[STATE_FILE])
    if change.actor.role == LEAD:
        return []
    errors = []
    for path, given in as_given.items():
        is_read = path in path_set(patterns) or is_test_source(path, change.config)
        if is_read and not event.writes[given]:
            from continuity_hooks.check.agent_edits import judge_edit  # Few writes are to these.

            errors += judge_edit(repo, change, path, given, event)
    return errors


def _judged_paths(change: Change, writes: Writes) -> tuple[str, ...]:
    """Returns the written paths that can be judged before their content is known.

    Bookkeeping is left out unless it has an owner, since it is judged by what it says.
    """
    layout = change.before.layout
    places: list[str] = []
    for protocol in layout.protocols:
        if protocol.owned_places:
            places += protocol.owned_places(layout)
    owned = PathSet(places)
    return tuple(
        path for path in sorted(writes) if path in owned or not change.is_bookkeeping(path)
    )


def _errors(change: Change, writes: Writes) -> list[Finding]:
    findings = judge_change(_with_stand_in_edits(change, writes))
    errors = [finding for finding in findings if finding.is_error]
    return [finding for finding in errors if finding.facts[:1] in _ON_A_PATH]


def _with_stand_in_edits(change: Change, writes: Writes) -> Change:
    """Returns the change with a blank line added to each bookkeeping file that is written.

    That stands for the real edit: it breaks no rule on content, only the one on ownership.
    """
    files: dict[str, bytes | None] = {}
    for path in filter(change.is_bookkeeping, change.paths):
        is_removal = writes[path]
        files[path] = None if is_removal else (change.before.tree.read(path) or b"") + b"\n"
    if not files:
        return change

    from continuity_hooks.core.overlay import ProposedTree

    return change.with_diff(after=change.after.with_tree(ProposedTree(change.after.tree, files)))


def _is_never_committed(repo: Repository, finding: Finding) -> bool:
    """Tells whether a finding is about an untracked, ignored file, which an agent may write."""
    if repo.tree(repo.head).is_file(finding.path):
        return False
    if finding.rule != "frozen-file-edited":
        return repo.is_ignored(finding.path)
    # A frozen one, such as `.env`, is free only where its whole folder is ignored.
    folder = os.path.dirname(finding.path)
    return bool(folder) and repo.is_ignored(folder, is_folder=True)
