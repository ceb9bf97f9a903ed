"""The events of `continuity agent-hook` that are not about a tool call. None of them refuses anything."""

import os

from continuity_hooks.adapters.clients.events import Event, UnknownPayload
from continuity_hooks.base.wording import quote
from continuity_hooks.changes.agent_identity import SUBAGENT, agent_at_head, worktree_of
from continuity_hooks.changes.identity import VARIABLE
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.modes import USES_MODES
from continuity_hooks.reports.terminal import printable, show_reply
from continuity_hooks.status import open_claims

# Claude Code cuts at 10,000 characters, and Codex at about 2,500 tokens.
MOST_BYTES = {"claude": 9500, "codex": 6000}
_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreCompact",
    "Stop",
    "SubagentStop",
)


def on_session_event(tool: str, event: Event) -> None:
    if event.name not in _EVENTS:
        raise UnknownPayload(f"{event.name} is not an event that it handles")
    if not (root := worktree_of(os.path.realpath(event.folder))):
        return
    with open_repository(root) as repo:
        if event.name == "PreCompact":
            _before_compaction(repo)
        elif (change := agent_at_head(repo, event.agent_type)) is None:
            return
        elif event.name == "UserPromptSubmit":
            _add_context(tool, event, _mode_advice(repo, change, event.text("prompt")))
        elif (
            event.name.startswith("Subagent")
            and change.actor.name.casefold() != event.agent_type.casefold()
        ):
            return  # A helper of the agent, with no work of its own.
        elif event.name.endswith("Start"):
            _add_context(tool, event, _briefing(repo, change))
        elif reason := open_claims.reminder(repo, change, event):
            show_reply({"decision": "block", "reason": printable(reason)})
        repo.cache.save()


def _before_compaction(repo: Repository) -> None:
    from continuity_hooks.editing import checkpointing
    from continuity_hooks.engine.config import is_active, open_project
    from continuity_hooks.git.disk import DiskTree

    if is_active(open_project(DiskTree(repo))):
        checkpointing.save(repo, "", "Before compaction")


def _briefing(repo: Repository, change: Change) -> list[str]:
    from continuity_hooks.reports import resume
    from continuity_hooks.reports.identity import identity_lines
    from continuity_hooks.status.summary import summarise

    who, *rights = identity_lines(change)
    lines = [f"This agent is {who}", *(rights if change.actor.name else ())]
    committed = {claim.address for claim in held_claims(change)}
    fresh = [
        claim for claim in open_claims.open_claims(repo, change) if claim.address not in committed
    ]
    lines += [
        f"it holds task {claim.address}, not committed yet: {', '.join(claim.files)}"
        for claim in fresh
    ]
    if change.actor.source == SUBAGENT:
        lines.append(
            f"git hooks cannot see that type, so its commands need: {VARIABLE}={quote(change.actor.name)}"
        )
    return [
        *(line[:1000] for line in lines),
        "",
        *resume.text_lines(summarise(repo, actor=change.actor)),
    ]


def _mode_advice(repo: Repository, change: Change, prompt: str) -> list[str]:
    local = local_session(repo, change.config.layout)
    if local is None and not change.config[USES_MODES]:
        return []
    from continuity_hooks.protocols.modes.intent import advise
    from continuity_hooks.protocols.modes.session import read_session
    from continuity_hooks.reports.modes import advice_lines

    session = read_session(local)
    advice = advise(prompt, session)
    if not advice.route and not advice.warnings:
        return []
    reading = (
        f"This worktree is in {session.mode or 'no'} mode. A keyword guess at the prompt's intent:"
    )
    return [reading, *advice_lines(advice, session)]


def _add_context(tool: str, event: Event, lines: list[str]) -> None:
    text = "\n".join(map(printable, lines))
    if len(text.encode()) > MOST_BYTES[tool]:
        text = (
            text.encode()[: MOST_BYTES[tool] - 100].decode(errors="ignore")
            + "\n(cut; the rest: continuity resume)"
        )
    if text:
        show_reply({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})
