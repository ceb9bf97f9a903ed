"""What a file would say after an agent's call. The clients differ only in their spelling."""

import json
import re
from collections.abc import Sequence

from continuity_hooks.adapters.clients import Event
from continuity_hooks.adapters.clients.shared_hooks import Fields, as_fields, text_of
from continuity_hooks.formats.text import with_lf

_WHOLE_FILE = ("content", "contents", "file_text")
_OLD_AND_NEW = (("old_string", "new_string"), ("old_str", "new_str"), ("oldString", "newString"))
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple", "expected_replacements")
_PATCH = ("command", "input", "patch", "patchText")
# A file's header, and the lines up to the next one. A script may indent the whole patch.
_FILE_IN_PATCH = (
    r"(?m)^(?P<margin>[ \t]*)\*\*\* (?P<action>Add|Update) File:(?P<path>.*)\n"
    r"(?P<body>(?:(?!(?P=margin)\*\*\* ).*\n)*)"
)


def text_after(event: Event, path: str, text: str) -> str | None:
    """Returns a file's text after a tool call. None if the call does not say, or would fail.

    `path` is as the event gives it.
    """
    given = _decoded(event.tool_input)
    if isinstance(given, str):
        return _patched(text, path, given)
    fields = as_fields(given)
    for patch in (event.command, *(text_of(fields, key) for key in _PATCH)):
        if patch:
            return _patched(text, path, patch)
    for key in _WHOLE_FILE:
        if isinstance(fields.get(key), str):
            return text_of(fields, key)
    for edit in _edits_of(path, fields):
        replaced = _replaced(text, edit)
        if replaced is None:
            return None
        text = replaced
    return text


def _edits_of(path: str, fields: Fields) -> list[Fields]:
    """Returns a call's replacements in one file. VS Code's calls may reach several files."""
    if isinstance(edits := fields.get("edits"), list):
        return [as_fields(edit) for edit in edits]
    if isinstance(edits := fields.get("replacements"), list):
        return [edit for edit in map(as_fields, edits) if edit.get("filePath") == path]
    return [fields]


def _decoded(given: object) -> object:
    """Returns a tool's input, parsed if it is JSON in a string, as Copilot may send it."""
    try:
        return json.loads(given) if isinstance(given, str) else given
    except ValueError:
        return given


def _replaced(text: str, edit: Fields) -> str | None:
    text = with_lf(text)
    is_everywhere = any(edit.get(key) for key in _EVERYWHERE)
    for old_key, new_key in _OLD_AND_NEW:
        old = with_lf(text_of(edit, old_key))
        if old and (is_everywhere or text.count(old) == 1):
            return text.replace(old, text_of(edit, new_key))
    return None


def _patched(text: str, path: str, patch: str) -> str | None:
    for file in re.finditer(_FILE_IN_PATCH, with_lf(patch)):
        if not f"/{path}".endswith(f"/{file['path'].strip()}"):
            continue
        body = [line.removeprefix(file["margin"]) for line in file["body"].splitlines()]
        if file["action"] == "Add":
            return "".join(f"{line[1:]}\n" for line in body)
        return _with_hunks(text.splitlines(), "\n".join(body))
    return None


def _with_hunks(lines: list[str], body: str) -> str | None:
    """Returns the text with a patch's hunks applied, or None if one does not fit.

    `@@` starts a hunk, and may quote a line that comes before it.
    """
    at = 0
    for hunk in re.split(r"(?m)^@@", f"@@\n{body}")[1:]:
        landmark, *changes = hunk.rstrip("\n").split("\n")
        if landmark.strip():
            at = _place_of([landmark], lines, at) or at
        old = [line[1:] for line in changes if not line.startswith("+")]
        new = [line[1:] for line in changes if not line.startswith("-")]
        if not old:
            lines += new
            continue
        start = _place_of(old, lines, at)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        at = start + len(new)
    return "".join(f"{line}\n" for line in lines)


def _place_of(wanted: Sequence[str], lines: Sequence[str], start: int) -> int | None:
    """Returns where `wanted` is in `lines`, ignoring spaces around a line as the clients do."""
    bare_wanted = [line.strip() for line in wanted]
    bare_lines = [line.strip() for line in lines]
    for at in range(start, len(lines)):
        if bare_lines[at : at + len(wanted)] == bare_wanted:
            return at
    return None
