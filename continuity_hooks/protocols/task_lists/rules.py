"""Rules on the evidence for a tick. Neither can tell whether the work is right."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.wording import shorten, some
from continuity_hooks.claims.claim_rules import foreign_task_edited
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import WARNING, Finding, Skipped
from continuity_hooks.protocols.task_lists import PROOF_RULE, lists_changed_by
from continuity_hooks.tasks.changes import TICKED, is_so_upstream, task_changes
from continuity_hooks.tasks.tick_rules import tick_without_work

_MOST_SHOWN = 3


def tick_without_proof(change: Change) -> Iterator[Finding]:
    """A box in a task list is ticked, and the tests fail on that content.

    The tests are the project's `verification_command`. The rule needs to know their result. It gets
    that from a run that `continuity verify` stored, from a stamp or from the commit's own run, and
    in `continuity merge` and `continuity sync`.

    Where no result is known, the rule is reported as skipped, and never as passed.
    """
    for path, ticks in _ticks_to_prove(change).items():
        result = change.diff.result()
        if result and not result.startswith("exit 0"):
            message = f"the verification fails ({shorten(result)}) with a tick on {_named(ticks)}"
            advice = "open the box again, or make this pass: continuity verify"
            yield Finding(ticks[0].path, ticks[0].task.line, message, advice, ("no proof", path))


RULES = (
    Rule(CLAIMS, of_change=(tick_without_work,), level=WARNING),
    Rule(CLAIMS, of_change=(tick_without_proof,), level=WARNING),
    Rule(CLAIMS, of_change=(foreign_task_edited,), part_of="foreign-task-edited"),
)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Reports `tick-without-proof` as skipped if there are ticks, but no known test result."""
    if _ticks_to_prove(change) and not change.diff.result():
        yield Skipped(PROOF_RULE, "no run of the verification is known for the ticked content")


def _ticks_to_prove(change: Change) -> dict[str, list[Item]]:
    """Returns the new ticks of each list, including those that a merge brings in.

    Those have not been tried on the merged content.
    """
    before = change.merge.parents[0] if change.merge else change.before
    by_list: dict[str, list[Item]] = {}
    for found in task_changes(before, change.after, lists_changed_by(change)):
        if found.kind == TICKED and found.old and not is_so_upstream(found, change):
            by_list.setdefault(found.item.path, []).append(found.item)
    return by_list


def _named(items: Sequence[Item]) -> str:
    return some([str(item) for item in items], _MOST_SHOWN)
