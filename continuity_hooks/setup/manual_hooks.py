"""Hooks that the user wires to us by hand, where a hooks folder is not ours to write in."""

import os
import shlex
import sys
from pathlib import Path

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import NAMING_HOOKS, Wiring
from continuity_hooks.base import invocation
from continuity_hooks.base.errors import Refused
from continuity_hooks.git.repository import Repository


def of_managers(repo: Repository, folder: Path, scripts: bytes) -> list[Wiring]:
    """Returns the wiring of each hook manager in use, by the folder and its hooks' text."""
    found = [caller.wiring(repo, folder, scripts) for caller in managers.callers()]
    return [wiring for wiring in found if wiring]


def require(wiring: Wiring, folder: Path, hooks: tuple[str, ...]) -> list[str]:
    """Refuses, saying what to add or run, unless each required hook will call us.

    Returns notes on lesser faults.
    """
    missing = [hook for hook in hooks if not wiring.is_wired(hook)]
    if any(hook not in NAMING_HOOKS for hook in missing):
        advice = "\n".join(wiring.advice(missing, _program()))
        if wiring.is_host:
            advice = f"run: continuity init\nor do it by hand:\n{advice}"
        raise Refused(f"no hook was installed: {wiring.reason}", advice)
    for hook in hooks:
        if hook not in missing and not os.access(folder / hook, os.X_OK):
            problem = f"git will not run {folder / hook}: it is missing or not executable"
            raise Refused(problem, wiring.repair)
    notes = []
    if missing:
        notes.append("--no-verify, a cherry-pick or `git am` will hide who committed, unless you")
        notes += wiring.advice(missing, _program())
    if late := wiring.late_formatter:
        notes.append(f"stamps can be stale: {late.problem}; {late.remedy}")
    return notes


def _program() -> str:
    if invocation.is_on_path():
        return "continuity"
    return f"{shlex.quote(sys.executable)} -m continuity_hooks"
