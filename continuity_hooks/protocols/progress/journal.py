"""What `resume` reads of the session logs, the blockers and the decisions."""

import posixpath
import re
from typing import NamedTuple

from continuity_hooks.formats.markdown import Document, Heading, plain
from continuity_hooks.model import Project
from continuity_hooks.protocols.progress.reading import open_document


class Session(NamedTuple):
    name: str
    accomplished: list[str]
    deferred: list[str]
    next_steps: list[str]


class UnreadableFile(Exception):
    """The message names the place."""


def last_session(project: Project) -> Session | None:
    names = {posixpath.basename(path): path for path in project.tree.files(f"{project.layout.progress}/sessions")}
    logs = [name for name in names if re.fullmatch(r"\d{4}-\d\d-\d\d.*\.md", name, re.IGNORECASE)]
    if not logs:
        return None
    latest = max(logs, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name[:-3]))
    document = _open(project, names[latest])
    sections = (document.entries_under(title) for title in ("accomplished", "deferred", "next"))
    return Session(latest[:-3], *([entry for entry in entries if not _is_filler(entry)] for entries in sections))


def active_blockers(project: Project) -> list[str]:
    document = _open(project, _memory_file(project, "blockers.md"))
    closed = {
        item.headings[-1]
        for item in document.items()
        if item.headings and re.match(r"(resolved\s*:\s*\d|status\s*:\W*resolved)", plain(item.text).lower())
    }
    active, sections = [], list[Heading]()
    for heading in document.headings:
        sections = [*(outer for outer in sections if outer.level < heading.level), heading]
        is_filed_away = any(re.match(r"\W*(resolved|closed)", outer.text.lower()) for outer in sections[:-1])
        if _is_record(heading, "BLK") and not is_filed_away and heading not in closed:
            active.append(plain(heading.text))
    return active


def recent_decisions(project: Project, most: int) -> list[str]:
    """The highest ids first, whichever end of the file they are added to."""
    document = _open(project, _memory_file(project, "decisions.md"))
    titles = [plain(heading.text) for heading in document.headings if _is_record(heading, "DEC")]
    return sorted(titles, key=lambda title: int(re.findall(r"\d{1,9}", title)[0]), reverse=True)[:most]


def _memory_file(project: Project, name: str) -> str:
    usual, older = f"{project.layout.wiki}/{name}", f"{project.layout.progress}/memory/{name}"
    return usual if project.tree.is_file(usual) else older


def _open(project: Project, path: str) -> Document:
    document, fault = open_document(project.tree.read(path) or b"")
    if fault:
        raise UnreadableFile(f"{path}:{fault.line}: {fault.text}")
    return document


def _is_record(heading: Heading, prefix: str) -> bool:
    return bool(re.match(rf"\W*{prefix}-\d", heading.text, re.IGNORECASE))


def _is_filler(entry: str) -> bool:
    return entry.strip("()_*.").lower() in ("none", "nothing", "n/a", "")
