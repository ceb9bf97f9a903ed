"""What only the claims branch asks of a claim: a branch of its own, and a verdict at once.

No commit of the project holds such a claim, so no hook would ever apply the rules to it.
"""

import itertools
from collections.abc import Iterator

from continuity_hooks.actions.claim.branch_store import ClaimsEdit, clone_id
from continuity_hooks.actions.claim.refusals import require_passes
from continuity_hooks.actions.claim.writer import Holder, Request
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote, slug, some
from continuity_hooks.claims.additions import is_single_file
from continuity_hooks.claims.claim_rules import frozen_files_in
from continuity_hooks.claims.corrections import with_corrections_open
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.identity import checked_name
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import ANY_BRANCH, Claim
from continuity_hooks.engine.judge import at_level_of
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.protocols.progress.order_rules import ahead_of_tests
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline

_NEW_BRANCH = "each agent has a branch of its own: git switch -c NAME"


def holder_of_new_claim(edit: ClaimsEdit, item: Item, request: Request) -> Holder:
    if not request.folder and (owner := _owner_without_branch(edit, request)):
        return Holder(owner, "")
    holder = _leads_choice(edit, item, request) if edit.is_lead else _own_holder(edit, request)
    _require_claimable_branch(edit, holder.branch)
    return holder


def require_may_move(edit: ClaimsEdit, old: Claim, new: Claim) -> None:
    if not edit.is_lead and not was_made_here(edit, old):
        advice = or_say_you_lead("ask the lead", edit.change)
        raise Refused("only a lead, or the clone that made a claim, may move it", advice)
    if not edit.is_lead and new.owner != old.owner:
        _require_not_a_leads_name(edit, new.owner)
    if new.branch:
        _require_claimable_branch(edit, new.branch)


def was_made_here(edit: ClaimsEdit, claim: Claim) -> bool:
    return file_of(claim).clone == clone_id(edit.repo)


def _owner_without_branch(edit: ClaimsEdit, request: Request) -> str:
    """Returns the owner of a claim that needs no branch, as in the direct flow. Else ""."""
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
        if change.actor.is_agent:  # The worktree's name may be a person's.
            advice = "add: --agent NAME; or: git switch -c BRANCH"
        raise Refused(f"a claim on {change.branch} needs a name", advice)
    _require_not_a_leads_name(edit, owner)
    return owner


def _require_own_name(name: str, request: Request) -> None:
    if name and request.agent.casefold() not in ("", name.casefold()):
        raise Refused(f"a worker claims only for itself, and you are {name}", "leave out --agent")


def _own_holder(edit: ClaimsEdit, request: Request) -> Holder:
    branch, name = edit.change.branch, edit.change.actor.name
    if not branch:
        raise Refused("a claim needs a branch, and HEAD is detached", _NEW_BRANCH)
    if request.branch not in ("", branch):
        advice = or_say_you_lead(f"git switch {quote(request.branch)}", edit.change)
        raise Refused("only a lead claims for another branch", advice)
    _require_own_name(name, request)
    for claim in edit.branch.live:
        if claim.branch == branch and is_another_clones(edit, claim):
            problem = f"another clone works on a branch named {branch}: {holding(claim)}"
            raise Refused(problem, "give yours another name: git branch -m NAME")
    owner = name or request.agent or checked_name(branch, "the name of a claim's branch")
    _require_not_a_leads_name(edit, owner)
    return Holder(owner, branch)


def _leads_choice(edit: ClaimsEdit, item: Item, request: Request) -> Holder:
    """Returns the holder of a claim that a lead makes. Only `--agent` makes a lead the owner."""
    if request.branch.endswith(ANY_BRANCH):  # Its name alone tells this owner from the next.
        return Holder(request.agent or f"task-{slug(item.address)}", request.branch)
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


def is_another_clones(edit: ClaimsEdit, claim: Claim) -> bool:
    """Tells whether a worker made the claim in another clone. A lead's is for any clone."""
    return bool(file_of(claim).clone) and not was_made_here(edit, claim)


def _require_not_a_leads_name(edit: ClaimsEdit, owner: str) -> None:
    if edit.config.is_lead(owner) or edit.change.config.is_lead(owner):
        raise Refused(f"{owner} is a lead's name, so it cannot own this claim", "add: --agent NAME")


def _require_claimable_branch(edit: ClaimsEdit, branch: str) -> None:
    if branch in (edit.change.integration_branch, CLAIMS_BRANCH):
        raise Refused(f"a claim cannot be for the branch {branch}", _NEW_BRANCH)
    if edit.config.ignores_branch(branch):
        raise Refused(f"claims do not bind {branch} (ignore_branches)", _NEW_BRANCH)


def judge(edit: ClaimsEdit, claim: Claim, project: Project, is_new: bool) -> None:
    """Applies the rules on claims to the files that are being added, which `claim` has."""
    config = edit.config
    findings = at_level_of("frozen-file-claimed", frozen_files_in(claim, config, project), config)
    findings += at_level_of("claim-widened", _beyond_a_worker(edit, claim, is_new), config)
    if is_new:
        findings += at_level_of("tdd-order", _out_of_turn(edit, claim, project), config)
    edit.warnings = require_passes(findings, edit.change, config)


def _beyond_a_worker(edit: ClaimsEdit, claim: Claim, is_new: bool) -> Iterator[Finding]:
    if edit.is_lead:
        return
    tree = edit.change.before.tree
    if not is_new and not edit.config.self_service:
        objection = "only a lead may widen a claim"
    elif not all(is_single_file(pattern, tree) for pattern in claim.files):
        objection = "a worker claims single files; only a lead may grant a wildcard or a folder"
    else:
        return
    message = f"{claim.owner} asks for {some(claim.files)}, but {objection}"
    paths = " ".join(map(quote, claim.files))
    command = f"continuity claim {quote(claim.address)} --branch {quote(claim.branch)}"
    yield Finding(claim.path, claim.task.line, message, f"a lead runs: {command} --files {paths}")


def _out_of_turn(edit: ClaimsEdit, claim: Claim, project: Project) -> Iterator[Finding]:
    project = with_corrections_open(project, edit.branch.live)
    integration = with_corrections_open(edit.integration, edit.branch.live)
    item = task_of(claim, project)
    earlier = project.load(Outline).awaited(item) if item else []
    waiting = [str(task) for task in earlier if not _is_done_there(integration, task, project)]
    if waiting:
        message = f"{claim.owner} claims {claim.address} before {some(waiting)} is done"
        advice = "start from the branch that has done it; for what can start now: continuity next"
        yield Finding(claim.path, claim.task.line, message, advice)
    elif not (item and item.stands_alone):
        yield from ahead_of_tests(claim, project, integration)


def is_done_on_integration(edit: ClaimsEdit, item: Item, project: Project) -> bool:
    return _is_done_there(edit.integration, item, project)


def _is_done_there(other: Project, item: Item, project: Project) -> bool:
    there = other.load(Outline)
    found = there.follow(project.load(Outline).anchor_of(item))
    if found is None:
        return False
    is_in_an_older_list = found.path != item.path and project.tree.is_file(found.path)
    return there.is_done(found) and not (item.stands_alone and is_in_an_older_list)
