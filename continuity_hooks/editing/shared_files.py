"""Who may run the verbs that edit the files which every branch shares."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.claims.write_rules import or_say_you_lead
from continuity_hooks.core.change import LEAD, Change


def require_lead(change: Change, verb: str, advice: str) -> None:
    actor = change.actor
    if actor.role == LEAD:
        return
    advice = or_say_you_lead(advice, change)
    name = actor.name or "unidentified"
    raise Refused(f"`{verb}` edits shared files, so it is a lead's, and you are {name}", advice)


def require_lead_for_requests(change: Change, verb: str) -> None:
    """A forge merges with no driver, so two requests that edit one of those files may conflict."""
    if change.config.has_pull_requests:
        require_lead(change, verb, "leave the lead a log: continuity session close --next 'TEXT'")
