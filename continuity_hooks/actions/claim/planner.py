"""The `claim` verb: works out the claim as it should be, whichever store will hold it."""

import posixpath
from collections.abc import Sequence
from functools import partial

from continuity_hooks.actions.claim import in_advance, refusals, worktrees
from continuity_hooks.actions.claim.stores import write_claims
from continuity_hooks.actions.claim.targets import aimed_at_own_claim, the_one_held
from continuity_hooks.actions.claim.writer import ClaimWriter, Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck, Failure, PushRefused, Refused
from continuity_hooks.base.wording import quote, some
from continuity_hooks.claims.additions import is_single_file
from continuity_hooks.claims.frozen import frozen_paths, is_shared, scripts_among
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.permissions import covering
from continuity_hooks.claims.write_rules import NO_FILES, holding
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import LEAD
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.spelling import as_git_spells
from continuity_hooks.tasks.claimed import is_done_in, is_on, still_locks, task_of
from continuity_hooks.tasks.outline import Outline

_MOST_TASKS = 200


def claim(repo: Repository, request: Request) -> Outcome:
    """Makes a claim, or changes the one that is on the task already."""
    if request.folder:
        with repo.progress_lock():
            if reused := worktrees.reuse(repo, request, partial(_claim, repo)):
                return reused
    return _claim(repo, request)


def _claim(repo: Repository, request: Request) -> Outcome:
    request = aimed_at_own_claim(repo, request, working_change(repo))
    try:
        return write_claims(repo, request, _plan)
    except Failure as failure:
        if taken_up := in_advance.take_up(repo, request):
            return taken_up
        if not request.address:
            in_advance.refuse_widening(repo, request)
        if isinstance(failure, PushRefused) and (
            advice := in_advance.how_a_lead_claims(repo, request)
        ):
            failure.help += f"\n{advice}"
        raise


def _plan(writer: ClaimWriter) -> None:
    if not writer.request.address:
        claim = _change(writer, _own_claim(writer))
    else:
        item = writer.find(writer.request.address)
        if existing := _claim_on(writer, item):
            refusals.require_may_change(writer, existing)
            claim = _change(writer, existing, _grown(writer, existing, item))
        else:
            claim = _add(writer, _unfinished_part(writer, item))
    writer.say(f"{claim.owner} holds {claim.title}: {', '.join(claim.files) or NO_FILES}")
    if not claim.files:
        writer.say(f"to add one: continuity claim {quote(claim.address)} --files PATH")


def _own_claim(writer: ClaimWriter) -> Claim:
    """Returns the claim that a worker means when it names no task."""
    change = writer.change
    own = {claim.address: claim for claim in writer.written() if is_own(claim, change)}
    finished = [address for address, claim in own.items() if is_done_in(claim, change.before)]
    return own[the_one_held(list(own), change, finished)]


def _claim_on(writer: ClaimWriter, item: Item) -> Claim | None:
    """Returns the live claim on a task. Refuses if that claim is not this writer's to change."""
    live = _on(item, writer.live(), writer.project)
    written = _on(item, [claim for claim in writer.written() if not claim.flaw], writer.project)
    for rival in live:
        if not any(claim.is_held_by(rival.owner) for claim in written):
            raise refusals.taken(rival, rival.address if item.members else item.address)
    return written[0] if live else None


def _on(item: Item, claims: Sequence[Claim], project: Project) -> list[Claim]:
    """Returns the claims on an item. One on a finished part of a unit is none on the rest."""
    found = [claim for claim in claims if is_on(claim, item, project)]
    if project.load(Outline).is_done(item):
        return found
    return [claim for claim in found if not is_done_in(claim, project)]


def _unfinished_part(writer: ClaimWriter, item: Item) -> Item:
    """Returns a unit without its tasks that are done, here or on the integration branch."""
    outline = writer.project.load(Outline)
    if not item.members or outline.is_done(item):
        return item
    left = [box for box in item.members if not outline.is_done(box)]
    left = [box for box in left if not writer.is_done_upstream(box)]
    if len(left) > _MOST_TASKS:
        problem = f"{item} has {len(left)} open tasks, and one claim takes {_MOST_TASKS} at most"
        raise CannotCheck(problem, "claim a section or a range of it")
    return outline.follower.unit_of(left) if left else item


def _add(writer: ClaimWriter, item: Item) -> Claim:
    request = writer.request
    if request.dropped:
        raise Refused(f"{item} is not claimed, so nothing can be dropped", "see: continuity claims")
    is_sent_back = refusals.is_sent_back(writer, item)
    refusals.require_open(writer, item, is_sent_back)
    owner, branch = writer.holder_of_new(item)
    files = _lockable(writer, request.files or _files_from_text(writer, item))
    if not files and not item.stands_alone:  # A list's task may be only to check something.
        raise CannotCheck(f"a claim on {item} needs its files", "add: --files PATH...")
    claim = Claim(item.task, owner, branch, files, item.task.line, "", item.path, item.address)
    others = writer.live()
    refusals.require_free_branch(claim, others)
    refusals.require_free_files(claim, others, writer.project)
    _require_room(writer, claim)
    writer.add(claim, item, is_sent_back)
    writer.name_commit(f"Claim {item.address} for {owner}")
    return claim


def _grown(writer: ClaimWriter, claim: Claim, item: Item) -> Item | None:
    """Returns a claim's tasks with a unit's other open ones, or None if it holds them all."""
    held = task_of(claim, writer.project)
    if held is None or not item.members or writer.request.dropped:
        return None
    outline = writer.project.load(Outline)
    more = [box for box in _unfinished_part(writer, item).boxes if box not in held.boxes]
    if all(map(outline.is_done, more)):
        return None
    refusals.require_not_nested(writer, outline.follower.unit_of(more), claim)
    return outline.follower.unit_of([*held.boxes, *more])


def _change(writer: ClaimWriter, old: Claim, grown: Item | None = None) -> Claim:
    request = writer.request
    new = _moved(writer, old)
    wanted: Sequence[str] = request.files
    if grown:
        new = new._replace(task=grown.task, address=grown.address)
        if not wanted:
            named = _files_from_text(writer, grown)
            wanted = [path for path in named if path not in old.ever_covered]
    added = _lockable(writer, [path for path in wanted if path not in old.files])
    others = refusals.others_than(writer, old)
    if (new.owner, new.branch) == (old.owner, old.branch):
        writer.name_commit(f"Change the files of {old.owner}'s claim on {old.address}")
    else:
        refusals.require_free_branch(new, others)
        writer.name_commit(f"Move the claim on {old.address} to {new.branch}")
    refusals.require_free_files(new._replace(files=added), others, writer.project)
    new = _narrowed(new._replace(files=(*old.files, *added)), request.dropped, writer.project)
    _require_room(writer, new)
    writer.update(old, new)
    return new


def _moved(writer: ClaimWriter, claim: Claim) -> Claim:
    """Returns the claim with the owner and the branch that the request gives it."""
    request = writer.request
    if request.agent and not claim.is_held_by(request.agent) and request.branch:
        claim = claim._replace(owner=request.agent)
    branch = request.branch or claim.branch
    if request.folder and not branch:
        branch = worktrees.unused_branch(writer.repo, claim.owner, claim.address)
    return claim._replace(branch=branch)


def _narrowed(claim: Claim, dropped: Sequence[str], project: Project) -> Claim:
    fold = project.tree.folded
    known = set(map(fold, claim.ever_covered)) if dropped else set()
    if unknown := [path for path in dropped if fold(path) not in known]:
        raise Refused(f"{some(unknown)} is not in the claim", holding(claim, len(claim.files)))
    kept = tuple(path for path in claim.files if all(fold(path) != fold(one) for one in dropped))
    item = task_of(claim, project)
    if not kept and not (item and item.stands_alone):
        advice = f"to give it up: continuity release {quote(claim.address)}"
        raise Refused("a claim needs at least one file", advice)
    return claim._replace(files=kept)


def _files_from_text(writer: ClaimWriter, item: Item) -> list[str]:
    """Returns the files that a task's text says it changes, and that a claim may have."""
    project = writer.project
    tree = project.tree
    named = [as_git_spells(writer.repo, path, [tree]) for path in item.own_files]
    scripts = scripts_among(named, project, writer.config)
    main_files = {as_git_spells(writer.repo, path, [tree]) for path in item.main_files}
    files = []
    for path in dict.fromkeys(named):
        is_beside_its_list = tree.is_file(posixpath.join(posixpath.dirname(item.path), path))
        if path in project.layout.bookkeeping or (is_beside_its_list and not tree.is_file(path)):
            continue  # As in "per plan.md".
        if path.rstrip("/") in frozen_paths(writer.config) or path in scripts:
            writer.say(f"{path} is frozen, so it is left to the lead")
        elif path not in main_files and (held := _others_holding(writer, path)):
            writer.say(f"{path} is left out, since {held[0].owner} holds it")
        elif writer.change.actor.role == LEAD or is_single_file(path, tree):
            files.append(path)
    return files


def _others_holding(writer: ClaimWriter, path: str) -> list[Claim]:
    owner = writer.request.agent or writer.change.actor.name
    holding_it = covering(writer.live(), path, writer.project.tree)
    others = [claim for claim in holding_it if not claim.is_held_by(owner)]
    return [claim for claim in others if still_locks(claim, writer.project)]


def _lockable(writer: ClaimWriter, patterns: Sequence[str]) -> tuple[str, ...]:
    """Returns the patterns without the shared ones, which anyone may write and nobody can lock."""
    shared = [pattern for pattern in patterns if is_shared(pattern, writer.config)]
    if writer.request.files and set(shared).issuperset(writer.request.files):
        raise Refused(f"{some(shared)} is shared, so nobody can lock it", "write it with no claim")
    if shared:
        writer.say(f"{some(shared)} is shared, so it is left out; anyone may write it")
    return tuple(pattern for pattern in patterns if pattern not in shared)


def _require_room(writer: ClaimWriter, claim: Claim) -> None:
    if writer.request.folder:
        worktrees.require_room(writer.repo, writer.request.folder, claim.branch)
