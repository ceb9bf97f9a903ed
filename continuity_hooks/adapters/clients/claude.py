"""Claude Code."""

from continuity_hooks.adapters.clients import Client
from continuity_hooks.adapters.clients.shared_hooks import SharedHooks

CLIENT: Client = SharedHooks(
    name="claude",
    settings_path=".claude/settings.json",
    tool_matcher="Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
    most_context_bytes=9500,  # It cuts at 10,000 characters.
)
