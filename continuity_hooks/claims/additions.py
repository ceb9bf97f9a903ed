"""What a change adds to the claims, and whether its author may add it."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import alternatives, covers, within
from continuity_hooks.claims.live import held_claims, is_same_task, known_claims
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.model import Tree
from continuity_hooks.core.tasks import DONE, OPEN, Claim, Task
from continuity_hooks.tasks.sources import claims_in, tasks_in, tasks_like


class Addition(NamedTuple):
    """The paths that a change adds to one claim, and any objection to them."""

    claim: Claim  # With the new paths only.
    objection: str  # Empty if the addition is allowed.


def additions(change: Change) -> list[Addition]:
    """Returns the paths that a change adds to each claim, with any objection to them."""
    had: dict[str, set[str]] = {}
    for old in known_claims(change):
        had.setdefault(old.owner.casefold(), set()).update(old.files)
    found = []
    for claim in claims_in(change.after):
        earlier = had.get(claim.owner.casefold(), set())
        tree = change.after.tree
        new = tuple(pattern for pattern in claim.files if not _is_within(pattern, earlier, tree))
        if new:
            added = claim._replace(files=new)
            found.append(Addition(added, _objection(added, change)))
    return found


def live_claims(change: Change) -> list[Claim]:
    """Returns the claims held before the change, and those that it is allowed to add.

    A claim that the change releases still counts. On an ignored branch there are none.
    """
    if change.standing.branch.is_ignored:
        return []
    allowed = [addition.claim for addition in additions(change) if not addition.objection]
    return [*held_claims(change), *allowed]


def is_single_file(pattern: str, tree: Tree) -> bool:
    """Tells whether a pattern names only single files, and no wildcard or folder.

    Braces may name several, as long as each is a single file.
    """
    for path in alternatives(pattern):
        if "*" in path or path.endswith("/") or tree.is_folder(path):
            return False
    return True


def is_second_pass(task: Task, owner: str) -> bool:
    """Tells whether QA is claiming a finished QA task again.

    It does so to verify what was built for its tests.
    """
    return task.mark == DONE and _is_qa(task.tag) and _is_qa(owner)


def _is_qa(name: str) -> bool:
    """Tells whether a name or tag means QA, as `QA`, `QA-RED` and `qa2` do."""
    return name[:2].lower() == "qa" and not name[2:3].isalpha()


def _is_within(pattern: str, others: set[str], tree: Tree) -> bool:
    """Tells whether the other patterns already cover all that `pattern` does."""
    if pattern in others:
        return True
    is_a_files_name = "{" in pattern and tree.is_file(pattern)
    if is_a_files_name and not any(covers(other, pattern) for other in others):
        return False
    return within(pattern, *others)


def _objection(claim: Claim, change: Change) -> str:
    """Returns why the committer may not add this claim, or "" if it may."""
    if change.actor.is_nameless_agent and claim.branch not in ("", change.branch):
        return "only a lead dispatches others"
    if change.actor.role != WORKER:
        return ""
    if not claim.is_held_by(change.actor.name):
        return f"a worker claims only for itself, with `owner: {change.actor.name}`"
    if not _serves_itself(claim, change):
        if not _was_free(claim, change):
            return "only a lead may widen a claim or take one over"
        upstream = change.upstream
        if upstream and not all(_is_free(task, claim) for task in tasks_like(claim, upstream.tip)):
            return f"the task is not free on {upstream.ref}"
    if not all(is_single_file(pattern, change.after.tree) for pattern in claim.files):
        return "a worker claims single files; only a lead may grant a wildcard or a folder"
    others = [other for other in held_claims(change) if not other.is_held_by(claim.owner)]
    if claim.branch and any(other.branch == claim.branch for other in others):
        return f"the branch {claim.branch} is another agent's"
    return ""


def _serves_itself(claim: Claim, change: Change) -> bool:
    """Tells whether the worker widens a claim that it still holds, as the config allows."""
    if not change.config.self_service or change.actor.revoked:
        return False
    return any(is_same_task(held, claim) for held in held_claims(change))


def _is_free(task: Task, claim: Claim) -> bool:
    return task.mark == OPEN or is_second_pass(task, claim.owner)


def _was_free(claim: Claim, change: Change) -> bool:
    """Tells whether the claim's task was free to claim before the change."""
    if same_title := tasks_like(claim, change.before):
        return all(_is_free(task, claim) for task in same_title)
    # Reworded as it was claimed: the open task that stood in its place is gone.
    remaining = {task.key for task in tasks_in(change.after, claim.path)}
    for task in tasks_in(change.before, claim.path):
        is_in_its_place = (task.slice, task.position) == (claim.task.slice, claim.task.position)
        if is_in_its_place and _is_free(task, claim) and task.key not in remaining:
            return True
    return False
