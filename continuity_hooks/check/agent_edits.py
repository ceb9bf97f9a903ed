"""Judges what an agent is about to write in a task list, the snapshot or a test."""

from continuity_hooks.adapters.clients import Event
from continuity_hooks.adapters.clients.text_edits import text_after
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository

_TASK_RULE = "foreign-task-edited"
_RULES = (_TASK_RULE, "frozen-file-edited", "test-skipped")
_CONFLICT = "<<<<<<< "


def judge_edit(
    repo: Repository, change: Change, path: str, given: str, event: Event
) -> list[Finding]:
    """Returns the errors for an edit of another's task or the test command, or a skip of a test.

    `given` is the path as the event has it. Only what this edit adds is held against it.
    """
    text = (repo.read_working(path) or b"").decode(errors="replace")
    if _CONFLICT in text:
        return []  # Settling it brings in others' ticks, and only the merge knows which.
    edited = text_after(event, given, text)
    if edited is None:
        return []
    errors = _foreign_edits(change, path, edited)
    if not errors:
        return []
    earlier = {finding.identity for finding in _foreign_edits(change, path, text)}
    added = [finding for finding in errors if finding.identity not in earlier]
    if text_after(event, given, "") is not None:  # It writes the whole file.
        return [finding for finding in added if finding.line or finding.rule == _TASK_RULE]
    # A task with no line is gone, and that may be the first half of a move.
    return [finding for finding in added if finding.line]


def _foreign_edits(change: Change, path: str, text: str) -> list[Finding]:
    tree = ProposedTree(change.before.tree, {path: text.encode(errors="replace")})
    findings = judge_change(change.with_diff(after=change.before.with_tree(tree), paths=(path,)))
    return [finding for finding in findings if finding.rule in _RULES and finding.is_error]
