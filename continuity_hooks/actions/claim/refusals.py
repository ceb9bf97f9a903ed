"""What a verb on claims is refused for, whichever store holds the claim."""

from collections.abc import Sequence

from continuity_hooks.actions.claim.writer import ClaimWriter
from continuity_hooks.actions.proposal import Rejected
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.additions import is_second_pass
from continuity_hooks.claims.claim_rules import near_to, shared_patterns, under_which_tag
from continuity_hooks.claims.live import is_own
from continuity_hooks.claims.waivers import waived
from continuity_hooks.claims.write_rules import holding, or_say_you_lead
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project, Verdict
from continuity_hooks.core.tasks import ANY_BRANCH, BLOCKED, Claim
from continuity_hooks.engine.judge import at_level_of, make_verdict
from continuity_hooks.tasks.claimed import still_locks, task_of
from continuity_hooks.tasks.outline import Outline


def is_sent_back(writer: ClaimWriter, item: Item) -> bool:
    """Tells whether a lead is claiming a finished task again, to have it corrected.

    A lead reopens only what its own files show as done, since it may not know of the rest.
    """
    outline = writer.project.load(Outline)
    if not _is_lead(writer) or item.is_group or item.members or not outline.is_done(item):
        return False
    here = writer.change.before.load(Outline)
    seen = item if here is outline else here.follow(outline.anchor_of(item))
    if seen is None or not here.is_done(seen):
        return False
    return not writer.config.has_pull_requests or writer.is_done_upstream(item)


def require_open(writer: ClaimWriter, item: Item, is_sent_back: bool) -> None:
    """Refuses a new claim on a slice, or on a task that is done, blocked or part of a claim."""
    if item.is_group:
        problem = f"{item} is a slice, and only its tasks can be claimed"
        raise Refused(problem, "list them: continuity next")
    above = [] if item.stands_alone else writer.project.load(Outline).ancestors(item)
    claimant = writer.request.agent or writer.change.actor.name
    is_reviewed = writer.allows_second_pass and is_second_pass(item.task, claimant)
    for level in (*above, item):
        if not is_sent_back and not (is_reviewed and level == item):
            _require_unfinished(writer, level)
        if level.task.mark == BLOCKED:
            raise Refused(f"{level} is blocked", "see: continuity next")
    require_not_nested(writer, item)
    if not _is_lead(writer) and above and _is_the_leads(writer, item, above):
        writer.say(f"warning: {item} has no tag, and such a task is the lead's to do or hand out")


def _is_the_leads(writer: ClaimWriter, item: Item, above: Sequence[Item]) -> bool:
    """Tells whether a task has no tag, in a slice whose other tasks are handed out by tag."""
    if any(level.task.tag for level in (*above, item)) or not above[0].is_group:
        return False
    return any(other.task.tag for other in writer.project.load(Outline).descendants(above[0]))


def _require_unfinished(writer: ClaimWriter, item: Item) -> None:
    is_lead = _is_lead(writer)
    is_merged = writer.is_done_upstream(item)
    is_done_here = writer.project.load(Outline).is_done(item)
    if is_done_here and not is_lead:
        raise Refused(f"{item} is done", "only a lead reopens a task; see: continuity next")
    if is_done_here and (item.is_group or item.members):
        raise Refused(f"{item} is done", "see: continuity next")
    if is_done_here and not is_merged:
        raise Refused(f"{item} is done on this branch", how_to_reopen(item))
    if is_merged:
        advice = "bring this branch up to date, then see: continuity next"
        if is_lead and not item.is_group:
            advice = "to send it back, claim it from a branch that has that tick"
        raise Refused(f"{item} is done on {writer.change.integration_branch}", advice)


def how_to_reopen(item: Item) -> str:
    return f"to send it back: continuity task reopen {quote(item.address)} --commit"


def require_not_nested(writer: ClaimWriter, item: Item, own: Claim | None = None) -> None:
    """Refuses an item that shares a task with a live claim other than `own`."""
    outline = writer.project.load(Outline)
    wanted = outline.boxes_under(item)
    for other in writer.live():
        held = task_of(other, writer.project)
        if held is None or other == own or wanted.isdisjoint(outline.boxes_under(held)):
            continue
        if still_locks(other, writer.project):
            problem = f"{item} and {held} are one piece of work, and no claim goes inside another"
            raise Refused(f"{problem} claim: {holding(other)}", "see: continuity next")


def require_may_change(writer: ClaimWriter, claim: Claim) -> None:
    """Refuses a `claim` of a task that someone else holds."""
    request = writer.request
    if request.branch and writer.may_move(claim):
        return
    is_for_its_owner = not request.agent or claim.is_held_by(request.agent)
    if not (is_for_its_owner and (_is_lead(writer) or writer.is_callers(claim))):
        raise taken(claim, claim.address)


def taken(claim: Claim, address: str) -> Refused:
    advice = f"if {claim.owner} is gone, a lead runs: continuity recover {quote(address)}"
    return Refused(f"{claim._replace(address=address).title} is taken: {holding(claim)}", advice)


def others_than(writer: ClaimWriter, claim: Claim) -> list[Claim]:
    """Returns the live claims, without this one and its copies on other branches."""
    item = task_of(claim, writer.project)
    others = [other for other in writer.live() if other != claim]
    return [other for other in others if item is None or task_of(other, writer.project) != item]


def require_free_branch(claim: Claim, others: Sequence[Claim]) -> None:
    if claim.branch.endswith(ANY_BRANCH):
        return  # Each owner gets a branch of its own.
    for other in others:
        if claim.branch and other.branch == claim.branch and not other.is_held_by(claim.owner):
            problem = f"the branch {claim.branch} is {other.owner}'s, for {other.address}"
            raise Refused(problem, "name another with --branch")


def require_free_files(claim: Claim, others: Sequence[Claim], project: Project) -> None:
    """Refuses a file that another holder has. Two claims of one holder may overlap."""
    for other in near_to(claim, others, project.tree):
        if other.is_held_on(claim.branch, claim.owner) or not still_locks(other, project):
            continue
        for _, pattern in shared_patterns(other, claim, project.tree):
            raise Refused(f"{pattern} is taken: {holding(other)}", _way_to_share(claim, other))


def _way_to_share(claim: Claim, other: Claim) -> str:
    if claim.task.tag and other.task.tag.casefold() == claim.task.tag.casefold():
        return f"they have one tag, so merge the tasks: {claim.address} into {other.address}"
    in_turn = f"run them in turn: claim {claim.address} once {other.address} has landed"
    return in_turn + under_which_tag(claim, other)


def require_may_end(writer: ClaimWriter, claim: Claim) -> None:
    """Refuses to end someone else's claim, under the rule that guards it in a commit."""
    change = writer.change
    is_owner = is_own(claim, change) or writer.is_callers(claim)
    if _is_lead(writer) or is_owner or writer.may_move(claim):
        return
    message = f"only its owner or a lead may end it: {holding(claim)}"
    finding = Finding(claim.path, claim.task.line, message, or_say_you_lead("ask the lead", change))
    findings = at_level_of("foreign-task-edited", [finding], writer.config)
    for warning in require_passes(findings, change, writer.config).findings:
        writer.say(f"{warning.severity}[{warning.rule}] {warning.message}")


def require_passes(findings: Sequence[Finding], change: Change, config: Config) -> Verdict:
    """Returns the verdict on some findings, with waivers applied. Raises it if it has an error."""
    verdict = make_verdict([waived(change, finding) for finding in findings], (), config)
    if verdict.failed:
        raise Rejected(verdict)
    return verdict


def _is_lead(writer: ClaimWriter) -> bool:
    return writer.change.actor.role == LEAD
