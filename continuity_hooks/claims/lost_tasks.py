"""The rule that keeps a plan edit from cutting a claim or an entry off from its task."""

from collections.abc import Iterator

from continuity_hooks.base.wording import quote
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.change import CLAIMS, Change, Rule
from continuity_hooks.core.entries import entry_path, is_entry, waiting_entries, waiting_paths
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.tasks.outline import Outline


def claimed_task_lost(change: Change) -> Iterator[Finding]:
    """A change removes a task that a live claim or a waiting entry needs.

    In the pull-request flow, a claim is kept apart from its task, on the claims branch. So is an
    entry, which is a tick or a record that waits in the inbox. Each finds its task by the title,
    and by the titles around it.

    You may move the task, or reword it lightly. If you remove it, or rewrite it past recognition,
    nothing is guessed. First release the claim, or run `continuity sync` to apply the entry.
    """
    if all(is_entry(path) for path in change.touched if change.is_bookkeeping(path)):
        return
    branch_claims = change.standing.branch.claims
    live = branch_claims.live if branch_claims else ()
    for claim in live:
        is_kept = not claim.file or change.after.load(Outline).follow_claim(claim.file.task)
        item = (
            None
            if is_kept or not claim.file
            else change.before.load(Outline).follow_claim(claim.file.task)
        )
        if item:
            message = f"{item} is gone, and {claim.owner} holds it on {claim.branch}"
            advice = f"keep its title, or first: continuity release {quote(claim.address)}"
            yield Finding(item.path, None, message, advice, ("lost", claim.owner, item.address))
    for entry in waiting_entries(with_entries_of(merged_since_the_fork(change), change.after)):
        item = _lost(entry.task, change) if entry.task else None
        if item:
            message = f"{item} is gone, and the entry {entry.id} waits for it"
            advice = f"keep its title, or first: {how_to_fold(entry_path(entry.id), change)}"
            yield Finding(item.path, None, message, advice, ("lost", entry.id))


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


def _lost(anchor: Anchor, change: Change) -> Item | None:
    """Returns the anchor's task as it was, if the change makes it impossible to find."""
    if change.after.load(Outline).follow(anchor):
        return None
    return change.before.load(Outline).follow(anchor)


RULES = (Rule(CLAIMS, of_net_change=(claimed_task_lost,)),)
