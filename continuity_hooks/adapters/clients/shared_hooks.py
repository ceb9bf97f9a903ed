"""The hooks that Claude Code and Codex share: one shape of settings, of event and of reply.

The code for the settings is imported when needed, since no write of an agent needs it.
"""

import json
import os
import re
from typing import Any

from continuity_hooks.adapters.clients import (
    BEFORE_COMPACTION,
    BEFORE_TOOL,
    PROMPT,
    START,
    STOP,
    Event,
    Reply,
    UnknownPayload,
)

_KINDS = {
    "SessionStart": START,
    "SubagentStart": START,
    "PreToolUse": BEFORE_TOOL,
    "UserPromptSubmit": PROMPT,
    "PreCompact": BEFORE_COMPACTION,
    "Stop": STOP,
    "SubagentStop": STOP,
}
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell", "shell", "exec_command")
_PATCH_PROGRAMS = ("apply_patch", "applypatch")
_PATCH_START = r"(?m)^(?P<indent>[ \t]*+)\*\*\* Begin Patch"
# Such as "*** Update File: src/api.ts", after the patch's indent.
_PATCH_HEADER = r"(?m)^%s\*\*\* (Add File|Update File|Delete File|Move to):(.*)"
_REFUSED = 2  # This status stops the agent's call, so nothing else may end with it.

Fields = dict[str, Any]


class SharedHooks:
    def __init__(
        self,
        name: str,
        settings_path: str,
        tool_matcher: str,
        most_context_bytes: int,
        after_install: str = "",
    ) -> None:
        self.name = name
        self.settings_path = settings_path
        self.tool_matcher = tool_matcher
        self.most_context_bytes = most_context_bytes
        self.after_install = after_install

    def has_hooks(self, settings: bytes) -> bool:
        from continuity_hooks.adapters.clients import shared_settings

        return shared_settings.has_hooks(settings)

    def with_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.adapters.clients import shared_settings

        path = self.settings_path
        return shared_settings.with_hooks(path, settings, self.name, self.tool_matcher)

    def without_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.adapters.clients import shared_settings

        return shared_settings.without_hooks(self.settings_path, settings)

    def check_settings(self, settings: bytes) -> None:
        from continuity_hooks.adapters.clients import shared_settings

        shared_settings.check(self.settings_path, settings, self.name)

    def read_event(self, payload: bytes) -> Event:
        fields = _fields_in(payload)
        name = _text(fields, "hook_event_name")
        if name not in _KINDS:
            raise UnknownPayload(f"{name} is not an event that it handles")
        event = Event(_KINDS[name], name, os.path.abspath(_text(fields, "cwd") or "."))
        event.agent_type = _text(fields, "agent_type")
        event.is_subagent = name.startswith("Subagent")
        event.session_key = f"{_text(fields, 'session_id')} {_text(fields, 'agent_id')}"
        event.is_continuing = bool(fields.get("stop_hook_active"))
        event.prompt = _text(fields, "prompt")
        if event.kind == BEFORE_TOOL:
            _read_tool_call(fields, event)
        return event

    def refuse(self, event: Event, reason: str) -> Reply:
        return Reply(error_text=reason, status=_REFUSED)

    def add_context(self, event: Event, text: str) -> Reply:
        output = {"hookEventName": event.name, "additionalContext": text}
        return Reply({"hookSpecificOutput": output})

    def send_back(self, event: Event, reason: str) -> Reply:
        return Reply({"decision": "block", "reason": reason})

    def warn_user(self, message: str) -> Reply:
        return Reply({"systemMessage": message})  # Standard error is hidden after status 0.


def _fields_in(payload: bytes) -> Fields:
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError):
        raise UnknownPayload("the event is not JSON") from None
    if not isinstance(fields, dict) or not _text(fields, "hook_event_name"):
        raise UnknownPayload("the event has no hook_event_name")
    return fields


def _text(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def _read_tool_call(fields: Fields, event: Event) -> None:
    tool = _text(fields, "tool_name")
    if not tool:
        raise UnknownPayload("the event has no tool_name")
    given = fields.get("tool_input")
    if not isinstance(given, dict):
        given = {}
    if tool == "apply_patch":
        event.writes = _paths_in_patch(_input(tool, given, "command", "input", "patch"))
    elif tool in _EDITORS:
        event.writes = {_input(tool, given, "file_path", "notebook_path"): False}
    elif tool in _SHELLS:
        event.command = _input(tool, given, "command", "cmd")
        event.writes = _paths_patched_by(event.command, event.folder)


def _input(tool: str, given: Fields, *keys: str) -> str:
    """The text under the first of the keys that has any."""
    for key in keys:
        value = given.get(key)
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
    from continuity_hooks.adapters.clients.command_lines import invocations

    for call in invocations(command, folder):
        if call.program in _PATCH_PROGRAMS:
            paths = _paths_in_patch(command)
            return {os.path.join(call.folder, path): paths[path] for path in paths}
    return {}


def _paths_in_patch(patch: str) -> dict[str, bool]:
    """A line of content starts with a space, `+` or `-`, so it is never as far left as a header."""
    start = re.search(_PATCH_START, patch)
    indent = start["indent"] if start else ""
    is_removed: dict[str, bool] = {}
    previous = ""
    for action, rest in re.findall(_PATCH_HEADER % indent, patch):
        path = rest.strip()
        if action == "Move to" and previous:
            is_removed[previous] = True
        is_removed[path] = action == "Delete File"
        previous = path
    if not is_removed:
        raise UnknownPayload("the patch names no file")
    return is_removed
