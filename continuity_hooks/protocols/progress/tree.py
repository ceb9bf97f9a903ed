"""The whole progress tree: which files are phases and slices, and how they belong together."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import (
    NUMBER,
    Checklist,
    Index,
    Note,
    Row,
    Slice,
    parse_checklist,
    parse_index,
    plain_number,
)

_FILE_NAME = re.compile(
    rf"phase[-_ ]?({NUMBER})(?:[-_ ]slice[-_ ]?({NUMBER}))?([-_ ].*)?\.md", re.IGNORECASE
)


class Sheet(NamedTuple):
    """A phase file or a slice file, in its place."""

    path: str
    phase: str
    slice: str
    checklist: Checklist
    boxes_above: int = (
        0  # For a slice's own file: the tasks that the phase file has under that slice.
    )


class Progress(NamedTuple):
    index_path: str
    overview: Index | None  # What the index file says.
    rows: list[tuple[Row, Sheet | None]]
    phases: list[Sheet]
    slice_files: dict[tuple[str, str], Sheet]
    sheets: list[Sheet]
    flagged: list[Claim]  # Every `[!]`, well formed or not.

    @property
    def claims(self) -> list[Claim]:
        return [claim for claim in self.flagged if not claim.flaw]

    def slices(self) -> list[tuple[Sheet, Slice, Sheet | None]]:
        """Each slice, with its phase and its own file."""
        return [
            (phase, item, self.slice_files.get((phase.phase, item.number)))
            for phase in self.phases
            for item in phase.checklist.slices
        ]

    def unreadable(self) -> list[tuple[str, Note]]:
        notes = [(sheet.path, sheet.checklist.unreadable) for sheet in self.sheets]
        notes.append((self.index_path, self.overview.unreadable if self.overview else None))
        return [(path, note) for path, note in notes if note]


def load_progress(project: Project) -> Progress:
    tree, folder = project.tree, project.layout[PROGRESS_FOLDER]
    usual_index = f"{folder}/index.md"
    index_path = max(
        (p for p in tree.files(folder) if p.lower() == usual_index.lower()), default=usual_index
    )
    index = tree.parse(index_path, parse_index)
    rows = [
        (row, [link_target(index_path, t) for t in row.targets])
        for row in (index.rows if index else ())
    ]
    linked = {target for _, targets in rows for target in targets}

    def sheet(path: str, phase: str, number: str) -> Sheet:
        return Sheet(path, phase, number, tree.parse(path, parse_checklist) or Checklist())

    # A name with a suffix, such as phase-02-notes.md, counts only if the file above it links to it.
    phase_names = _named(tree.files(f"{folder}/phases"))
    phases = [
        sheet(p, n, "") for p, n, s, suffix in phase_names if not s and (not suffix or p in linked)
    ]
    slice_files: dict[tuple[str, str], Sheet] = {}
    boxes_above: Counter[tuple[str, str]] = Counter()
    for owner in phases:
        for item in owner.checklist.slices:
            boxes_above[owner.phase, item.number] += item.boxes.criteria
    linked = {
        link_target(phase.path, link.text) for phase in phases for link in phase.checklist.links
    }
    for path, phase, number, suffix in _named(tree.files(f"{folder}/slices")):
        if number and (phase, number) not in slice_files and (not suffix or path in linked):
            slice_files[phase, number] = sheet(path, phase, number)._replace(
                boxes_above=boxes_above[phase, number]
            )
    sheets = [*phases, *slice_files.values()]
    flagged = [
        claim._replace(path=s.path, address=address_of(claim.task, s))
        for s in sheets
        for claim in s.checklist.claims
    ]
    return Progress(
        index_path, index, _match_rows(rows, phases), phases, slice_files, sheets, flagged
    )


def link_target(source: str, link: str) -> str:
    """The path from the root that a link in the file `source` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link)).lstrip("/")


def _named(paths: list[str]) -> list[tuple[str, str, str, str]]:
    """Path, phase number, slice number and suffix, in the order of the numbers."""
    named = [
        (path, plain_number(match[1]), plain_number(match[2]) if match[2] else "", match[3] or "")
        for path in paths
        if (match := _FILE_NAME.fullmatch(posixpath.basename(path)))
    ]
    return sorted(named, key=lambda name: (_order(name[1]), _order(name[2]), name[3]))


def _order(number: str) -> tuple[float, str]:
    return float(number.rstrip("abcdefghijklmnopqrstuvwxyz") or 0), number


def _match_rows(
    rows: list[tuple[Row, list[str]]], phases: list[Sheet]
) -> list[tuple[Row, Sheet | None]]:
    by_path = {phase.path: phase for phase in phases}
    by_number = {phase.phase: phase for phase in reversed(phases)}
    matched = []
    for row, targets in rows:
        linked = [by_path[target] for target in targets if target in by_path]
        numbered = next(
            (phase for phase in linked if phase.phase == row.number), by_number.get(row.number)
        )
        phase = numbered if row.number else next(iter(linked), None)
        if phase or row.number:  # Any other row is a total or a remark.
            matched.append((row, phase))
    return matched


def address_of(task: Task, sheet: Sheet) -> str:
    """`PHASE.SLICE.TASK…`. The boxes of a slice's own file are numbered on from those in the phase file."""
    first, dot, rest = task.position.partition(".")
    first = first and str(int(first) + sheet.boxes_above)
    return ".".join(
        filter(None, (sheet.phase, task.slice or sheet.slice or "0", first + dot + rest))
    )
