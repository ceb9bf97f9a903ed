"""The `claim`, `release` and `recover` verbs on the claims branch."""

import secrets
from collections.abc import Sequence
from functools import partial

from continuity_hooks.actions.claim import holders, refusals, worktrees
from continuity_hooks.actions.claim.addresses import address_there, is_only_here
from continuity_hooks.actions.claim.branch_store import ClaimsEdit, clone_id, edit_claims
from continuity_hooks.actions.claim.corrections import StillTicked, commit_reopening
from continuity_hooks.actions.claim.holders import Holder, was_made_here
from continuity_hooks.actions.claim.in_files import Request
from continuity_hooks.actions.claim.own_claim import the_one_held
from continuity_hooks.actions.claim.rescue import save_work
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import as_argument, quote, slug, some
from continuity_hooks.check.range.verdict import judge_range
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.stale_addresses import require_one_meaning
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.core.claim_files import RECOVERED, RELEASED, ClaimFile
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.outline import Outline, is_done_in, item_of, located


def claim_on_branch(
    repo: Repository, integration: str, request: Request, folder: str | None, push: bool
) -> Outcome:
    verb = partial(_claim, request=request, folder=folder)
    with repo.progress_lock():
        try:
            edit = edit_claims(repo, integration, verb, push)
        except StillTicked as ticked:
            reopening = commit_reopening(ticked, bool(folder), push)
            edit = edit_claims(repo, integration, verb, push)
            edit.report[:0] = [*reopening.proposal.report, *reopening.notes]
    [claim] = edit.claims
    if folder:
        start = _start_of_worktree(edit, request.address or claim.address)
        made = worktrees.make_worktree(repo, folder, claim.branch, start, claim.owner)
        return edit.outcome(made)
    if not claim.branch:
        return edit.outcome()
    if claim.branch == repo.branch:
        return edit.outcome(*_left_uncovered(edit))
    return edit.outcome(f"{claim.owner} works on the branch {claim.branch}")


def own_claim(edit: ClaimsEdit) -> Claim:
    """The one that a worker means when it names no task."""
    change = edit.change
    own = [located(claim, change.before) for claim in edit.branch.live if is_own(claim, change)]
    by_address = {claim.address: claim for claim in own}
    finished = [claim.address for claim in own if is_done_in(claim, change.before)]
    return by_address[the_one_held(list(by_address), change, finished)]


def claim_on_item(claims: Sequence[Claim], item: Item, project: Project) -> Claim | None:
    for claim in claims:
        if item_of(claim, project) == item:
            return located(claim, project)
    return None


def _claim(edit: ClaimsEdit, request: Request, folder: str | None) -> None:
    edit.branch.require_readable()
    if folder and not edit.is_lead:
        advice = or_say_you_lead("git switch -c BRANCH, then claim without it", edit.change)
        raise Refused("only a lead makes a claim with --worktree, for someone else", advice)
    project = edit.change.before
    if folder:  # Its task must be in the commit that it starts from.
        project = edit.branch.commits.project(_start_of_worktree(edit, request.address))
        request = _readdressed(edit, request, project)
    if not request.address:
        claim = _changed(edit, own_claim(edit), request)
    else:
        item = project.load(Outline).find(request.address)
        existing = claim_on_item(edit.branch.live, item, project)
        if existing:
            holders.require_may_change(edit, existing, request)
            claim = _changed(edit, existing, request)
        else:
            claim = _new(edit, item, project, request, bool(folder))
    if folder and not claim.branch:
        raise Refused(f"the claim on {claim.address} has no branch yet", "add: --branch NAME")
    if folder:
        worktrees.require_room(edit.repo, folder, claim.branch)
    if file_of(claim).is_correction and not edit.config.has_pull_requests:
        item = project.load(Outline).find(claim.address)
        raise StillTicked(edit, item, refusals.is_done_on_integration(edit, item, project))
    edit.put_claim(file_of(claim))
    edit.claims = [claim]
    title = f"{claim.address} ({claim.task.title})"
    edit.report.append(f"{claim.owner} holds {title}: {', '.join(claim.files)}")


def _readdressed(edit: ClaimsEdit, request: Request, start: Project) -> Request:
    if not request.address:
        return request
    change = edit.change
    address = address_there(request.address, change.before, start, change.integration_branch)
    return request._replace(address=address)


def _start_of_worktree(edit: ClaimsEdit, address: str) -> str:
    """The integration branch; or HEAD, for a list that is only on this feature branch."""
    head = edit.repo.head
    return head if head and is_only_here(address, edit.integration) else edit.base


def _new(
    edit: ClaimsEdit, item: Item, project: Project, request: Request, has_worktree: bool
) -> Claim:
    if request.dropped:
        raise Refused(f"{item} is not claimed, so nothing can be dropped", "see: continuity claims")
    is_correction = refusals.is_sent_back(edit, item, project)
    refusals.require_open(edit, item, project, is_correction)
    holder = holders.holder_of_new_claim(edit, item, request, has_worktree)
    files = refusals.lockable(edit, request.files or refusals.seed(edit, item, project))
    if not files:
        problem = f"a claim on {item} needs its files"
        if item.declared_files and not request.files:
            problem += f"; it cannot start with {some(item.declared_files)}"
        raise CannotCheck(problem, "add: --files PATH...")
    file = ClaimFile(
        id=f"{slug(item.name)[:30].strip('-') or 'task'}-{secrets.token_hex(4)}",
        owner=holder.owner,
        branch=holder.branch,
        files=files,
        task=project.load(Outline).anchor_of(item),
        made=edit.now,
        base=edit.base,
        clone="" if edit.is_lead else clone_id(edit.repo),
        declared=files,
        covered=tuple((path, edit.now) for path in files),
        is_correction=is_correction,
    )
    line = item.task.line
    claim = Claim(item.task, file.owner, file.branch, files, line, "", item.path, item.address)
    claim = claim._replace(file=file)
    refusals.require_allowed(edit, claim, project, is_new=True)
    edit.subject = f"Claim {item.address} for {claim.owner}"
    if is_correction:
        edit.report.append(f"{item} is open again while this claim lasts; its box stays as it is")
    return claim


def _changed(edit: ClaimsEdit, claim: Claim, request: Request) -> Claim:
    file = file_of(claim)
    edit.subject = f"Change the files of {claim.owner}'s claim on {claim.address}"
    if request.branch:
        holder = holders.holder_after_move(edit, claim, request)
        file = _moved(edit, file, holder)
        if file != file_of(claim):
            edit.subject = f"Move the claim on {claim.address} to {holder.branch}"
    claim = claim._replace(owner=file.owner, branch=file.branch)
    added = refusals.lockable(edit, [path for path in request.files if path not in file.files])
    if added:
        only_added = claim._replace(files=added)
        refusals.require_allowed(edit, only_added, edit.change.before, is_new=False)
    files = _without(claim, (*file.files, *added), request.dropped)
    covered = dict(file.covered) | dict.fromkeys(added, edit.now)
    file = file._replace(files=files, covered=tuple(covered.items()))
    return claim._replace(files=files, file=file)


def _moved(edit: ClaimsEdit, file: ClaimFile, holder: Holder) -> ClaimFile:
    if holder == (file.owner, file.branch):
        return file
    return file._replace(
        owner=holder.owner,
        branch=holder.branch,
        clone="" if edit.is_lead else file.clone,
        moved_from=(*file.moved_from, (file.branch, file.owner)),
    )


def _without(claim: Claim, files: tuple[str, ...], dropped: Sequence[str]) -> tuple[str, ...]:
    ever_covered = dict(file_of(claim).covered)
    if unknown := [path for path in dropped if path not in files and path not in ever_covered]:
        raise Refused(f"{some(unknown)} is not in the claim", holding(claim, len(claim.files)))
    kept = tuple(path for path in files if path not in dropped)
    if not kept:
        advice = f"to give it up: continuity release {quote(claim.address)}"
        raise Refused("a claim needs at least one file", advice)
    return kept


def _left_uncovered(edit: ClaimsEdit) -> list[str]:
    """The branch's earlier commits are judged by this claim from now on."""
    head = edit.repo.head
    if head is None or edit.repo.merge_base(edit.base, head) == head:
        return []
    try:
        verdict = judge_range(edit.repo, f"{edit.base}..{head}", edit.repo.branch)
    except CannotCheck as error:
        return [f"the commits on this branch so far were not judged: {error.message}"]
    errors = [finding for finding in verdict.findings if finding.is_error]
    outside = sorted({error.path for error in errors if error.rule == "write-outside-claim"})
    lines = []
    if outside:
        paths = " ".join(map(as_argument, outside))
        lines.append(
            f"this branch has already changed other files: continuity claim --files {paths}"
        )
    if others := sorted({error.path for error in errors}.difference(outside)):
        command = f"continuity check --range {edit.base[:10]}..HEAD"
        lines.append(f"CI will refuse what this branch did to {some(others)}; see: {command}")
    return lines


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
