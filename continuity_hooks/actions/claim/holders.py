"""Whose claim it is: the owner and the branch of a claim on the claims branch."""

import itertools
from collections.abc import Sequence

from continuity_hooks.actions.claim.branch_store import ClaimsEdit, clone_id
from continuity_hooks.actions.claim.in_files import Request
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote, slug
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.identity import checked_name
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH

_NEW_BRANCH = "each agent has a branch of its own: git switch -c NAME"


class Holder(NamedTuple):
    owner: str
    branch: str


def holder_of_new_claim(
    edit: ClaimsEdit, item: Item, request: Request, has_worktree: bool
) -> Holder:
    if not has_worktree and (owner := _owner_without_branch(edit, request)):
        return Holder(owner, "")
    holder = _dispatched(edit, item, request) if edit.is_lead else _oneself(edit, request)
    _require_usable(edit, holder, edit.branch.live)
    return holder


def holder_after_move(edit: ClaimsEdit, claim: Claim, request: Request) -> Holder:
    owner = claim.owner
    if request.agent and not claim.is_held_by(request.agent):
        owner = request.agent
    holder = Holder(owner, request.branch)
    if holder == (claim.owner, claim.branch):
        return holder
    if not edit.is_lead and not was_made_here(edit, claim):
        advice = or_say_you_lead("ask the lead", edit.change)
        raise Refused("only a lead, or the clone that made a claim, may move it", advice)
    if not edit.is_lead and owner != claim.owner:
        _require_no_lead(edit, owner)
    others = [other for other in edit.branch.live if file_of(other).id != file_of(claim).id]
    _require_usable(edit, holder, others)
    return holder


def was_made_here(edit: ClaimsEdit, claim: Claim) -> bool:
    return file_of(claim).clone == clone_id(edit.repo)


def require_may_change(edit: ClaimsEdit, claim: Claim, request: Request) -> None:
    """For a `claim` of a task that is claimed already."""
    if request.branch and (edit.is_lead or was_made_here(edit, claim)):
        return
    is_for_its_owner = not request.agent or claim.is_held_by(request.agent)
    if is_for_its_owner and edit.is_lead:
        return
    if is_for_its_owner and is_own(claim, edit.change) and not _is_another_clones(edit, claim):
        return
    advice = f"if {claim.owner} is gone, a lead runs: continuity recover {quote(claim.address)}"
    raise Refused(f"{claim.address} is taken: {holding(claim)}", advice)


def _owner_without_branch(edit: ClaimsEdit, request: Request) -> str:
    """In the direct flow, an agent with a name may work on the integration branch itself."""
    change = edit.change
    if edit.config.has_pull_requests or request.branch:
        return ""
    if edit.is_lead:
        return request.agent
    if change.branch != change.integration_branch:
        return ""
    _require_own_name(change.actor.name, request)
    owner = change.actor.name or request.agent
    if not owner:
        advice = "say who you are: continuity whoami --set NAME; or: git switch -c BRANCH"
        raise Refused(f"a claim on {change.branch} needs a name", advice)
    _require_no_lead(edit, owner)
    return owner


def _require_own_name(name: str, request: Request) -> None:
    if name and request.agent.casefold() not in ("", name.casefold()):
        raise Refused(f"a worker claims only for itself, and you are {name}", "leave out --agent")


def _oneself(edit: ClaimsEdit, request: Request) -> Holder:
    branch, name = edit.change.branch, edit.change.actor.name
    if not branch:
        raise Refused("a claim needs a branch, and HEAD is detached", _NEW_BRANCH)
    if request.branch not in ("", branch):
        advice = or_say_you_lead(f"git switch {quote(request.branch)}", edit.change)
        raise Refused("only a lead claims for another branch", advice)
    _require_own_name(name, request)
    for claim in edit.branch.live:
        if claim.branch == branch and _is_another_clones(edit, claim):
            problem = f"another clone works on a branch named {branch}: {holding(claim)}"
            raise Refused(problem, "give yours another name: git branch -m NAME")
    owner = name or request.agent or checked_name(branch, "the name of a claim's branch")
    _require_no_lead(edit, owner)
    return Holder(owner, branch)


def _dispatched(edit: ClaimsEdit, item: Item, request: Request) -> Holder:
    """Only `--agent` can make a lead the owner; no default does."""
    on_branches = [claim for claim in edit.branch.live if claim.branch]
    already = [claim.owner for claim in on_branches if claim.branch == request.branch]
    defaults = [item.task.tag, request.branch, f"task-{slug(item.address)}"]
    usable = [name for name in defaults if name and not edit.config.is_lead(name)]
    owner = request.agent or checked_name((already or usable)[0], "the name of a claim's owner")
    return Holder(owner, request.branch or _fresh_branch(edit, owner, item))


def _fresh_branch(edit: ClaimsEdit, owner: str, item: Item) -> str:
    usual = f"agent/{slug(owner) or 'worker'}"
    with_task = f"{usual}-{slug(item.address)}"
    numbered = (f"{with_task}-{number}" for number in itertools.count(2))
    return next(
        name for name in itertools.chain([usual, with_task], numbered) if _is_free(edit, name)
    )


def _is_free(edit: ClaimsEdit, name: str) -> bool:
    if any(claim.branch == name for claim in edit.branch.live):
        return False
    return not edit.branch.ended_on(name) and not refs.branch_tip(edit.repo, name)


def _is_another_clones(edit: ClaimsEdit, claim: Claim) -> bool:
    """A lead's claim is for whichever clone takes its branch up."""
    return bool(file_of(claim).clone) and not was_made_here(edit, claim)


def _require_no_lead(edit: ClaimsEdit, owner: str) -> None:
    if edit.config.is_lead(owner) or edit.change.config.is_lead(owner):
        raise Refused(f"{owner} is a lead's name, so it cannot own this claim", "add: --agent NAME")


def _require_usable(edit: ClaimsEdit, holder: Holder, others: Sequence[Claim]) -> None:
    if holder.branch in (edit.change.integration_branch, CLAIMS_BRANCH):
        raise Refused(f"a claim cannot be for the branch {holder.branch}", _NEW_BRANCH)
    if edit.config.ignores_branch(holder.branch):
        raise Refused(f"claims do not bind {holder.branch} (ignore_branches)", _NEW_BRANCH)
    for other in others:
        if other.branch == holder.branch and not other.is_held_by(holder.owner):
            problem = f"the branch {holder.branch} is {other.owner}'s, for {other.address}"
            raise Refused(problem, "name another with --branch")
