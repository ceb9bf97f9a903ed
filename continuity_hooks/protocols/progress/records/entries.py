"""What the entries of blockers, patterns, decisions and session logs hold, and how they apply."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base.errors import Failure
from continuity_hooks.core.applied_entries import Fold
from continuity_hooks.core.entries import Entry, short_name_of
from continuity_hooks.protocols.progress.records import model as journal
from continuity_hooks.protocols.progress.records import session_log
from continuity_hooks.protocols.progress.records import writer as record_writer
from continuity_hooks.protocols.progress.records.model import (
    BLOCKER,
    DECISION,
    PATTERN,
    REVIEW,
    Record,
)
from continuity_hooks.protocols.progress.records.rules import FIELDS, confidence_of
from continuity_hooks.protocols.progress.records.writer import Resolution

# By the kind of record: the kind of entry that adds one, and the kind that follows one up.
ADDING = {BLOCKER: "blocker", PATTERN: "pattern", DECISION: "decision"}
FOLLOWING = {BLOCKER: "resolve", PATTERN: "apply", DECISION: "review"}
SESSION_KIND = "session"
# Beside these, an entry's fields have the names that they have in the record or the log.
TITLE = "title"
RECORD_ID = "record"
RESOLUTION = "Resolution"
LOG_NAME = "log"
_DERIVED = ("Confidence", "Original")  # No entry gets to say these.


def short_id_of(kind: str, entry: Entry) -> str:
    """Returns the id, such as BLK-k3f9, that an entry's record has until it gets a number."""
    return f"{kind}-{short_name_of(entry.id)}"


def fold_records(into: Fold, entries: Sequence[Entry]) -> None:
    """Applies the entries that add a record or follow one up.

    New records go first, since two machines' clocks need not agree on what came after them.
    """
    for kind in ADDING:
        for entry_kind, step in ((ADDING[kind], _add), (FOLLOWING[kind], _follow_up)):
            batch = [entry for entry in entries if entry.kind == entry_kind]
            batch = [entry for entry in batch if _is_whole(into, entry, kind)]
            try:
                if batch:
                    step(into, kind, batch)
            except Failure as failure:
                into.refuse_all(batch, failure.message)


def _is_whole(into: Fold, entry: Entry, kind: str) -> bool:
    """Tells whether an entry has every field that it needs, and refuses it if not."""
    wanted = [name for name in _wanted_fields(entry, kind) if name not in _DERIVED]
    missing = [name for name in wanted if not entry.fields.get(name, "").strip()]
    if missing:
        into.refuse(entry, f"it is damaged: it has no usable `{missing[0]}`")
    return not missing


def _wanted_fields(entry: Entry, kind: str) -> tuple[str, ...]:
    if entry.kind == ADDING[kind]:
        return (TITLE, *FIELDS[kind])
    if kind == BLOCKER:
        return (RECORD_ID, RESOLUTION)
    if kind == DECISION:
        return (RECORD_ID, *FIELDS[REVIEW])
    return (RECORD_ID,)


def _add(into: Fold, kind: str, entries: Sequence[Entry]) -> None:
    highest = max((record.number for record in journal.records_of(into.project, kind)), default=0)
    name_field = journal.SHORT_ID if into.is_final else journal.WAITING_AS
    records = []
    report = []
    for number, entry in enumerate(entries, highest + 1):
        record_id = f"{kind}-{number:03}"
        title = entry.fields[TITLE]
        record = record_writer.new_record(kind, record_id, title, entry.fields, entry.day)
        short_id = short_id_of(kind, entry)
        records.append(record._replace(fields={**record.fields, name_field: short_id}))
        report.append(f"{short_id} is {record_id}")
    into.write(record_writer.add_records(into.project, kind, records))
    into.report += report


def _follow_up(into: Fold, kind: str, entries: Sequence[Entry]) -> None:
    found = _with_records(into, kind, entries)
    if not found:
        return
    if kind == BLOCKER:
        _resolve(into, found)
    elif kind == PATTERN:
        _apply(into, found)
    else:
        _review(into, found)


def _with_records(into: Fold, kind: str, entries: Sequence[Entry]) -> list[tuple[Entry, Record]]:
    found = []
    for entry in entries:
        try:
            record = record_writer.find_record(into.project, kind, entry.fields[RECORD_ID])
        except Failure as failure:
            into.refuse(entry, failure.message)
        else:
            found.append((entry, record))
    return found


def _resolve(into: Fold, found: list[tuple[Entry, Record]]) -> None:
    """Resolves blockers. One that two branches resolve keeps what each of them says."""
    resolutions: dict[Record, Resolution] = {}
    for entry, record in found:
        text = entry.fields[RESOLUTION]
        earlier = resolutions.get(record)
        if earlier is None:
            resolutions[record] = Resolution(text, entry.day)
        elif text not in earlier.text:
            resolutions[record] = earlier._replace(text=f"{earlier.text}; {text}")
    into.write(record_writer.resolve_blockers(into.project, resolutions))


def _apply(into: Fold, found: list[tuple[Entry, Record]]) -> None:
    uses: dict[Record, int] = {}
    for entry, record in found:
        if confidence_of(record):
            uses[record] = uses.get(record, 0) + 1
        else:
            into.refuse(entry, f"{record.id} has no confidence to raise")
    into.write(record_writer.apply_patterns(into.project, uses))


def _review(into: Fold, found: list[tuple[Entry, Record]]) -> None:
    reviews = [record_writer.review_of(record, entry.fields, entry.day) for entry, record in found]
    into.write(record_writer.add_records(into.project, REVIEW, reviews))


def log_fields(name: str, sections: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Returns the fields of a session's entry: one for each section, with an item to a line."""
    fields = {LOG_NAME: name}
    for title, texts in sections.items():
        fields[title] = "\n".join(" ".join(text.split()) for text in texts)
    return fields


def fold_logs(into: Fold, entries: Sequence[Entry]) -> None:
    """Appends each session's entry to the log that it names."""
    by_path: dict[str, list[Entry]] = {}
    for entry in entries:
        name = entry.fields.get(LOG_NAME, "")
        path = f"{journal.sessions_folder(into.project)}/{name}"
        if session_log.is_log_name(name):
            by_path.setdefault(path, []).append(entry)
        else:
            into.refuse(entry, f"it is damaged: it has no usable `{LOG_NAME}`")
    files = {}
    for path, own in by_path.items():
        texts = [session_log.render_session(entry.day, _sections(entry)) for entry in own]
        try:
            files.update(session_log.append_sessions(into.project, path, texts))
        except Failure as failure:
            into.refuse_all(own, failure.message)
    into.write(files)


def _sections(entry: Entry) -> dict[str, list[str]]:
    return {title: entry.fields.get(title, "").splitlines() for title in journal.SESSION_SECTIONS}
