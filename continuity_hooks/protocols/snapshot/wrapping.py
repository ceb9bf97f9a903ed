"""The hand-over at the end of a sprint. Each step leaves alone what an interrupted run has done already."""

import itertools
import posixpath
import re
from collections.abc import Iterable, Sequence

from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import plain
from continuity_hooks.formats.writing import Page, bullets, gist, inline
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import CHANGELOG, MEMORY, TASKS, beside_state

_RULING = re.compile(
    r"(?i)\bruling[*_]*:(?:\*\*|__)?[ \t]+(\S.*(?:\n[ \t]+(?![-*+] |\d+[.)] |ruling:)\S.*)*)"
)


def temporary_files(project: Project) -> list[str]:
    paths = project.tree.files(posixpath.dirname(project.layout[STATE_FILE]))
    return [
        path
        for path in paths
        if re.fullmatch(r"REVIEW_.*\.md|TEST_RESULTS\.md", posixpath.basename(path))
    ]


def rulings_in(texts: Iterable[bytes]) -> dict[str, str]:
    """Each as it was written, with the indented lines that it wraps onto; by its gist."""
    lines = (
        match[1] for text in texts for match in _RULING.finditer(text.decode(errors="replace"))
    )
    return {gist(line): f"Ruling: {' '.join(line.split())}" for line in lines}


def new_rulings(project: Project, others: Iterable[bytes]) -> list[str]:
    """Those in the snapshot, the task list, the reviews and some other texts, that the changelog lacks."""
    paths = (project.layout[STATE_FILE], beside_state(project, TASKS), *temporary_files(project))
    known = rulings_in([project.tree.read(beside_state(project, CHANGELOG)) or b""])
    found = rulings_in([*(project.tree.read(path) or b"" for path in paths), *others])
    return [ruling for key, ruling in found.items() if key not in known]


def with_changelog_entry(
    project: Project, summary: str, rulings: Sequence[str], today: str
) -> dict[str, bytes]:
    """Above the other entries."""
    page, opening = _page(project, CHANGELOG, "# Changelog\n"), f"## {today}\n\n{inline(summary)}\n"
    entry = opening + ("\n" + bullets(list(map(inline, rulings)))) * bool(rulings)
    first = next((heading.line for heading in page.document().headings if heading.level == 2), None)
    if first is None:
        page.append(entry)
    elif rulings or page.text(first, first + 3) != opening:
        page.splice(first, first, entry + "\n")
    return {page.path: page.data}


def with_memory_notes(project: Project, notes: Sequence[str], today: str) -> dict[str, bytes]:
    page = _page(project, MEMORY, "# Memory\n")
    known = {plain(item.text) for item in page.document().items()}
    if new := [text for text in map(inline, notes) if plain(text) not in known]:
        page.edit_section(today, lambda body: body + bullets(new))
    return {page.path: page.data}


def with_finished_tasks_moved(project: Project) -> tuple[dict[str, bytes], list[str]]:
    if not project.tree.is_file(beside_state(project, TASKS)):
        return {}, []
    page, moved = _page(project, TASKS, ""), ""
    finished = [
        item
        for item in page.document().items()
        if item.mark == "x"
        and not item.depth
        and not any(re.match(r"(?i)\W*done(?:$|\s*[^\w\s])", h.text) for h in item.headings)
    ]
    for item in reversed(finished):
        end = item.last_line + 1
        line = end
        while (text := page.text(line, line + 1)) and (
            not text.strip() or text.startswith(("  ", "\t"))
        ):
            line += 1
            end = line if text.strip() else end  # A code block or a comment under it.
        moved = page.text(item.line, end).rstrip("\n") + "\n" + moved
        page.splice(item.line, end, "")
    if moved:
        page.edit_section("Done", lambda body: body + moved)
    return {page.path: page.data}, [plain(item.text) for item in finished]


def archived(project: Project, today: str) -> dict[str, bytes | None]:
    """Each temporary file under its new path, which no other content has, and None under its old one."""
    files: dict[str, bytes | None] = {}
    for path in temporary_files(project):
        data, stem = (
            project.tree.read(path),
            beside_state(project, f"archive/{today}/{posixpath.basename(path)[:-3]}"),
        )
        names = (
            f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in itertools.count(1)
        )
        files[
            next(
                name
                for name in names
                if name not in files and project.tree.read(name) in (None, data)
            )
        ] = data
        files[path] = None
    return files


def _page(project: Project, name: str, empty: str) -> Page:
    path = beside_state(project, name)
    return Page(path, project.tree.read(path) or empty.encode())
