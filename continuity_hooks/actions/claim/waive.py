"""The `waive` verb: it excepts an agent, a branch or one commit from a rule."""

from continuity_hooks.actions.claim.stores import write_claims
from continuity_hooks.actions.claim.writer import ClaimWriter, Exemption, Request
from continuity_hooks.actions.proposal import require_lead
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.context import commit_waivers
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository


def waivable_rules() -> list[str]:
    """Returns the rules on who may do what. A fault in the files is mended, not waived."""
    return [name for name, rule in all_rules().items() if rule.is_waivable]


def waive(repo: Repository, request: Request, asked: Exemption) -> Outcome:
    """Gives a waiver to the agent or the branch that the request names."""

    def verb(writer: ClaimWriter) -> None:
        change = writer.change
        require_lead(change, "waive a rule")
        exemption = asked._replace(by=change.actor.name or repo.author_email())
        if request.branch:
            _require_temporary(request.branch, change.integration_branch)
            exemption = exemption._replace(branch=request.branch)
        else:
            exemption = exemption._replace(claims=_claims_of(writer, request.agent))
        duration = writer.waive(exemption)
        who = exemption.agent or exemption.branch
        summary = f"{exemption.rule} on {some(exemption.paths)} for {who}"
        writer.name_commit(f"Waive {summary}")
        writer.say(f"waived {summary}, {duration}")

    return write_claims(repo, request, verb)


def waive_once(repo: Repository, asked: Exemption) -> str:
    """Gives a waiver for the next commit in this worktree, and returns a line that says so."""
    with repo.progress_lock():
        change = working_change(repo)
        _require_may_waive(change, asked.rule)
        by = change.actor.name or repo.author_email() or "a person"
        if change.actor.is_nameless_agent:
            by = ""
        commit_waivers.give(repo, asked.rule, asked.paths, asked.reason, by)
    return f"waived {asked.rule} on {some(asked.paths)}, for the next commit here that changes it"


def _require_may_waive(change: Change, rule: str) -> None:
    """Refuses someone who may not waive this rule for one commit."""
    actor = change.actor
    if actor.is_nameless_agent and all_rules()[rule].is_self_waivable:
        return
    if actor.is_person and not change.config.has_pull_requests:
        return
    advice = "ask the lead"
    if actor.is_nameless_agent:
        advice = "ask the person you work for to run this command in a terminal of their own"
    require_lead(change, f"waive {rule}", advice)


def _require_temporary(branch: str, integration: str) -> None:
    if branch == integration:
        raise Refused(f"a waiver for {integration} would never end", "name the request's branch")


def _claims_of(writer: ClaimWriter, agent: str) -> list[Claim]:
    claims = [claim for claim in writer.waivable_claims() if claim.is_held_by(agent.strip())]
    if claims:
        return claims
    advice = "see: continuity claims"
    if writer.change.config.uses_claims_branch:
        advice = "for someone with no claim, give their branch: --branch NAME"
    raise Refused(f"{agent} holds no claim, and a waiver lasts as long as one", advice)
