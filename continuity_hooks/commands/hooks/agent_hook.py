"""`continuity agent-hook claude|codex`: what an agent's hooks run, with the event on standard input.

Status 2 stops the agent's call, so here it means a refusal and nothing else.
"""

import os
import sys

from continuity_hooks.adapters.clients.events import TOOLS, Event, UnknownPayload
from continuity_hooks.base.errors import Failure, describe
from continuity_hooks.reports.terminal import note, show_failure, show_reply

REFUSED = 2
_USAGE = f"usage: continuity agent-hook {'|'.join(TOOLS)}, with the event as JSON on standard input"


def run(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] not in TOOLS:
        note(_USAGE)
        return 0
    try:
        event = Event(sys.stdin.buffer.read())
        if event.name == "PreToolUse":
            return _before_write(event) or _before_command(event)
        from continuity_hooks.commands.hooks.agent_session import on_session_event

        on_session_event(arguments[0], event)
    except UnknownPayload as error:
        note(f"nothing was checked: {error.message}")
    except Exception as error:  # The commit hook still stands.
        cause = (
            describe(error)
            if isinstance(error, Failure | OSError)
            else f"{type(error).__name__}: {error}"
        )
        note(f"nothing was checked: {cause}")
        show_reply(
            {"systemMessage": f"continuity: nothing was checked: {cause}"}
        )  # The tools hide standard error.
    return 0


def _before_write(event: Event) -> int:
    if not (writes := event.writes):
        return 0
    from continuity_hooks.judging.agent_writes import judge_writes

    if not (findings := judge_writes(event.folder, writes, event.agent_type)):
        return 0
    from continuity_hooks.core.model import Verdict
    from continuity_hooks.reports.verdict import show_findings

    show_findings(Verdict(tuple(findings)), sys.stderr)
    note("this write was stopped before it happened, so there is nothing to restore")
    return REFUSED


def _before_command(event: Event) -> int:
    if "git" not in event.command.lower():
        return 0
    from continuity_hooks.adapters.clients.bypasses import find_bypasses

    for bypass in find_bypasses(event.command, event.folder):
        from continuity_hooks.changes.agent_identity import worker_in

        if worker := worker_in(os.path.realpath(bypass.folder), event.agent_type, bypass.agent):
            advice = "mend what the hook reports (continuity check shows it), or ask the lead for a waiver"
            show_failure(f"{bypass.what} would skip the hooks, and {worker} is a worker", advice)
            return REFUSED
    return 0
