"""What a claim on the claims branch is refused for. No commit holds it, so no hook can judge it."""

import posixpath
from collections.abc import Iterator, Sequence

from continuity_hooks.actions.claim.branch_store import ClaimsEdit
from continuity_hooks.actions.claim.corrections import how_to_reopen
from continuity_hooks.actions.claim.in_files import without_shared
from continuity_hooks.actions.proposal import Rejected
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote, some
from continuity_hooks.claims.additions import is_single_file
from continuity_hooks.claims.claim_rules import frozen_files_in, shared_patterns
from continuity_hooks.claims.corrections import with_corrections_open
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.waivers import waived
from continuity_hooks.claims.write_rules import holding
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import BLOCKED, Claim
from continuity_hooks.engine.judge import at_level_of, make_verdict
from continuity_hooks.protocols.progress.order_rules import ahead_of_tests
from continuity_hooks.tasks.outline import Outline, is_done_in, item_of, located


def is_sent_back(edit: ClaimsEdit, item: Item, project: Project) -> bool:
    """A lead reopens only what its own files show as done, since it may not know of the rest."""
    outline = project.load(Outline)
    if not edit.is_lead or item.is_group or not outline.is_done(item):
        return False
    here = edit.change.before.load(Outline)
    seen = here.follow(outline.anchor_of(item))
    if seen is None or not here.is_done(seen):
        return False
    return not edit.config.has_pull_requests or is_done_on_integration(edit, item, project)


def require_open(edit: ClaimsEdit, item: Item, project: Project, is_correction: bool) -> None:
    if item.is_group:
        problem = f"{item} is a slice, and only its tasks can be claimed"
        raise Refused(problem, "list them: continuity next")
    outline = project.load(Outline)
    levels = [item] if item.stands_alone else [*outline.ancestors(item), item]
    for level in levels:
        if not is_correction:
            _require_unfinished(edit, level, project)
        if level.task.mark == BLOCKED:
            raise Refused(f"{level} is blocked", "see: continuity next")
    for other in _rivals(edit, project):
        held = item_of(other, project)
        if held and (held in outline.ancestors(item) or item in outline.ancestors(held)):
            problem = f"{item} and {held} are one piece of work: {holding(other)}"
            raise Refused(problem, "see: continuity next")


def _require_unfinished(edit: ClaimsEdit, item: Item, project: Project) -> None:
    is_merged = is_done_on_integration(edit, item, project)
    is_done_here = project.load(Outline).is_done(item)
    if edit.is_lead and not item.is_group and is_done_here and not is_merged:
        raise Refused(f"{item} is done on this branch", how_to_reopen(item))
    if is_done_here and not edit.is_lead:
        raise Refused(f"{item} is done", "only a lead reopens a task; see: continuity next")
    if is_done_here and item.is_group:
        raise Refused(f"{item} is done", "see: continuity next")
    if is_merged:
        problem = f"{item} is done on {edit.change.integration_branch}"
        advice = "bring this branch up to date, then see: continuity next"
        if edit.is_lead and not item.is_group:
            advice = "to send it back, claim it from a branch that has that tick"
        raise Refused(problem, advice)


def seed(edit: ClaimsEdit, item: Item, project: Project) -> list[str]:
    """The files that a task's text names, less those that its claim could not have."""
    tree = project.tree
    files = []
    for path in item.declared_files:
        is_beside_its_list = tree.is_file(posixpath.join(posixpath.dirname(item.path), path))
        if path in project.layout.bookkeeping or (is_beside_its_list and not tree.is_file(path)):
            continue  # As in "per plan.md".
        if path.rstrip("/") in frozen_paths(edit.config):
            edit.report.append(f"{path} is frozen, so it is left to the lead")
        elif edit.is_lead or is_single_file(path, tree):
            files.append(path)
    return files


def lockable(edit: ClaimsEdit, patterns: Sequence[str]) -> tuple[str, ...]:
    kept, notes = without_shared(patterns, edit.config)
    edit.report += notes
    return kept


def require_allowed(edit: ClaimsEdit, claim: Claim, project: Project, is_new: bool) -> None:
    """`claim` has only the files that are being added."""
    config = edit.config
    findings = at_level_of("frozen-file-claimed", frozen_files_in(claim, config), config)
    findings += at_level_of("claim-widened", _beyond_a_worker(edit, claim, is_new), config)
    if is_new:
        findings += at_level_of("tdd-order", _out_of_turn(edit, claim, project), config)
    verdict = make_verdict([waived(edit.change, finding) for finding in findings], (), config)
    if verdict.failed:
        raise Rejected(verdict)
    edit.warnings = verdict
    for other in [*_rivals(edit, project), *_claims_in_files(edit)]:
        is_same_holder = other.branch in ("", claim.branch) and other.is_held_by(claim.owner)
        if not is_same_holder and not _is_same_claim(other, claim):
            _require_no_collision(claim, other, project)


def _claims_in_files(edit: ClaimsEdit) -> list[Claim]:
    """In the direct flow, a progress tree beside the lists keeps its own."""
    if edit.config.has_pull_requests:
        return []
    return [claim for claim in all_live_claims(edit.repo, edit.change) if not claim.file]


def _is_same_claim(first: Claim, second: Claim) -> bool:
    return bool(first.file and second.file and first.file.id == second.file.id)


def _rivals(edit: ClaimsEdit, project: Project) -> list[Claim]:
    """A claim that is done on this very branch is the work that the new one is stacked on."""
    live = [located(claim, project) for claim in edit.branch.live]
    return [claim for claim in live if not is_done_in(claim, project)]


def _require_no_collision(claim: Claim, other: Claim, project: Project) -> None:
    for _, pattern in shared_patterns(other, claim, project.tree):
        advice = f"run them in turn: wait until {other.address} has landed"
        raise Refused(f"{pattern} is taken: {holding(other)}", advice)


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
    item = item_of(claim, project)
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
