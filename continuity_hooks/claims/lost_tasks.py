"""The rule that keeps a plan edit from cutting a claim or an entry off from its task."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.entries import entry_path, is_entry, waiting_entries, waiting_paths
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.successors import SUCCESSORS


class Need(NamedTuple):
    """A live claim or a waiting entry, which needs its task to be found."""

    anchor: Anchor
    claim: Claim | None = None
    entry_id: str = ""


class _Loss(NamedTuple):
    need: Need
    old: Item
    probable: Item | None = None  # Where a claim goes on, though a tick would not follow.


def claimed_task_lost(change: Change) -> Iterator[Finding]:
    """A change removes or rewrites a task that a live claim or a waiting entry needs.

    A claim on the claims branch is kept apart from its task. So is an entry, which is a tick or a
    record that waits in the inbox. Each finds its task by its words, its files and its place.

    You may move or renumber the task, mend a typo or add a detail. Beyond that, nothing is guessed.
    The finding shows the task's likely successor, and one `continuity task same` confirms them all.
    If a task is really gone, first release its claim, or run `continuity sync` to apply its entry.

    A claim follows a probable rewording, with a warning, but a tick waits for `task same`.
    """
    if all(is_entry(path) for path in change.touched if change.is_bookkeeping(path)):
        return
    losses = [loss for need in needs_of(change) if (loss := _loss_of(need, change))]
    if not losses:
        return
    successors = _likely_successors(losses, change)
    pairs = [quote(f"{old.address}={new.address}") for old, new in successors.items()]
    command = f"continuity task same {' '.join(pairs)} --commit"
    for loss in losses:
        yield _finding(loss, successors.get(loss.old), command, change)


def needs_of(change: Change) -> list[Need]:
    """Returns the live claims on the claims branch, and the entries that wait after a change."""
    branch_claims = change.standing.branch.claims
    live = branch_claims.live if branch_claims else ()
    entries = waiting_entries(with_entries_of(merged_since_the_fork(change), change.after))
    return [
        *(Need(part, claim) for claim in live if claim.anchor for part in claim.anchor.parts),
        *(Need(entry.task, entry_id=entry.id) for entry in entries if entry.task),
    ]


def _loss_of(need: Need, change: Change) -> _Loss | None:
    was = change.before.load(Outline).follower.locate(need.anchor)
    if was is None or not (was.is_sure or need.claim):
        return None
    if need.claim and need.claim.anchor != need.anchor and was.item.task.mark == DONE:
        return None  # A claim on several tasks needs only those that are left.
    now = change.after.load(Outline).follower.locate(need.anchor)
    if now is None or _is_another_task(was.item, now.item, change):
        return _Loss(need, was.item)
    if now.is_sure or not was.is_sure:
        return None
    return _Loss(need, was.item, now.item if need.claim else None)


def _is_another_task(old: Item, new: Item, change: Change) -> bool:
    """Tells whether an anchor has jumped to a task that was there already, beside its own."""
    if old == new or any(path.startswith(SUCCESSORS) for path in change.paths):
        return False
    before, after = change.before.load(Outline), change.after.load(Outline)
    return before.follow(after.anchor_of(new)) not in (None, old)


def _likely_successors(losses: Sequence[_Loss], change: Change) -> dict[Item, Item]:
    """Returns a guess for each old task, among the tasks that no other old one has become."""
    before, after = change.before.load(Outline), change.after.load(Outline)
    successors = {loss.old: loss.probable for loss in losses if loss.probable}
    taken = set(successors.values())
    for protocol, root in {(loss.old.protocol, loss.old.root) for loss in losses}:
        anchors = map(before.anchor_of, before.items_in(protocol, root))
        taken.update(filter(None, map(after.follow, anchors)))
    lost = list(dict.fromkeys(loss.old for loss in losses if loss.old not in successors))
    guesses = after.follower.likely_successors([before.anchor_of(old) for old in lost], taken)
    successors.update((old, new) for old, new in zip(lost, guesses, strict=True) if new)
    return successors


def _finding(loss: _Loss, successor: Item | None, command: str, change: Change) -> Finding:
    old, claim = loss.old, loss.need.claim
    facts: tuple[str, ...]
    if claim:
        holder = f"{claim.owner} holds it" + (f" on {claim.branch}" if claim.branch else "")
        way_out = f"continuity release {quote(claim.address)}"
        other_way = "release the claim if its task is gone"
        facts = ("lost", claim.owner, old.address)
    else:
        holder = f"the entry {loss.need.entry_id} waits for it"
        way_out = how_to_fold(entry_path(loss.need.entry_id), change)
        other_way = "fold the entry in first if its task is gone"
        facts = ("lost", loss.need.entry_id)
    message = f"{old} is {'reworded' if loss.probable else 'gone'}, and {holder}"
    advice = f"keep its title, or first: {way_out}"
    if successor:
        message += f"; its likely successor is {successor}"
        advice = f"{other_way}; if each pair is one task: {command}"
    finding = Finding(old.path, None, message, advice, facts)
    return finding.as_warning() if loss.probable else finding


def merged_since_the_fork(change: Change) -> dict[str, bytes | None]:
    """Returns the entries on the integration branch that this branch lacks, as bytes by path.

    The branch will meet them when it is merged.
    """
    if change.upstream is None:
        return {}
    tip = change.upstream.tip
    states = (change.upstream.fork, change.before, change.after)
    files = {}
    for path in waiting_paths(tip):
        if not any(state.tree.is_file(path) for state in states):
            files[path] = tip.tree.read(path)
    return files


def with_entries_of(merged: dict[str, bytes | None], project: Project) -> Project:
    """Returns a view of the project with the `merged` entry files added."""
    return project.with_tree(ProposedTree(project.tree, merged)) if merged else project


def how_to_fold(path: str, change: Change) -> str:
    """Returns advice on how to apply the waiting entry at `path`."""
    if change.after.tree.is_file(path):
        return "continuity sync --commit"
    return f"bring in {change.integration_branch}, then run: continuity sync --commit"


RULES = (Rule(CLAIMS, of_net_change=(claimed_task_lost,)),)
