"""The output of `claims` and `next`."""

from collections.abc import Sequence

from continuity_hooks.base.wording import duration, quote, shorten, some
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.protocols.progress.addresses import Place
from continuity_hooks.reports.resume import claim_fields
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.status.claim_status import Standing


def show_claims(
    standings: Sequence[Standing], waivers: Sequence[Waiver], stale_seconds: float
) -> None:
    if not standings:
        show("no claim is live")
    for claim, idle, branch, done, total, is_done, changed in standings:
        show(f"{claim.address}  {claim.owner}  {shorten(claim.task.title)}")
        show(f"  files: {', '.join(claim.files)}")
        stale = f" (stale; if the agent is gone: continuity recover {claim.address})" * (
            idle > stale_seconds
        )
        show(f"  idle: {duration(idle)}{stale}")
        if total or branch:
            show(f"  subtasks done: {done}/{total}" + (f" on {branch}" if branch else ""))
        if is_done:
            show(f"  finished there; to take it: continuity merge {quote(branch)}")
        if changed:
            show(f"  changed on the integration branch since it forked: {some(changed)}")
        for waiver in waivers:
            if claim.is_held_by(waiver.agent):
                show(f"  waived: {waiver.rule} on {waiver.path}: {shorten(waiver.reason)}")


def show_claims_as_json(
    standings: Sequence[Standing], waivers: Sequence[Waiver], stale_seconds: float
) -> None:
    claims = [
        claim_fields(claim)
        | {
            "branch": branch or None,
            "idle_seconds": idle,
            "stale": idle > stale_seconds,
            "subtasks": {"done": done, "total": total},
            "done_on_branch": is_done,
            "changed_since_fork": changed,
            "waivers": [
                {"rule": w.rule, "path": w.path, "reason": w.reason}
                for w in waivers
                if claim.is_held_by(w.agent)
            ],
        }
        for claim, idle, branch, done, total, is_done, changed in standings
    ]
    show_json({"claims": claims})


def show_next(ready: Sequence[Place]) -> None:
    if not ready:
        show("nothing can be dispatched now; see: continuity claims")
    for place in ready:
        show(
            f"{place.address}  {shorten(place.task.title)}"
            + ("" if place.task.tag else "  (for the lead)")
        )


def show_next_as_json(ready: Sequence[Place]) -> None:
    tasks = [
        {
            "task": p.address,
            "tag": p.task.tag or None,
            "title": p.task.title,
            "path": p.path,
            "line": p.task.line,
        }
        for p in ready
    ]
    show_json({"tasks": tasks})
