"""What `resume` reads of the team's memory and changelog."""

from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Document, plain
from continuity_hooks.formats.writing import Page
from continuity_hooks.protocols.snapshot.ledgers import (
    CHANGELOG,
    MEMORY,
    Lease,
    beside_state,
    readable_ledger,
)


def latest_memory(project: Project, most: int) -> list[str]:
    """Last first."""
    document = _document(project, MEMORY)
    texts = [item.text for item in document.items() if not item.depth]
    if not texts:
        texts = _prose(document, after=0)
    texts.reverse()
    return [plain(text) for text in texts[:most]]


def changelog_head(project: Project) -> str:
    """The heading of the first entry, and its first line."""
    document = _document(project, CHANGELOG)
    entries = [heading for heading in document.headings if heading.level > 1]
    parts = []
    start = 0
    if entries:
        parts.append(plain(entries[0].text))
        start = entries[0].line
    prose = _prose(document, after=start)
    if prose:
        parts.append(plain(prose[0]).lstrip("-*+ "))
    return ": ".join(parts)


def leases_now(project: Project, now: float) -> list[Lease]:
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
