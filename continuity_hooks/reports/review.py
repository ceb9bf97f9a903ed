"""A request's claims and changes, in words for its reviewer."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple, TextIO
from continuity_hooks.base.wording import some
from continuity_hooks.check.review import ClaimReview, Review
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.core.entries import RESULT, Entry
from continuity_hooks.protocols.snapshot.model import counts_only
from continuity_hooks.reports.terminal import show

_MOST_PATHS = 20


class Fact(NamedTuple):
    """One labelled line about a request."""

    label: str
    text: str  # Users wrote some of it, so whoever shows it must keep it text.


def show_review(review: Review, stream: TextIO | None = None) -> None:
    """Prints the facts about a request.

    Each line starts with our label, so a runner cannot take one for a command.
    """
    for fact in facts_of(review):
        show(f"{fact.label}: {fact.text}", stream)


def facts_of(review: Review) -> Iterator[Fact]:
    """Yields the facts about a request: its claims, its other changes and its waivers."""
    if not review.claims:
        yield Fact("Task", f"none; no claim names the branch {review.branch}")
    for claim in review.claims:
        yield from _claim_facts(claim)
    if review.shared:
        yield Fact("Shared files changed", _listed(review.shared))
    if review.unclaimed:
        label = "Changed outside the claim" if review.claims else "Changed"
        yield Fact(label, _listed(review.unclaimed))
    for waiver in review.waivers:
        yield Fact("Waiver", f"{waiver.rule} on {waiver.path}, by {waiver.by}: {waiver.reason}")


def _claim_facts(review: ClaimReview) -> Iterator[Fact]:
    claim = review.claim
    file = file_of(claim)
    yield Fact("Stacked on" if review.is_carried else "Task", f"{claim.address} {claim.task.title}")
    yield Fact("Owner", f"{claim.owner}, on the branch {claim.branch}")
    for branch, owner in file.moved_from:
        yield Fact("Moved from", f"{owner}, on the branch {branch}")
    if file.ending:
        yield Fact("Ended", file.ending.how)
    yield Fact("Claimed", _listed(file.declared))
    covered = [path for path, _ in file.covered]
    if added := [path for path in covered if path not in file.declared]:
        yield Fact("Widened by", _listed(added))
    if dropped := [path for path in covered if path not in file.files]:
        yield Fact("Dropped", _listed(dropped))
    yield Fact("Changed", _listed(review.changed))
    yield Fact("Verification", _verification(review.tick))


def _verification(tick: Entry | None) -> str:
    if tick is None:
        return "none, since this request has no `done` entry for the task"
    result = counts_only(tick.fields.get(RESULT, "it did not run when the task was finished"))
    command = tick.fields.get("command")
    return f"{result} ({command})" if command else result


def _listed(paths: Sequence[str]) -> str:
    return some(paths, _MOST_PATHS) if paths else "nothing"
