"""Entries: ticks and records that wait in the inbox, each in a file of its own."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.anchors import Anchor, anchor_fields, read_anchor
from continuity_hooks.core.declaration import INBOX as INBOX
from continuity_hooks.core.model import Project
from continuity_hooks.core.stored import Unusable, read_stored, render_stored

FOLDED = f"{INBOX}/folded"  # The ids of the entries that `sync` has applied, one to a line.
DONE_KIND = "done"
NOTE_KIND = "note"
NOTE_TEXT = "text"  # The field of a note.
DAY = "day"  # A field of every entry: its author's local date.
RESULT = "result"  # A field of a tick, if the verification ran: such as "exit 0: 12 passed".
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = rf"{_DATE}T[\d:.]+Z"
_NAME = r"[\w.-]+"  # So that it is one word in the list of folded entries.


class Entry(NamedTuple):
    """A tick or a record that waits in the inbox."""

    id: str  # Its file's name without `.json`: TIME-KIND-RANDOM, as in 20260302T091500Z-done-k3f9x2
    kind: str
    time: str  # In UTC, as 2026-03-02T09:15:00.123456Z. Entries apply in this order.
    by: str
    task: Anchor | None = None
    claim: str = ""  # For a tick: the id of the task's claim, and that claim's branch.
    branch: str = ""
    fields: Mapping[str, str] = {}

    @property
    def day(self) -> str:
        return self.fields.get(DAY) or self.time.partition("T")[0]


def short_name_of(entry_id: str) -> str:
    """Returns the short name, such as `k3f9`, that a record has until it gets a number."""
    return entry_id.rpartition("-")[2][:4].lower()


def entry_path(entry_id: str) -> str:
    return f"{INBOX}/{entry_id}.json"


def entry_id_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".json")


def is_entry(path: str) -> bool:
    return posixpath.dirname(path) == INBOX and path.endswith(".json")


def is_tick(path: str) -> bool:
    """Tells whether a path is a tick's entry. It goes by the name, so no file is read."""
    return is_entry(path) and f"-{DONE_KIND}-" in entry_id_of(path)


@cache  # Each commit of a range has nearly the same entries as the one before.
def read_entry(path: str, data: bytes) -> Entry:
    """Parses an entry's file. Raises `Unusable` if it is damaged or too new."""
    stored = read_stored(data)
    fields = stored.part("fields")
    entry = Entry(
        id=entry_id_of(path),
        kind=stored.text("kind"),
        time=stored.text("time"),
        by=stored.text("by"),
        task=read_anchor(stored.part("task")) if stored.has("task") else None,
        claim=stored.text("claim"),
        branch=stored.text("branch"),
        fields={name: fields.text(name) for name in fields.values},
    )
    if is_tick(path) != (entry.kind == DONE_KIND):
        raise Unusable("it is damaged: its name and its `kind` disagree")
    if not re.fullmatch(_TIME, entry.time) or not re.fullmatch(_DATE, entry.day):
        raise Unusable("it is damaged: it has no usable `time`")
    if not re.fullmatch(_NAME, entry.id):
        raise Unusable("it is damaged: its name is not an entry's")
    return entry


def render_entry(entry: Entry) -> bytes:
    values = entry._asdict()
    del values["id"]
    values["task"] = anchor_fields(entry.task) if entry.task else None
    return render_stored(values)


def folded_ids(project: Project) -> frozenset[str]:
    """Returns the ids of the entries that `sync` has applied."""
    data = project.tree.read(FOLDED) or b""
    return frozenset(data.decode("utf-8-sig", "replace").split())


def waiting_paths(project: Project) -> list[str]:
    """Returns the paths of the entries that have not been applied yet.

    An applied entry is left out even if a stacked branch brings its file back.
    """
    folded = project.load(folded_ids)
    paths = filter(is_entry, project.tree.files(INBOX))
    return [path for path in paths if entry_id_of(path) not in folded]


def read_entries(project: Project, paths: Sequence[str]) -> tuple[list[Entry], dict[str, str]]:
    """Returns the entries in the order in which they apply, and the unreadable ones' faults.

    The faults are by path.
    """
    entries = []
    faults = {}
    for path in paths:
        data = project.tree.read(path)
        if data is None:
            continue
        try:
            entries.append(read_entry(path, data))
        except Unusable as fault:
            faults[path] = str(fault)
    return sorted(entries, key=lambda entry: (entry.time, entry.id)), faults


def readable_entries(project: Project, paths: Sequence[str]) -> list[Entry]:
    """Returns the entries at `paths`, skipping unreadable ones, which a rule reports."""
    entries, _faults = read_entries(project, paths)
    return entries


def waiting_entries(project: Project) -> list[Entry]:
    return readable_entries(project, waiting_paths(project))


def waiting_ticks(project: Project) -> list[Entry]:
    return readable_entries(project, list(filter(is_tick, waiting_paths(project))))
