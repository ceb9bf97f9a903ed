"""Claude Code. Copilot CLI and Cursor run the hooks of its settings too."""

import os
from collections.abc import Iterator

from continuity_hooks.adapters.clients import BEFORE_TOOL, Client, Event
from continuity_hooks.adapters.clients.shared_hooks import (
    Fields,
    SharedHooks,
    event_of_sender,
    is_from_vscode,
)
from continuity_hooks.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

_MANAGED_SETTINGS = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


class ClaudeCode(SharedHooks):
    name = "claude"
    settings_path = ".claude/settings.json"
    tool_matcher = "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"
    after_install = "start Claude Code in the root: in a subfolder it runs no hook of the project"
    unseen = "whether it is started in the root, as it must be"
    most_context_bytes = 9500  # It cuts at 10,000 characters.
    skills_folder = ".claude/skills"
    worktrees_folder = ".claude/worktrees"

    def instruction_files(self, root: str) -> tuple[str, ...]:
        return ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")

    def command_for(self, kind: str) -> str:
        if kind == BEFORE_TOOL:  # Our refusal is the only failure that gets out.
            return "continuity agent-hook claude || [ $? != 2 ] || exit 2"
        return super().command_for(kind)

    def obstacles(self, root: str, main_root: str) -> Iterator["Obstacle"]:
        from continuity_hooks.adapters.clients import obstacles
        from continuity_hooks.base.wording import quote

        settings = os.path.join(root, self.settings_path)
        local = os.path.join(root, ".claude/settings.local.json")
        own = os.path.join(obstacles.user_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "settings.json")
        yield from obstacles.all_hooks_disabled([*_MANAGED_SETTINGS, local, settings, own])
        only_managed = obstacles.chosen(_MANAGED_SETTINGS, "allowManagedHooksOnly")
        if only_managed.value:
            yield obstacles.switched_off(only_managed.path, "allowManagedHooksOnly")
        yield from obstacles.started_below(root, f"claude --settings {quote(settings)}")

    def event_from(self, fields: Fields) -> Event:
        if sender := _other_sender(fields):
            return event_of_sender(sender, fields)
        event = super().event_from(fields)
        event.start_folder = os.environ.get("CLAUDE_PROJECT_DIR", "")
        event.is_in_own_worktree = f"/{self.worktrees_folder}/" in event.folder
        event.is_headless = _is_headless()
        return event


def _other_sender(fields: Fields) -> str:
    """Returns the client that sent an event, if it is not Claude Code, else "".

    A variable alone does not tell, since one client may have been started by another.
    """
    if "cursor_version" in fields:
        return "cursor"
    if is_from_vscode(fields):
        return "vscode-claude"
    if "timestamp" in fields and os.environ.get("COPILOT_CLI"):
        return "copilot"
    return ""


def _is_headless() -> bool:
    if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended == "0"
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"


CLIENT: Client = ClaudeCode()
