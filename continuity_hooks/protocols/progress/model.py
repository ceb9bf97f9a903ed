"""What the rules need to know of the progress files. Small, because it is cached for every blob."""

import re
from functools import lru_cache

from continuity_hooks.base import lazy
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Edit
from continuity_hooks.core.tasks import Claim, Task


@storable
class Spot(NamedTuple):
    """A field's value or a table's cell, with its place in the file."""

    line: int
    start: int
    text: str
    padding: str = ""  # The side, "left" or "right", whose spaces keep a column's width.

    def replaced_by(self, text: str, path: str = "") -> Edit:
        """Returns the edit that replaces the spot's text."""
        return Edit(path, self.start, self.start + len(self.text.encode()), text.encode())


@storable
class Note(NamedTuple):
    """A remark about one line of a file."""

    line: int
    text: str
    detail: str = ""


@storable
class Boxes(NamedTuple):
    """A summary of the boxes under a slice, or in its own file."""

    total: int = 0
    open: int = 0
    criteria: int = 0
    first_doing: Note | None = None
    first_open: Note | None = None
    first_blocked: Note | None = None


@storable
class Slice(NamedTuple):
    """A slice as its phase file lists it."""

    number: str
    line: int
    mark: str
    title: str
    boxes: Boxes


@storable
class Checklist(NamedTuple):
    """What the rules need to know of a phase file or a slice file."""

    unreadable: Note | None = None
    title: str = ""
    status: Spot | None = None
    progress: Spot | None = None
    slices: tuple[Slice, ...] = ()
    boxes: Boxes = Boxes()
    claims: tuple[Claim, ...] = ()
    done_tasks_left_open: tuple[Note, ...] = ()
    done_criteria_left_open: tuple[Note, ...] = ()
    leftover_blocks: tuple[Note, ...] = ()
    unknown_marks: tuple[Note, ...] = ()
    links: tuple[Note, ...] = ()
    has_only_criteria: bool = False  # No box is a slice or a contract, or has a tag or a claim.
    says_blocked: bool = False  # By its status, in any markup.


@storable
class Row(NamedTuple):
    """A row of the table of phases in `index.md`."""

    line: int
    label: str
    number: str
    targets: tuple[str, ...]
    status: Spot | None
    progress: Spot | None


@storable
class Index(NamedTuple):
    """What the rules need to know of `index.md`."""

    unreadable: Note | None = None
    overall: Spot | None = None
    rows: tuple[Row, ...] = ()
    links: tuple[Note, ...] = ()


NUMBER = r"\d{1,9}(?:\.\d{1,9})?[a-z]?"  # Of a phase or a slice: 3, 03, 3.1 or 3a.


# What surrounds the name in "Slice 4: Rate limiting (M) ✅ 2026-04-09".
_AROUND_NAME = r"(?i)^slice\s+\S+?(?:\s*[:—–-]\s*|\s+|$)|\s*\([SML]\)|\W{0,20}✅.*"


@lru_cache(maxsize=1024)  # Each commit of a range asks again.
def name_of_slice(title: str) -> str:
    """Returns a slice's title without its number, its size and the date of its tick."""
    return re.sub(_AROUND_NAME, "", title).strip()


def plain_number(text: str) -> str:
    """Returns a number in lower case and without leading zeros: `3a` for `03A`."""
    digits = text.lower().lstrip("0")
    return digits if digits[:1].isdigit() else "0" + digits


# The readers import the Markdown library, which a cached parse never needs.


def parse_checklist(data: bytes) -> Checklist:
    checklist: Checklist = lazy.load("protocols.progress.checklist_reader:read_checklist")(data)
    return checklist


def parse_tasks(data: bytes) -> tuple[Task, ...]:
    tasks: tuple[Task, ...] = lazy.load("protocols.progress.checklist_reader:read_tasks")(data)
    return tasks


def parse_index(data: bytes) -> Index:
    index: Index = lazy.load("protocols.progress.index_reader:read_index")(data)
    return index
