"""The hand-over at the end of a sprint. No step repeats what an interrupted run has done."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import Item, plain
from continuity_hooks.formats.markdown_writer import Page, bullets, gist, inline
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import CHANGELOG, MEMORY, TASKS, beside_state
from continuity_hooks.protocols.snapshot.task_list import task_items

# "**Ruling:** text", and the indented lines below that start no list item or other ruling.
_RULING = re.compile(
    r"(?i)\bruling[*_]*:(?:\*\*|__)?[ \t]+(\S.*(?:\n[ \t]+(?![-*+] |\d+[.)] |ruling:)\S.*)*)"
)
_TEMPORARY = r"REVIEW_.*\.md|TEST_RESULTS\.md"
_DONE_HEADING = r"(?i)\W*done(?:$|\s*[^\w\s])"  # "Done (12)", but not "Done criteria".


def temporary_files(project: Project) -> list[str]:
    """Returns the paths of the reviews and test results beside `STATE.md`."""
    paths = project.tree.files(posixpath.dirname(project.layout[STATE_FILE]))
    return [path for path in paths if re.fullmatch(_TEMPORARY, posixpath.basename(path))]


def rulings_in(texts: Iterable[bytes]) -> dict[str, str]:
    """Returns each `Ruling:` in some texts as one line, keyed by its gist."""
    rulings = {}
    for text in texts:
        for ruling in _RULING.findall(text.decode(errors="replace")):
            rulings[gist(ruling)] = f"Ruling: {' '.join(ruling.split())}"
    return rulings


def new_rulings(project: Project, others: Iterable[bytes]) -> list[str]:
    """Returns the rulings that the changelog lacks.

    It looks in the snapshot, the task list, the temporary files and `others`.
    """
    paths = (project.layout[STATE_FILE], beside_state(project, TASKS), *temporary_files(project))
    texts = [project.tree.read(path) or b"" for path in paths]
    changelog = project.tree.read(beside_state(project, CHANGELOG)) or b""
    known = rulings_in([changelog])
    found = rulings_in([*texts, *others])
    return [ruling for key, ruling in found.items() if key not in known]


def with_changelog_entry(
    project: Project, summary: str, rulings: Sequence[str], today: str
) -> dict[str, bytes]:
    """Returns the changelog with today's entry above the others, unless it is there already."""
    page = _page(project, CHANGELOG, "# Changelog\n")
    entry = f"## {today}\n\n{inline(summary)}\n"
    if rulings:
        entry += "\n" + bullets([inline(ruling) for ruling in rulings])
    starts = [heading.line for heading in page.document().headings if heading.level == 2]
    if not starts:
        page.append(entry)
        return {page.path: page.data}
    first = starts[0]
    is_written = not rulings and page.text(first, first + entry.count("\n")) == entry
    if not is_written:
        page.splice(first, first, entry + "\n")
    return {page.path: page.data}


def with_memory_notes(project: Project, notes: Sequence[str], today: str) -> dict[str, bytes]:
    """Returns `MEMORY.md` with the notes that it lacks added under today's date."""
    page = _page(project, MEMORY, "# Memory\n")
    known = {plain(item.text) for item in page.document().items()}
    new = [text for text in map(inline, notes) if plain(text) not in known]
    if new:
        page.edit_section(today, lambda body: body + bullets(new))
    return {page.path: page.data}


def with_finished_tasks_moved(project: Project) -> tuple[dict[str, bytes], list[str]]:
    """Returns `TASKS.md` with its ticked tasks moved under Done, and those tasks' titles."""
    if not project.tree.is_file(beside_state(project, TASKS)):
        return {}, []
    page = _page(project, TASKS, "")
    finished = [item for item in task_items(page.document()) if _belongs_under_done(item)]
    moved = ""
    for item in reversed(finished):  # From the end, so that the lines above keep their place.
        end = _end_of_task(page, item)
        moved = page.text(item.line, end).rstrip("\n") + "\n" + moved
        page.splice(item.line, end, "")
    if moved:
        page.edit_section("Done", lambda body: body + moved)
    return {page.path: page.data}, [plain(item.text) for item in finished]


def _belongs_under_done(item: Item) -> bool:
    """Tells whether a task is ticked, and is not yet under a Done heading."""
    if item.mark != "x":
        return False
    return not any(re.match(_DONE_HEADING, heading.text) for heading in item.headings)


def _end_of_task(page: Page, item: Item) -> int:
    """Returns the line after a task, and after any code block or comment indented under it."""
    end = item.last_line + 1
    line = end
    while text := page.text(line, line + 1):
        line += 1
        if not text.strip():
            continue
        if not text.startswith(("  ", "\t")):
            break
        end = line
    return end


def archived(project: Project, today: str) -> dict[str, bytes | None]:
    """Returns the writes that move each temporary file into today's archive.

    Each gets a path that no other content has. Its old path maps to None.
    """
    files: dict[str, bytes | None] = {}
    for path in temporary_files(project):
        data = project.tree.read(path)
        name = posixpath.basename(path).removesuffix(".md")
        stem = beside_state(project, f"archive/{today}/{name}")
        new_path = f"{stem}.md"
        number = 1
        while new_path in files or project.tree.read(new_path) not in (None, data):
            number += 1
            new_path = f"{stem}-{number}.md"
        files[new_path] = data
        files[path] = None
    return files


def _page(project: Project, name: str, empty: str) -> Page:
    path = beside_state(project, name)
    return Page(path, project.tree.read(path) or empty.encode())
