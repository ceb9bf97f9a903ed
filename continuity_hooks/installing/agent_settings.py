"""Puts `agent-hook` into a coding agent's project settings and takes it out, keeping all else."""

import re
import shutil
from collections.abc import Iterator
from typing import Any

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.formats.json_object import parse_object, set_members, without_member
from continuity_hooks.git.repository import Repository

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
_MATCHERS = {
    "claude": "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell",
    "codex": "^(apply_patch|Edit|Write|Bash)$",
}
_SECONDS = {
    "SessionStart": 30,
    "SubagentStart": 30,
    "PreToolUse": 10,
    "UserPromptSubmit": 10,
    "PreCompact": 60,
    "Stop": 10,
    "SubagentStop": 10,
}
_CALL = "continuity agent-hook"
_EMPTY = b"{}\n"
Hooks = dict[str, Any]


def install_agent(repo: Repository, tool: str) -> Iterator[str]:
    path = SETTINGS[tool]
    with repo.snapshot_lock():
        old = repo.read_working(path)
        data = old if old and old.strip() else _EMPTY
        hooks = _hooks_in(path, data)
        for event, seconds in _SECONDS.items():
            if _CALL not in str(hooks.get(event)):
                handler = {"type": "command", "command": f"{_CALL} {tool}", "timeout": seconds}
                matcher = {"matcher": _MATCHERS[tool]} if event == "PreToolUse" else {}
                hooks[event] = [*hooks.get(event, ()), {**matcher, "hooks": [handler]}]
        new = set_members(data, {"hooks": hooks})
        if new != old:
            before = None if old is None else old.decode()
            storage.write_record(
                repo.own_path(f"settings-{tool}.json"), {"before": before, "after": new.decode()}
            )
            repo.write_working(path, new)
    yield (
        f"wrote {path}; commit it, so that every worktree has it"
        if new != old
        else f"{path} has the hooks already"
    )
    if tool == "codex":
        yield "Codex runs them once the project is trusted and they are approved in /hooks"
    if not shutil.which("continuity"):
        yield "warning: `continuity` is not on PATH, where the agent will look for it"


def uninstall_agent(repo: Repository, tool: str) -> Iterator[str]:
    """A file that is as `install` left it gets its old bytes back."""
    path = SETTINGS[tool]
    if not is_installed(repo, tool):
        return
    with repo.snapshot_lock():
        data, record = (
            repo.read_working(path) or _EMPTY,
            storage.read_record(repo.own_path(f"settings-{tool}.json")),
        )
        kept = _without_ours(_hooks_in(path, data))
        new: bytes | None = (
            set_members(data, {"hooks": kept}) if kept else without_member(data, "hooks")
        )
        if record.get("after") == data.decode() and _CALL not in str(record.get("before")):
            new = None if record.get("before") is None else str(record["before"]).encode()
        if new is None:
            repo.remove_working(path)
        else:
            repo.write_working(path, new)
    yield f"took the hooks out of {path}" + ", but for those that were edited" * is_installed(
        repo, tool
    )


def is_installed(repo: Repository, tool: str) -> bool:
    return _CALL.encode() in (repo.read_working(SETTINGS[tool]) or b"")


def fault_of(repo: Repository, tool: str) -> tuple[str, str] | None:
    """What would keep installed hooks from running, and its remedy."""
    path = SETTINGS[tool]
    document = parse_object(repo.read_working(path) or _EMPTY)
    hooks = document.values.get("hooks")
    if document.problem:
        return f"{path}:{document.problem_line}: {document.problem}", "repair it by hand"
    if document.values.get("disableAllHooks"):
        return f"{path} sets disableAllHooks", "take that out"
    if missing := [
        event
        for event in _SECONDS
        if not isinstance(hooks, dict) or _CALL not in str(hooks.get(event))
    ]:
        return (
            f"{path} has no hook of ours for {', '.join(missing)}",
            f"continuity install --agent {tool}",
        )
    return (
        None
        if shutil.which("continuity")
        else ("`continuity` is not on PATH", "add its folder to PATH")
    )


def _hooks_in(path: str, data: bytes) -> Hooks:
    document = parse_object(data)
    if document.problem:
        raise CannotCheck(
            f"{path}:{document.problem_line}: {document.problem}", "repair it by hand"
        )
    hooks = document.values.get("hooks") or {}

    def is_group(group: Any) -> bool:
        return isinstance(group, dict) and isinstance(group.get("hooks", []), list)

    if not isinstance(hooks, dict) or not all(
        isinstance(g, list) and all(map(is_group, g)) for g in hooks.values()
    ):
        problem = "`hooks` does not give each event a list of groups"
        raise CannotCheck(f"{path}:{document.line_of('hooks')}: {problem}", "repair it by hand")
    return hooks


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(
        re.fullmatch(r"\S*continuity agent-hook \w+", str(handler.get("command")))
    )


def _without_ours(hooks: Hooks) -> Hooks:
    """A group or an event goes only if we were all that it had."""
    kept = {}
    for event, groups in hooks.items():
        rest = []
        for group in groups:
            others = [handler for handler in group.get("hooks", ()) if not _is_ours(handler)]
            if others or not group.get("hooks"):
                rest.append({**group, "hooks": others} if others else group)
        if rest or not groups:
            kept[event] = rest
    return kept
