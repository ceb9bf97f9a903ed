"""Cursor, as its documentation describes it. No test runs the client itself."""

from continuity_hooks.adapters.clients import (
    BEFORE_COMPACTION,
    BEFORE_TOOL,
    PROMPT,
    START,
    STOP,
    Client,
    Event,
    Reply,
)
from continuity_hooks.adapters.clients.shared_hooks import (
    NOT_RUNNING,
    TIMEOUT_SECONDS,
    Fields,
    SharedHooks,
    input_of,
    read_shell_call,
)

_KINDS = {
    "sessionStart": START,
    "preToolUse": BEFORE_TOOL,
    "beforeSubmitPrompt": PROMPT,
    "preCompact": BEFORE_COMPACTION,
    "stop": STOP,
}


class Cursor(SharedHooks):
    name = "cursor"
    settings_path = ".cursor/hooks.json"
    tool_matcher = "Shell|Write|Delete"
    kinds = _KINDS
    is_versioned = True
    after_install = "Cursor runs them in a trusted workspace; this support is untested in Cursor"
    hears_before_a_tool = False
    unseen = "whether it trusts this workspace"

    def instruction_files(self, root: str) -> tuple[str, ...]:
        return ("AGENTS.md", "CLAUDE.md")

    def entry_for(self, kind: str) -> Fields:
        entry: Fields = {"command": self.command_for(kind), "timeout": TIMEOUT_SECONDS[kind]}
        if kind == BEFORE_TOOL:
            entry["matcher"] = self.tool_matcher
        return entry

    def not_running(self) -> Fields:
        return {"additional_context": NOT_RUNNING}

    def event_from(self, fields: Fields) -> Event:
        roots = fields.get("workspace_roots")
        if not fields.get("cwd") and isinstance(roots, list) and roots:
            fields = fields | {"cwd": roots[0]}
        event = super().event_from({"session_id": fields.get("conversation_id"), **fields})
        is_cut_short = fields.get("status") in ("aborted", "error")
        event.is_continuing = is_cut_short or bool(fields.get("loop_count"))
        return event

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        if tool == "Shell":
            read_shell_call(tool, given, event, "working_directory")
        elif tool in ("Write", "Delete"):
            event.writes = {input_of(tool, given, "file_path", "path"): tool == "Delete"}

    def refuse(self, event: Event, reason: str) -> Reply:
        return Reply({"permission": "deny", "user_message": reason, "agent_message": reason})

    def add_context(self, event: Event, text: str) -> Reply:
        if event.kind == PROMPT:  # That hook is for its checkpoint, and takes no context.
            return Reply()
        return Reply({"additional_context": text})

    def send_back(self, event: Event, reason: str) -> Reply:
        return Reply({"followup_message": reason})

    def warn_user(self, message: str) -> Reply:
        return Reply()  # It logs standard error, and blocks a call whose reply it does not know.


CLIENT: Client = Cursor()
