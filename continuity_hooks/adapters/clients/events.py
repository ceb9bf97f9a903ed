"""What Claude Code and Codex send to a hook. The two use one shape."""

import json
import os
import re
from typing import Any

from continuity_hooks.base.errors import CannotCheck

TOOLS = ("claude", "codex")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell", "shell", "exec_command")
_PATCH_HEADER = r"(?m)^%s\*\*\* (Add File|Update File|Delete File|Move to):(.*)"


class UnknownPayload(CannotCheck):
    pass


class Event:
    def __init__(self, data: bytes) -> None:
        try:
            self._fields: Any = json.loads(data)
        except (ValueError, RecursionError):
            raise UnknownPayload("the event is not JSON") from None
        if not isinstance(self._fields, dict) or not self.text("hook_event_name"):
            raise UnknownPayload("the event has no hook_event_name")
        self.name, self.agent_type = self.text("hook_event_name"), self.text("agent_type")
        self.folder = os.path.abspath(self.text("cwd") or ".")

    def text(self, key: str) -> str:
        value = self._fields.get(key)
        return value if isinstance(value, str) else ""

    @property
    def is_continuing(self) -> bool:
        """Whether a stop hook has already sent the agent back to work in this turn."""
        return bool(self._fields.get("stop_hook_active"))

    @property
    def command(self) -> str:
        """Empty unless the tool is a shell."""
        return self._input("command", "cmd") if self.text("tool_name") in _SHELLS else ""

    @property
    def writes(self) -> dict[str, bool]:
        """Each path as it was given, and whether the file is being removed."""
        tool = self.text("tool_name")
        if not tool:
            raise UnknownPayload("the event has no tool_name")
        if tool == "apply_patch":
            return paths_in_patch(self._input("command", "input", "patch"))
        if tool in _EDITORS:
            return {self._input("file_path", "notebook_path"): False}
        if "*** Begin Patch" not in self.command:
            return {}
        from continuity_hooks.adapters.clients.command_lines import invocations

        folders = [
            i.folder
            for i in invocations(self.command, self.folder)
            if i.program in ("apply_patch", "applypatch")
        ]
        paths = paths_in_patch(self.command) if folders else {}
        return {os.path.join(folders[0], path): is_removal for path, is_removal in paths.items()}

    def _input(self, *keys: str) -> str:
        given = self._fields.get("tool_input")
        for value in (given.get(key) for key in keys) if isinstance(given, dict) else ():
            if isinstance(value, list) and all(isinstance(word, str) for word in value):
                import shlex

                is_text = value[-2:-1] in (["-c"], ["-lc"]) and os.path.basename(value[0]).endswith(
                    "sh"
                )
                is_text = is_text or value[:1] == [self.text("tool_name")]
                return value[-1] if is_text else shlex.join(value)
            if isinstance(value, str) and value:
                return value
        raise UnknownPayload(f"the input of {self.text('tool_name')} has no {keys[0]}")


def paths_in_patch(patch: str) -> dict[str, bool]:
    """A line of content starts with a space, `+` or `-`, so it is never as far left as a header."""
    begin = re.search(r"(?m)^([ \t]*+)\*\*\* Begin Patch", patch)
    paths: dict[str, bool] = {}
    last = ""
    for action, rest in re.findall(_PATCH_HEADER % (begin[1] if begin else ""), patch):
        path = rest.strip()
        if action == "Move to" and last:
            paths[last] = True
        paths[path], last = action == "Delete File", path
    if not paths:
        raise UnknownPayload("the patch names no file")
    return paths
