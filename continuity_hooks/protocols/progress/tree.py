"""The whole progress tree: which files are phases and slices, and how they belong together."""

import posixpath
import re
from collections import Counter

from continuity_hooks.base.light_typing import NamedTuple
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

# "phase-02.md", "phase-02-slice-03.md" or "phase-02-orders.md"
_FILE_NAME = re.compile(
    rf"phase[-_ ]?(?P<phase>{NUMBER})(?:[-_ ]slice[-_ ]?(?P<slice>{NUMBER}))?"
    r"(?P<suffix>[-_ ].*)?\.md",
    re.IGNORECASE,
)


class Sheet(NamedTuple):
    """A phase file or a slice file, with its path and its numbers."""

    path: str
    phase: str
    slice: str
    checklist: Checklist
    boxes_above: int = 0  # For a slice's own file: the slice's tasks in the phase file.

    @property
    def says_blocked(self) -> bool:
        return self.checklist.says_blocked


class Progress(NamedTuple):
    """The whole tree: the index, the phase files, the slice files and their claims."""

    index_path: str
    overview: Index | None  # What the index file says.
    rows: list[tuple[Row, Sheet | None]]
    phases: list[Sheet]
    slice_files: dict[tuple[str, str], Sheet]
    sheets: list[Sheet]
    flagged: list[Claim]  # Every `[!]`, well formed or not.

    @property
    def claims(self) -> list[Claim]:
        """Returns the claims that are well formed."""
        return [claim for claim in self.flagged if not claim.flaw]

    def slices(self) -> list[tuple[Sheet, Slice, Sheet | None]]:
        """Returns each slice, between its phase file and its own file, if it has one."""
        return [
            (phase, item, self.slice_files.get((phase.phase, item.number)))
            for phase in self.phases
            for item in phase.checklist.slices
        ]

    def unreadable(self) -> list[tuple[str, Note]]:
        """Returns the path of each file that cannot be read, and a note that says why."""
        notes = [(sheet.path, sheet.checklist.unreadable) for sheet in self.sheets]
        if self.overview:
            notes.append((self.index_path, self.overview.unreadable))
        return [(path, note) for path, note in notes if note]


def load_progress(project: Project) -> Progress:
    """Reads the index, the phase files and the slice files, and matches them up."""
    index_path = _index_path(project)
    index = project.tree.parse(index_path, parse_index)
    rows = index.rows if index else ()
    targets = [_targets_of(row, index_path) for row in rows]
    phases = _phase_sheets(project, linked=set().union(*targets))
    slice_files = _slice_sheets(project, phases)
    sheets = [*phases, *slice_files.values()]
    matched = _match_rows(rows, targets, phases)
    return Progress(index_path, index, matched, phases, slice_files, sheets, _flagged(sheets))


def _index_path(project: Project) -> str:
    """Returns the path of `index.md`, in whichever letter case its name is written."""
    folder = project.layout[PROGRESS_FOLDER]
    usual = f"{folder}/index.md"
    spellings = [path for path in project.tree.files(folder) if path.lower() == usual.lower()]
    return max(spellings, default=usual)


def _targets_of(row: Row, index_path: str) -> list[str]:
    return [link_target(index_path, link) for link in row.targets]


def _phase_sheets(project: Project, linked: set[str]) -> list[Sheet]:
    phases = []
    for path, phase, number in _numbered_files(project, "phases", linked):
        if not number:
            phases.append(Sheet(path, phase, "", _checklist(project, path)))
    return phases


def _slice_sheets(project: Project, phases: list[Sheet]) -> dict[tuple[str, str], Sheet]:
    boxes_above: Counter[tuple[str, str]] = Counter()
    linked: set[str] = set()
    for sheet in phases:
        for item in sheet.checklist.slices:
            boxes_above[sheet.phase, item.number] += item.boxes.criteria
        linked.update(link_target(sheet.path, link.text) for link in sheet.checklist.links)
    sheets: dict[tuple[str, str], Sheet] = {}
    for path, phase, number in _numbered_files(project, "slices", linked):
        key = (phase, number)
        if number and key not in sheets:
            sheets[key] = Sheet(path, phase, number, _checklist(project, path), boxes_above[key])
    return sheets


def _checklist(project: Project, path: str) -> Checklist:
    return project.tree.parse(path, parse_checklist) or Checklist()


def _flagged(sheets: list[Sheet]) -> list[Claim]:
    claims = []
    for sheet in sheets:
        for claim in sheet.checklist.claims:
            claims.append(claim._replace(path=sheet.path, address=address_of(claim.task, sheet)))
    return claims


def _numbered_files(
    project: Project, subfolder: str, linked: set[str]
) -> list[tuple[str, str, str]]:
    """Returns each file's path, phase number and slice number, in the order of the numbers.

    A name with a suffix, such as phase-02-notes.md, counts only if the file above links to it.
    """
    files = []
    sort_keys = {}
    for path in project.tree.files(f"{project.layout[PROGRESS_FOLDER]}/{subfolder}"):
        name = _FILE_NAME.fullmatch(posixpath.basename(path))
        if not name or (name["suffix"] and path not in linked):
            continue
        phase = plain_number(name["phase"])
        number = plain_number(name["slice"]) if name["slice"] else ""
        file = (path, phase, number)
        files.append(file)
        sort_keys[file] = (_order(phase), _order(number), name["suffix"] or "")
    return sorted(files, key=lambda file: sort_keys[file])


def link_target(source: str, link: str) -> str:
    """Returns the path, from the root, that a link in the file `source` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link)).lstrip("/")


def _order(number: str) -> tuple[float, str]:
    return float(number.rstrip("abcdefghijklmnopqrstuvwxyz") or 0), number


def _match_rows(
    rows: tuple[Row, ...], targets: list[list[str]], phases: list[Sheet]
) -> list[tuple[Row, Sheet | None]]:
    """Pairs each row of the index with its phase file, or with None.

    A row with no number and no file is a total or a remark, and is left out.
    """
    by_path = {phase.path: phase for phase in phases}
    by_number = {phase.phase: phase for phase in reversed(phases)}
    matched: list[tuple[Row, Sheet | None]] = []
    for row, paths in zip(rows, targets, strict=True):
        linked = [by_path[path] for path in paths if path in by_path]
        if row.number:
            linked = [phase for phase in linked if phase.phase == row.number]
        if linked:
            matched.append((row, linked[0]))
        elif row.number:
            matched.append((row, by_number.get(row.number)))
    return matched


def address_of(task: Task, sheet: Sheet) -> str:
    """Returns a task's address, `PHASE.SLICE.TASK…`.

    The tasks in a slice's own file are numbered on from its tasks in the phase file.
    """
    home = slice_address_of(task, sheet)
    if not task.position:
        return home
    first, dot, rest = task.position.partition(".")
    return f"{home}.{int(first) + sheet.boxes_above}{dot}{rest}"


def slice_address_of(task: Task, sheet: Sheet) -> str:
    """Returns the address of a task's slice. A task under no slice is in slice 0."""
    return address_for(sheet.phase, task.slice or sheet.slice or "0")


def address_for(*numbers: str) -> str:
    """Returns the address of a phase, or of a slice in it.

    Slice 2.1 of phase 1 is `1.2_1`, since `1.2.1` is a task of slice 2.
    """
    return ".".join([number.replace(".", "_") for number in numbers])


def unlisted_slice_files(project: Project) -> list[tuple[str, str]]:
    """Returns the path of each slice file that counts for nothing, and the reason."""
    progress = project.load(load_progress)
    listed = {(phase.phase, item.number) for phase, item, _ in progress.slices()}
    unreadable = {phase.phase for phase in progress.phases if phase.checklist.unreadable}
    folder = f"{project.layout[PROGRESS_FOLDER]}/slices"
    found = []
    for path in project.tree.files(folder):
        name = _FILE_NAME.fullmatch(posixpath.basename(path))
        if not name or not name["slice"]:
            continue
        phase = plain_number(name["phase"])
        number = plain_number(name["slice"])
        own = progress.slice_files.get((phase, number))
        if (phase, number) not in listed and phase not in unreadable:
            found.append((path, f"slice {number} has a file, but no line in phase {phase}"))
        elif own and own.path != path and not name["suffix"]:
            found.append((path, f"this file is not read, since slice {number} has {own.path}"))
    return found
