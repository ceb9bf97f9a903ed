"""The adapter for Codex's hooks."""

import os
from collections.abc import Iterable

from continuity_hooks.adapters.clients import Client
from continuity_hooks.adapters.clients.shared_hooks import SharedHooks
from continuity_hooks.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle


class Codex(SharedHooks):
    name = "codex"
    settings_path = ".codex/hooks.json"
    tool_matcher = "^(apply_patch|Edit|Write|Bash)$"
    after_install = (
        "Codex runs them once the project is trusted and they are approved in /hooks; "
        "its sandbox lets an agent claim and commit only with --add-dir for the git folder"
    )
    unseen = "its flags and profiles, or whether anyone else has approved the hooks"
    most_context_bytes = 6000  # It cuts at about 2,500 tokens.

    def instruction_files(self, root: str) -> tuple[str, ...]:

        override = "AGENTS.override.md"  # It hides AGENTS.md, so we never create it.
        if os.path.exists(os.path.join(root, override)):
            return (override,)
        return ("AGENTS.md",)

    def command_for(self, kind: str) -> str:
        """Returns the same bare command for every kind of event.

        Codex reports a hook that fails and goes on. A new command would need a new approval.
        """
        return "continuity agent-hook codex"

    def obstacles(self, root: str, main_root: str) -> Iterable["Obstacle"]:
        from continuity_hooks.adapters.clients import codex_config

        return codex_config.obstacles(root, main_root, self.settings_path)

    def briefing_notes(self) -> list[str]:
        """Returns a note with the full path of `continuity`.

        Codex's commands get a login shell, whose profile may reset the PATH that hooks have.
        """
        import shutil

        from continuity_hooks.base.wording import quote

        program = shutil.which("continuity")
        if not program:
            return []
        return [f"if its shell cannot find `continuity`, that is {quote(program)}"]


CLIENT: Client = Codex()
