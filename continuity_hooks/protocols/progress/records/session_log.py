"""The entry that closes a session: what changed since an earlier state of the project."""

import re
from collections.abc import Mapping, Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.markdown_writer import Page, bullets, inline
from continuity_hooks.protocols.progress.addresses import tree_items
from continuity_hooks.protocols.progress.model import name_of_slice
from continuity_hooks.protocols.progress.position import resume_position
from continuity_hooks.protocols.progress.records import model as journal
from continuity_hooks.protocols.progress.tree import load_progress

_LOG_NAME = r"\d{4}-\d\d-\d\d[\w-]{0,61}\.md"  # As `session close` names one.
_BOXES = {"Accomplished": "[x] ", "Deferred": "[ ] "}


def slice_name(phase: str, number: str, title: str) -> str:
    """Returns a slice's name as the protocol cites it: `Phase 2, Slice 4 — Rate limiting`."""
    reference = f"Phase {phase}, Slice {number}"
    name = name_of_slice(title)
    return f"{reference} — {name}" if name else reference


def name_of(item: Item) -> str:
    """Returns the name by which a log or a record cites a slice or a task."""
    if not item.is_group:
        return f"Task {item.address} — {item.task.title}"
    phase, _, _ = item.address.partition(".")
    return slice_name(phase.replace("_", "."), item.task.slice, item.task.title)


def is_log_name(name: str) -> bool:
    """Tells whether a file name is one that `session close` could give a log."""
    return bool(re.fullmatch(_LOG_NAME, name))


def session_sections(
    then: Project, now: Project, goal: str, next_steps: Sequence[str], ticked: Sequence[Item] = ()
) -> dict[str, list[str]]:
    """Returns the items of each section of a log, for the work between `then` and `now`.

    `ticked` are the tasks of lists that were finished. No text is made safe for Markdown yet.
    """
    logged = _logged_since(then, now)
    context = [f"Resumed from: {_position(then) or 'the start'}"]
    if goal:
        context.append(f"Goal for session: {goal}")
    finished = [*_accomplished(then, now), *map(name_of, ticked)]
    accomplished = [text for text in finished if plain(inline(text)) not in logged]
    learned = [text for text in _new_patterns(then, now) if plain(inline(text)) not in logged]
    sections = (context, accomplished, _deferred(now), learned, _next_steps(now, next_steps))
    return dict(zip(journal.SESSION_SECTIONS, sections, strict=True))


def render_session(today: str, sections: Mapping[str, Sequence[str]]) -> str:
    """Returns one session as Markdown, with "none" in each empty section."""
    session = f"# Session: {today}\n"
    for title, texts in sections.items():
        items = [_BOXES.get(title, "") + inline(text) for text in texts]
        session += f"\n## {title}\n{bullets(items or ['none'])}"
    return session


def append_sessions(project: Project, path: str, sessions: Sequence[str]) -> dict[str, bytes]:
    """Returns the log at a path, with these rendered sessions added at its end."""
    page = Page(path, project.tree.read(path) or b"")
    page.append("\n".join(sessions))
    return {path: page.data}


def _logged_since(then: Project, now: Project) -> set[str]:
    """Returns what newer logs, such as one that is not yet committed, already report."""
    texts: set[str] = set()
    for path in journal.log_paths(now):
        if now.tree.read(path) != then.tree.read(path):
            log = now.tree.parse(path, journal.parse_log) or journal.Log()
            texts.update(entry.text for entry in log.entries)
    return texts


def _new_patterns(then: Project, now: Project) -> list[str]:
    # A pattern that has got its number since is not a new one.
    known = {record.short_id or record.id for record in journal.records_of(then, journal.PATTERN)}
    patterns = journal.records_of(now, journal.PATTERN)
    return [record.heading for record in patterns if (record.short_id or record.id) not in known]


def _next_steps(project: Project, given: Sequence[str]) -> list[str]:
    if given:
        return list(given)
    position = _position(project)
    return [f"Resume at {position}"] if position else []


def _position(project: Project) -> str:
    position = resume_position(project.load(load_progress))
    return slice_name(position.phase, position.slice, position.title) if position else ""


def _accomplished(then: Project, now: Project) -> list[str]:
    paths = _changed_sheets_with_ticks(then, now)
    was_done = {_identity(item) for item in tree_items(then, paths=paths) if item.task.mark == DONE}
    done: dict[tuple[str, str], Item] = {}
    for item in tree_items(now, paths=paths):
        if item.task.mark != DONE or _identity(item) in was_done:
            continue
        if not any(listed.is_above(item) for listed in done.values()):
            done.setdefault(_identity(item), item)
    return [_as_accomplished(item) for item in done.values()]


def _changed_sheets_with_ticks(then: Project, now: Project) -> set[str]:
    old = {sheet.path: sheet.checklist for sheet in then.load(load_progress).sheets}
    paths = set()
    for sheet in now.load(load_progress).sheets:
        boxes = sheet.checklist.boxes
        if old.get(sheet.path) != sheet.checklist and boxes.open < boxes.total:
            paths.add(sheet.path)
    return paths


def _identity(item: Item) -> tuple[str, str]:
    """Returns a key for an item that uses a task's title, and not its address.

    The address shifts when a task is added above it.
    """
    title = "" if item.is_group else item.task.title
    return item.slice_address, title


def _as_accomplished(item: Item) -> str:
    name = name_of(item)
    return f"{name} (complete)" if item.is_group else name


def _deferred(project: Project) -> list[str]:
    records = journal.records_of(project, journal.BLOCKER)
    blockers = [record for record in records if not record.is_resolved]
    texts = []
    for phase, item, own_file in project.load(load_progress).slices():
        if item.mark == DONE:
            continue
        boxes = [item.boxes]
        if own_file:
            boxes.append(own_file.checklist.boxes)
        is_begun = any(part.first_doing or part.open < part.total for part in boxes)
        ids = _ids_blocking(blockers, phase.phase, item.number)
        if ids:
            reason = f"blocked by {', '.join(ids)}"
        elif item.mark == BLOCKED:
            reason = "blocked"
        elif item.mark == DOING or is_begun:
            reason = "in progress"
        else:
            continue
        name = slice_name(phase.phase, item.number, item.title)
        texts.append(f"{name} ({reason})")
    for record in blockers:
        if record.value("slice").startswith("Task "):  # As `name_of` cites one of a list.
            texts.append(f"{record.value('slice')} (blocked by {record.id})")
    return texts


def _ids_blocking(blockers: Sequence[journal.Record], phase: str, number: str) -> list[str]:
    # Slice 2 is neither 2a nor 2.5.
    this_slice = rf"(?i)phase\s+0*{re.escape(phase)}\W+slice\s+0*{re.escape(number)}(?!\w|\.\d)"
    return [record.id for record in blockers if re.match(this_slice, record.value("slice"))]
