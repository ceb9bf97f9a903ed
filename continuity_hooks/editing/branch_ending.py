"""The `release` and `recover` verbs on the claims branch."""

from collections.abc import Sequence
from functools import partial

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.changes.claims_branch import file_of
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.outline import Outline, item_of, located
from continuity_hooks.claims.stale_addresses import require_one_meaning
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.core.claim_files import RECOVERED, RELEASED
from continuity_hooks.core.tasks import Claim
from continuity_hooks.editing.claim_holders import was_made_here
from continuity_hooks.editing.claims_edit import ClaimsEdit, edit_claims
from continuity_hooks.editing.rescuing import save_work
from continuity_hooks.editing.transaction import Outcome
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import Repository


def release_on_branch(repo: Repository, integration: str, address: str, branch: str) -> Outcome:
    if address.endswith(".json"):
        return edit_claims(repo, integration, partial(_remove_damaged, path=address)).outcome()
    verb = partial(_end, address=address, branch=branch, how=RELEASED)
    return edit_claims(repo, integration, verb).outcome()


def recover_on_branch(repo: Repository, integration: str, address: str, branch: str) -> Outcome:
    verb = partial(_end, address=address, branch=branch, how=RECOVERED)
    edit = edit_claims(repo, integration, verb)
    notes = []
    for claim in edit.claims:
        notes += save_work(repo, claim)
        paths = " ".join(map(quote, claim.files))
        command = f"continuity claim {quote(claim.address)} --files {paths}"
        notes.append(
            f"{claim.owner}'s commits are on {claim.branch}; a successor branches off there"
        )
        if file_of(claim).is_correction:
            notes.append(f"and then a lead runs: {command} --branch NAME")
        else:
            notes.append(f"and then runs: {command}")
    return edit.outcome(*notes)


def _end(edit: ClaimsEdit, address: str, branch: str, how: str) -> None:
    edit.branch.require_readable()
    claims = _chosen(edit, edit.branch.live, address, branch)
    if not claims:
        _say_already_ended(edit, address, branch)
        return
    for claim in claims:
        if not (edit.is_lead or is_own(claim, edit.change) or was_made_here(edit, claim)):
            raise Refused(f"only its owner or a lead may end it: {holding(claim)}", "ask the lead")
        edit.end(claim, how)
        edit.report.append(f"{claim.owner}'s claim on {_title(claim)} is {how}")
        if file_of(claim).is_correction:
            edit.report.append(f"{claim.address} counts as done again, without its correction")
    edit.claims = claims
    verb = "Recover" if how == RECOVERED else "Release"
    edit.subject = f"{verb} {', '.join(claim.address for claim in claims)}"


def _chosen(edit: ClaimsEdit, claims: Sequence[Claim], address: str, branch: str) -> list[Claim]:
    project = edit.change.before
    if branch:
        claims = [claim for claim in claims if claim.branch == branch]
    if address:
        # A claim whose task is gone still answers to the address that `claims` shows for it.
        lost = [claim for claim in claims if item_of(claim, project) is None]
        named = [claim for claim in lost if claim.address == address]
        claims = _on_task(edit, claims, address, may_be_missing=bool(named)) or named
    return [located(claim, project) for claim in claims]


def _on_task(
    edit: ClaimsEdit, claims: Sequence[Claim], address: str, may_be_missing: bool
) -> list[Claim]:
    project = edit.change.before
    outline = project.load(Outline)
    if may_be_missing and all(item.address != address for item in outline.all_items()):
        return []
    item = outline.find(address)
    require_one_meaning(address, item, claims, project)
    return [claim for claim in claims if item_of(claim, project) == item]


def _say_already_ended(edit: ClaimsEdit, address: str, branch: str) -> None:
    ended = _chosen(edit, edit.recently_given_up(), address, branch)
    if not ended:
        what = f"no live claim is on {address}" if address else f"{branch} has no live claim"
        raise Refused(what, "see: continuity claims")
    edit.claims = ended[-1:]
    edit.report.append(f"{ended[-1].owner}'s claim on {_title(ended[-1])} has ended already")


def _remove_damaged(edit: ClaimsEdit, path: str) -> None:
    """It stays in the branch's history, so nothing is lost."""
    path = path.removeprefix(f"{CLAIMS_BRANCH}:")
    if not edit.is_lead:
        advice = or_say_you_lead("ask the lead", edit.change)
        raise Refused("only a lead may remove a file from the claims branch", advice)
    if not edit.branch.is_unreadable(path):
        raise Refused(f"{path} is no unreadable file on {CLAIMS_BRANCH}", "see: continuity claims")
    edit.files[path] = None
    edit.subject = f"Remove the unreadable {path}"
    edit.report.append(f"removed {path}; it is still in commit {edit.branch.tip}")


def _title(claim: Claim) -> str:
    return f"{claim.address} ({claim.task.title})"
