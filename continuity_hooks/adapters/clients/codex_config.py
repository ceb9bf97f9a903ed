"""What in Codex's own configuration keeps our hooks, or our verbs, from running."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator

from continuity_hooks.adapters.clients.obstacles import (
    UNPROVEN,
    Obstacle,
    chosen,
    member,
    read_json,
    switched_off,
    user_folder,
)
from continuity_hooks.adapters.clients.shared_hooks import KINDS
from continuity_hooks.adapters.clients.shared_settings import Entry, calls_us, handlers_of
from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.model import WARNING
from continuity_hooks.formats.toml import parse_toml

_SWITCHES = ("hooks", "codex_hooks")  # The second is its former name.
_APPROVE = "start codex here, and approve them in /hooks"
_INNER_CAPITAL = r"(?<=.)([A-Z])"  # To turn PreToolUse into pre_tool_use.
_DEFAULT_TIMEOUT = 600
_PROFILE_SECONDS = 10


def obstacles(root: str, main_root: str, settings_path: str) -> Iterator[Obstacle]:
    """Yields each setting, missing approval or PATH problem that stops us in Codex."""
    home = user_folder("CODEX_HOME", "~/.codex")
    own_path = os.path.join(home, "config.toml")
    paths = [os.path.join(root, ".codex/config.toml"), own_path]
    for switch in _SWITCHES:
        choice = chosen(paths, "features", switch, read=_read_toml)
        if choice.value is False:
            yield switched_off(choice.path, f"{switch} = false under [features]")
    if not os.path.isdir(home) and not shutil.which("codex"):
        return  # The settings are a teammate's.
    own = _read_toml(own_path)
    if _is_trusted(own, root, main_root):
        # A linked worktree runs the hooks of the main checkout, under their approval.
        yield from _unapproved(own, os.path.join(main_root, settings_path))
    else:
        problem = f"{own_path} does not trust this project, so no hook of ours runs"
        yield Obstacle(WARNING, problem, "start codex here, trust it, and approve them in /hooks")
    uses_login_shell = chosen(paths, "allow_login_shell", read=_read_toml).value is not False
    if uses_login_shell and _is_hidden_by_profile():
        problem = "its commands get a login shell, whose PATH lacks `continuity`"
        yield Obstacle(WARNING, problem, f"put allow_login_shell = false at the top of {own_path}")


def _read_toml(path: str) -> dict[str, Any]:
    try:
        return parse_toml(storage.read_within_limit(path) or b"")
    except ValueError as error:
        raise CannotCheck(f"{path}: {error}", "repair it by hand") from None


def _is_trusted(config: dict[str, Any], root: str, main_root: str) -> bool:
    level = member(config, "projects", root, "trust_level")
    if level is None:
        level = member(config, "projects", main_root, "trust_level")
    return bool(level == "trusted")


def _unapproved(config: dict[str, Any], settings_path: str) -> Iterator[Obstacle]:
    skipped = []
    changed = []
    hashes = _hashes(settings_path)
    for key, current_hash in hashes.items():
        state = member(config, "hooks", "state", f"{settings_path}:{key}")
        event, _, _ = key.partition(":")
        if not member(state, "trusted_hash") or member(state, "enabled") is False:
            skipped.append(event)
        elif member(state, "trusted_hash") != current_hash:
            changed.append(event)
    if not hashes:
        problem = f"a linked worktree runs the hooks of {settings_path}, which has none of ours"
        yield Obstacle(WARNING, problem, "in the main checkout: continuity install --agent codex")
    if skipped:
        problem = f"it skips hooks that are not approved or are turned off: {', '.join(skipped)}"
        yield Obstacle(WARNING, problem, _APPROVE)
    if changed:  # Another version of Codex may compute its hashes in another way.
        problem = f"these hooks seem to have changed since their approval: {', '.join(changed)}"
        yield Obstacle(UNPROVEN, problem, _APPROVE)


def _hashes(settings_path: str) -> dict[str, str]:
    """Returns the hash of each handler of ours, by the end of its key, such as `stop:0:0`."""
    hashes = {}
    settings = read_json(settings_path)
    for event in KINDS:
        label = re.sub(_INNER_CAPITAL, r"_\1", event).lower()
        for group_number, group in enumerate(member(settings, "hooks", event) or []):
            for number, handler in enumerate(handlers_of(group)):
                if calls_us(handler):
                    hashes[f"{label}:{group_number}:{number}"] = _hash(label, group, handler)
    return hashes


def _hash(label: str, group: Entry, handler: Entry) -> str:
    with_defaults = {"async": False, "timeout": _DEFAULT_TIMEOUT, **handler}
    identity = {**group, "event_name": label, "hooks": [with_defaults]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _is_hidden_by_profile() -> bool:
    command = [os.environ.get("SHELL") or "bash", "-lc", "command -v continuity"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROFILE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode != 0
