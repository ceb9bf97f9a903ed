"""The waivers in force. Each is for one agent, and lasts as long as its claim."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.base.patterns import covers
from continuity_hooks.base.wording import as_argument, quote
from continuity_hooks.claims.live import held_claims, is_own
from continuity_hooks.core.change import LEAD, TEST_RULES, Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.core.waivers import CommitWaiver, Waiver
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claim_stores, claims_in

if TYPE_CHECKING:
    from continuity_hooks.core.claim_files import WaiverFile


def recorded(project: Project) -> list[Waiver]:
    """Returns every waiver in the project's files, whether or not it is in force."""
    stores = claim_stores(project.layout)
    return [waiver for store in stores for waiver in store.waivers(project).entries]


def in_force(project: Project, on_a_branch: Sequence[Claim] = ()) -> list[Waiver]:
    """Returns the recorded waivers whose claim is still live.

    `on_a_branch` are claims that this project's files may not have yet.
    """
    found = []
    for waiver in recorded(project):
        claims = claims_in(project)
        if waiver.unmerged:
            claims = [*claims, *on_a_branch]
        if any(_is_for(claim, waiver, project) for claim in claims):
            found.append(waiver)
    return found


def still_wanted(before: Project, after: Project) -> list[Waiver]:
    """Returns the waivers to keep after an edit: those in force, or waiting for a merge.

    One that had already ended is dropped, or it would come back with the agent's next claim.
    """
    ended = set(recorded(before)) - set(in_force(before))
    holding = in_force(after)
    kept = []
    for waiver in recorded(after):
        is_wanted = waiver not in ended if waiver in holding else _awaits_a_merge(waiver, after)
        if is_wanted:
            kept.append(waiver)
    return kept


def of_claim(claim: Claim, project: Project) -> list[Waiver]:
    """Returns the recorded waivers that were given for a claim."""
    return [waiver for waiver in recorded(project) if _is_for(claim, waiver, project)]


def _awaits_a_merge(waiver: Waiver, project: Project) -> bool:
    if not waiver.unmerged:
        return False
    tasks = [item.task for item in project.load(Outline).all_items()]
    return any(task.title in waiver.unmerged and task.mark != DONE for task in tasks)


@lru_cache(maxsize=1)  # It is asked for each finding of a change.
def waivers_for(change: Change) -> Sequence[Waiver]:
    """Returns the waivers in files that apply to a change.

    These are the ones in force on the integration branch, and those that this branch added.
    """
    here = in_force(change.before)
    if change.upstream is None:
        return here
    inherited = recorded(change.upstream.fork)
    added_here = [waiver for waiver in here if waiver not in inherited]
    return [*in_force(change.upstream.tip, held_claims(change)), *added_here]


def waived(change: Change, finding: Finding) -> Finding:
    """Returns the finding, turned into a warning that names the waiver if one lifts it."""
    if not finding.is_error or finding.path in _waiver_files(change.after):
        return finding
    for single in change.standing.waivers:
        if _is_about(single, finding):
            return _lifted_once(finding, single)
    for waiver in waivers_for(change):
        if _lifts(waiver, finding, change):
            where = ", ".join(_waiver_files(change.before))
            note = f"the waiver is in {where}, and ends with the claim"
            return _lifted(finding, waiver.agent, waiver, note)
    if branch_claims := change.standing.branch.claims:
        for file in branch_claims.waivers():
            if _lifts(file, finding, change):
                note = f"the waiver ends with the {'claim' if file.agent else 'branch'}"
                return _lifted(finding, file.agent or file.branch, file, note)
    return finding


def reasons_for_lost_tests(change: Change, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Yields a warning for each loss of tests that a past commit waives, and no finding shows.

    Only a run finds such a loss, and history is judged without one.
    """
    for waiver in change.standing.waivers:
        if waiver.rule in TEST_RULES and not any(_is_about(waiver, one) for one in findings):
            yield _lifted_once(Finding(waiver.path, None, "", "", rule=waiver.rule), waiver)


def with_ways_out(change: Change, finding: Finding) -> Finding:
    """Returns the finding with more help: how a lead can waive it, and when to fetch.

    It is for the claims branch, where claims are as last fetched and a lead can lift a rule without
    touching the worker's branch.
    """
    ways = []
    if not finding.suggests_a_claim and change.branch != change.integration_branch:
        who = f"--branch {quote(change.branch or 'BRANCH')}"
        if any(is_own(claim, change) for claim in held_claims(change)):
            who = f"--agent {quote(change.actor.name)}"
        command = f"continuity waive {finding.rule} {as_argument(finding.path)} {who}"
        ways.append(f"a lead can allow it: {command} --reason 'TEXT'")
    branch_claims = change.standing.branch.claims
    if branch_claims and branch_claims.has_remote():
        ways.append("claims and waivers are as of your last git fetch")
    return finding._replace(more_help=(*finding.more_help, *ways))


def _lifts(waiver: "Waiver | WaiverFile", finding: Finding, change: Change) -> bool:
    """Tells whether a waiver lifts a finding. One with no agent is for anyone on its branch."""
    is_for_them = waiver.agent.casefold() in ("", change.actor.name.casefold())
    return is_for_them and _is_about(waiver, finding)


def _is_about(waiver: "Waiver | WaiverFile | CommitWaiver", finding: Finding) -> bool:
    is_for_its_rule = waiver.rule == finding.rule or {waiver.rule, finding.rule} == TEST_RULES
    return is_for_its_rule and covers(waiver.path, finding.path)


def _lifted_once(finding: Finding, waiver: CommitWaiver) -> Finding:
    return finding.as_warning()._replace(
        message=f"waived for this commit by {waiver.giver}: {waiver.reason}",
        help="nothing to do; the reason travels with the commit",
        more_help=(),
        is_waived=True,
    )


def _lifted(finding: Finding, who: str, waiver: "Waiver | WaiverFile", note: str) -> Finding:
    return finding.as_warning()._replace(
        message=f"waived for {who} by {waiver.by}: {waiver.reason}",
        help=f"nothing to do; {note}",
        more_help=(),
        is_waived=True,
    )


def waiver_added_by_non_lead(change: Change) -> Iterator[Finding]:
    if change.actor.role == LEAD:
        return
    for path in _waiver_files(change.after):
        if path not in change.paths or path in change.standing.exempt:
            continue
        known = {waiver for state in change.known_states for waiver in recorded(state)}
        if not known.issuperset(recorded(change.after)):
            advice = f"{change.undo(path)}, and ask the lead"
            yield Finding(path, None, "only a lead may add or change a waiver", advice)


def _waiver_files(project: Project) -> list[str]:
    return [store.waivers_path(project.layout) for store in claim_stores(project.layout)]


def _is_for(claim: Claim, waiver: Waiver, project: Project) -> bool:
    """Tells whether a waiver was given for a claim, even if the task was moved or reworded."""
    if not claim.is_held_by(waiver.agent):
        return False
    titles_then = dict(zip(waiver.tasks, waiver.titles, strict=False))
    # Another task may have taken its number. A waiver of 0.1.0 has no title to tell that by.
    title_then = titles_then.get(claim.address, claim.task.title)
    if claim.address in waiver.tasks and _is_reworded(title_then, claim):
        return True
    # The task has moved among its siblings, and kept its title.
    named = zip(map(_parent_of, waiver.tasks), waiver.titles, strict=False)
    if (_parent_of(claim.address), claim.task.title) in named:
        return True
    has_its_files = not set(claim.files).isdisjoint(waiver.files)
    if claim.task.title in waiver.titles:
        return has_its_files  # Its whole slice has moved.
    # It was moved and reworded, unless the old title is still some task's.
    titles = {item.task.title for item in project.load(Outline).all_items()}
    gone = [title for title in waiver.titles if title not in titles]
    return any(has_its_files or _is_reworded(title, claim) for title in gone)


def _is_reworded(title: str, claim: Claim) -> bool:
    from continuity_hooks.tasks.wording import ALIKE, compare  # Few edits reword a task.

    return compare(title, claim.task.title) >= ALIKE


def _parent_of(address: str) -> str:
    return address.rpartition(".")[0]
