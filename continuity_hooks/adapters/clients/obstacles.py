"""What keeps a client from running hooks that are installed, as far as its files show it."""

import os
from collections.abc import Callable, Iterable, Iterator

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.core.model import ERROR, WARNING
from continuity_hooks.formats.json_comments import without_comments
from continuity_hooks.formats.json_object import parse_object

UNPROVEN = "unproven"


class Obstacle(NamedTuple):
    """Something that keeps a client from running our hooks, and how to remove it."""

    status: str
    message: str
    help: str


class Choice(NamedTuple):
    """A setting's value, and the file that gives it."""

    value: Any = None
    path: str = ""


def user_folder(variable: str, default: str) -> str:
    """Returns the folder that an environment variable names, or else the default."""
    return os.environ.get(variable) or os.path.expanduser(default)


def read_json(path: str) -> dict[str, Any]:
    """Returns a JSON file's object. Empty if it is missing or broken, as for the client."""
    data = storage.read_within_limit(path) or b""
    return parse_object(without_comments(data)).values


def member(document: object, *keys: str) -> Any:
    """Returns the value at a path of keys in nested objects, or None."""
    for key in keys:
        if not isinstance(document, dict):
            return None
        document = document.get(key)
    return document


def chosen(
    paths: Iterable[str], *keys: str, read: Callable[[str], dict[str, Any]] = read_json
) -> Choice:
    """Returns a setting from the first of the files that has it."""
    for path in paths:
        value = member(read(path), *keys)
        if value is not None:
            return Choice(value, path)
    return Choice()


def switched_off(path: str, setting: str) -> Obstacle:
    """Returns the obstacle for a setting that turns our hooks off."""
    return Obstacle(ERROR, f"{path} sets {setting}, so no hook of ours runs", "take that out")


def all_hooks_disabled(paths: Iterable[str]) -> Iterator[Obstacle]:
    """Yields an obstacle if the first file that sets `disableAllHooks` turns it on."""
    choice = chosen(paths, "disableAllHooks")
    if choice.value:
        yield switched_off(choice.path, "disableAllHooks")


def started_below(root: str, advice: str) -> Iterator[Obstacle]:
    """Yields a warning if we are in a subfolder, where the client would find no settings."""
    if not os.path.samefile(root, "."):
        yield Obstacle(WARNING, "started in this subfolder, it would run no hook", advice)
