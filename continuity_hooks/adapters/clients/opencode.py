"""OpenCode. It has no command hooks, so a plug-in of ours sends the events in the shared shape."""

import os
from collections.abc import Iterator

from continuity_hooks.adapters.clients import Client, Event
from continuity_hooks.adapters.clients.shared_hooks import (
    Fields,
    SharedHooks,
    input_of,
    paths_in_patch,
    read_shell_call,
)
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.formats.text import with_lf

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

_PLUG_IN = os.path.join(os.path.dirname(__file__), "opencode.js")
_SEAL = b"// checksum "  # By it, a later release knows that nobody has edited the plug-in.
_SWITCHES = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG")


class OpenCode(SharedHooks):
    name = "opencode"
    settings_path = ".opencode/plugins/continuity.js"
    hears_before_a_tool = False
    unseen = "whether it is started with --pure, which loads no plug-in"

    def instruction_files(self, root: str) -> tuple[str, ...]:
        return ("AGENTS.md", "CLAUDE.md")

    def has_hooks(self, settings: bytes) -> bool:
        return b"agent-hook" in settings

    def with_hooks(self, settings: bytes) -> bytes:
        with open(_PLUG_IN, "rb") as file:
            plug_in = _sealed(file.read())
        if with_lf(settings) == plug_in:
            return settings
        if settings.strip() and not _is_unedited(settings):
            advice = "move it away, then: continuity install --agent opencode"
            raise CannotCheck(f"{self.settings_path} was edited, or is not ours", advice)
        return plug_in

    def without_hooks(self, settings: bytes) -> bytes:
        return b"" if _is_unedited(settings) else settings

    def check_settings(self, settings: bytes) -> None:
        """Does nothing: whether an edited plug-in works shows only when it runs."""

    def obstacles(self, root: str, main_root: str) -> Iterator["Obstacle"]:
        from continuity_hooks.adapters.clients import obstacles

        for switch in _SWITCHES:
            if os.environ.get(switch, "").lower() in ("1", "true"):
                yield obstacles.switched_off("the environment", switch)
        with open(os.path.join(root, self.settings_path), "rb") as file:
            is_unedited = _is_unedited(file.read())
        if not is_unedited:
            advice = "delete it, then: continuity install --agent opencode"
            yield obstacles.Obstacle(obstacles.UNPROVEN, f"{self.settings_path} was edited", advice)

    def event_from(self, fields: Fields) -> Event:
        event = super().event_from(fields)
        event.restarts_after_compaction = True  # The plug-in asks again, for a subagent too.
        return event

    def read_tool_call(self, tool: str, given: object, event: Event) -> None:
        if tool == "bash":
            read_shell_call(tool, given, event, "workdir")
        elif tool in ("apply_patch", "patch"):
            event.writes = paths_in_patch(input_of(tool, given, "patchText"))
        elif tool in ("write", "edit", "multiedit"):
            event.writes = {input_of(tool, given, "filePath"): False}


def _sealed(script: bytes) -> bytes:
    import zlib

    return b"%s%s%08x\n" % (script, _SEAL, zlib.crc32(script))


def _is_unedited(plug_in: bytes) -> bool:
    plug_in = with_lf(plug_in)
    script, _, _ = plug_in.rpartition(_SEAL)
    return plug_in == _sealed(script)


CLIENT: Client = OpenCode()
