"""Brings the progress tree up to a plan. It only adds, so every tick and claim stays in place."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.core.model import Edit, Project, apply_edits
from continuity_hooks.core.tasks import DOING, DONE, OPEN
from continuity_hooks.formats.markdown import Item, Table, header_of, without_arrow_links
from continuity_hooks.formats.markdown_writer import Page, cell, gist, inline
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.checklist_reader import title_of
from continuity_hooks.protocols.progress.claim_reader import own_text
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.model import Slice, parse_checklist
from continuity_hooks.protocols.progress.plan.reader import (
    Plan,
    PlannedSlice,
    PlannedTask,
    slice_name,
)
from continuity_hooks.protocols.progress.structure_rules import CRITERIA_FOR_OWN_FILE
from continuity_hooks.protocols.progress.tree import Progress, load_progress

_EMPTY_INDEX = """\
# Implementation Progress

**Project**: {name}
**Last updated**: {today}
**Overall**: 0/0 slices (0%)
"""
_TABLE = "## Phases\n\n| Phase | Status | Progress | Link |\n|-------|--------|----------|------|\n"
_EMPTY_PHASE = "# {title}\n\n**Status**: not-started\n**Progress**: 0/0 slices\n\n## Slices\n"
_SLICE_SECTIONS = "\n## Acceptance Criteria\n\n## Implementation Notes\n\n## Files Changed\n"
_TAG = re.compile(r"^`([^`]+)`")  # "`BE`"
_FLAG_OR_DATE = re.compile(r" \[!\]|✅")


def planned_files(
    project: Project, plan: Plan, name: str, today: str
) -> tuple[dict[str, bytes], list[str]]:
    """Returns the files that a plan writes, and the titles of the done items that it reopens.

    The roll-up has yet to mend the counts in those files.
    """
    progress = project.load(load_progress)
    path = phase_path_of(project, plan)
    title = _titled(f"Phase {plan.number}", plan.name)
    data = project.tree.read(path) or _EMPTY_PHASE.format(title=inline(title)).encode()
    editor = Editor(path, data)
    slices = parse_checklist(data).slices
    _require_same_numbers(editor, slices, plan)
    files = {}
    own_files = {}  # The name of each slice's file, by the slice's number.
    for planned in plan.slices:
        if own_path := _slice_path(project, plan, planned):
            marks = _titles_under(editor, slices, planned.number)
            files[own_path] = _slice_file(project, own_path, plan, planned, marks)
            own_files[planned.number] = posixpath.basename(own_path)
    reopened: list[str] = []
    files[path] = _phase_file(editor, data, slices, plan, own_files, reopened)
    if not _has_row(progress, plan.number, path):
        files[progress.index_path] = _index(project, progress.index_path, title, path, name, today)
    return files, reopened


def _require_same_numbers(editor: Editor, slices: tuple[Slice, ...], plan: Plan) -> None:
    """Raises Refused if the plan gives an existing slice another number.

    A slice is found by its number, so one under another's number would take over its work.
    """
    names = {item.number: _name_of(editor.items[item.line]) for item in slices}
    numbers = {name: number for number, name in names.items() if name}
    for planned in plan.slices:
        name = gist(planned.name)
        if name in numbers and names.get(planned.number) != name:
            raise Refused(
                f'"{planned.name}" is slice {numbers[name]} already, not {planned.number}',
                "keep each slice's number; to put one between 1 and 2, call it Slice 1a",
            )


def _name_of(item: Item) -> str:
    title, *_rest = _FLAG_OR_DATE.split(own_text(item))
    return gist(slice_name(title))


def _titled(label: str, name: str) -> str:
    return f"{label}: {name}" if name else label


def phase_path_of(project: Project, plan: Plan) -> str:
    """Returns the path of the plan's phase file, which need not exist yet."""
    for phase in project.load(load_progress).phases:
        if phase.phase == plan.number:
            return phase.path
    return f"{project.layout[PROGRESS_FOLDER]}/phases/phase-{plan.number.zfill(2)}.md"


def _slice_path(project: Project, plan: Plan, planned: PlannedSlice) -> str | None:
    """Returns the path of a slice's own file, or None if it has none and needs none."""
    if own := project.load(load_progress).slice_files.get((plan.number, planned.number)):
        return own.path
    if len(planned.tasks) < CRITERIA_FOR_OWN_FILE:
        return None
    name = f"phase-{plan.number.zfill(2)}-slice-{planned.number.zfill(2)}.md"
    return f"{project.layout[PROGRESS_FOLDER]}/slices/{name}"


def _has_row(progress: Progress, number: str, path: str) -> bool:
    numbers = {row.number for row, _ in progress.rows}
    paths = {phase.path for _, phase in progress.rows if phase}
    return number in numbers or path in paths


def _phase_file(
    editor: Editor,
    data: bytes,
    slices: tuple[Slice, ...],
    plan: Plan,
    own_files: dict[str, str],
    reopened: list[str],
) -> bytes:
    items = {item.number: editor.items[item.line] for item in slices}
    edits: list[Edit] = []
    new_slices = ""
    for planned in plan.slices:
        own_file = own_files.get(planned.number)
        item = items.get(planned.number)
        if item is None:
            new_slices += _new_slice(planned, own_file)
            continue
        edits += _grow(editor, item, planned.tasks, reopened)
        if own_file and f"../slices/{own_file})".encode() not in data:
            edits.append(editor.insert_after(item.last_line, _link_line(own_file)))
    if not new_slices:
        return apply_edits(data, edits)
    if not items:
        page = Page(editor.path, data)
        page.append(new_slices.lstrip("\n"))
        return page.data
    last = max(item.last_line for item in items.values())
    edits.append(editor.insert_after(_past_links(editor, last), new_slices))
    return apply_edits(data, edits)


def _new_slice(planned: PlannedSlice, own_file: str | None) -> str:
    title = f"**Slice {planned.number}**"
    if planned.name:
        title += f": {inline(planned.name)}"
    if planned.size:
        title += f" ({planned.size})"
    lines = [f"\n- [ ] {title}\n", *_lines(planned.tasks, "  ")]
    if own_file:
        lines.append(_link_line(own_file))
    return "".join(lines)


def _link_line(own_file: str) -> str:
    return f"  → [log](../slices/{own_file})\n"


def _past_links(editor: Editor, line: int) -> int:
    """Returns the number of the last `→` line right after a line, or else of that line."""
    while line < len(editor.document.lines) and editor.source(line + 1).lstrip().startswith("→"):
        line += 1
    return line


def twin_of(task: PlannedTask, items: list[Item]) -> Item | None:
    """Returns the first of the items that has a planned task's title, or None."""
    key = gist(task.text)
    for item in items:
        if key in title_keys(item):
            return item
    return None


def _grow(editor: Editor, item: Item, tasks: list[PlannedTask], reopened: list[str]) -> list[Edit]:
    """Returns the edits that add an item's missing tasks, and reopen the item if it was done.

    New tasks go last among their siblings, so that no address changes.
    """
    unmatched = [child for child in item.children if child.mark is not None]
    edits = []
    new = []
    for task in tasks:
        twin = twin_of(task, unmatched)
        if twin is None:
            new.append(task)
        else:
            unmatched.remove(twin)
            edits += _grow(editor, twin, task.children, reopened)
    if new:
        lines = _lines(new, editor.child_indent(item))
        edits.append(editor.insert_after(item.last_line, "".join(lines)))
    if edits and item.mark == DONE:
        reopened.append(title_of(item))
        edits += [editor.set_mark(item, DOING), *editor.remove_date(item)]
    return edits


def _slice_file(
    project: Project, path: str, plan: Plan, planned: PlannedSlice, marks: dict[str, str]
) -> bytes:
    """Returns a slice's own file, with a criterion for each new task.

    The criteria repeat the slice's tasks, with their tags as plain words. `done` ticks both.
    """
    old = project.tree.read(path)
    page = Page(path, old or _empty_slice_file(plan, planned))
    known: set[str] = set()
    for item in page.document().items():
        if item.mark is not None:
            known |= title_keys(item)
    if old:  # A file that exists gains only the tasks that are new to the phase file too.
        known.update(marks)
    new = [task for task in planned.tasks if gist(task.text) not in known]
    boxes = "".join(_criterion(task, marks) for task in new)
    if boxes:
        page.edit_section("Acceptance Criteria", lambda body: body + boxes)
    return page.data


def _empty_slice_file(plan: Plan, planned: PlannedSlice) -> bytes:
    title = _titled(f"Phase {plan.number} / Slice {planned.number}", planned.name)
    header = f"# {inline(title)}\n\n**Status**: not-started\n"
    if planned.size:
        header += f"**Complexity**: {planned.size}\n"
    return (header + _SLICE_SECTIONS).encode()


def _criterion(task: PlannedTask, marks: dict[str, str]) -> str:
    text = inline(_TAG.sub(r"\1", task.text))
    mark = DONE if marks.get(gist(text)) == DONE else OPEN
    return f"- [{mark}] {text}\n"


def _titles_under(editor: Editor, slices: tuple[Slice, ...], number: str) -> dict[str, str]:
    """Returns the mark of each task that a slice already has in its phase file, by title."""
    lines = [item.line for item in slices if item.number == number]
    if not lines:
        return {}
    marks = {}
    for child in editor.items[lines[0]].children:
        for key in title_keys(child):
            marks[key] = str(child.mark)
    return marks


def _tables_of_phases(page: Page) -> list[Table]:
    tables = page.document().tables()
    return [table for table in tables if {"phase", "phases"} & set(header_of(table))]


def _index(
    project: Project, path: str, title: str, phase_path: str, name: str, today: str
) -> bytes:
    empty = _EMPTY_INDEX.format(name=inline(name), today=today)
    page = Page(path, project.tree.read(path) or empty.encode())
    if not _tables_of_phases(page):
        page.append(_TABLE)
    tables = _tables_of_phases(page)
    counted = [table for table in tables if "progress" in header_of(table)]
    table = counted[0] if counted else tables[0]
    link = f"[→](phases/{posixpath.basename(phase_path)})"
    values = {
        "phase": cell(title),
        "phases": cell(title),
        "status": "not-started",
        "progress": "0/0",
        "link": link,
        "file": link,
    }
    page.add_rows(table, [values])
    return page.data


def _lines(tasks: list[PlannedTask], indent: str) -> Iterator[str]:
    for task in tasks:
        yield f"{indent}- [ ] {inline(task.text)}\n"
        yield from _lines(task.children, indent + "  ")


def title_keys(item: Item) -> set[str]:
    """Returns the keys of an item's title: whole, and cut at its flag or its tick's date."""
    text = without_arrow_links(own_text(item))
    title, *_rest = _FLAG_OR_DATE.split(text)
    return {gist(text), gist(title)}
