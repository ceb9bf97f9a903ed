"""Hooks that are the user's own shell scripts, to which a line of ours is added."""

import re
from pathlib import Path

from continuity_hooks.adapters.managers.model import NAMING_HOOKS, LateFormatter, Wiring, calls_us
from continuity_hooks.base import storage

_ENDS_SCRIPT = re.compile(r"exit\b|exec +[^\s<>\d]")  # Such as `exit 0` or `exec npm test`.
# Commands that rewrite what is staged.
_FORMATTER = re.compile(r"\b(?:lint-staged|nano-staged|pretty-quick|git add)\b")
KEEP_FAILURE = "test $? = 0 || exit; "  # Or our success would hide that the line above failed.
OUR_COMMENT = "# continuity-hooks"  # It ends each line that `init` adds.
OPENS_SUBSHELL = f"( {OUR_COMMENT}"  # Around the user's lines, so that ours runs after any `exit`.
# A whole line as `_line` prints it, or as an earlier release did.
_PRINTED_LINE = re.compile(
    rf"(?:{re.escape(KEEP_FAILURE)})?(?:continuity|(?:'[^']+'|[^\s;&|]+) -m continuity_hooks)"
    r' hook [a-z-]+(?: "\$@")?(?: \|\| (?:exit|true))?\s*'
)
# After such a line, the next is part of the user's own command or block.
_GOES_ON = re.compile(r"(?:\b(?:then|do|else)|[{(|&\\])\s*$")


def script_wiring(folder: Path, scripts: Path) -> Wiring:
    """Returns the wiring for hooks that git runs in `folder`, from scripts in `scripts`."""

    def advice(hooks: list[str], program: str) -> list[str]:
        lines = []
        for hook in hooks:
            if last := _last_command(scripts / hook):
                lines.append(f"nothing runs after `{last}` in {hook}, so put our line above that")
        lines.append("add these lines to the ends of these executable files:")
        for hook in hooks:
            lines.append(f"{scripts / hook}: {_line(scripts / hook, program)}")
        return lines

    shared = "which is tracked or shared with other repositories"
    return Wiring(
        reason=f"git runs the hooks in {folder}, {shared}",
        is_wired=lambda hook: script_calls_us(scripts / hook, hook),
        advice=advice,
        repair=f"create it, or: chmod +x {folder}/*",
        summary=f"the hooks in {scripts} call continuity",
        late_formatter=_late_formatter(scripts / "pre-commit"),
    )


def script_calls_us(script: Path, hook: str) -> bool:
    return any(calls_us(line, hook) for line in _live_lines(script))


def without_printed_lines(script: str) -> str:
    """Returns a script without the lines that `install` printed, where they stand alone."""
    kept = []
    previous = ""
    for line in script.splitlines(keepends=True):
        if _PRINTED_LINE.fullmatch(line) and not _GOES_ON.search(previous):
            continue
        kept.append(line)
        if line.strip() and not line.lstrip().startswith("#"):
            previous = line
    return "".join(kept)


def _line(script: Path, program: str) -> str:
    on_failure = "true" if script.name in NAMING_HOOKS else "exit"
    line = f'{program} hook {script.name} "$@" || {on_failure}'
    if _live_lines(script):
        return KEEP_FAILURE + line
    return line


def _live_lines(script: Path) -> list[str]:
    """Returns a script's lines, without comments or anything after a command that ends it."""
    lines = []
    is_in_subshell = False
    for line in storage.read_text(str(script)).splitlines():
        if line.endswith(OUR_COMMENT):
            is_in_subshell = line == OPENS_SUBSHELL
        if line.strip() and not line.lstrip().startswith("#"):
            lines.append(line)
        if _ENDS_SCRIPT.match(line) and not is_in_subshell:
            break
    return lines


def _last_command(script: Path) -> str:
    lines = _live_lines(script)
    return lines[-1] if lines and _ENDS_SCRIPT.match(lines[-1]) else ""


def _late_formatter(script: Path) -> LateFormatter | None:
    late = None
    is_after_ours = False
    for line in _live_lines(script):
        formatter = _FORMATTER.search(line)
        if calls_us(line, "pre-commit"):
            is_after_ours = True
            late = None
        elif formatter and is_after_ours:
            problem = f"{formatter[0]} runs after our line in {script}"
            late = LateFormatter(problem, "move ours to the end")
    return late
