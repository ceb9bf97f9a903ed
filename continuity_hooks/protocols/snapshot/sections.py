"""The prose sections of `ops/STATE.md`."""

import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable

_BULLET = r"^\s*[-*+]\s"
_MOST_ENTRIES = 20


@storable
class Prose(NamedTuple):
    headings: tuple[str, ...] = ()
    next_actions: tuple[str, ...] = ()
    lease_lines: tuple[str, ...] | None = None  # None without that section.
    goal: str = ""
    context: tuple[str, ...] = ()

    def has_section(self, name: str) -> bool:
        return any(name.lower() in heading for heading in self.headings)


def parse_prose(data: bytes) -> Prose:
    from continuity_hooks.formats.markdown import (  # Slow to import, and cached.
        Document,
        plain,
        without_frontmatter,
    )

    document = Document(without_frontmatter(data))
    titles = tuple(plain(heading.text).lower() for heading in document.headings)
    next_actions = tuple(document.entries_under("next action")[:_MOST_ENTRIES])
    goal = " ".join(document.entries_under("active sprint")[:_MOST_ENTRIES])
    context = tuple(document.entries_under("context")[-_MOST_ENTRIES:])
    starts = [heading.line for heading in document.headings]
    starts.append(len(document.lines) + 1)
    for at, title in enumerate(titles):
        if title.startswith("lease"):
            lines = document.lines[starts[at] : starts[at + 1] - 1]
            lease_lines = tuple(plain(re.sub(_BULLET, "", line.text)) for line in lines)
            return Prose(titles, next_actions, lease_lines, goal, context)
    return Prose(titles, next_actions, None, goal, context)
