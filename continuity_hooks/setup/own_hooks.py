"""A hooks folder that holds only our hooks, for a client that switches all of git's off.

Gemini CLI does that, so that no hook which a repository brings can run. We keep to its aim: the
folder runs no other hook, and does nothing in any other repository.
"""

import os
import shlex
from pathlib import Path

from continuity_hooks.adapters.managers.model import ALL_HOOKS
from continuity_hooks.base import storage
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup import shims

_FOLDER = "hooks"
_VARIABLE = "GIT_CONFIG_PARAMETERS"  # Git reads it after GIT_CONFIG_COUNT, which the client sets.
_ONLY_IN_THIS_CLONE = (
    b'[ "$(git rev-parse --git-common-dir)/continuity/hooks" -ef "${0%/*}" ] || exit 0\n'
)


def switch_on(repo: Repository) -> str:
    """Writes the folder, and returns the shell command that makes git use it."""
    folder = Path(repo.shared_path(_FOLDER))
    folder.mkdir(parents=True, exist_ok=True)
    for hook in ALL_HOOKS:
        _write_hook(folder, hook)
    setting = f"core.hooksPath={folder}".replace("'", r"'\''")  # Git quotes as the shell does.
    settings = f"{os.environ.get(_VARIABLE, '')} '{setting}'".lstrip()
    return f"export {_VARIABLE}={_quoted(settings)}"


def _write_hook(folder: Path, hook: str) -> None:
    first_line, *rest = shims.render(hook, folder).splitlines(keepends=True)
    script = b"".join([first_line, _ONLY_IN_THIS_CLONE, *rest])
    path = str(folder / hook)
    if storage.read_file(path) != script:
        storage.write_private(path, script, 0o777)


def _quoted(text: str) -> str:
    """Returns the text as one shell word, in double quotes where those are safe."""
    if any(character in text for character in '"$`\\!'):
        return shlex.quote(text)
    return f'"{text}"'
