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
    texts = [item.text for item in document.items() if not item.depth] or _prose(document, 0)
    return [plain(text) for text in texts[::-1][:most]]


def changelog_head(project: Project) -> str:
    document = _document(project, CHANGELOG)
    first = next((heading for heading in document.headings if heading.level > 1), None)
    lines = [
        plain(text).lstrip("-*+ ") for text in _prose(document, first.line if first else 0)[:1]
    ]
    return ": ".join([*([plain(first.text)] if first else []), *lines])


def leases_now(project: Project, now: float) -> list[Lease]:
    ledger = readable_ledger(project)
    return [lease._replace(state=lease.state_at(now)) for lease in ledger.entries] if ledger else []


def _document(project: Project, name: str) -> Document:
    path = beside_state(project, name)
    return Page(path, project.tree.read(path) or b"").document()


def _prose(document: Document, after: int) -> list[str]:
    headings = {heading.line for heading in document.headings}
    return [
        text
        for number, _, text in document.lines[after:]
        if text.strip(" \t-=") and number not in headings
    ]
