"""Entries: ticks and records that wait in the inbox, each in a file of its own."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from continuity_hooks.core.anchors import Anchor, anchor_fields, read_anchor
from continuity_hooks.core.model import Project
from continuity_hooks.core.stored import Unusable, read_stored, render_stored

INBOX = ".continuity/inbox"
FOLDED = f"{INBOX}/folded"  # The ids of the entries that `sync` has applied, one to a line.
DONE_KIND = "done"


class Entry(NamedTuple):
    id: str  # Its file's name without `.json`: TIME-KIND-RANDOM, as in 20260302T091500Z-done-k3f9x2
    kind: str
    time: str  # In UTC, as 2026-03-02T09:15:00.123456Z. Entries apply in this order.
    by: str
    task: Anchor | None = None
    claim: str = ""  # For a tick: the id of the task's claim, and that claim's branch.
    branch: str = ""
    fields: Mapping[str, str] = {}


def entry_path(entry_id: str) -> str:
    return f"{INBOX}/{entry_id}.json"


def entry_id_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".json")


def is_entry(path: str) -> bool:
    return posixpath.dirname(path) == INBOX and path.endswith(".json")


def is_tick(path: str) -> bool:
    """The name says so, which spares a reader of ticks all the other entries."""
    return is_entry(path) and f"-{DONE_KIND}-" in entry_id_of(path)


def read_entry(path: str, data: bytes) -> Entry:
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
    return entry


def render_entry(entry: Entry) -> bytes:
    values = entry._asdict()
    del values["id"]
    values["task"] = anchor_fields(entry.task) if entry.task else None
    return render_stored(values)


def folded_ids(project: Project) -> frozenset[str]:
    data = project.tree.read(FOLDED) or b""
    return frozenset(data.decode("utf-8-sig", "replace").split())


def waiting_paths(project: Project) -> list[str]:
    """An entry that is folded already changes nothing, even if a stacked branch brings it back."""
    folded = project.load(folded_ids)
    paths = filter(is_entry, project.tree.files(INBOX))
    return [path for path in paths if entry_id_of(path) not in folded]


def readable_entries(project: Project, paths: list[str]) -> list[Entry]:
    """In the order in which they apply. A rule reports those that cannot be read."""
    entries = []
    for path in paths:
        try:
            entries.append(read_entry(path, project.tree.read(path) or b""))
        except Unusable:
            continue
    return sorted(entries, key=lambda entry: (entry.time, entry.id))


def waiting_ticks(project: Project) -> list[Entry]:
    return readable_entries(project, list(filter(is_tick, waiting_paths(project))))
