"""Adds our file to lefthook's config and takes it out. Every other byte stays.

The config may be YAML, JSON or TOML. Each likely edit is tried, and the format's parser says which
one changed `extends` and nothing else.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from continuity_hooks.adapters.managers.lefthook_config import (
    OUR_FILE,
    Config,
    find_config,
    hook_line,
    listed,
    parse_config,
)
from continuity_hooks.adapters.managers.model import ALL_HOOKS, HOOKS, LAUNCHER
from continuity_hooks.base import storage
from continuity_hooks.formats.text import newline_of, split_bom
from continuity_hooks.git.repository import Repository

NAME = "lefthook"
_FOLDER = ".lefthook"
_HEADER = "# `continuity init` wrote this file, and `continuity uninstall` removes it.\n"
_PRINTED_LINE = r"[a-z-]+: \{commands: \{zz-continuity: \{run: '.*'[^{}']*\}\}\}"
_KEY = r"""["']?extends["']?[ \t]*[:=]"""
_NAME = rf"""["']?{re.escape(OUR_FILE)}["']?"""
# Our name with what holds it in place: the whole setting, or its place in a list.
_OUR_PARTS = (
    rf"{_KEY} \[{_NAME}\]\r?\n",
    rf"\r?\n{_KEY} \[{_NAME}\]",
    rf"\s*{_KEY}\s*\[\s*{_NAME}\s*\],?",
    rf"{_NAME},\s*",
    rf"[ \t]*- +{_NAME}[ \t]*\r?\n",
    rf",\s*{_NAME}",
    _NAME,
)


def launcher_folder(repo: Repository, hooks: Path) -> str:
    """Returns the folder of lefthook's scripts; "" if the project has no config for it."""
    return _FOLDER if find_config(Path(repo.top)) else ""


def is_running(repo: Repository, hooks: Path) -> bool:
    return any(b"lefthook" in (storage.read_file(str(hooks / hook)) or b"") for hook in HOOKS)


def with_lines(top: Repository, folder: str) -> dict[str, bytes]:
    """Returns nothing where the user calls us from commands of their own, or no edit fits."""
    main = _main_path(top)
    old = top.read_working(main) or b""
    config = Config(Path(top.root))
    if top.read_working(OUR_FILE) is None and config.calls_us():
        return {}
    new = _edited(main, old, _additions(main, os.fsdecode(old)), has_ours=True)
    if new is None:
        return {}
    lines = [hook_line(hook, f"sh {folder}/{LAUNCHER}", "") for hook in ALL_HOOKS]
    return {OUR_FILE: (_HEADER + "".join(f"{line}\n" for line in lines)).encode(), main: new}


def without_lines(top: Repository, folder: str) -> dict[str, bytes | None]:
    if not _is_all_ours(os.fsdecode(top.read_working(OUR_FILE) or b"")):
        return {}
    main = _main_path(top)
    old = top.read_working(main) or b""
    new = _edited(main, old, _removals(os.fsdecode(old)), has_ours=False)
    return {main: old if new is None else new, OUR_FILE: None}


def _is_all_ours(text: str) -> bool:
    """Tells whether `init` wrote a file, or the user pasted into it only what `install` printed."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    is_pasted = bool(lines) and all(re.fullmatch(_PRINTED_LINE, line) for line in lines)
    return is_pasted or text.startswith(_HEADER.strip())


def own_files(top: Repository, folder: str) -> list[str]:
    return [_main_path(top), OUR_FILE]


def activate(top: Repository) -> None:
    """Has lefthook write the hooks that our file adds. If it cannot, `install` says what to run."""
    folders = [os.path.join(top.root, "node_modules", ".bin"), *os.get_exec_path()]
    if program := shutil.which("lefthook", path=os.pathsep.join(folders)):
        subprocess.run(
            [program, "install"], cwd=top.root, stdin=subprocess.DEVNULL, capture_output=True
        )


def _main_path(top: Repository) -> str:
    return os.path.relpath(find_config(Path(top.root)) or Path(top.root, "lefthook.yml"), top.root)


def _edited(path: str, old: bytes, texts: Iterable[str], has_ours: bool) -> bytes | None:
    """Returns the first text that differs from `old` only in whether it extends our file."""
    wanted = _meaning(path, old)
    if wanted is None:
        return None
    for data in (old, *map(os.fsencode, texts)):
        if _meaning(path, data) == (*wanted[:2], has_ours):
            return data
    return None


def _meaning(path: str, data: bytes) -> tuple[object, list[object], bool] | None:
    """Returns a config's other settings, the other files that it extends, and whether ours."""
    settings = parse_config(path, data)
    if settings is None:
        return None
    names = listed(settings.pop("extends", None))
    return settings, [name for name in names if name != OUR_FILE], OUR_FILE in names


def _additions(path: str, text: str) -> Iterator[str]:
    """Yields the text with our file added in each likely way, as prettier would lay it out."""
    is_yaml = path.endswith((".yml", ".yaml"))
    name = OUR_FILE if is_yaml else json.dumps(OUR_FILE)
    newline = newline_of(text)
    for key in re.finditer(_KEY, text):
        for rest in _values_with(name, text[key.end() :], newline):
            yield text[: key.end()] + rest
    if is_yaml:
        line = f"extends: [{name}]"
        yield text + (line + newline if text.endswith("\n") or not text else newline + line)
        # In front of the first key, for a file that ends in a block of text or in `...`.
        yield re.sub(r"(?m)^(?=\w)", line + newline, text, count=1)
    elif path.endswith(".toml"):
        mark, settings = split_bom(text)
        yield f"{mark}extends = [{name}]{newline}{settings}"
    for brace in re.finditer(r"\{(\s*)", text):
        for comma in (",", ""):
            setting = f'{brace[1]}"extends": ["{OUR_FILE}"]{comma}'
            yield text[: brace.start(1)] + setting + text[brace.start(1) :]


def _values_with(name: str, rest: str, newline: str) -> Iterator[str]:
    """Yields `rest`, which starts with the value of `extends`, with the name first in that."""
    if bracket := re.match(r"\s*\[(\s*)", rest):
        items = rest[bracket.end() :]
        separator = "" if items.startswith("]") else f",{bracket[1] or ' '}"
        yield bracket[0] + name + separator + items
    if item := re.search(r"(?m)^[ \t]*- +", rest):
        yield rest[: item.start()] + item[0] + name + newline + rest[item.start() :]
    if single := re.match(r"""[ \t]*("[^"\n]*"|'[^'\n]*'|[^\s#]+)""", rest):
        yield f" [{name}, {single[1]}]{rest[single.end() :]}"
    yield f" [{name}]{rest}"


def _removals(text: str) -> Iterator[str]:
    for pattern in _OUR_PARTS:
        for part in re.finditer(pattern, text):
            yield text[: part.start()] + text[part.end() :]
