"""The blockers, patterns, decisions and session logs."""

import posixpath
import re

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FOLDER
from continuity_hooks.protocols.progress.model import Note

BLOCKER = "BLK"
PATTERN = "PAT"
DECISION = "DEC"
REVIEW = "REVIEW"
FILE_OF = {BLOCKER: "blockers.md", PATTERN: "patterns.md", DECISION: "decisions.md"}
# How other tools start a record's id.
KIND_OF_WORD = {"BLOCKER": BLOCKER, "PATTERN": PATTERN, "DECISION": DECISION, "ADR": DECISION}
LONGEST_VALUE = 1200
SESSION_SECTIONS = ("Context", "Accomplished", "Deferred", "Patterns Learned", "Next Session")
# The field with the name that a record had as an entry; and the same in a reader's view, where
# that is its only name, since its number is not given out yet.
SHORT_ID = "Short id"
WAITING_AS = "Waiting as"

_LOG_NAME = r"(?i)\d{4}-\d\d-\d\d.*\.md"  # 2026-04-09.md, 2026-04-09-ana.md
_SAYS_RESOLVED = r"(?i)[\W_]*(resolved|closed|fixed|unblocked|done)\b"
PLACEHOLDERS = ("none", "nothing", "n/a", "")


@storable
class Field(NamedTuple):
    """A `- **Name**: value` line of a record."""

    name: str  # In lower case.
    line: int
    value: str


@storable
class Record(NamedTuple):
    """A blocker, a pattern, a decision or a review of a decision.

    If its file repeats it, it has the line and heading of the first copy, and the fields of all.
    """

    kind: str
    number: int
    line: int
    heading: str
    title: str  # The heading's words in lower case, without the id and the date.
    is_filed_as_resolved: bool
    fields: tuple[Field, ...]
    repeats: tuple["Record", ...] = ()  # Every copy as it is written, if there are several.
    differs_in: tuple[str, ...] = ()  # From an earlier record with this id and title.
    short_id: str = ""  # Such as BLK-k3f9, if it came from an entry.
    is_waiting: bool = False
    spelling: str = ""  # Such as BLOCKER, if its id is not written as the protocol's are.

    @property
    def id(self) -> str:
        if self.is_waiting:
            return self.short_id
        if self.kind == REVIEW:
            return f"{self.spelling or DECISION}-{self.number:03}-REVIEW"
        return f"{self.spelling or self.kind}-{self.number:03}"

    @property
    def copies(self) -> tuple["Record", ...]:
        """Returns every copy of the record in its file, or just the record if it is one."""
        return self.repeats or (self,)

    def field(self, name: str) -> Field | None:
        """Returns the first field that has a value, and whose name starts with `name`."""
        for field in self.fields:
            if field.value and field.name.startswith(name.lower()):
                return field
        return None

    def value(self, name: str) -> str:
        field = self.field(name)
        return field.value if field else ""

    @property
    def is_resolved(self) -> bool:
        """Tells whether its section, a `Resolved` date or its status says it is resolved."""
        if self.repeats:
            return any(copy.is_resolved for copy in self.repeats)
        has_date = self.value("resolved")[:1].isdigit()
        if self.is_filed_as_resolved or has_date:
            return True
        return bool(re.match(_SAYS_RESOLVED, self.value("status")))


@storable
class Records(NamedTuple):
    """The contents of one file of blockers, patterns or decisions."""

    entries: tuple[Record, ...] = ()
    unreadable: Note | None = None
    strays: tuple[Note, ...] = ()  # What looks like a record, but has no heading with an id.


@storable
class LogEntry(NamedTuple):
    """One item or line of a session log."""

    section: str  # In lower case.
    line: int
    is_ticked: bool
    text: str


@storable
class Log(NamedTuple):
    """The headings and the entries of a session log."""

    sections: tuple[str, ...] = ()
    entries: tuple[LogEntry, ...] = ()
    unreadable: Note | None = None

    def latest(self, section: str) -> list[str]:
        """Returns a section's texts from the last session in the file, without a "none"."""
        texts: list[str] = []
        previous_section = None
        for entry in self.entries:
            if entry.section.startswith(section):
                if entry.section != previous_section:
                    texts = []
                texts.append(entry.text)
            previous_section = entry.section
        return [text for text in texts if text.strip("()_*.").lower() not in PLACEHOLDERS]


# The readers are slow to import, and what they return is cached.
def parse_records(data: bytes) -> Records:
    records: Records = load("protocols.progress.records.reader:read_records")(data)
    return records


def parse_log(data: bytes) -> Log:
    log: Log = load("protocols.progress.records.reader:read_log")(data)
    return log


def records_path(project: Project, kind: str) -> str:
    """Returns the path of the file for one kind of record.

    It is in the wiki, unless only the progress tree's `memory` folder has the records.
    """
    usual = project.layout[WIKI_FOLDER]
    older = f"{project.layout[PROGRESS_FOLDER]}/memory"
    name = FILE_OF[kind]
    for folder in (usual, older):
        if project.tree.is_file(f"{folder}/{name}"):
            return f"{folder}/{name}"
    if _has_records(project, older) and not _has_records(project, usual):
        return f"{older}/{name}"
    return f"{usual}/{name}"


def _has_records(project: Project, folder: str) -> bool:
    return any(project.tree.is_file(f"{folder}/{name}") for name in FILE_OF.values())


def load_records(project: Project) -> dict[str, Records]:
    """Returns the contents of each file of records that exists, by path."""
    by_path = {}
    for kind in FILE_OF:
        path = records_path(project, kind)
        records = project.tree.parse(path, parse_records)
        if records:
            by_path[path] = records
    return by_path


def records_of(project: Project, kind: str) -> list[Record]:
    found: list[Record] = []
    for records in project.load(load_records).values():
        found += [record for record in records.entries if record.kind == kind]
    return found


def sessions_folder(project: Project) -> str:
    return f"{project.layout[PROGRESS_FOLDER]}/sessions"


def is_log(project: Project, path: str) -> bool:
    folder, name = posixpath.split(path)
    return folder == sessions_folder(project) and bool(re.fullmatch(_LOG_NAME, name))


def log_paths(project: Project) -> list[str]:
    """Returns the paths of the session logs, oldest first."""
    paths = project.tree.files(sessions_folder(project))
    logs = [path for path in paths if is_log(project, path)]
    return sorted(logs, key=_in_order_of_numbers)


def _in_order_of_numbers(path: str) -> str:
    """Returns a sort key that puts a day's tenth log after its second."""
    stem, _extension = posixpath.splitext(path)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), stem)
