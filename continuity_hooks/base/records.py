"""Immutable records as plain JSON, so that a stored parse holds nothing executable.

Each type is named once, with its module. A tuple becomes a list that starts with the number of
its type, and 0 is the plain tuple. So `(Spot(3, 9), Spot(4, 9))` is stored as:

    [["protocols.progress.model:Spot"], [0, [1, 3, 9], [1, 4, 9]]]
"""

import json

from continuity_hooks.base import lazy
from continuity_hooks.base.light_typing import Any, TypeVar

R = TypeVar("R", bound=type)
_TYPES: dict[lazy.Lazy, type] = {}


def storable(record_type: R) -> R:
    """Registers a NamedTuple of text, numbers, tuples and other such records for storing."""
    name = lazy.name_of(record_type)
    if name in _TYPES:
        raise TypeError(f"two storable records are named {name}")
    _TYPES[name] = record_type
    return record_type


def dumps(value: object) -> str:
    """Returns a record, a tuple or a plain value as JSON. A list raises TypeError."""
    numbers: dict[type, int] = {tuple: 0}
    flat = _flatten(value, numbers)
    names = [lazy.name_of(kind) for kind in numbers if kind is not tuple]
    return json.dumps([names, flat], separators=(",", ":"))


def loads(text: str) -> Any:
    """Returns the value that `dumps` stored, with the types of its records."""
    names, flat = json.loads(text)
    if type(flat) is not list:
        return flat
    types = [_type_named(name) for name in names]
    return _rebuild(flat, [tuple, *types])


def _flatten(value: object, numbers: dict[type, int]) -> object:
    if isinstance(value, list):
        raise TypeError("a list cannot be stored: use a tuple")
    if not isinstance(value, tuple):
        return value
    number = numbers.setdefault(type(value), len(numbers))
    fields = [_flatten(field, numbers) for field in value]
    return [number, *fields]


def _type_named(name: lazy.Lazy) -> type:
    if name not in _TYPES:
        lazy.load(name)  # Importing its module registers it.
    return _TYPES[name]


def _rebuild(flat: list[Any], types: list[type]) -> Any:
    kind = types[flat[0]]
    fields = [_rebuild(field, types) if type(field) is list else field for field in flat[1:]]
    if kind is tuple:
        return tuple(fields)
    return kind(*fields)
