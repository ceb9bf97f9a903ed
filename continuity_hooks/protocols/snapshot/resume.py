"""What a paused session left in the snapshot, for `resume` and for the next agent that stops."""

import re

from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Ending, Reader, Row, Section
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.markdown_writer import Page
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import load_snapshot

# What `pause` works out by itself. `resume` has the same facts, and newer.
_WRITTEN_BY_PAUSE = rb"(?s)<!-- written by continuity pause.*?<!-- end -->"
_BULLET = r"^\s*(?:[-*+]|\d+[.)])\s+"
_NOTHING = ("", "none", "null", "~", "nothing", "n/a")
_NO_REVIEW = r"(?i)cycle: 0\b|convergence mode: standard$|outstanding issues: (none|0)$"
_WORK_TITLES = (
    "In-progress work",
    "In progress work",
    "Work in progress",
    "In progress",
    "In-progress",
    "WIP",
)
_MOST_LINES = 20


def paused_section(reader: Reader) -> Section | None:
    """Returns the phase, the wave, the review and the work at which the last session stopped."""
    project = reader.project
    front = project.load(load_snapshot)
    if not _data(project):
        return None
    phase, wave = (_stated(front.text(key)) for key in ("phase", "wave"))
    if phase == "0" and b"Phase 0" not in _data(project):
        phase = ""  # A new snapshot starts with it.
    place = [f"{name} {value}" for name, value in (("phase", phase), ("wave", wave)) if value]
    described = "" if phase else " ".join(_own_lines(project, "Current phase"))
    if described:
        place.insert(0, described)
    review = _own_lines(project, "Review cycle state")
    if all(re.match(_NO_REVIEW, line) for line in review):
        review = []
    work = next(filter(None, (_own_lines(project, title) for title in _WORK_TITLES)), [])
    rows = [
        Row("Paused in", [", ".join(place)] if place else []),
        Row("Review", ["; ".join(review)] if review else []),
        Row("In progress", work, most_lines=4),
    ]
    fields = {
        "phase": phase or described or None,
        "wave": wave or None,
        "review": review,
        "in_progress": work,
    }
    return Section(rows, fields)


def old_next_actions(reader: Reader, ending: Ending) -> str:
    """Returns a reminder if a session has changed code, and not the actions that it was left."""
    if not ending.code or ending.is_worker or reader.config.has_pull_requests:
        return ""
    actions = _own_lines(reader.project, "Next actions")
    if not actions or actions != _own_lines(ending.earlier, "Next actions"):
        return ""
    return (
        "The next actions in the snapshot are older than your work. "
        "If they no longer hold: continuity pause --next 'TEXT' --commit."
    )


def _stated(text: str) -> str:
    return "" if text.strip().lower() in _NOTHING else text.strip()


def _data(project: Project) -> bytes:
    return project.tree.read(project.layout[STATE_FILE]) or b""


def _own_lines(project: Project, title: str) -> list[str]:
    """Returns the lines of a section that someone wrote, or gave to `pause`, as plain text."""
    page = Page(project.layout[STATE_FILE], re.sub(_WRITTEN_BY_PAUSE, b"", _data(project)))
    span = page.section(title, nested=True)
    if span is None:
        return []
    lines = [line.text for line in page.document().lines if span[0] <= line.number < span[1]]
    texts = [_stated(plain(re.sub(_BULLET, "", line).lstrip("# "))) for line in lines]
    return [text for text in texts if text][:_MOST_LINES]
