"""The `hooks` member that Claude Code's and Codex's settings share. All else in them is kept.

It gives each event a list of groups, and each group has a list of handlers under `hooks`.
"""

import re
from typing import Any

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.formats.json_object import parse_object, set_members, without_member

_TIMEOUT_SECONDS = {
    "SessionStart": 30,
    "SubagentStart": 30,
    "PreToolUse": 10,
    "UserPromptSubmit": 10,
    "PreCompact": 60,
    "Stop": 10,
    "SubagentStop": 10,
}
_CALL = "continuity agent-hook"
_UNEDITED_CALL = r"\S*continuity agent-hook \w+"  # Perhaps with a folder before the program.
_BY_HAND = "repair it by hand"

Group = dict[str, Any]
Hooks = dict[str, list[Group]]


def has_hooks(settings: bytes) -> bool:
    return _CALL.encode() in settings


def with_hooks(path: str, settings: bytes, client_name: str, tool_matcher: str) -> bytes:
    if not settings.strip():
        settings = b"{}\n"
    hooks = _hooks_in(path, settings)
    for event in _events_without_ours(hooks):
        group: Group = {}
        if event == "PreToolUse":
            group["matcher"] = tool_matcher
        command = f"{_CALL} {client_name}"
        group["hooks"] = [
            {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS[event]}
        ]
        hooks[event] = [*hooks.get(event, ()), group]
    return set_members(settings, {"hooks": hooks})


def without_hooks(path: str, settings: bytes) -> bytes:
    """A group or an event goes only if we were all that it had."""
    kept = {}
    for event, groups in _hooks_in(path, settings).items():
        rest = _groups_without_ours(groups)
        if rest or not groups:
            kept[event] = rest
    if not kept:
        return without_member(settings, "hooks")
    return set_members(settings, {"hooks": kept})


def check(path: str, settings: bytes, client_name: str) -> None:
    document = parse_object(settings)
    if document.problem:
        raise CannotCheck(f"{path}:{document.problem_line}: {document.problem}", _BY_HAND)
    if document.values.get("disableAllHooks"):
        raise CannotCheck(f"{path} sets disableAllHooks", "take that out")
    hooks = document.values.get("hooks")
    if not isinstance(hooks, dict):
        hooks = {}
    if missing := _events_without_ours(hooks):
        problem = f"{path} has no hook of ours for {', '.join(missing)}"
        raise CannotCheck(problem, f"continuity install --agent {client_name}")


def _events_without_ours(hooks: Hooks) -> list[str]:
    return [event for event in _TIMEOUT_SECONDS if _CALL not in str(hooks.get(event))]


def _hooks_in(path: str, settings: bytes) -> Hooks:
    document = parse_object(settings)
    if document.problem:
        raise CannotCheck(f"{path}:{document.problem_line}: {document.problem}", _BY_HAND)
    hooks = document.values.get("hooks") or {}
    if not isinstance(hooks, dict) or not all(map(_is_list_of_groups, hooks.values())):
        problem = "`hooks` does not give each event a list of groups"
        raise CannotCheck(f"{path}:{document.line_of('hooks')}: {problem}", _BY_HAND)
    return hooks


def _is_list_of_groups(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_group, value))


def _is_group(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("hooks", []), list)


def _groups_without_ours(groups: list[Group]) -> list[Group]:
    rest = []
    for group in groups:
        handlers = group.get("hooks", [])
        others = [handler for handler in handlers if not _is_ours(handler)]
        if others:
            rest.append({**group, "hooks": others})
        elif not handlers:
            rest.append(group)
    return rest


def _is_ours(handler: object) -> bool:
    if not isinstance(handler, dict):
        return False
    return bool(re.fullmatch(_UNEDITED_CALL, str(handler.get("command"))))
