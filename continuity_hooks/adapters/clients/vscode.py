"""Copilot in VS Code. It runs the hooks of Copilot CLI and of Claude Code, with its own tools."""

from collections.abc import Iterable

from continuity_hooks.adapters.clients import Client, Event, Reply
from continuity_hooks.adapters.clients.shared_hooks import (
    Fields,
    SharedHooks,
    as_fields,
    input_of,
    read_shell_call,
    text_of,
)

_EDITORS = ("create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file")
_FILE_URI = "file://"


class VSCode(SharedHooks):
    name = "vscode"
    settings_path = ".github/hooks/continuity.json"

    def event_from(self, fields: Fields) -> Event:
        older = {
            "hook_event_name": fields.get("hookEventName"),
            "session_id": fields.get("sessionId"),
        }
        return super().event_from(older | fields)

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        fields = as_fields(given)
        if tool == "send_to_terminal" and not text_of(fields, "command"):
            return  # It only presses Enter.
        if tool in ("run_in_terminal", "send_to_terminal"):
            read_shell_call(tool, given, event)
        elif tool in _EDITORS:
            _note_writes(event, [input_of(tool, given, "filePath")])
        elif tool == "multi_replace_string_in_file":
            edits = _listed(fields.get("replacements"))
            _note_writes(event, [text_of(as_fields(edit), "filePath") for edit in edits])
        elif tool == "editFiles":
            _note_writes(event, _listed(fields.get("files")))
        else:
            super().read_tool_call(tool, given, event)

    def refuse(self, event: Event, reason: str) -> Reply:
        return _reply(event, permissionDecision="deny", permissionDecisionReason=reason)

    def send_back(self, event: Event, reason: str) -> Reply:
        if event.is_subagent:
            return super().send_back(event, reason)
        return _reply(event, decision="block", reason=reason)


class UnderCopilotsSettings(VSCode):
    def has_hooks(self, settings: bytes) -> bool:
        return False  # The event came through those very hooks, so it is not heard twice.


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _note_writes(event: Event, paths: Iterable[object]) -> None:
    event.writes = {_plain(path): False for path in paths if path and isinstance(path, str)}


def _plain(path: str) -> str:
    """Returns a path, which the editor may give as a URI."""
    if not path.startswith(_FILE_URI):
        return path
    from urllib.parse import unquote

    return unquote(path.removeprefix(_FILE_URI))


def _reply(event: Event, **fields: str) -> Reply:
    return Reply({"hookSpecificOutput": {"hookEventName": event.name, **fields}})


UNDER_CLAUDE: Client = VSCode()
UNDER_COPILOT: Client = UnderCopilotsSettings()
