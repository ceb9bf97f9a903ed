"""Names that are imported when they are first needed, so that a commit pays only for what it uses."""

import sys
from typing import Any

Lazy = str  # "module" or "module:name", below the package, such as "protocols.team.rules:RULES".


def load(target: Lazy) -> Any:
    module, _, name = target.partition(":")
    full_name = f"continuity_hooks.{module}"
    if full_name not in sys.modules:
        __import__(full_name)  # Importing importlib for this would cost more than most modules do.
    if name:
        return getattr(sys.modules[full_name], name)
    return sys.modules[full_name]
