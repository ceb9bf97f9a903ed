"""Adds our lines to husky's scripts and takes them out. Every other byte stays."""

import os
import re
import shutil
from pathlib import Path

from continuity_hooks.adapters.managers.model import ALL_HOOKS, LAUNCHER, calls_us
from continuity_hooks.adapters.managers.scripts import (
    KEEP_FAILURE,
    OPENS_SUBSHELL,
    OUR_COMMENT,
    script_calls_us,
)
from continuity_hooks.git.repository import Repository

NAME = "husky"
_FOLDER = ".husky"
_NEW_SCRIPT = "#!/bin/sh\n# `continuity init` made this file.\n"
_SHELL_OR_NONE = re.compile(r"(?!#!)|#!.*\b(?:ba|da|z|k)?sh\b")
# A shebang and, before husky 9, the line that runs the script again under `sh -e`.
_PREAMBLE = re.compile(r"(?:#!.*\n)?(?:(?:.*\n)*?(?:\.|source) .*/husky\.sh.*\n)?")
# With one of these, a line at the end may never run, or may run in another folder.
_DIVERTS = re.compile(r"(?m)^[^#\n]*\b(?:exit(?! +[1-9])|exec +(?![<>\d])|cd |pushd )")
_NOT_THE_SHELLS_EXEC = re.compile(r"\b(?:npm|pnpm|yarn|bundle|mise|docker) exec\b")


def launcher_folder(repo: Repository, hooks: Path) -> str:
    """Returns the folder of husky's scripts, from the top; "" if the project has none."""
    for folder in (hooks, hooks.parent, Path(repo.top, _FOLDER), Path(repo.root, _FOLDER)):
        real = folder.resolve()
        if real.name == _FOLDER and real.is_dir() and real.is_relative_to(Path(repo.top).resolve()):
            return os.path.relpath(real, os.path.realpath(repo.top))
    return ""


def is_running(repo: Repository, hooks: Path) -> bool:
    return _FOLDER in (hooks.name, hooks.parent.name)


def with_lines(top: Repository, folder: str) -> dict[str, bytes]:
    files = {}
    for hook in ALL_HOOKS:
        path = f"{folder}/{hook}"
        old = top.read_working(path)
        script = _NEW_SCRIPT if old is None else os.fsdecode(old)
        if _SHELL_OR_NONE.match(script) and not script_calls_us(Path(top.root, path), hook):
            files[path] = os.fsencode(_with_call(_without_call(script), hook))
    return files


def _with_call(script: str, hook: str) -> str:
    """Returns the script with our call at its end, after any formatter."""
    call = f'sh "${{0%/*}}"/{LAUNCHER} hook {hook} "$@" || exit {OUR_COMMENT}'
    lines = [call if script == _NEW_SCRIPT else KEEP_FAILURE + call]
    if _DIVERTS.search(_NOT_THE_SHELLS_EXEC.sub("", script)):
        preamble = _PREAMBLE.match(script)
        start = preamble.end() if preamble else 0
        script = f"{script[:start]}{OPENS_SUBSHELL}\n{script[start:]}"
        lines.insert(0, f") {OUR_COMMENT}")
    if script.endswith("\n") or not script:
        return script + "".join(f"{line}\n" for line in lines)
    return script + "".join(f"\n{line}" for line in lines)


def without_lines(top: Repository, folder: str) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = {}
    for hook in ALL_HOOKS:
        path = f"{folder}/{hook}"
        if old := top.read_working(path):
            rest = _without_call(os.fsdecode(old))
            files[path] = None if rest == _NEW_SCRIPT else os.fsencode(rest)
    return files


def _without_call(script: str) -> str:
    lines = script.split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith(OUR_COMMENT))


def copy_with_only_our_lines(folder: Path, target: Path, hooks: list[str]) -> Path:
    """Copies husky's files into `target`, and returns the copy of the hooks `folder`.

    The scripts of these hooks lose the user's commands. An indented call goes too, since it may
    depend on a condition.
    """
    scripts = folder if folder.name == _FOLDER else folder.parent
    copy = Path(shutil.copytree(scripts, target / _FOLDER, ignore_dangling_symlinks=True))
    for path in filter(Path.is_file, (copy / hook for hook in hooks)):
        script = os.fsdecode(path.read_bytes())
        preamble = _PREAMBLE.match(script)
        start = preamble.end() if preamble else 0
        lines = script[start:].splitlines(keepends=True)
        ours = [line for line in lines if calls_us(line, path.name) and not line[0].isspace()]
        mode = path.stat().st_mode
        path.unlink()  # It may be read-only.
        path.write_bytes(os.fsencode(script[:start] + "".join(ours)))
        path.chmod(mode)
    return copy / folder.relative_to(scripts)


def own_files(top: Repository, folder: str) -> list[str]:
    return [f"{folder}/{hook}" for hook in ALL_HOOKS]


def activate(top: Repository) -> None:
    """Does nothing: husky has a hook for each script already."""
