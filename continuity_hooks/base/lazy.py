"""Modules and patterns that are made when first needed, so a commit pays only for what it uses."""

import re
import sys
from collections.abc import Callable

from continuity_hooks.base.light_typing import Any, TypeVar

Lazy = str  # "module" or "module:name", below the package, such as "protocols.team.rules:RULES".
Source = TypeVar("Source", str, bytes)
_PACKAGE = "continuity_hooks."


def load(target: Lazy) -> Any:
    """Imports the module that a lazy name gives, and returns it or the name in it."""
    module, _, name = target.partition(":")
    full_name = _PACKAGE + module
    if full_name not in sys.modules:
        __import__(full_name)  # Importing importlib for this would cost more than most modules do.
    if name:
        return getattr(sys.modules[full_name], name)
    return sys.modules[full_name]


def name_of(definition: Callable[..., object]) -> Lazy:
    """Returns the name by which `load` finds a top-level function or class of ours."""
    module = definition.__module__.removeprefix(_PACKAGE)
    return f"{module}:{definition.__qualname__}"


def regex(source: Source, flags: int = 0) -> re.Pattern[Source]:
    """Returns a stand-in for `re.compile(source, flags)`, which compiles at the first call.

    It is for a module that a commit imports and seldom uses. Call its methods, as `re.sub` and the
    like take only a real pattern.
    """
    return _Uncompiled(source, flags)  # type: ignore[return-value]


class _Uncompiled:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, method)  # So that later calls cost nothing more.
        return method
