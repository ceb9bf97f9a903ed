"""Rules on the blockers, patterns, decisions and session logs."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import product

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import count
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.text import is_subsequence, split_bom
from continuity_hooks.protocols.progress.model import NUMBER, Slice, plain_number
from continuity_hooks.protocols.progress.records import model as journal
from continuity_hooks.protocols.progress.records.model import (
    BLOCKER,
    DECISION,
    LONGEST_VALUE,
    PATTERN,
    REVIEW,
    Log,
    LogEntry,
    Record,
    load_records,
)
from continuity_hooks.protocols.progress.tree import load_progress

CONCURRENCE = "Devil's Advocate concurrence"
FIELDS: dict[str, tuple[str, ...]] = {
    BLOCKER: ("Slice", "Impact", "Needs"),
    PATTERN: ("Type", "Confidence", "Context", "Pattern", "Source"),
    DECISION: (
        "Problem",
        "Guidelines checked",
        "Options considered",
        "Decision",
        "Philosopher reasoning",
        CONCURRENCE,
        "Upstream",
        "Downstream",
        "Reversibility",
    ),
    REVIEW: ("Original", "What changed", "Verdict", "Action"),
}
FIELDS_ONCE_RESOLVED = ("Resolution", "Resolved")
FEWEST_OPTIONS = 3
# Confidence is kept in millionths, since 0.7 + 0.1 is not 0.8 in binary.
FIRST_CONFIDENCE = 700_000
CONFIDENCE_STEP = 100_000
MOST_CONFIDENCE = 950_000
SLICE_REFERENCE = rf"(?i)phase\s+({NUMBER})\W+slice\s+({NUMBER})\b"  # "Phase 2, Slice 4"
_RECORD_REFERENCE = r"\b(BLK|PAT|DEC)-(\d{1,9})\b"
_POINTING_FIELDS = ("slice", "source", "original")
# "0.7", ",7" or "1", but not "7%".
_CONFIDENCE = r"(?P<units>\d?)[.,](?P<decimals>\d{1,20})|(?P<whole>\d)\b(?!%)"
_USES = r"(?i)applied:?\s*(\d{1,9})"  # "applied 3 times"
_BETWEEN_OPTIONS = r"(?i)[,;|]|\s(?:vs\.?|versus|or|/)\s"  # "this, that or the other"
# "(1)", "2.", "b)", "[3]" or "Option C"
_OPTION_LABEL = r"(?i)(?<!\S)(?:[(\[]?([1-9a-i])[.):\]](?!\d)|option ([1-9a-i])\b)"
_SAYS_COMPLETE = r"(?<!not )\b(completed?|done)\b"
# "I disagree: ...", "Not agreed" or "No, ...", unless it goes on to agree after all.
_DISSENT = (
    r"(?is)\W*(?:(?:i|we)\s+)?(?:(?:still|strongly)\s+)?"
    r"(?:disagree[sd]?\b|no\s*(?:[:,.]|$)"
    r"|(?:not|do(?:es)? not|do(?:es)?n['’]t|cannot|can['’]t)\s+(?:agree|concur))"
    r"(?!.*\b(?:(?:now|then|but|finally)\s+(?:i\s+)?(?:agree|concur)|agreed\s+(?:after|on|in)))"
)
_PLACEHOLDER = r"(?i)\W*(none|nothing|n/a)( ?yet)?\W*"  # "- none", of an empty section.


class Confidence(NamedTuple):
    """A pattern's confidence, in millionths, and how often the pattern was applied."""

    millionths: int
    uses: int


def confidence_of(record: Record) -> Confidence | None:
    """Returns a pattern's confidence, or None if it gives none. Uses default to one."""
    number = re.match(_CONFIDENCE, record.value("confidence"))
    if not number:
        return None
    units = number["units"] or number["whole"] or "0"
    decimals = number["decimals"] or ""
    millionths = round(float(f"{units}.{decimals}") * 1_000_000)  # 0.7999999999999999 is 0.8.
    uses = stated_uses(record)
    return Confidence(millionths, 1 if uses is None else uses)


def stated_uses(record: Record) -> int | None:
    """Returns how often a pattern was applied, or None if no copy of it says."""
    for copy in record.copies:
        uses = re.search(_USES, copy.value("confidence"))
        if uses:
            return int(uses[1])
    return None


def is_dissent(concurrence: str) -> bool:
    """Tells whether the second pass over a decision plainly says that it does not agree."""
    return re.match(_DISSENT, concurrence) is not None


def as_decimal(millionths: int) -> str:
    return f"{millionths / 1e6:g}"


def duplicate_record_id(state: State) -> Iterator[Finding]:
    """Two different records have the same id.

    A blocker, a pattern or a decision is cited by an id such as `BLK-001`, `PAT-001` or `DEC-001`.
    If two share it, a reference could mean either. The commands that add a record pick an id that
    no worktree or branch of the clone has used.

    A file may repeat a record, as generated pages do. The copies are read as one record, with the
    fields of them all. Copies have the same id and title, though the heading level, emphasis,
    letter case and date may differ. A copy may leave out one of the protocol's fields, or cut it
    short. If it gives that field another value, it is a different record.
    """
    first_lines: dict[tuple[str, str], int] = {}
    seen = set()
    for path, record in _records(state.project):
        if record.kind == REVIEW:  # A decision may be reviewed many times.
            continue
        first_line = first_lines.setdefault((record.id, record.title), record.line)
        if record.differs_in:
            message = f"{record.id} is used twice, with a different {', '.join(record.differs_in)}"
            advice = f"make it agree with line {first_line}, or give it the next free number"
            yield Finding(path, record.line, message, advice)
        elif record.id in seen:
            advice = "give one of them the next free number: continuity fix --stage"
            yield Finding(path, record.line, f"{record.id} is used twice", advice)
        seen.add(record.id)


def confidence_drift(state: State) -> Iterator[Finding]:
    """A pattern's confidence is higher than its use has earned.

    A pattern is a recorded lesson, and its confidence grows as it is applied. It may rise by at
    most 0.1 for each new application, and never above 0.95. `continuity pattern apply` does the
    arithmetic for you. A new pattern starts at 0.7, and one that starts higher gets a warning.
    """
    for path, record in _records(state.project):
        if record.kind != PATTERN:
            continue
        confidence = confidence_of(record)
        if confidence and confidence.millionths > MOST_CONFIDENCE:
            message = f"{record.id} has a confidence of {as_decimal(confidence.millionths)}"
            yield Finding(path, record.line, message, "0.95 is the most")


def confidence_jumped(change: Change) -> Iterator[Finding]:
    patterns = journal.records_of(change.after, PATTERN)
    earlier = _earlier_forms(patterns, journal.records_of(change.before, PATTERN))
    for path, record in _records(change.after):
        if record not in earlier:
            yield from _overconfident(change, path, record)
            continue
        old = confidence_of(earlier[record])
        new = confidence_of(record)
        if not old or not new:
            continue
        new_uses = new.uses - old.uses
        earned = old.millionths + CONFIDENCE_STEP * max(new_uses, 0)
        if earned < new.millionths <= MOST_CONFIDENCE:  # Above that, `confidence_drift` speaks.
            rise = f"from {as_decimal(old.millionths)} to {as_decimal(new.millionths)}"
            message = f"{record.id} rose {rise} for {new_uses} new uses"
            advice = f"put it back, then for each use: continuity pattern apply {record.id}"
            yield Finding(path, record.line, message, advice)


def _overconfident(change: Change, path: str, record: Record) -> Iterator[Finding]:
    new = confidence_of(record)
    if record.kind != PATTERN or not new or not change.is_after_adoption:
        return
    earned = FIRST_CONFIDENCE + CONFIDENCE_STEP * max(new.uses - 1, 0)
    if earned < new.millionths <= MOST_CONFIDENCE:
        start = as_decimal(new.millionths)
        message = f"{record.id} is new, and has {start} after {count(new.uses, 'use')}"
        advice = f"write {as_decimal(earned)}; it rises with: continuity pattern apply {record.id}"
        yield Finding(path, record.line, message, advice).as_warning()


def _earlier_forms(patterns: list[Record], older: list[Record]) -> dict[Record, Record]:
    """Maps each pattern to what it was before the change.

    Where several share an id, the most alike are paired first.
    """
    likenesses: tuple[Callable[[Record], object], ...] = (
        lambda record: (record.id, record.title, confidence_of(record)),
        lambda record: (record.id, record.title),
        lambda record: (record.id, confidence_of(record)),
        lambda record: record.id,
    )
    forms: dict[Record, Record] = {}
    for likeness in likenesses:
        taken = set(forms.values())
        free: dict[object, list[Record]] = {}
        for old in older:
            if old not in taken:
                free.setdefault(likeness(old), []).append(old)
        for pattern in patterns:
            if pattern not in forms and free.get(likeness(pattern)):
                forms[pattern] = free[likeness(pattern)].pop(0)
    # A copy that was edited alone has parted from the others, and shares their earlier form.
    by_title = {(old.id, old.title): old for old in older}
    for pattern in patterns:
        if (pattern.id, pattern.title) in by_title:
            forms.setdefault(pattern, by_title[pattern.id, pattern.title])
    return forms


def malformed_record(state: State) -> Iterator[Finding]:
    """A record or a session log lacks a field, or a decision has under three options.

    The records are blockers, patterns, decisions and reviews of decisions. One of a decision's
    fields is the Devil's Advocate's concurrence, which says whether a critical second look agreed.
    If it says that it did not, the decision is not settled yet.

    A commit is judged only on the logs that it changes. `continuity check --all` judges every log.
    """
    for path, records in state.project.load(load_records).items():
        if records.unreadable:
            note = records.unreadable
            yield Finding(path, note.line, note.text, "repair it by hand")
    for path, record in _records(state.project):
        yield from _faults_of_record(path, record)
    for path, log in _logs(state):
        yield from _faults_of_log(path, log)


def _faults_of_record(path: str, record: Record) -> Iterator[Finding]:
    wanted = FIELDS[record.kind]
    if record.kind == BLOCKER and record.is_resolved:
        wanted = FIELDS_ONCE_RESOLVED
    missing = [name for name in wanted if not record.field(_first_word(name))]
    if missing:
        message = f"{record.id} has no {', '.join(missing)}"
        yield Finding(path, record.line, message, "add each as `- **Name**: text`")
    if record.kind == DECISION and is_dissent(record.value(_first_word(CONCURRENCE))):
        message = f"{record.id} is recorded, although its second pass does not agree"
        yield Finding(path, record.line, message, "repeat both: continuity decision template")
    options = record.value("options")
    is_read_whole = len(options) < LONGEST_VALUE
    if is_read_whole and 0 < _count_options(options) < FEWEST_OPTIONS:
        message = f"{record.id} weighs fewer than three options"
        yield Finding(path, record.line, message, "see: continuity decision template")


def _count_options(text: str) -> int:
    """Counts the options that a decision lists.

    If the text starts with a label such as "(1)", the labels are counted, since an option may then
    hold commas.
    """
    labels = {bare or worded for bare, worded in re.findall(_OPTION_LABEL, text.lower())}
    if len(labels) > 1 and re.match(_OPTION_LABEL, text):
        return len(labels)
    parts = [part for part in re.split(_BETWEEN_OPTIONS, text) if re.search(r"\w", part)]
    return max(len(labels), len(parts))


def _faults_of_log(path: str, log: Log) -> Iterator[Finding]:
    if log.unreadable:
        yield Finding(path, log.unreadable.line, log.unreadable.text, "repair it by hand")
        return
    missing = []
    for name in journal.SESSION_SECTIONS:
        if not any(_first_word(name) in section for section in log.sections):
            missing.append(name)
    if missing:
        message = f"the log has no {', '.join(missing)}"
        yield Finding(path, None, message, "`continuity session close` writes them all")


def _first_word(name: str) -> str:
    """Returns a name's first word in lower case, so that `Options` matches a longer name."""
    return name.split()[0].lower()


def dangling_reference(state: State) -> Iterator[Finding]:
    """A record or a session log cites an id or a slice that does not exist.

    An id is one such as `BLK-001`, `PAT-001` or `DEC-001`, and a slice is cited as `Phase N, Slice
    M`.

    In a record, only the fields that point somewhere are read: `Slice`, `Source` and `Original`. In
    a log, the section Next Session may speak of things that do not exist yet.
    """
    ids: set[str] = set()
    for records in state.project.load(load_records).values():
        ids.update(record._replace(spelling="").id for record in records.entries)
    slices = slices_by_number(state.project)
    advice = "correct the reference, or add what it names"
    for path, line, text in _citing_texts(state):
        missing = sorted(_cited_ids(text) - ids)
        for phase, number in sorted(_cited_slices(text) - slices.keys()):
            missing.append(f"Phase {phase}, Slice {number}")
        for name in missing:
            yield Finding(path, line, f"{name} does not exist", advice)


def _citing_texts(state: State) -> Iterator[tuple[str, int, str]]:
    """Yields the path, line and text of each place that may hold a reference."""
    for path, record in _records(state.project):
        if record.kind == REVIEW:
            yield path, record.line, f"DEC-{record.number}"
        for field in record.fields:
            if field.name in _POINTING_FIELDS:
                yield path, field.line, field.value
    for path, log in _logs(state):
        for entry in log.entries:
            if not entry.section.startswith("next"):
                yield path, entry.line, entry.text


def _cited_ids(text: str) -> set[str]:
    return {f"{kind}-{int(number):03}" for kind, number in re.findall(_RECORD_REFERENCE, text)}


def _cited_slices(text: str) -> set[tuple[str, str]]:
    cited = re.findall(SLICE_REFERENCE, text)
    return {(plain_number(phase), plain_number(number)) for phase, number in cited}


def _records(project: Project) -> Iterator[tuple[str, Record]]:
    """Yields each record that is in the protocol's format, with its path.

    Another tool's records follow that tool's format, so they are not judged.
    """
    for path, records in project.load(load_records).items():
        for record in records.entries:
            if not record.spelling:
                yield path, record


def _logs(state: State) -> Iterator[tuple[str, Log]]:
    project = state.project
    paths = journal.log_paths(project) if state.changed is None else state.changed
    for path in paths:
        if not journal.is_log(project, path):
            continue
        log = project.tree.parse(path, journal.parse_log)
        if log:
            yield path, log


def slices_by_number(project: Project) -> dict[tuple[str, str], Slice]:
    """Returns every slice, by its phase's number and its own."""
    slices = project.load(load_progress).slices()
    return {(phase.phase, item.number): item for phase, item, _own_file in slices}


def session_log_rewritten(change: Change) -> Iterator[Finding]:
    """A commit changes the earlier text of a session log, or deletes the log.

    A log records what was believed at the time, so it only grows. You may still:

    - add lines at the end or under a heading, where they may replace a `none`;
    - change white space;
    - move the file whole;
    - repair a log that cannot be read.
    """
    for path in change.paths:
        if not journal.is_log(change.before, path):
            continue
        old = change.before.tree.parse(path, journal.parse_log)
        if not old or old.unreadable or _keeps_earlier_text(change, path):
            continue
        advice = f"{change.undo(path)}, and append the correction instead"
        yield Finding(path, None, _what_became_of(change.after, path), advice)


def _keeps_earlier_text(change: Change, path: str) -> bool:
    sides = [change.before]
    if change.merge and change.is_conflicted(path):
        sides = list(change.merge.parents)
    homes = [path]
    if not change.after.tree.is_file(path):  # It may have moved.
        homes = [other for other in change.paths if _day_of(other) == _day_of(path)]
    return any(_only_grew(side, path, change.after, home) for side, home in product(sides, homes))


def _only_grew(before: Project, path: str, after: Project, home: str) -> bool:
    if _without_spacing(after, home).startswith(_without_spacing(before, path)):
        return True
    # The entries count too, since a new line that opens a comment would hide those below it.
    keeps_entries = is_subsequence(_entries(before, path), _entries(after, home))
    return keeps_entries and is_subsequence(_lines(before, path), _lines(after, home))


def _entries(project: Project, path: str) -> list[str]:
    log = project.tree.parse(path, journal.parse_log) or Log()
    return _without_placeholders([entry.text for entry in log.entries])


def _lines(project: Project, path: str) -> list[str]:
    text = (project.tree.read(path) or b"").decode("utf-8-sig", "replace")
    return _without_placeholders(["".join(line.split()) for line in text.splitlines()])


def _without_placeholders(texts: list[str]) -> list[str]:
    return [text for text in texts if text and not re.fullmatch(_PLACEHOLDER, text)]


def _without_spacing(project: Project, path: str) -> bytes:
    _, text = split_bom(project.tree.read(path) or b"")
    return b"".join(text.split())


def _day_of(path: str) -> str:
    return posixpath.basename(path)[: len("YYYY-MM-DD")]


def _what_became_of(project: Project, path: str) -> str:
    log = project.tree.parse(path, journal.parse_log)
    if log and log.unreadable:
        return f"its earlier text can no longer be read: {log.unreadable.text}"
    if project.tree.is_file(path):
        return "earlier text of the log changed"
    return "the log was deleted"


def session_log_drift(change: Change) -> Iterator[Finding]:
    """A session log newly reports a slice as complete, but the slice's box is open.

    The next session would believe the log. A line of the log counts as such a report if it is
    ticked, and either says `complete` or `done`, or gives just the slice's name.
    """
    advice = "tick the slice if it is done; else list it under Deferred"
    for path in change.paths:
        if not journal.is_log(change.after, path):
            continue
        for entry in _new_entries(change, path):
            name = _open_slice_reported(change.after, entry)
            if name:
                message = f"it reports {name} as complete, but that slice is open"
                yield Finding(path, entry.line, message, advice)


def _new_entries(change: Change, path: str) -> list[LogEntry]:
    old = change.before.tree.parse(path, journal.parse_log) or Log()
    new = change.after.tree.parse(path, journal.parse_log) or Log()
    known = {entry.text for entry in old.entries}
    return [entry for entry in new.entries if entry.text not in known]


def _open_slice_reported(project: Project, entry: LogEntry) -> str | None:
    """Returns the open slice that an entry reports as complete, as the entry names it."""
    cited = re.match(SLICE_REFERENCE, entry.text)
    if not entry.is_ticked or not cited:
        return None
    phase, number = map(plain_number, cited.groups())
    item = slices_by_number(project).get((phase, number))
    if not item or item.mark == DONE:
        return None
    rest = entry.text[cited.end() :].strip(" :—–-").lower()
    if rest in item.title.lower() or re.search(_SAYS_COMPLETE, rest):
        return cited[0]
    return None
