"""What `resume` reads of the team's memory and changelog."""

import re
from itertools import zip_longest

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Document, Heading, plain
from continuity_hooks.formats.markdown_writer import Page
from continuity_hooks.protocols.snapshot.ledgers import (
    CHANGELOG,
    MEMORY,
    Lease,
    beside_state,
    readable_ledger,
)

_DATE = r"\d{4}-\d\d-\d\d"
_OPENING = len("**[2025-01-31]**")  # A date further into a note is one that it speaks of.


def latest_memory(project: Project, most: int) -> list[str]:
    """Returns up to `most` notes from MEMORY.md, taking the newest of each topic in turn.

    That way the file's last section does not supply them all.
    """
    document = _document(project, MEMORY)
    texts = []
    for rank in zip_longest(*_notes_by_topic(document)):
        texts += [note.text for note in rank if note]
    if not texts:
        texts = _prose(document, after=0)[::-1]
    return [plain(text) for text in texts[:most]]


class _Note(NamedTuple):
    date: str  # Empty if neither it nor a note above it has one.
    line: int
    text: str


def _notes_by_topic(document: Document) -> list[list[_Note]]:
    """Returns the notes of each topic, newest first.

    Decisions come first, and then the topic with the newest note.
    """
    topics: dict[str, list[_Note]] = {}
    for item in document.items():
        if item.depth:
            continue
        titles = [heading.text for heading in item.headings if heading.level > 1]
        undated = [title for title in titles if not _date_in(title)]
        notes = topics.setdefault(undated[0].lower() if undated else "", [])
        date = _date_in(" ".join([*titles, item.text[:_OPENING]]))
        if not date and notes:
            date = notes[-1].date
        notes.append(_Note(date, item.line, item.text))
    order = sorted(topics, key=lambda topic: ("decision" in topic, max(topics[topic])))
    return [sorted(topics[topic], reverse=True) for topic in reversed(order)]


def _date_in(text: str) -> str:
    date = re.search(_DATE, text)
    return date[0] if date else ""


def _newest_entry(headings: list[Heading]) -> Heading:
    """Returns the heading of a changelog's newest entry.

    It goes by the dates, since some people add an entry at the top and others at the end.
    """
    dated = [heading for heading in headings if _date_in(heading.text)]
    if not dated or "unreleased" in headings[0].text.lower():
        return headings[0]
    newest = max(_date_in(heading.text) for heading in dated)
    of_that_day = [heading for heading in dated if _date_in(heading.text) == newest]
    is_at_the_top = of_that_day[0] == dated[0]
    return of_that_day[0] if is_at_the_top else of_that_day[-1]


def changelog_head(project: Project) -> str:
    """Returns the heading of the changelog's newest entry, and its first line."""
    document = _document(project, CHANGELOG)
    entries = [heading for heading in document.headings if heading.level > 1]
    parts = []
    start = 0
    if entries:
        newest = _newest_entry(entries)
        parts.append(plain(newest.text))
        start = newest.line
    prose = _prose(document, after=start)
    if prose:
        parts.append(plain(prose[0]).lstrip("-*+ "))
    return ": ".join(parts)


def leases_now(project: Project, now: float) -> list[Lease]:
    """Returns every lease, with one that is building past its deadline shown as orphaned."""
    ledger = readable_ledger(project)
    if not ledger:
        return []
    return [lease._replace(state=lease.state_at(now)) for lease in ledger.entries]


def _document(project: Project, name: str) -> Document:
    path = beside_state(project, name)
    return Page(path, project.tree.read(path) or b"").document()


def _prose(document: Document, after: int) -> list[str]:
    headings = {heading.line for heading in document.headings}
    texts = [line.text for line in document.lines[after:] if line.number not in headings]
    return [text for text in texts if text.strip(" \t-=")]
