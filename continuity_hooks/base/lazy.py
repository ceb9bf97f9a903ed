"""Names that are imported when first needed, so that a commit pays only for what it uses."""

import sys
from collections.abc import Callable

from continuity_hooks.base.light_typing import Any

Lazy = str  # "module" or "module:name", below the package, such as "protocols.team.rules:RULES".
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
