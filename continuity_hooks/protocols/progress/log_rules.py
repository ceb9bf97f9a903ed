"""Rules on how session logs change."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.journal import Log
from continuity_hooks.protocols.progress.journal_rules import SLICE_REFERENCE, slices_by_number
from continuity_hooks.protocols.progress.model import plain_number


def session_log_rewritten(change: Change) -> Iterator[Finding]:
    """Earlier text of a session log changed, or the log was deleted.

    A log is the record of what was believed at the time. Appending is fine, and so are changes of white space,
    moving the file whole, and repairing one that is unreadable.
    """

    def text(project: Project, path: str) -> bytes:
        return b"".join((project.tree.read(path) or b"").removeprefix(b"\xef\xbb\xbf").split())

    for path in change.paths:
        old = (
            change.before.tree.parse(path, journal.parse_log)
            if journal.is_log(change.before, path)
            else None
        )
        if not old or old.unreadable:
            continue
        is_conflicted = change.merge is not None and path in change.merge.conflicted
        earlier = [
            text(side, path)
            for side in (
                change.merge.parents if change.merge and is_conflicted else [change.before]
            )
        ]
        is_gone = not change.after.tree.is_file(path)
        homes = (
            [p for p in change.paths if posixpath.basename(p)[:10] == posixpath.basename(path)[:10]]
            if is_gone
            else [path]
        )
        if not any(
            text(change.after, home).startswith(version) for home in homes for version in earlier
        ):
            message = "the log was deleted" if is_gone else "earlier text of the log changed"
            if (new := change.after.tree.parse(path, journal.parse_log)) and new.unreadable:
                message = f"its earlier text can no longer be read: {new.unreadable.text}"
            yield Finding(
                path, None, message, f"{change.undo(path)}, and append the correction instead"
            )


def session_log_drift(change: Change) -> Iterator[Finding]:
    """A new entry of a session log reports a slice as complete, and its box is open.

    The next session believes the log. An entry reports that if it is ticked, and says `complete` or `done` or gives
    just the slice's name.
    """
    for path in (path for path in change.paths if journal.is_log(change.after, path)):
        old, new = (
            side.tree.parse(path, journal.parse_log) or Log()
            for side in (change.before, change.after)
        )
        for entry in new.entries:
            cited = re.match(SLICE_REFERENCE, entry.text) if entry.is_ticked else None
            item = cited and slices_by_number(change.after).get(
                (plain_number(cited[1]), plain_number(cited[2]))
            )
            if (
                not cited
                or not item
                or item.mark == DONE
                or any(entry.text == known.text for known in old.entries)
            ):
                continue
            rest = entry.text[cited.end() :].strip(" :—–-").lower()
            if rest in item.title.lower() or re.search(r"(?<!not )\b(completed?|done)\b", rest):
                message = f"it reports {cited[0]} as complete, but that slice is open"
                yield Finding(
                    path,
                    entry.line,
                    message,
                    "tick the slice if it is done; else list it under Deferred",
                )
