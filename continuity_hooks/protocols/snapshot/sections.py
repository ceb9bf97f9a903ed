"""The prose sections of `ops/STATE.md`. They are read, never judged or rewritten."""

import re
from typing import NamedTuple

from continuity_hooks.records import storable


@storable
class Prose(NamedTuple):
    headings: tuple[str, ...] = ()
    next_actions: tuple[str, ...] = ()


def parse_prose(data: bytes) -> Prose:
    from continuity_hooks.formats.markdown import Document, plain  # Slow to import, and cached.

    document = Document(re.sub(rb"(?s)\A(?:\xef\xbb\xbf)?---.*?\n---", b"", data))
    actions = document.entries_under("next action")
    return Prose(tuple(plain(heading.text).lower() for heading in document.headings), tuple(actions[:20]))
