"""The blockers, patterns, decisions and session logs."""

import posixpath
import re
from typing import NamedTuple

from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FOLDER
from continuity_hooks.protocols.progress.model import Note

BLOCKER, PATTERN, DECISION, REVIEW = "BLK", "PAT", "DEC", "REVIEW"
FILE_OF = {BLOCKER: "blockers.md", PATTERN: "patterns.md", DECISION: "decisions.md"}
SESSION_SECTIONS = ("Context", "Accomplished", "Deferred", "Patterns Learned", "Next Session")


@storable
class Field(NamedTuple):
    name: str  # In lower case.
    line: int
    value: str


@storable
class Record(NamedTuple):
    kind: str
    number: int
    line: int
    heading: str
    is_filed_as_resolved: bool
    fields: tuple[Field, ...]

    @property
    def id(self) -> str:
        return (
            f"DEC-{self.number:03}-REVIEW"
            if self.kind == REVIEW
            else f"{self.kind}-{self.number:03}"
        )

    def field(self, name: str) -> Field | None:
        return next(
            (field for field in self.fields if field.name.startswith(name.lower()) and field.value),
            None,
        )

    def value(self, name: str) -> str:
        return found.value if (found := self.field(name)) else ""

    @property
    def is_resolved(self) -> bool:
        says_so = self.value("resolved")[:1].isdigit() or bool(
            re.match(r"(?i)\W*resolved", self.value("status"))
        )
        return self.is_filed_as_resolved or says_so


@storable
class Records(NamedTuple):
    entries: tuple[Record, ...] = ()
    unreadable: Note | None = None


@storable
class LogEntry(NamedTuple):
    section: str  # In lower case.
    line: int
    is_ticked: bool
    text: str


@storable
class Log(NamedTuple):
    sections: tuple[str, ...] = ()
    entries: tuple[LogEntry, ...] = ()
    unreadable: Note | None = None

    def latest(self, section: str) -> list[str]:
        """The entries of the last session in the file."""
        texts: list[str] = []
        for previous, entry in zip((None, *self.entries), self.entries, strict=False):
            if entry.section.startswith(section):
                texts = [
                    *(texts if previous and previous.section == entry.section else ()),
                    entry.text,
                ]
        return [
            text
            for text in texts
            if text.strip("()_*.").lower() not in ("none", "nothing", "n/a", "")
        ]


def parse_records(data: bytes) -> Records:
    from continuity_hooks.protocols.progress.journal_reader import (
        read_records,  # Slow to import, and cached.
    )

    return read_records(data)


def parse_log(data: bytes) -> Log:
    from continuity_hooks.protocols.progress.journal_reader import read_log

    return read_log(data)


def records_path(project: Project, kind: str) -> str:
    """In the wiki, unless only the progress tree has them."""
    usual, older = project.layout[WIKI_FOLDER], f"{project.layout[PROGRESS_FOLDER]}/memory"

    def has_any(folder: str) -> bool:
        return any(project.tree.is_file(f"{folder}/{name}") for name in FILE_OF.values())

    name = FILE_OF[kind]
    is_older = not project.tree.is_file(f"{usual}/{name}") and (
        project.tree.is_file(f"{older}/{name}") or (has_any(older) and not has_any(usual))
    )
    return f"{older if is_older else usual}/{name}"


def load_records(project: Project) -> dict[str, Records]:
    """By path."""
    paths = (records_path(project, kind) for kind in FILE_OF)
    return {path: records for path in paths if (records := project.tree.parse(path, parse_records))}


def records_of(project: Project, kind: str) -> list[Record]:
    return [
        record
        for records in project.load(load_records).values()
        for record in records.entries
        if record.kind == kind
    ]


def sessions_folder(project: Project) -> str:
    return f"{project.layout[PROGRESS_FOLDER]}/sessions"


def is_log(project: Project, path: str) -> bool:
    folder, name = posixpath.split(path)
    return folder == sessions_folder(project) and bool(
        re.fullmatch(r"\d{4}-\d\d-\d\d.*\.md", name, re.IGNORECASE)
    )


def log_paths(project: Project) -> list[str]:
    """Oldest first."""
    logs = (path for path in project.tree.files(sessions_folder(project)) if is_log(project, path))
    return sorted(
        logs, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path[:-3])
    )
