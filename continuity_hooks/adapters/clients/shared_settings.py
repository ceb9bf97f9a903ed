"""The `hooks` member of a client's JSON settings. All else in them is kept.

It gives each event a list of entries. An entry is a handler, or a group with handlers under
`hooks`.
"""

import re
from collections.abc import Iterable, Mapping

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import Any
from continuity_hooks.formats.json_object import (
    JsonObject,
    parse_object,
    set_members,
    without_member,
)

_CALL = "continuity agent-hook"
# As any release wrote it, perhaps with a folder before the program.
_UNEDITED_CALL = (
    r"(?P<folder>\S*)continuity agent-hook \w+"
    r"( \|\| (true|echo '\{[^']*\}'|\[ \$\? != 2 \] \|\| exit 2))?"
)
_TOOL_NAME = r"\w+"
_BY_HAND = "repair it by hand"

Entry = dict[str, Any]


def has_hooks(settings: bytes) -> bool:
    return _CALL.encode() in settings


def with_hooks(
    path: str, settings: bytes, wanted: Mapping[str, Entry], is_versioned: bool
) -> bytes:
    """Returns the settings with our hooks added.

    A handler of ours that is there already stays in its place, and gets today's command.
    """
    if not settings.strip():
        settings = b"{}\n"
    document = _parsed(path, settings)
    hooks = _hooks_in(path, settings, wanted)
    for event, entry in wanted.items():
        entries = hooks.setdefault(event, [])
        if _CALL in str(entries):
            _upgrade(entries, entry)
        else:
            entries.append(entry)
    if is_versioned and "version" not in document.members:
        return set_members(settings, {"version": 1, "hooks": hooks})
    return set_members(settings, {"hooks": hooks})


def _upgrade(entries: list[Entry], wanted: Entry) -> None:
    (newest,) = handlers_of(wanted)
    key = _command_key(newest)
    for entry in entries:
        for handler in handlers_of(entry):
            if call := re.fullmatch(_UNEDITED_CALL, str(handler.get(key))):
                handler[key] = call["folder"] + newest[key]


def without_hooks(path: str, settings: bytes, events: Iterable[str]) -> bytes:
    """Returns the settings without our unedited hooks.

    A group or an event goes only if we were all that it had.
    """
    kept = {}
    for event, entries in _hooks_in(path, settings, events).items():
        if not _is_list_of_entries(entries) or not entries:
            kept[event] = entries
        elif rest := _entries_without_ours(entries):
            kept[event] = rest
    if kept:
        return set_members(settings, {"hooks": kept})
    stripped = without_member(settings, "hooks")
    return b"" if list(parse_object(stripped).members) == ["version"] else stripped


def check(path: str, settings: bytes, wanted: Mapping[str, Entry], client_name: str) -> None:
    """Raises `CannotCheck` if a hook of ours is missing, or could not refuse a write."""
    hooks = _hooks_in(path, settings, wanted)
    if missing := [event for event in wanted if _CALL not in str(hooks.get(event))]:
        problem = f"{path} has no hook of ours for {', '.join(missing)}"
        raise CannotCheck(problem, f"continuity install --agent {client_name}")
    for event, entry in wanted.items():
        if matcher := entry.get("matcher"):
            _check_guard(path, hooks[event], matcher)


def _check_guard(path: str, entries: list[Entry], wanted_matcher: str) -> None:
    ours = [entry for entry in entries if calls_us(entry)]
    for entry in ours:
        if any(handler.get("async") for handler in handlers_of(entry) if calls_us(handler)):
            raise CannotCheck(f"{path} makes our hook async, so it cannot refuse", "take that out")
    for tool in re.findall(_TOOL_NAME, wanted_matcher):
        if not any(_matches(entry.get("matcher"), tool) for entry in ours):
            advice = f"set the matcher of our hook to: {wanted_matcher}"
            raise CannotCheck(f"{path} does not call us before the tool {tool}", advice)


def _matches(matcher: object, tool: str) -> bool:
    if matcher in (None, "", "*"):
        return True
    try:
        return bool(re.fullmatch(str(matcher), tool))
    except re.error:
        return False


def calls_us(entry: Entry) -> bool:
    return _CALL in str(entry)


def handlers_of(entry: Entry) -> list[Entry]:
    """Returns a group's handlers, or the entry itself if it is a handler."""
    handlers: list[Entry] = entry.get("hooks", [entry])
    return handlers


def _parsed(path: str, settings: bytes) -> JsonObject:
    document = parse_object(settings)
    if document.problem:
        raise CannotCheck(f"{path}:{document.problem_line}: {document.problem}", _BY_HAND)
    return document


def _hooks_in(path: str, settings: bytes, events: Iterable[str]) -> dict[str, Any]:
    """Returns the `hooks` member, after checking the shape of the given events.

    A client may keep switches beside them.
    """
    document = _parsed(path, settings)
    hooks = document.values.get("hooks") or {}
    if isinstance(hooks, dict) and all(_is_list_of_entries(hooks.get(name, [])) for name in events):
        return hooks
    problem = "`hooks` does not give each event a list of groups"
    raise CannotCheck(f"{path}:{document.line_of('hooks')}: {problem}", _BY_HAND)


def _is_list_of_entries(value: Any) -> bool:
    if not _is_list_of_objects(value):
        return False
    return all(_is_list_of_objects(handlers_of(entry)) for entry in value)


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _entries_without_ours(entries: list[Entry]) -> list[Entry]:
    rest = []
    for entry in entries:
        handlers = handlers_of(entry)
        others = [handler for handler in handlers if not _is_unedited(handler)]
        if others == handlers:
            rest.append(entry)
        elif others:
            rest.append({**entry, "hooks": others})
    return rest


def _is_unedited(handler: Entry) -> bool:
    command = handler.get(_command_key(handler))
    return bool(re.fullmatch(_UNEDITED_CALL, str(command)))


def _command_key(handler: Entry) -> str:
    return "bash" if "bash" in handler else "command"
