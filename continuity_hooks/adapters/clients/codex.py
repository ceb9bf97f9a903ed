"""Codex."""

from continuity_hooks.adapters.clients import Client
from continuity_hooks.adapters.clients.shared_hooks import SharedHooks

CLIENT: Client = SharedHooks(
    name="codex",
    settings_path=".codex/hooks.json",
    tool_matcher="^(apply_patch|Edit|Write|Bash)$",
    most_context_bytes=6000,  # It cuts at about 2,500 tokens.
    after_install="Codex runs them once the project is trusted and they are approved in /hooks",
)
