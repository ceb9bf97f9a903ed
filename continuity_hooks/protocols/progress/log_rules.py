"""Rules on how session logs change."""

import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import product

from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.formats.subsequence import is_within
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.journal import Log, LogEntry
from continuity_hooks.protocols.progress.journal_rules import SLICE_REFERENCE, slices_by_number
from continuity_hooks.protocols.progress.model import plain_number

_SAYS_COMPLETE = r"(?<!not )\b(completed?|done)\b"
_PLACEHOLDER = r"(?i)\W*(none|nothing|n/a)( ?yet)?\W*"  # "- none", of an empty section.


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
    keeps_entries = is_within(_entries(before, path), _entries(after, home))
    return keeps_entries and is_within(_lines(before, path), _lines(after, home))


def _entries(project: Project, path: str) -> list[str]:
    log = project.tree.parse(path, journal.parse_log) or Log()
    return _without_placeholders([entry.text for entry in log.entries])


def _lines(project: Project, path: str) -> list[str]:
    text = (project.tree.read(path) or b"").decode("utf-8-sig", "replace")
    return _without_placeholders(["".join(line.split()) for line in text.splitlines()])


def _without_placeholders(texts: list[str]) -> list[str]:
    return [text for text in texts if text and not re.fullmatch(_PLACEHOLDER, text)]


def _without_spacing(project: Project, path: str) -> bytes:
    data = project.tree.read(path) or b""
    return b"".join(data.removeprefix(BOM_UTF8).split())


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
    """The open slice that an entry reports as complete, as the entry names it."""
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
