"""The output of `claims` and `next`."""

from collections.abc import Sequence

from continuity_hooks.base.wording import duration, quote, shorten, some
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.protocols.progress.addresses import Place
from continuity_hooks.reports.resume import claim_fields
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.status.claim_status import ClaimStatus


def show_claims(
    statuses: Sequence[ClaimStatus], waivers: Sequence[Waiver], stale_seconds: float
) -> None:
    if not statuses:
        show("no claim is live")
    for status in statuses:
        _show_claim(status, stale_seconds)
        for waiver in _owners_waivers(status, waivers):
            show(f"  waived: {waiver.rule} on {waiver.path}: {shorten(waiver.reason)}")


def _show_claim(status: ClaimStatus, stale_seconds: float) -> None:
    claim = status.claim
    show(f"{claim.address}  {claim.owner}  {shorten(claim.task.title)}")
    show(f"  files: {', '.join(claim.files)}")
    idle = duration(status.idle_seconds)
    if status.idle_seconds > stale_seconds:
        idle += f" (stale; if the agent is gone: continuity recover {claim.address})"
    show(f"  idle: {idle}")
    if status.subtasks or status.branch:
        where = f" on {status.branch}" if status.branch else ""
        show(f"  subtasks done: {status.subtasks_done}/{status.subtasks}{where}")
    if status.is_done_there:
        show(f"  finished there; to take it: continuity merge {quote(status.branch)}")
    if changed := status.changed_since_fork:
        show(f"  changed on the integration branch since it forked: {some(changed)}")


def _owners_waivers(status: ClaimStatus, waivers: Sequence[Waiver]) -> list[Waiver]:
    return [waiver for waiver in waivers if status.claim.is_held_by(waiver.agent)]


def show_claims_as_json(
    statuses: Sequence[ClaimStatus], waivers: Sequence[Waiver], stale_seconds: float
) -> None:
    show_json({"claims": [_status_fields(status, waivers, stale_seconds) for status in statuses]})


def _status_fields(
    status: ClaimStatus, waivers: Sequence[Waiver], stale_seconds: float
) -> dict[str, object]:
    return claim_fields(status.claim) | {
        "branch": status.branch or None,
        "idle_seconds": status.idle_seconds,
        "stale": status.idle_seconds > stale_seconds,
        "subtasks": {"done": status.subtasks_done, "total": status.subtasks},
        "done_on_branch": status.is_done_there,
        "changed_since_fork": status.changed_since_fork,
        "waivers": [
            {"rule": waiver.rule, "path": waiver.path, "reason": waiver.reason}
            for waiver in _owners_waivers(status, waivers)
        ],
    }


def show_next(ready: Sequence[Place]) -> None:
    if not ready:
        show("nothing can be dispatched now; see: continuity claims")
    for place in ready:
        line = f"{place.address}  {shorten(place.task.title)}"
        if not place.task.tag:
            line += "  (for the lead)"
        show(line)


def show_next_as_json(ready: Sequence[Place]) -> None:
    show_json({"tasks": [_task_fields(place) for place in ready]})


def _task_fields(place: Place) -> dict[str, object]:
    return {
        "task": place.address,
        "tag": place.task.tag or None,
        "title": place.task.title,
        "path": place.path,
        "line": place.task.line,
    }
