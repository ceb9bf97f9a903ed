"""The rule that keeps a plan edit from cutting a claim or an entry off from its task."""

from collections.abc import Iterator

from continuity_hooks.base.wording import quote
from continuity_hooks.claims.outline import Outline
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.entries import (
    Entry,
    entry_id_of,
    folded_ids,
    is_entry,
    readable_entries,
    waiting_entries,
    waiting_paths,
)
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding


def claimed_task_lost(change: Change) -> Iterator[Finding]:
    """A change leaves a live claim, or a waiting entry, with no task.

    On the claims branch and in the inbox, a task is known by its title and by those around it. It
    may be moved or lightly reworded. If it is removed, or rewritten past recognition, nothing is
    guessed: release the claim or run `sync` first.
    """
    if all(is_entry(path) for path in change.touched if change.is_bookkeeping(path)):
        return
    branch_claims = change.standing.branch.claims
    live = branch_claims.live if branch_claims else ()
    for claim in live:
        item = _lost(claim.file.task, change) if claim.file else None
        if item:
            message = f"{item} is gone, and {claim.owner} holds it on {claim.branch}"
            advice = f"keep its title, or first: continuity release {quote(claim.address)}"
            yield Finding(item.path, None, message, advice, ("lost", claim.owner, item.address))
    yield from _entries_cut_off(waiting_entries(change.after), change, "first")
    first = f"first bring in {change.integration_branch}, and then"
    yield from _entries_cut_off(_merged_since_the_fork(change), change, first)


def _entries_cut_off(entries: list[Entry], change: Change, first: str) -> Iterator[Finding]:
    for entry in entries:
        item = _lost(entry.task, change) if entry.task else None
        if item:
            message = f"{item} is gone, and the entry {entry.id} waits for it"
            advice = f"keep its title, or {first}: continuity sync --commit"
            yield Finding(item.path, None, message, advice, ("lost", entry.id))


def _merged_since_the_fork(change: Change) -> list[Entry]:
    """This branch lacks these entries, and meets them when it is merged."""
    if change.upstream is None:
        return []
    states = (change.upstream.fork, change.before, change.after)
    folded = change.after.load(folded_ids)
    paths = []
    for path in waiting_paths(change.upstream.tip):
        is_known = any(state.tree.is_file(path) for state in states)
        if not is_known and entry_id_of(path) not in folded:
            paths.append(path)
    return readable_entries(change.upstream.tip, paths)


def _lost(anchor: Anchor, change: Change) -> Item | None:
    if change.after.load(Outline).follow(anchor):
        return None
    return change.before.load(Outline).follow(anchor)


RULES = (Rule(CLAIMS, of_net_change=(claimed_task_lost,)),)
