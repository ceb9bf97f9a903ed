"""lefthook's config: whether it calls us so that we always run, and the lines that do.

Ours go in a file of their own, since a config in use has some of their keys already.
"""

import json
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from continuity_hooks.adapters.managers.model import (
    ALL_HOOKS,
    HOOKS,
    NAMING_HOOKS,
    LateFormatter,
    calls_us,
)
from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import Any
from continuity_hooks.formats.json_comments import without_comments
from continuity_hooks.formats.toml import parse_toml

OUR_FILE = "lefthook-continuity.yml"
_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")
# It skips their commands if it finds no file for them: in a commit that only deletes, or in the
# push of a branch that is not checked out. A command that names its own files is never skipped.
_NEED_FILES = ("pre-commit", "pre-push")
_TAKE_MESSAGE = ("commit-msg", *NAMING_HOOKS)
_COMMAND_NAME = "zz-continuity"  # It runs commands in the order of their names, formatters too.

Settings = dict[str, Any]


class Config:
    """lefthook's settings, merged from its main, extended and local files."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._main = find_config(root) or root / "lefthook.yml"
        self._settings = _read(self._main)
        self._extends = listed(self._settings.get("extends"))
        self._merge_extensions(self._extends)
        if local := find_config(root, "-local"):
            overrides = _read(local)
            self._settings = _merged(self._settings, overrides)
            self._merge_extensions(listed(overrides.get("extends")))

    def _merge_extensions(self, patterns: list[str]) -> None:
        for pattern in patterns:
            for name in sorted(glob(pattern, root_dir=self._root)):
                self._settings = _merged(self._settings, _read(self._root / name))

    def is_wired(self, hook: str) -> bool:
        """Tells whether a hook calls us in a way that lefthook never skips."""
        return any(_always_runs(job, hook) for job in self._our_jobs(hook))

    def calls_us(self) -> bool:
        return any(self._our_jobs(hook) for hook in HOOKS)

    def _our_jobs(self, hook: str) -> list[Settings]:
        jobs = _jobs(self._settings.get(hook))
        return [job for job in jobs if calls_us(str(job.get("run")), hook)]

    def late_formatter(self) -> LateFormatter | None:
        hook = self._settings.get("pre-commit")
        formatters = [job for job in _jobs(hook) if job.get("stage_fixed")]
        if formatters and self._settings["pre-commit"].get("parallel"):
            problem = "lefthook runs a formatter beside our command"
            return LateFormatter(problem, "take `parallel` out of pre-commit")
        for job in formatters:
            if "git add" not in str(job["run"]):
                problem = f"lefthook 2 stages what `{job['run']}` changes only after our command"
                return LateFormatter(problem, "end that command with: && git add {staged_files}")
        return None

    def advice(self, hooks: list[str], program: str) -> list[str]:
        """Returns the steps that make lefthook call us. They cover every hook, not only `hooks`."""
        main = self._main.relative_to(self._root)
        is_there = (self._root / OUR_FILE).exists()
        lines = ["make these changes, then run: lefthook install"]
        if not is_there and self.calls_us():
            lines.append("delete the commands that call continuity now: lefthook can skip them")
        if is_there:
            lines.append(f"replace all of {OUR_FILE} with:")
        else:
            lines.append(f"add the file {OUR_FILE}:")
        lines += [f"  {hook_line(hook, program)}" for hook in ALL_HOOKS]
        if OUR_FILE not in self._extends:
            lines += self._how_to_extend(main)
        return lines

    def _how_to_extend(self, main: Path) -> list[str]:
        names = json.dumps([*self._extends, OUR_FILE], ensure_ascii=False)
        if main.suffix == ".toml":
            line = f"extends = {names}"
        elif main.suffix in (".json", ".jsonc"):
            line = f'"extends": {names},'
        else:
            line = f"extends: {names}"
        if "extends" in _read(self._main):
            return [f"replace `extends` in {main} with:", f"  {line}"]
        if main.suffix in (".yml", ".yaml"):
            return [f"add this line to {main}:", f"  {line}"]
        return [f"make this the first setting in {main}:", f"  {line}"]


def hook_line(hook: str, program: str, on_naming_failure: str = " || true") -> str:
    """Returns the line of YAML that calls us from a hook."""
    run = f"{program} hook {hook}"
    options = ""
    if hook in _NEED_FILES:
        run += " # {files}"
        options = f", files: echo {OUR_FILE}"
    elif hook in _TAKE_MESSAGE:
        run += ' "{1}"'
    elif hook == "post-checkout":
        run += " {0}"
    if hook in NAMING_HOOKS:
        run += on_naming_failure
    if hook == "pre-push":
        options += ", use_stdin: true"
    quoted = run.replace("'", "''")
    return f"{hook}: {{commands: {{{_COMMAND_NAME}: {{run: '{quoted}'{options}}}}}}}"


def _always_runs(job: Settings, hook: str) -> bool:
    run = job["run"]
    if hook in _TAKE_MESSAGE:  # lefthook 1 would split a path with a space.
        return any(word in run for word in ('"{1}"', "'{1}'"))
    if hook == "pre-push" and not job.get("use_stdin"):
        return False
    if hook in _NEED_FILES:
        is_filtered = any(job.get(key) for key in ("glob", "root", "file_types"))
        return "{files}" in run and bool(job.get("files")) and not is_filtered
    return True


def _jobs(group: object) -> Iterator[Settings]:
    """Yields the commands and jobs of a hook or a group, except those that are turned off."""
    if not isinstance(group, dict) or group.get("skip") is True:
        return
    if "run" in group:
        yield group
    commands = group.get("commands")
    members = list(commands.values()) if isinstance(commands, dict) else []
    for member in (*members, *listed(group.get("jobs")), group.get("group")):
        yield from _jobs(member)


def listed(value: object) -> list[Any]:
    if isinstance(value, str):
        return [value]
    return value if isinstance(value, list) else []


def _merged(base: Settings, overrides: Settings) -> Settings:
    merged = dict(base)
    for key, value in overrides.items():
        earlier = merged.get(key)
        if isinstance(value, dict) and isinstance(earlier, dict):
            merged[key] = _merged(earlier, value)
        elif key == "jobs":
            merged[key] = [*listed(earlier), *listed(value)]
        else:
            merged[key] = value
    return merged


def find_config(root: Path, kind: str = "") -> Path | None:
    for suffix in _SUFFIXES:
        for stem in _STEMS:
            path = root / f"{stem}{kind}{suffix}"
            if path.is_file():
                return path
    return None


def _read(path: Path) -> Settings:
    """Returns a file's settings. They are empty if it is broken, which lefthook itself reports."""
    return parse_config(path.name, storage.read_file(str(path)) or b"") or {}


def parse_config(name: str, data: bytes) -> Settings | None:
    """Returns the settings in a file of this name, or None if it is broken."""
    try:
        if name.endswith(".toml"):
            return parse_toml(data)
        if name.endswith((".json", ".jsonc")):
            settings = json.loads(without_comments(data))
        else:
            settings = YAML(typ="safe").load(data) or {}
    except (ValueError, YAMLError):
        return None
    return settings if isinstance(settings, dict) else None
