"""Finds the coding agents that a project shows signs of."""

import os

from continuity_hooks.base import storage
from continuity_hooks.formats.marked_block import without_block
from continuity_hooks.git.repository import Repository

SIGNS = {
    "claude": ("CLAUDE.md", "CLAUDE.local.md", ".claude"),
    "codex": (".codex",),
    "copilot": (
        *(".github/copilot-instructions.md", ".github/instructions", ".github/copilot"),
        *(".github/agents", ".github/prompts", ".github/hooks/continuity.json"),
    ),
    "cursor": (".cursor", ".cursorrules"),
    "gemini": ("GEMINI.md", ".gemini"),
    "opencode": ("opencode.json", "opencode.jsonc", ".opencode"),
}
_AGENTS_FILE = "AGENTS.md"
_READ_AGENTS_FILE = {"codex", "copilot", "cursor", "opencode"}


def agents_in_use(repo: Repository) -> list[str]:
    """Returns the names of the agents that have files here, but for those that were declined.

    Codex needs no file but AGENTS.md. So that file stands for Codex, unless another agent that
    reads it is in use.
    """
    found = [name for name, paths in SIGNS.items() if _has_any(repo, paths)]
    if _READ_AGENTS_FILE.isdisjoint(found) and _has_users_text(repo, _AGENTS_FILE):
        found.append("codex")
    return [name for name in found if not os.path.exists(_declined_path(repo, name))]


def _has_any(repo: Repository, paths: tuple[str, ...]) -> bool:
    return any(os.path.lexists(os.path.join(repo.root, path)) for path in paths)


def _has_users_text(repo: Repository, path: str) -> bool:
    data = storage.read_file(os.path.join(repo.root, path)) or b""
    return bool(without_block(path, data).strip())


def decline(repo: Repository, name: str) -> None:
    """Notes that the user took an agent's hooks out, so that `init` does not put them back."""
    storage.write_private(_declined_path(repo, name), b"")


def _declined_path(repo: Repository, name: str) -> str:
    return repo.shared_path(f"declined-{name}")
