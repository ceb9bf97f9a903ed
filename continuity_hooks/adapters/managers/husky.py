"""husky, which generates the hooks in `.husky/_`. Each calls the user's script one folder up."""

from pathlib import Path

from continuity_hooks.adapters.managers.model import Wiring
from continuity_hooks.adapters.managers.scripts import script_wiring
from continuity_hooks.git.repository import Repository

_GENERATE = "npx husky"


def wiring(repo: Repository, folder: Path, scripts: bytes) -> Wiring | None:
    if folder.name != "_":
        return None
    plain = script_wiring(folder, folder.parent)
    if folder.parent.name != ".husky":  # Then its command needs arguments that we do not know.
        return plain
    return plain._replace(repair=_GENERATE, generator=_GENERATE, is_host=True)
