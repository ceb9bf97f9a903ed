"""The output of `claims` and `next`."""

from collections.abc import Sequence

from continuity_hooks.base.wording import count, duration, quote, shorten, some
from continuity_hooks.core.branch_claims import Unreadable
from continuity_hooks.core.items import Item
from continuity_hooks.reports.resume import claim_fields
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.status.claim_status import ClaimStatus


def show_claims(
    statuses: Sequence[ClaimStatus], stale_seconds: float, problems: Sequence[Unreadable]
) -> None:
    """Prints each live claim with its standing, and then the claims that cannot be read."""
    if not statuses and not problems:
        show("no claim is live")
    for status in statuses:
        _show_claim(status, stale_seconds)
    for problem in problems:
        show(f"unreadable: {problem}")


def _show_claim(status: ClaimStatus, stale_seconds: float) -> None:
    claim = status.claim
    show(f"{quote(claim.address)}  {claim.owner}  {shorten(claim.task.title)}")
    show(f"  files: {', '.join(claim.files) or 'none'}")
    if status.is_in_review:
        show(f"  in review: it is done on {status.branch}, and ends when that is merged")
    else:
        show(f"  idle: {_idleness(status, stale_seconds)}")
    if status.subtasks:
        where = f" on {status.branch}" if status.branch else ""
        show(f"  subtasks done: {status.subtasks_done}/{status.subtasks}{where}")
    elif status.branch:
        show(f"  branch: {status.branch}")
    if status.is_done_there and not status.is_in_review:
        show(f"  finished there; to take it: continuity merge {quote(status.branch)}")
    release = f"continuity release --branch {quote(status.branch)}"
    if status.is_lost:
        show(f"  lost: the integration branch has no such task; put it back, or: {release}")
    if status.is_branch_gone:
        show(f"  its branch is gone, or not pushed or fetched yet; if it is gone: {release}")
    if changed := status.changed_since_fork:
        show(f"  changed on the integration branch since it forked: {some(changed)}")
    for waiver in status.waivers:
        show(f"  waived: {waiver.rule} on {waiver.path}: {shorten(waiver.reason)}")


def _idleness(status: ClaimStatus, stale_seconds: float) -> str:
    idle = duration(status.idle_seconds)
    if status.idle_seconds <= stale_seconds:
        return idle
    task = f"--branch {quote(status.branch)}" if status.is_lost else quote(status.claim.address)
    return f"{idle} (stale; if the agent is gone: continuity recover {task})"


def show_claims_as_json(statuses: Sequence[ClaimStatus], stale_seconds: float) -> None:
    show_json({"claims": [_status_fields(status, stale_seconds) for status in statuses]})


def _status_fields(status: ClaimStatus, stale_seconds: float) -> dict[str, object]:
    return claim_fields(status.claim) | {
        "branch": status.branch or None,
        "idle_seconds": status.idle_seconds,
        "stale": status.idle_seconds > stale_seconds,
        "subtasks": {"done": status.subtasks_done, "total": status.subtasks},
        "done_on_branch": status.is_done_there,
        "changed_since_fork": status.changed_since_fork,
        "waivers": [
            {"rule": waiver.rule, "path": waiver.path, "reason": waiver.reason}
            for waiver in status.waivers
        ],
        "in_review": status.is_in_review,
        "lost": status.is_lost,
        "branch_gone": status.is_branch_gone,
    }


def show_next(ready: Sequence[Item]) -> None:
    """Prints the tasks that can start now."""
    if not ready:
        show("nothing can be dispatched now; see: continuity claims")
    for item in ready:
        line = f"{quote(item.address)}  {shorten(item.task.title)}"
        if not item.task.tag and not item.stands_alone:
            line += "  (for the lead)"
        if item.members:
            line += f"  ({count(len(item.members), 'task')})"
        show(line)


def show_next_as_json(ready: Sequence[Item]) -> None:
    show_json({"tasks": [_task_fields(item) for item in ready]})


def _task_fields(item: Item) -> dict[str, object]:
    return {
        "task": item.address,
        "tag": item.task.tag or None,
        "title": item.task.title,
        "path": item.path,
        "line": item.task.line,
        **({"members": [member.address for member in item.members]} if item.members else {}),
    }
