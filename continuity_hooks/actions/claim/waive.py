"""The `waive` verb: a lead excepts an agent or a branch from a rule."""

from continuity_hooks.actions.claim.stores import write_claims
from continuity_hooks.actions.claim.writer import ClaimWriter, Exemption, Request
from continuity_hooks.actions.proposal import require_lead
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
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
