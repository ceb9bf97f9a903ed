"""The edits that claim, finish and give up a task. Who may make them is for the rules to say."""

import re
from collections.abc import Iterable, Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.formats.markdown import Item, code_spans
from continuity_hooks.protocols.progress.addresses import Place, claim_on, places
from continuity_hooks.protocols.progress.editor import Editor


def claim_task(
    project: Project, place: Place, files: Sequence[str], owner: str, branch: str
) -> list[Edit]:
    editor, item = _open(project, place)
    last = editor.title_lines(item)[-1]
    names = [
        f"{key}: {as_list([name])}" for key, name in (("owner", owner), ("branch", branch)) if name
    ]
    return [
        editor.set_mark(item, DOING),
        *([] if claim_on(place, project) else [editor.append(last, " [!]")]),
        editor.add_children(item, last, [f"files: {as_list(files)}", *names]),
        *editor.remove_lines(editor.attribute_lines(item)),
    ]


def widen_claim(
    project: Project, place: Place, claim: Claim, files: Sequence[str], branch: str
) -> list[Edit]:
    editor, item = _open(project, place)
    edits, added = [], []
    lines, new = (
        editor.attribute_lines(item, "files"),
        [path for path in files if path not in claim.files],
    )
    is_in_code = bool(code_spans(editor.source(lines[0])))
    if new and len(lines) == 1 and (is_in_code or all(map(_is_plain, new))):
        edits.append(editor.append(lines[0], f", {as_list(new, is_in_code)}"))
    elif new:
        added.append(f"files: {as_list(new)}")
    if branch and branch != claim.branch:
        edits += editor.remove_lines(editor.attribute_lines(item, "branch"))
        added.append(f"branch: {as_list([branch])}")
    return (
        [*edits, editor.add_children(item, editor.attribute_lines(item)[-1], added)]
        if added
        else edits
    )


def end_claim(project: Project, place: Place, mark: str = OPEN) -> list[Edit]:
    editor, item = _open(project, place)
    attributes = editor.attribute_lines(item) if claim_on(place, project) else []
    return [
        editor.set_mark(item, mark),
        *editor.remove_flag(item),
        *editor.remove_lines(attributes),
    ]


def finish_item(project: Project, place: Place, today: str) -> list[Edit]:
    nearby = [
        other
        for other in places(project, place.address)
        if other.slice_address == place.slice_address
    ]
    below = [other for other in nearby if place.is_above(other) and other.task.mark != DONE]
    # The criteria in a slice's own file may be deferred; its tasks may not.
    if blocking := [other for other in below if other.path == place.path or other.task.tag]:
        raise Refused(
            f"{place} still has open items: {some([str(other) for other in blocking])}",
            "finish those first",
        )
    # `plan` repeats a slice's tasks as the criteria of its own file. The copy follows the task.
    copies = [other for other in nearby if _is_a_copy(other, place) and other.task.mark == OPEN]
    edits = [*end_claim(project, place, DONE), *tick(project, copies[:1])]
    if place.is_slice and "✅" not in place.task.title:
        editor, item = _open(project, place)
        edits.append(editor.append(editor.title_lines(item)[-1], f" ✅ {today}"))
    return edits


def _is_a_copy(other: Place, place: Place) -> bool:
    is_criterion = other.depth == place.depth == 1 and not other.task.slice and not other.task.tag
    return is_criterion and other.path != place.path and other.task.title == place.task.title


def tick(project: Project, ticked: Iterable[Place]) -> list[Edit]:
    editors: dict[str, Editor] = {}
    edits = []
    for place in ticked:
        editor = editors[place.path] = editors.get(place.path) or _open(project, place)[0]
        edits.append(editor.set_mark(editor.items[place.task.line], DONE))
    return edits


def remove_leftover_blocks(project: Project, path: str, lines: Iterable[int]) -> list[Edit]:
    editor = Editor(path, project.tree.read(path) or b"")
    return [
        edit
        for line in lines
        for edit in editor.remove_lines(editor.attribute_lines(editor.items[line]))
    ]


def _open(project: Project, place: Place) -> tuple[Editor, Item]:
    editor = Editor(place.path, project.tree.read(place.path) or b"")
    return editor, editor.items[place.task.line]


def _is_plain(text: str) -> bool:
    """Whether Markdown, and our own reader, take it as it stands."""
    return bool(re.fullmatch(r"[\w./@+()\[\]-]+", text)) and not re.search(
        r"(?<![a-zA-Z\d])_|\]\(|^\[", text
    )


def as_list(texts: Sequence[str], in_code: bool = False) -> str:
    if not in_code and all(map(_is_plain, texts)):
        return ", ".join(texts)
    fences = ["`" * (max(map(len, re.findall("`+", text)), default=0) + 1) for text in texts]
    padded = [f" {text} " if "`" in text else text for text in texts]
    return ", ".join(fence + text + fence for fence, text in zip(fences, padded, strict=True))
