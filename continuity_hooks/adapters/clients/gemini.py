"""The adapter for Gemini CLI's hooks."""

import os
from collections.abc import Iterator

from continuity_hooks.adapters.clients import BEFORE_TOOL, PROMPT, START, STOP, Client, Event, Reply
from continuity_hooks.adapters.clients.shared_hooks import (
    Fields,
    SharedHooks,
    as_fields,
    input_of,
    read_shell_call,
)
from continuity_hooks.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

# PreCompress is left out: it fires before every request, whether or not anything is compressed.
_KINDS = {
    "SessionStart": START,
    "BeforeTool": BEFORE_TOOL,
    "BeforeAgent": PROMPT,
    "AfterAgent": STOP,
}
_MILLISECONDS = 1000
_AFTER_INSTALL = (
    "Gemini runs them when it is started in the root, and trusts that folder",
    "Gemini switches git's hooks off. Before each command that may commit, we add an `export` that"
    " switches continuity's back on, in this clone. Every other git hook stays off",
)


def _run_instead(event: Event, command: str) -> Reply:
    tool_input = as_fields(event.tool_input) | {"command": command}
    return Reply({"hookSpecificOutput": {"hookEventName": event.name, "tool_input": tool_input}})


class Gemini(SharedHooks):
    name = "gemini"
    settings_path = ".gemini/settings.json"
    tool_matcher = "^(write_file|replace|run_shell_command)$"
    kinds = _KINDS
    after_install = ". ".join(_AFTER_INSTALL)
    run_instead = staticmethod(_run_instead)
    hears_before_a_tool = False
    unseen = "whether it trusts this folder, and is started in the root"
    worktrees_folder = ".gemini/worktrees"

    def instruction_files(self, root: str) -> tuple[str, ...]:
        from continuity_hooks.adapters.clients import obstacles

        settings = obstacles.read_json(os.path.join(root, self.settings_path))
        names = obstacles.member(settings, "context", "fileName")
        if not isinstance(names, list):
            names = [names]
        return tuple(name for name in names if name and isinstance(name, str)) or ("GEMINI.md",)

    def handler_for(self, kind: str) -> Fields:
        handler = super().handler_for(kind)
        return {"name": "continuity", **handler, "timeout": handler["timeout"] * _MILLISECONDS}

    def with_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.formats.json_comments import edit_around_comments

        return edit_around_comments(self.settings_path, settings, super().with_hooks)

    def without_hooks(self, settings: bytes) -> bytes:
        from continuity_hooks.formats.json_comments import edit_around_comments

        return edit_around_comments(self.settings_path, settings, super().without_hooks)

    def check_settings(self, settings: bytes) -> None:
        from continuity_hooks.formats.json_comments import without_comments

        super().check_settings(without_comments(settings))

    def obstacles(self, root: str, main_root: str) -> Iterator["Obstacle"]:
        from continuity_hooks.adapters.clients import obstacles

        home = obstacles.user_folder("GEMINI_CLI_HOME", "~")
        paths = [os.path.join(folder, self.settings_path) for folder in (root, home)]
        enabled = obstacles.chosen(paths, "hooksConfig", "enabled")
        if enabled.value is False:
            yield obstacles.switched_off(enabled.path, "hooksConfig.enabled to false")
        for path in paths:  # These lists add up.
            disabled = obstacles.chosen([path], "hooksConfig", "disabled")
            if isinstance(disabled.value, list) and "continuity" in disabled.value:
                yield obstacles.switched_off(path, "`continuity` in hooksConfig.disabled")
        yield from obstacles.started_below(root, f"start gemini in {root}")

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        if tool == "run_shell_command":
            read_shell_call(tool, given, event, "dir_path")
        elif tool in ("write_file", "replace"):
            event.writes = {input_of(tool, given, "file_path"): False}

    def refuse(self, event: Event, reason: str) -> Reply:
        return Reply({"decision": "deny", "reason": reason})


CLIENT: Client = Gemini()
