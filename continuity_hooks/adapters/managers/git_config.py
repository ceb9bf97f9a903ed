"""The hooks that git 2.54 and later read from its config. They run before the hooks folder's."""

import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository

_FIRST_VERSION = (2, 54)
_OFF = ("false", "no", "off", "0")


class ConfiguredHook(NamedTuple):
    name: str
    command: str
    events: tuple[str, ...]
    switch: str  # The key that has turned it off, if one has.


def configured_hooks(repo: Repository) -> list[ConfiguredHook]:
    """Returns the hooks in git's config. There are none under a git that would ignore them."""
    values: dict[str, list[str]] = {}
    for entry in repo.git.fields("config", "-z", "--get-regexp", r"^hook\.", allow=[1]):
        key, _, value = entry.partition("\n")
        values.setdefault(key, []).append(value)
    if not values or _git_version(repo) < _FIRST_VERSION:
        return []
    commands = [key for key in values if key.endswith(".command")]
    return [_hook(key.removeprefix("hook.").removesuffix(".command"), values) for key in commands]


def _hook(name: str, values: dict[str, list[str]]) -> ConfiguredHook:
    events: list[str] = []
    for event in values.get(f"hook.{name}.event", ()):
        events = [*events, event] if event else []  # An empty value drops those before it.
    switch = ""
    for subject in (name, *events):
        key = f"hook.{subject}.enabled"
        if key in values and values[key][-1].lower() in _OFF:
            switch = key
    return ConfiguredHook(name, values[f"hook.{name}.command"][-1], tuple(events), switch)


def options_to_run_only(chosen: list[ConfiguredHook], hooks: list[ConfiguredHook]) -> list[str]:
    """Returns `-c` options that make git run only the chosen hooks in another repository.

    That repository lacks this one's hooks, and has the global ones.
    """
    options = []
    for hook in hooks:
        settings = [f"command={hook.command}", "event="]
        if hook in chosen:
            settings += [f"event={event}" for event in hook.events]
        for setting in settings:
            options += ["-c", f"hook.{hook.name}.{setting}"]
    return options


def _git_version(repo: Repository) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", repo.git.line("version"))[:2]))
