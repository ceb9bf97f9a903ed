"""Immutable records as plain JSON, so that a parse can be stored without storing anything executable."""

import json
from typing import Any, TypeVar

R = TypeVar("R", bound=type)
_TYPES: dict[str, type] = {}


def storable(record_type: R) -> R:
    """Lets a NamedTuple of text, numbers, tuples and other such records be stored."""
    if _TYPES.setdefault(record_type.__name__, record_type) is not record_type:
        raise TypeError(f"two storable records are named {record_type.__name__}")
    return record_type


def dumps(value: object) -> str:
    return json.dumps(_flatten(value), separators=(",", ":"))


def loads(text: str) -> Any:
    return _rebuild(json.loads(text))


def _flatten(value: object) -> object:
    if isinstance(value, tuple):
        return [type(value).__name__, *map(_flatten, value)]
    return value


def _rebuild(value: Any) -> Any:
    if type(value) is not list:
        return value
    fields = [_rebuild(field) if type(field) is list else field for field in value[1:]]
    return tuple(fields) if value[0] == "tuple" else _TYPES[value[0]](*fields)
