"""Judges a shell command that an agent is about to run."""

from continuity_hooks.adapters.clients import Event
from continuity_hooks.adapters.clients.bypasses import Bypass, find_bypasses, folders_needing_hooks
from continuity_hooks.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from continuity_hooks.core.change import Change

_MEND = "mend what the hook reports (continuity check shows it), or ask the lead for a waiver"
_STAY = "run it without that name; only a person can start an agent as a lead"
# Most command lines have none of these, and are then judged without loading `context`.
_WAYS_TO_CLEAR = ("unset", "env ", "= ", "=;", "=''", '=""')


def objection_to_command(event: Event) -> tuple[str, str] | None:
    """Returns the problem and the advice if the command would get round the hooks, else None."""
    if event.is_in_own_worktree:
        _agent_in(event.folder, event)  # This hands a worker's name on, before git asks for it.
    for bypass in dict.fromkeys(find_bypasses(event.command, event.folder, _marks(event))):
        change = _agent_in(bypass.folder, event)
        if change and (objection := _objection(bypass, change)):
            return objection
    return None


def objection_to_unguarded_commit(event: Event) -> tuple[str, str] | None:
    """Returns the problem and the advice if the command needs git hooks that are gone, or None."""
    for folder in dict.fromkeys(folders_needing_hooks(event.command, event.folder)):
        from continuity_hooks.check.lost_hooks import lost_hooks_in

        lost = lost_hooks_in(folder)
        change = _agent_in(folder, event) if lost else None
        if lost and change and change.actor.is_supervised:
            return lost.problem, f"bring them back, and try again: {lost.remedy}"
    return None


def _objection(bypass: Bypass, change: "Change") -> tuple[str, str] | None:
    actor = change.actor
    names_a_lead = change.config.is_lead(bypass.agent)
    worker = actor.name if actor.is_supervised else ""
    if not worker and not names_a_lead:
        worker = bypass.agent  # A lead's subagent may call itself one.
    if bypass.what and (worker or actor.is_supervised):
        who = f"{worker} is a worker" if worker else "this agent was not started as a lead"
        return f"{bypass.what} would skip the hooks, and {who}", _MEND
    if names_a_lead and actor.is_supervised:
        return f"this command names itself {bypass.agent}, a lead, and this agent is none", _STAY
    return None


def _marks(event: Event) -> tuple[str, ...]:
    if not any(way in event.command for way in _WAYS_TO_CLEAR):
        return ()
    from continuity_hooks.context.identity import AGENT_VARIABLES

    return AGENT_VARIABLES


def _agent_in(folder: str, event: Event) -> "Change | None":
    from continuity_hooks.context.agent_identity import agent_in

    return agent_in(folder, event)
