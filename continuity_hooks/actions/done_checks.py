"""Which task `done` means, and whether it may finish it now. The same in both flows."""

from continuity_hooks.actions.claim.targets import for_this_branch, the_one_held
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import quote, shorten, some
from continuity_hooks.claims.live import binding_claims, held_claims, is_own
from continuity_hooks.claims.stale_addresses import require_one_meaning
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.tasks.claimed import is_done_in, task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in

Claimed = list[tuple[Claim, Item]]


def item_to_finish(repo: Repository, change: Change, address: str | None, commit: bool) -> Item:
    """Returns the task that `done` means, and refuses if it may not be finished now."""
    project = change.before
    outline = project.load(Outline)
    # HEAD still has a claim that a run without `--commit` took out of the working files.
    head = project.with_tree(repo.tree(repo.head))
    committed = claims_in(head)
    claimed = _with_items([*held_claims(change), *committed], project)
    item = outline.find(address) if address else _own_item(change, claimed)
    if not address:
        _require_as_claimed(item, claimed, outline)
    own = [(claim, task) for claim, task in claimed if is_own(claim, change)]
    if address and all(task != item for _, task in own):
        # Within one's own story, what others once claimed under that address casts no doubt.
        around = [claim for claim, task in own if outline.boxes_under(task).issuperset(item.boxes)]
        require_one_meaning(address, item, around or held_claims(change), project)
    if change.actor.role == WORKER and not item.is_group and not was_done(item, project, head):
        _require_within_own_claims(change, item)
    _require_on_a_branch(repo, change, item, claimed)
    if commit:
        _require_committed(repo, change, item, _files_claimed_for(item, claimed))
    return item


def _require_on_a_branch(repo: Repository, change: Change, item: Item, claimed: Claimed) -> None:
    """Refuses a detached HEAD where the claim names a branch, whose merge would bring nothing."""
    if repo.branch or repo.head is None:
        return
    outline = change.before.load(Outline)
    for claim, task in claimed:
        is_meant = not outline.boxes_under(task).isdisjoint(item.boxes)
        if not (claim.branch and is_meant and is_own(claim, change)):
            continue
        branch = quote(claim.branch)
        advice = f"git switch -c {branch}"
        if repo.resolve(f"refs/heads/{claim.branch}"):
            advice = f"git switch {branch} && git merge {repo.head[:12]}"
        problem = f"HEAD is detached, so this work would not be on {claim.branch} when it is merged"
        raise Refused(problem, f"bring it there first: {advice}")


def _require_as_claimed(item: Item, claimed: Claimed, outline: Outline) -> None:
    """Refuses to guess where a claim has followed a rewording that a tick would not follow."""
    for claim, task in claimed:
        if task == item and claim.anchor and not outline.follow(claim.anchor):
            raise Refused(
                f'the claim was for "{shorten(claim.anchor.title, 60)}", which is now {item}',
                f"if that is the work that you did: continuity done {quote(item.address)}",
            )


def was_done(item: Item, project: Project, head: Project) -> bool:
    """Tells whether a task is done, by more than a tick by hand that is in no commit yet."""
    outline, committed = project.load(Outline), head.load(Outline)
    if item.task.mark != DONE:
        return outline.is_done(item)
    old = committed.follow_claim(outline.anchor_of(item))
    return old is None or committed.is_done(old)


def _with_items(claims: list[Claim], project: Project) -> Claimed:
    """Returns each claim with its task in this project. One whose task is gone is left out."""
    found = []
    for claim in claims:
        item = task_of(claim, project)
        if item:
            found.append((claim, item))
    return found


def _own_item(change: Change, claimed: Claimed) -> Item:
    outline = change.before.load(Outline)
    held = [claim for claim, _ in claimed if is_own(claim, change)]
    meant = for_this_branch(held, change)
    own = {item.address: item for claim, item in claimed if claim in meant}
    finished = [address for address, item in own.items() if outline.is_done(item)]
    for claim, item in claimed:
        if item.address in finished and not is_done_in(claim, change.before):
            finished.remove(item.address)  # It was sent back.
    return own[the_one_held(list(own), change, finished)]


def _require_within_own_claims(change: Change, item: Item) -> None:
    """Refuses an unclaimed task, if the worker holds a claim on another.

    An address is a position, and a plan edit may have given it to another task.
    """
    claims = binding_claims(change)
    own = [claim for claim in claims if is_own(claim, change)]
    if not own:
        return
    claimed = [task for _claim, task in _with_items(claims, change.before)]
    outline = change.before.load(Outline)
    covered = {box for task in claimed for box in outline.boxes_under(task)}
    left = [box for box in item.members if not outline.is_done(box)]
    if covered.issuperset(left or item.boxes):
        return  # If that claim is someone else's, the rules say so.
    held = [task for _claim, task in _with_items(own, change.before)]
    if not held:
        message = f'{item} is not your task: "{own[0].task.title}" is not in these files'
        raise Refused(message, f"bring it in from {change.integration_branch}, or ask the lead")
    message = f"{item} is outside your claim on {some([str(task) for task in held])}"
    raise Refused(message, f"for your own: continuity done {quote(held[0].address)}")


def _files_claimed_for(item: Item, claimed: Claimed) -> list[str]:
    """Returns the files of the claims on an item. For part of a claim, only those it names."""
    files: list[str] = []
    for claim, task in claimed:
        if set(task.boxes) <= set(item.boxes):
            files += claim.files
        elif not set(task.members).isdisjoint(item.boxes):
            files += [path for path in claim.files if path in item.own_files]
    return files


def _require_committed(repo: Repository, change: Change, item: Item, files: list[str]) -> None:
    if not files:
        return
    claimed = PathSet(files)
    paths = [path for path in uncommitted_paths(repo) if path in claimed]
    left = [path for path in paths if not change.is_bookkeeping(path)]
    if left:
        raise Refused(
            f"{item} would be done with its work in no commit: {some(left, 10)}",
            f"commit that first, then: continuity done {quote(item.address)} --commit",
        )
