"""The prose sections of `ops/STATE.md`."""

import re
from typing import NamedTuple

from continuity_hooks.base.records import storable


@storable
class Prose(NamedTuple):
    headings: tuple[str, ...] = ()
    next_actions: tuple[str, ...] = ()
    lease_lines: tuple[str, ...] | None = None  # None without that section.


def parse_prose(data: bytes) -> Prose:
    from continuity_hooks.formats.markdown import (  # Slow to import, and cached.
        Document,
        plain,
        without_frontmatter,
    )

    document = Document(without_frontmatter(data))
    titles = tuple(plain(heading.text).lower() for heading in document.headings)
    starts = [*(heading.line for heading in document.headings), len(document.lines) + 1]
    leases = next(
        (
            document.lines[starts[at] : starts[at + 1] - 1]
            for at, t in enumerate(titles)
            if t.startswith("lease")
        ),
        None,
    )
    lease_lines = (
        None
        if leases is None
        else tuple(plain(re.sub(r"^\s*[-*+]\s", "", line.text)) for line in leases)
    )
    return Prose(titles, tuple(document.entries_under("next action")[:20]), lease_lines)
