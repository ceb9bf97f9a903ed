"""Brings the progress tree up to a plan. It only adds, so every tick and claim stays where it is."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.core.model import Edit, Project, apply_edits
from continuity_hooks.core.tasks import DOING, DONE
from continuity_hooks.formats.markdown import Item, header_of, without_arrow_links
from continuity_hooks.formats.writing import Page, cell, gist, inline
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.checklist_reader import title_of
from continuity_hooks.protocols.progress.claim_reader import own_text
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.model import Slice, parse_checklist
from continuity_hooks.protocols.progress.plan_reader import Plan, PlannedSlice, PlannedTask
from continuity_hooks.protocols.progress.structure_rules import CRITERIA_FOR_OWN_FILE
from continuity_hooks.protocols.progress.tree import load_progress

_EMPTY_INDEX = """\
# Implementation Progress

**Project**: {name}
**Last updated**: {today}
**Overall**: 0/0 slices (0%)
"""
_TABLE = "## Phases\n\n| Phase | Status | Progress | Link |\n|-------|--------|----------|------|\n"


def planned_files(
    project: Project, plan: Plan, name: str, today: str
) -> tuple[dict[str, bytes], list[str]]:
    """The files, with counts that the roll-up has yet to mend; and the done items that had to be reopened."""
    progress, folder = project.load(load_progress), project.layout[PROGRESS_FOLDER]
    stem = f"phase-{plan.number.zfill(2)}"
    path = next(
        (phase.path for phase in progress.phases if phase.phase == plan.number),
        f"{folder}/phases/{stem}.md",
    )
    title = f"Phase {plan.number}" + (f": {plan.name}" if plan.name else "")
    empty = f"# {inline(title)}\n\n**Status**: not-started\n**Progress**: 0/0 slices\n\n## Slices\n"
    data, files, reopened = project.tree.read(path) or empty.encode(), {}, list[str]()
    editor, links = Editor(path, data), {}
    slices = parse_checklist(data).slices
    for planned in plan.slices:
        own = progress.slice_files.get((plan.number, planned.number))
        if own or len(planned.tasks) >= CRITERIA_FOR_OWN_FILE:
            own_path = (
                own.path if own else f"{folder}/slices/{stem}-slice-{planned.number.zfill(2)}.md"
            )
            files[own_path] = _slice_file(
                project, own_path, plan, planned, _titles_under(editor, slices, planned.number)
            )
            links[planned.number] = f"→ [log](../slices/{posixpath.basename(own_path)})"
    files[path] = _phase_file(editor, data, slices, plan, links, reopened)
    if not any(phase and phase.path == path for _, phase in progress.rows) and not any(
        row.number == plan.number for row, _ in progress.rows
    ):
        files[progress.index_path] = _index(project, progress.index_path, title, path, name, today)
    return files, reopened


def _phase_file(
    editor: Editor,
    data: bytes,
    slices: tuple[Slice, ...],
    plan: Plan,
    links: dict[str, str],
    reopened: list[str],
) -> bytes:
    lines = {item.number: item.line for item in slices}
    edits: list[Edit] = []
    new_slices = ""
    for planned in plan.slices:
        link = f"  {links[planned.number]}\n" if planned.number in links else ""
        if planned.number not in lines:
            name, size = (
                f": {inline(planned.name)}" * bool(planned.name),
                f" ({planned.size})" * bool(planned.size),
            )
            new_slices += f"\n- [ ] **Slice {planned.number}**{name}{size}\n{''.join(_lines(planned.tasks, '  '))}{link}"
            continue
        item = editor.items[lines[planned.number]]
        edits += _grow(editor, item, planned.tasks, reopened)
        if link and link.partition("(")[2].encode().rstrip() not in data:
            edits.append(editor.insert_after(item.last_line, link))
    if new_slices:
        last = max((editor.items[line].last_line for line in lines.values()), default=0)
        while (
            last
            and last < len(editor.document.lines)
            and editor.source(last + 1).lstrip().startswith("→")
        ):
            last += 1
        if not last:
            page = Page(editor.path, data)
            page.append(new_slices.lstrip("\n"))
            return page.data
        edits.append(editor.insert_after(last, new_slices))
    return apply_edits(data, edits)


def _grow(editor: Editor, item: Item, tasks: list[PlannedTask], reopened: list[str]) -> list[Edit]:
    """New tasks go last among their siblings, so that no address changes."""
    unmatched = [child for child in item.children if child.mark is not None]
    edits, new = [], []
    for task in tasks:
        twin = next((child for child in unmatched if gist(task.text) in _keys(child)), None)
        if twin is None:
            new.append(task)
        else:
            unmatched.remove(twin)
            edits += _grow(editor, twin, task.children, reopened)
    if new:
        edits.append(
            editor.insert_after(item.last_line, "".join(_lines(new, editor.child_indent(item))))
        )
    if edits and item.mark == DONE:
        reopened.append(title_of(item))
        edits += [editor.set_mark(item, DOING), *editor.remove_date(item)]
    return edits


def _slice_file(
    project: Project, path: str, plan: Plan, planned: PlannedSlice, marks: dict[str, str]
) -> bytes:
    """Its criteria repeat the slice's tasks, without their tags; `done` ticks both."""
    old = project.tree.read(path)
    title = f"Phase {plan.number} / Slice {planned.number}" + f": {planned.name}" * bool(
        planned.name
    )
    header = (
        f"# {inline(title)}\n\n**Status**: not-started\n"
        + f"**Complexity**: {planned.size}\n" * bool(planned.size)
    )
    page = Page(
        path,
        old
        or f"{header}\n## Acceptance Criteria\n\n## Implementation Notes\n\n## Files Changed\n".encode(),
    )
    present = {
        key for item in page.document().items() if item.mark is not None for key in _keys(item)
    }
    new = [
        t
        for t in planned.tasks
        if gist(t.text) not in present and (not old or gist(t.text) not in marks)
    ]
    texts = (inline(re.sub("^`([^`]+)`", r"\1", task.text)) for task in new)
    boxes = "".join(
        f"- [{DONE if marks.get(gist(text)) == DONE else ' '}] {text}\n" for text in texts
    )
    if boxes:
        page.edit_section("Acceptance Criteria", lambda body: body + boxes)
    return page.data


def _titles_under(editor: Editor, slices: tuple[Slice, ...], number: str) -> dict[str, str]:
    """The marks of the tasks that a slice has in its phase file already, by title."""
    line = next((item.line for item in slices if item.number == number), None)
    children = editor.items[line].children if line else []
    return {key: str(child.mark) for child in children for key in _keys(child)}


def _index(
    project: Project, path: str, title: str, phase_path: str, name: str, today: str
) -> bytes:
    empty = _EMPTY_INDEX.format(name=inline(name), today=today)
    page = Page(path, project.tree.read(path) or empty.encode())
    if not any({"phase", "phases"} & set(header_of(table)) for table in page.document().tables()):
        page.append(_TABLE)
    tables = [
        table for table in page.document().tables() if {"phase", "phases"} & set(header_of(table))
    ]
    table = next((table for table in tables if "progress" in header_of(table)), tables[0])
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


def _keys(item: Item) -> set[str]:
    """With and without what was written after its flag, or its tick's date."""
    text = without_arrow_links(own_text(item))
    return {gist(text), gist(re.split(r" \[!\]|✅", text)[0])}
