"""Reads and writes `waivers.toml`."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.waivers import Waiver, Waivers
from continuity_hooks.formats.frontmatter import quoted

_TEXTS = ("rule", "path", "agent", "reason", "by")
_LISTS = ("tasks", "titles")
_OPTIONAL_LISTS = ("files", "unmerged")


def parse_waivers(data: bytes) -> Waivers:
    """Returns the waivers in `waivers.toml`. An invalid file gives none, and a problem."""
    from continuity_hooks.formats.toml import parse_toml  # Slow to import, and cached.

    try:
        document = parse_toml(data)
        if document.get("version", 1) != 1:
            return Waivers(problem="its `version` is not 1")
        return Waivers(tuple(map(_waiver, document.get("waiver", ()))))
    except (ValueError, TypeError) as error:
        return Waivers(problem=f"it is not a valid list of waivers: {error}")


def render_waivers(entries: Sequence[Waiver]) -> bytes:
    """Returns the bytes of a `waivers.toml` that holds these waivers."""
    lines = ["# Written by `continuity waive`. Delete an entry to end it early.", "version = 1"]
    for waiver in entries:
        lines += ["", "[[waiver]]"]
        lines += [f"{field} = {quoted(getattr(waiver, field))}" for field in _TEXTS]
        optional = [field for field in _OPTIONAL_LISTS if getattr(waiver, field)]
        for field in (*_LISTS, *optional):
            texts = ", ".join(map(quoted, getattr(waiver, field)))
            lines.append(f"{field} = [{texts}]")
    return "\n".join([*lines, ""]).encode()


def _waiver(table: object) -> Waiver:
    fields: dict[str, Any] = {name: [] for name in _OPTIONAL_LISTS}
    if isinstance(table, dict):
        fields.update(table)
    for name in Waiver._fields:
        wanted = str if name in _TEXTS else list
        if not isinstance(fields.get(name), wanted):
            raise ValueError(f"a [[waiver]] has no usable `{name}`")
    texts = [fields[name] for name in _TEXTS]
    lists = [tuple(map(str, fields[name])) for name in (*_LISTS, *_OPTIONAL_LISTS)]
    return Waiver._make([*texts, *lists])
