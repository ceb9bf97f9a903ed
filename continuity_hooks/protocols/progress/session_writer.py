"""The entry that closes a session: what changed between an earlier state of the project and now."""

import re
from collections.abc import Sequence

from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.writing import Page, bullets, inline
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.addresses import Place, places
from continuity_hooks.protocols.progress.position import resume_position
from continuity_hooks.protocols.progress.tree import load_progress


def slice_name(phase: str, number: str, title: str) -> str:
    """As the protocol cites one: `Phase 2, Slice 4 — Rate limiting`."""
    name = re.sub(
        r"(?i)^slice\s+\S+?(?:\s*[:—–-]\s*|\s+|$)|\s?(?:\([SML]\))?\W{0,20}✅.*|\s?\([SML]\)$",
        "",
        title,
    )
    return f"Phase {phase}, Slice {number}" + (f" — {name}" if name else "")


def name_of(place: Place) -> str:
    if not place.is_slice:
        return f"Task {place.address} — {place.task.title}"
    return slice_name(
        place.address.removesuffix(f".{place.task.slice}"), place.task.slice, place.task.title
    )


def close_session(
    then: Project, now: Project, path: str, today: str, goal: str, next_steps: Sequence[str]
) -> dict[str, bytes]:
    # Logs that are newer than `then`, such as one not yet committed, have reported some of it already.
    newer = (p for p in journal.log_paths(now) if now.tree.read(p) != then.tree.read(p))
    logged = {
        entry.text
        for p in newer
        for entry in (now.tree.parse(p, journal.parse_log) or journal.Log()).entries
    }
    old_patterns = {record.id for record in journal.records_of(then, journal.PATTERN)}
    patterns = [
        inline(r.heading)
        for r in journal.records_of(now, journal.PATTERN)
        if r.id not in old_patterns
    ]
    sections = (
        [
            f"Resumed from: {_position(then) or 'the start'}",
            *([f"Goal for session: {inline(goal)}"] if goal else []),
        ],
        [f"[x] {text}" for text in _accomplished(then, now) if plain(text) not in logged],
        [f"[ ] {text}" for text in _deferred(now)],
        [text for text in patterns if plain(text) not in logged],
        list(map(inline, next_steps))
        or [f"Resume at {place}" for place in [_position(now)] if place],
    )
    body = "".join(
        f"\n## {n}\n{bullets(texts or ['none'])}"
        for n, texts in zip(journal.SESSION_SECTIONS, sections, strict=True)
    )
    page = Page(path, now.tree.read(path) or b"")
    page.append(f"# Session: {today}\n{body}")
    return {path: page.data}


def _position(project: Project) -> str:
    position = resume_position(project.load(load_progress))
    return inline(slice_name(position.phase, position.slice, position.title)) if position else ""


def _accomplished(then: Project, now: Project) -> list[str]:
    def key(place: Place) -> tuple[str, str]:
        return place.slice_address, "" if place.is_slice else place.task.title

    old = {sheet.path: sheet.checklist for sheet in then.load(load_progress).sheets}
    changed = (
        sheet for sheet in now.load(load_progress).sheets if old.get(sheet.path) != sheet.checklist
    )
    paths = {
        sheet.path for sheet in changed if sheet.checklist.boxes.open < sheet.checklist.boxes.total
    }
    was_done = {key(place) for place in places(then, paths=paths) if place.task.mark == DONE}
    done: dict[tuple[str, str], Place] = {}
    for place in places(now, paths=paths):
        if (
            place.task.mark == DONE
            and key(place) not in was_done
            and not any(p.is_above(place) for p in done.values())
        ):
            done.setdefault(key(place), place)
    return [inline(name_of(place)) + " (complete)" * place.is_slice for place in done.values()]


def _deferred(project: Project) -> list[str]:
    blockers = [
        record for record in journal.records_of(project, journal.BLOCKER) if not record.is_resolved
    ]
    texts = []
    for phase, item, own in project.load(load_progress).slices():
        cites = re.compile(
            rf"(?i)phase\s+0*{re.escape(phase.phase)}\W+slice\s+0*{re.escape(item.number)}\b"
        ).match
        ids = [record.id for record in blockers if cites(record.value("slice"))]
        parts = [item.boxes, *([own.checklist.boxes] if own else [])]
        is_begun = item.mark == DOING or any(
            part.first_doing or part.open < part.total for part in parts
        )
        if item.mark != DONE and (ids or is_begun or item.mark == BLOCKED):
            reason = (
                f"blocked by {', '.join(ids)}"
                if ids
                else "blocked"
                if item.mark == BLOCKED
                else "in progress"
            )
            texts.append(f"{inline(slice_name(phase.phase, item.number, item.title))} ({reason})")
    return texts
