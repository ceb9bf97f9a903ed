"""Hooks that the user wires to us by hand, where a hooks folder is not ours to write in."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import Wiring
from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.git.repository import Repository

_PROGRAM_NAMES = ("continuity", "continuity_hooks")


def of_managers(repo: Repository, folder: Path, scripts: bytes) -> list[Wiring]:
    """One for each manager that is in use, going by the folder and the text of its hooks."""
    found = [caller.wiring(repo, folder, scripts) for caller in managers.callers()]
    return [wiring for wiring in found if wiring]


def calls_us(hook: str, paths: list[Path]) -> bool:
    text = b"".join(storage.read_file(str(path)) or b"" for path in paths)
    return any(f"{name} hook {hook}".encode() in text for name in _PROGRAM_NAMES)


def require(wiring: Wiring, folder: Path, hooks: tuple[str, ...]) -> None:
    """Refuses, with what to add or run, unless each hook will call us."""
    if not all(calls_us(hook, wiring.files_of(hook)) for hook in hooks):
        program = _program()
        lines = [wiring.line_for(hook, f"{program} hook {hook}") for hook in hooks]
        advice = "\n".join([f"add these lines to {wiring.where}:", *lines])
        raise Refused(f"no hook was installed: {wiring.reason}", advice)
    for hook in hooks:
        if not os.access(folder / hook, os.X_OK):
            problem = f"git will not run {folder / hook}: it is missing or not executable"
            raise Refused(problem, wiring.repair)


def _program() -> str:
    if shutil.which("continuity"):
        return "continuity"
    return f"{shlex.quote(sys.executable)} -m continuity_hooks"
