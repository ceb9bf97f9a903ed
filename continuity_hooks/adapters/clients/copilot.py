"""GitHub Copilot CLI. Its events come in its own words, or in Claude Code's for those settings."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from continuity_hooks.adapters.clients import (
    BEFORE_COMPACTION,
    BEFORE_TOOL,
    PROMPT,
    START,
    STOP,
    Client,
    Event,
    Reply,
    UnknownPayload,
)
from continuity_hooks.adapters.clients.shared_hooks import (
    NOT_RUNNING,
    TIMEOUT_SECONDS,
    Fields,
    SharedHooks,
    event_of_sender,
    input_of,
    is_from_vscode,
    paths_in_patch,
    read_shell_call,
)
from continuity_hooks.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

_KINDS = {
    "sessionStart": START,
    "preToolUse": BEFORE_TOOL,
    "userPromptSubmitted": PROMPT,
    "preCompact": BEFORE_COMPACTION,
    "agentStop": STOP,
}
# Its own events do not name themselves, but each has a field that no other has.
_EVENT_WITH_FIELD = {
    "toolName": "preToolUse",
    "source": "sessionStart",
    "trigger": "preCompact",
    "stopReason": "agentStop",
    "prompt": "userPromptSubmitted",
}
_EDITORS = ("create", "edit", "apply_patch", "Write", "Edit")
_SHELLS = ("bash", "powershell", "Bash")
_PROJECT_SETTINGS = (
    *(".github/copilot/settings.local.json", ".github/copilot/settings.json"),
    *(".claude/settings.local.json", ".claude/settings.json"),
)


class Copilot(SharedHooks):
    name = "copilot"
    settings_path = ".github/hooks/continuity.json"
    kinds = _KINDS
    is_versioned = True
    after_install = "Copilot runs them in a folder that you trust; with -p, COPILOT_ALLOW_ALL=true"
    unseen = "whether it trusts this folder"

    def instruction_files(self, root: str) -> tuple[str, ...]:
        return ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")

    def entry_for(self, kind: str) -> Fields:
        command = self.command_for(kind)
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS[kind]}

    def not_running(self) -> Fields:
        return {"additionalContext": NOT_RUNNING}

    def obstacles(self, root: str, main_root: str) -> Iterator["Obstacle"]:
        from continuity_hooks.adapters.clients import obstacles

        layers = [os.path.join(root, path) for path in _PROJECT_SETTINGS]
        yield from obstacles.all_hooks_disabled(layers)
        yield from obstacles.all_hooks_disabled([os.path.join(root, self.settings_path)])

    def event_from(self, fields: Fields) -> Event:
        if is_from_vscode(fields):
            return event_of_sender("vscode-copilot", fields)
        if "hook_event_name" not in fields:
            fields = _in_shared_words(fields)
        event = super().event_from(fields)
        event.restarts_after_compaction = False
        return event

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        if isinstance(given, str):
            with suppress(ValueError):  # Some versions send the arguments as JSON in a string.
                given = json.loads(given)
        if tool in _SHELLS:
            read_shell_call(tool, given, event)
        elif tool in _EDITORS and isinstance(given, str):
            event.writes = paths_in_patch(given)
        elif tool == "apply_patch":
            super().read_tool_call(tool, given, event)
        elif tool in _EDITORS:
            event.writes = {input_of(tool, given, "path", "file_path"): False}

    def refuse(self, event: Event, reason: str) -> Reply:
        return Reply({"permissionDecision": "deny", "permissionDecisionReason": reason})

    def add_context(self, event: Event, text: str) -> Reply:
        return Reply({"additionalContext": text})

    def warn_user(self, message: str) -> Reply:
        return Reply({"additionalContext": message})  # It has no field for the user.


def _in_shared_words(fields: Fields) -> Fields:
    for field, name in _EVENT_WITH_FIELD.items():
        if field in fields:
            return fields | {
                "hook_event_name": name,
                "session_id": fields.get("sessionId"),
                "tool_name": fields.get("toolName"),
                "tool_input": fields.get("toolArgs"),
            }
    raise UnknownPayload("the event is not one that it handles")


CLIENT: Client = Copilot()
