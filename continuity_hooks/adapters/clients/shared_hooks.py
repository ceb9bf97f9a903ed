"""The hooks that Claude Code and Codex share, from which each other client departs a little.

The code for the settings is imported when needed, since no write of an agent needs it.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping

from continuity_hooks.adapters.clients import (
    BEFORE_COMPACTION,
    BEFORE_TOOL,
    PROMPT,
    START,
    STOP,
    Event,
    Reply,
    UnknownPayload,
    client_named,
)
from continuity_hooks.base.light_typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

KINDS = {
    "SessionStart": START,
    "SubagentStart": START,
    "PreToolUse": BEFORE_TOOL,
    "UserPromptSubmit": PROMPT,
    "PreCompact": BEFORE_COMPACTION,
    "Stop": STOP,
    "SubagentStop": STOP,
}
TIMEOUT_SECONDS = {START: 30, BEFORE_TOOL: 10, PROMPT: 10, BEFORE_COMPACTION: 60, STOP: 10}
NOT_RUNNING = "continuity could not be run, so nothing checks writes. Install continuity-hooks."
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell", "shell", "exec_command")
_PATCH_PROGRAMS = ("apply_patch", "applypatch")
# Such as "*** Update File: src/api.ts", perhaps indented.
_PATCH_HEADER = (
    r"(?m)^(?P<indent>[^\S\n]*+)\*\*\* "
    r"(?P<action>Begin Patch|Add File:|Update File:|Delete File:|Move to:|End Patch)(?P<path>.*)"
)
_REFUSED = 2  # This status stops the agent's call, so nothing else may end with it.

Fields = dict[str, Any]


class SharedHooks:
    """A `Client` with the shared settings, events and replies, for each client to adapt."""

    name: str
    settings_path: str
    tool_matcher: str
    kinds: Mapping[str, str] = KINDS  # The events that we hook into.
    is_versioned = False  # Whether its settings start with `"version": 1`.
    after_install = ""
    hears_before_a_tool = True
    unseen = ""
    most_context_bytes = 9500
    skills_folder = ".agents/skills"
    worktrees_folder = ""
    run_instead: Callable[[Event, str], Reply] | None = None

    def instruction_files(self, root: str) -> tuple[str, ...]:
        return ("AGENTS.md",)

    def entry_for(self, kind: str) -> Fields:
        """Returns what the settings list under an event of this kind."""
        handler = self.handler_for(kind)
        if kind == BEFORE_TOOL:
            return {"matcher": self.tool_matcher, "hooks": [handler]}
        return {"hooks": [handler]}

    def handler_for(self, kind: str) -> Fields:
        command = self.command_for(kind)
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS[kind]}

    def command_for(self, kind: str) -> str:
        """Returns the hook's shell command, which succeeds even where we are not installed.

        Some clients take any failure for a refusal.
        """
        call = f"continuity agent-hook {self.name}"
        if kind == START:
            return f"{call} || echo '{json.dumps(self.not_running())}'"
        return f"{call} || true"

    def not_running(self) -> Fields:
        """Returns the reply to a session's start, for a shell that could not run us."""
        return {"systemMessage": NOT_RUNNING}

    def has_hooks(self, settings: bytes) -> bool:
        from continuity_hooks.adapters.clients import shared_settings

        return shared_settings.has_hooks(settings)

    def with_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.adapters.clients import shared_settings

        path = self.settings_path
        return shared_settings.with_hooks(path, settings, self._entries(), self.is_versioned)

    def without_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.adapters.clients import shared_settings

        return shared_settings.without_hooks(self.settings_path, settings, self.kinds)

    def check_settings(self, settings: bytes) -> None:
        from continuity_hooks.adapters.clients import shared_settings

        shared_settings.check(self.settings_path, settings, self._entries(), self.name)

    def _entries(self) -> dict[str, Fields]:
        return {event: self.entry_for(kind) for event, kind in self.kinds.items()}

    def obstacles(self, root: str, main_root: str) -> Iterable["Obstacle"]:
        return ()

    def briefing_notes(self) -> list[str]:
        return []

    def read_event(self, payload: bytes) -> Event:
        try:
            fields = json.loads(payload)
        except (ValueError, RecursionError):
            raise UnknownPayload("the event is not JSON") from None
        return self.event_from(as_fields(fields))

    def event_from(self, fields: Fields) -> Event:
        name = text_of(fields, "hook_event_name")
        if not name:
            raise UnknownPayload("the event has no hook_event_name")
        kind = self.kinds.get(name) or KINDS.get(name)
        if not kind:
            raise UnknownPayload(f"{name} is not an event that it handles")
        event = Event(kind, name, os.path.abspath(text_of(fields, "cwd") or "."))
        agent_id = text_of(fields, "agent_id")
        event.agent_type = text_of(fields, "agent_type")
        event.is_subagent = bool(agent_id) or name.startswith("Subagent")
        event.restarts_after_compaction = not event.is_subagent
        event.session_key = f"{text_of(fields, 'session_id')} {agent_id}"
        event.is_continuing = bool(fields.get("stop_hook_active"))
        event.prompt = text_of(fields, "prompt")
        if kind == BEFORE_TOOL:
            tool = text_of(fields, "tool_name")
            if not tool:
                raise UnknownPayload("the event has no tool_name")
            event.tool_input = fields.get("tool_input")
            self.read_tool_call(tool, event.tool_input, event)
        return event

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        """Sets the event's command and written paths from a tool's input."""
        if tool == "apply_patch":
            event.writes = paths_in_patch(input_of(tool, given, "command", "input", "patch"))
        elif tool in _EDITORS:
            event.writes = {input_of(tool, given, "file_path", "notebook_path"): False}
        elif tool in _SHELLS:
            read_shell_call(tool, given, event)

    def refuse(self, event: Event, reason: str) -> Reply:
        return Reply(error_text=reason, status=_REFUSED)

    def add_context(self, event: Event, text: str) -> Reply:
        output = {"hookEventName": event.name, "additionalContext": text}
        return Reply({"hookSpecificOutput": output})

    def send_back(self, event: Event, reason: str) -> Reply:
        return Reply({"decision": "block", "reason": reason})

    def warn_user(self, message: str) -> Reply:
        return Reply({"systemMessage": message})  # Standard error is hidden after status 0.


def is_from_vscode(fields: Fields) -> bool:
    """Tells whether VS Code sent an event. It has a time as Copilot CLI's has, in shared words."""
    if "timestamp" not in fields or os.environ.get("COPILOT_CLI"):
        return False
    return "hookEventName" in fields or "hook_event_name" in fields


def event_of_sender(sender: str, fields: Fields) -> Event:
    """Reads an event as the client does that sent it through another's settings."""
    client = client_named(sender)
    assert isinstance(client, SharedHooks)
    event = client.event_from(fields)
    event.sender = sender
    return event


def as_fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def text_of(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def read_shell_call(tool: str, given: object, event: Event, folder_key: str = "") -> None:
    """Sets the event's command, and the paths that it patches, from a shell tool's input.

    `folder_key` is for a client that leaves the command's own folder out of the event's.
    """
    if folder := text_of(as_fields(given), folder_key):
        event.start_folder = event.folder
        event.folder = os.path.join(event.folder, folder)
    event.command = input_of(tool, given, "command", "cmd")
    event.writes = _paths_patched_by(event.command, event.folder)


def input_of(tool: str, given: object, *keys: str) -> str:
    """Returns a tool's input under the first key that has text, or raises `UnknownPayload`."""
    for key in keys:
        value = as_fields(given).get(key)
        if isinstance(value, str) and value:
            return value
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            return _text_of_words(tool, value)
    raise UnknownPayload(f"the input of {tool} has no {keys[0]}")


def _text_of_words(tool: str, words: list[str]) -> str:
    import shlex

    match words:
        case [program, *_, "-c" | "-lc", script] if program.endswith("sh"):
            return script
        case [program, *_] if program == tool:
            return words[-1]
    return shlex.join(words)


def _paths_patched_by(command: str, folder: str) -> dict[str, bool]:
    if "*** Begin Patch" not in command:
        return {}
    from continuity_hooks.formats.command_lines import invocations

    for call in invocations(command, folder):
        if call.program in _PATCH_PROGRAMS:
            paths = paths_in_patch(command)
            return {os.path.join(call.folder, path): paths[path] for path in paths}
    return {}


def paths_in_patch(patch: str) -> dict[str, bool]:
    """Returns each path that a patch names, and whether it removes the file.

    A header may be indented, except in an update, where a space starts a line of context.
    """
    is_removed: dict[str, bool] = {}
    margin = ""  # The indent of the whole patch, as in a script.
    updated = ""
    for header in re.finditer(_PATCH_HEADER, patch):
        indent = header["indent"]
        action = header["action"]
        if updated and indent.removeprefix(margin).startswith(" "):
            continue
        if action in ("Begin Patch", "End Patch"):
            margin = indent
            updated = ""
            continue
        if not indent.startswith(margin):
            margin = ""
        path = header["path"].strip()
        is_removed[path] = action == "Delete File:"
        if action != "Move to:":
            updated = path if action == "Update File:" else ""
        elif updated:
            is_removed[updated] = True
    if not is_removed:
        raise UnknownPayload("the patch names no file")
    return is_removed
