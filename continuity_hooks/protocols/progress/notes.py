"""What is written about a slice as it is worked on: notes, and the files that it changed."""

from collections.abc import Sequence

from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project, edited_files
from continuity_hooks.formats.markdown_writer import Page, bullets, inline
from continuity_hooks.protocols.progress.claim_writer import as_list
from continuity_hooks.protocols.progress.editor import Editor
from continuity_hooks.protocols.progress.tree import address_for, load_progress

MOST_FILES = 200


def own_file(project: Project, item: Item) -> str | None:
    """Returns the path of the file that an item's slice has to itself, or None."""
    for sheet in project.load(load_progress).slice_files.values():
        if address_for(sheet.phase, sheet.slice) == item.slice_address:
            return sheet.path
    return None


def add_notes(project: Project, notes: Sequence[tuple[Item, str]]) -> dict[str, bytes]:
    """Returns the files with each note added to its slice's own file.

    A slice without one gets plain bullets in the phase file.
    """
    by_slice: dict[Item, list[str]] = {}
    for item, text in notes:
        by_slice.setdefault(item, []).append(inline(text))
    files = {}
    editors: dict[str, Editor] = {}
    edits = []
    for item, texts in by_slice.items():
        if path := own_file(project, item):
            files[path] = _with_notes(Page(path, project.tree.read(path) or b""), texts)
            continue
        if item.path not in editors:
            editors[item.path] = Editor(item.path, project.tree.read(item.path) or b"")
        editor = editors[item.path]
        box = editor.items[item.task.line]
        edits.append(editor.add_children(box, box.last_line, [f"Note: {text}" for text in texts]))
    return files | edited_files(project.tree, edits)


def _with_notes(page: Page, texts: list[str]) -> bytes:
    page.edit_section("Implementation Notes", lambda body: body + bullets(texts))
    return page.data


def list_changed_files(project: Project, item: Item, changed: Sequence[str]) -> dict[str, bytes]:
    """Returns the slice's own file, with these paths added under Files Changed.

    Returns no file if the slice has none, or if there are no paths.
    """
    path = own_file(project, item) if changed else None
    if path is None:
        return {}
    names = [_file_name(name) for name in changed[:MOST_FILES]]
    if len(changed) > MOST_FILES:
        names.append(f"and {len(changed) - MOST_FILES} more")

    def with_new_names(body: str) -> str:
        return body + bullets([name for name in names if name not in body])

    page = Page(path, project.tree.read(path) or b"")
    page.edit_section("Files Changed", with_new_names)
    return {path: page.data}


def _file_name(name: str) -> str:
    if name.isprintable():
        return as_list([name], in_code=True)
    return inline(name)
