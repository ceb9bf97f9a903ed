"""The small JSON files of the pull-request flow: claims, waivers and entries."""

import json

from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.limits import MAX_FILE_BYTES, TOO_LARGE

VERSION = 1


class Unusable(Exception):
    """The error for a stored file that cannot be used. Its text says what is wrong."""


class Fields:
    """One JSON object. Each reader raises `Unusable` if its key is missing or mistyped."""

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise Unusable("it is damaged: an object was expected")
        self.values: dict[str, Any] = values

    def text(self, key: str) -> str:
        return str(self._of_type(key, str))

    def number(self, key: str) -> int:
        return int(self._of_type(key, int))

    def switch(self, key: str) -> bool:
        return bool(self._of_type(key, bool))

    def texts(self, key: str) -> tuple[str, ...]:
        texts = tuple(self._of_type(key, list))
        if not all(isinstance(text, str) for text in texts):
            raise _damaged(key)
        return texts

    def part(self, key: str) -> "Fields":
        return Fields(self._of_type(key, dict))

    def parts(self, key: str) -> list["Fields"]:
        return [Fields(values) for values in self._of_type(key, list)]

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def _of_type(self, key: str, wanted: type) -> Any:
        if type(self.values.get(key)) is not wanted:
            raise _damaged(key)
        return self.values[key]


def read_stored(data: bytes) -> Fields:
    """Parses a stored JSON file. Raises `Unusable` if it is too large, damaged or too new."""
    if len(data) > MAX_FILE_BYTES:
        raise Unusable(TOO_LARGE)
    try:
        fields = Fields(json.loads(data))
    except (ValueError, RecursionError):
        raise Unusable("it is damaged: it is not JSON") from None
    version = fields.number("version")
    if version > VERSION:
        raise Unusable(f"it has version {version}, which needs a newer continuity-hooks")
    if version != VERSION:
        raise _damaged("version")
    return fields


def render_stored(values: dict[str, object]) -> bytes:
    """Returns the bytes of a stored JSON file, with the format's version added."""
    text = json.dumps({"version": VERSION, **values}, indent=2, ensure_ascii=False)
    # A file name that is not UTF-8 holds lone surrogates, which JSON can spell as escapes.
    return f"{text}\n".encode(errors="backslashreplace")


def _damaged(key: str) -> Unusable:
    return Unusable(f"it is damaged: it has no usable `{key}`")
