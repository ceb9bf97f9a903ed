"""The edits that claim, narrow, finish and give up a task. The rules say who may make them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Claim
from continuity_hooks.formats import markdown
from continuity_hooks.formats.markdown_inline import ARROW_LINK, code_ranges, code_spans
from continuity_hooks.protocols.progress.addresses import claim_on, slice_around
from continuity_hooks.protocols.progress.claim_reader import KEY, listed_in, path_of
from continuity_hooks.protocols.progress.editor import Editor

Span = tuple[int, int]
_BULLET = r"\s*(?:(?:[-*+]|\d+[.)])\s+)?"  # "  - ", "1. ", or the indent of a wrapped line.
# What commas divide, from its first word on. One in "*.{js,ts}" or "(new, small)" does not count.
_BARE_VALUE = r"(?=[^,\s])(?:\([^()]*\)|\{[^{}]*\}|[^,])+"
_COMMA_AFTER = r"\s*,\s*"
_PATH_CHARACTERS = re.compile(r"[\w./@+()\[\]-]+")
_MARKUP = re.compile(r"(?<![a-zA-Z\d])_|\]\(|^\[")  # What may open emphasis, a link or a box.


def drop_path(editor: Editor, task_line: int, path: str) -> list[Edit]:
    """Returns the edits that remove a path's first mention from a claim, with one comma.

    Returns no edits if the claim does not list the path.
    """
    lines = editor.attribute_lines(editor.items[task_line], "files")
    for line in lines:
        text = editor.visible(line)
        values = list(_values_in(text))
        for start, end in values:
            if path not in _paths_in(text[start:end]):
                continue
            if len(values) == 1 and not _heads_a_list(editor, line, lines):
                return editor.remove_lines([line])
            return [editor.remove_text(line, *_with_its_comma(text, (start, end), values))]
    return []


def _values_in(text: str) -> Iterator[Span]:
    """Yields the start and end of each value on a line of a `files:` list."""
    start = _after_bullet(text)
    if key := KEY.match(text, start):
        start = key.end()
    listed = ARROW_LINK.sub(lambda link: " " * len(link[0]), text[start:])
    spans = list(code_ranges(listed))
    if not spans:
        spans = [value.span() for value in re.finditer(_BARE_VALUE, listed)]
    for first, last in spans:
        yield (start + first, start + first + len(listed[first:last].rstrip()))


def _paths_in(value: str) -> list[str | None]:
    """Returns the paths in one value of a `files:` line, without any remark beside them."""
    return [path_of(text) for text in code_spans(value) or listed_in(value)]


def _after_bullet(text: str) -> int:
    bullet = re.match(_BULLET, text)
    return bullet.end() if bullet else 0


def _heads_a_list(editor: Editor, line: int, lines: list[int]) -> bool:
    """Tells whether the paths on the lines below depend on this line's `files:` key."""
    below = [other for other in lines if other > line]
    if not below or not _has_key(editor.visible(line)):
        return False
    return not _has_key(editor.visible(below[0]))


def _has_key(text: str) -> bool:
    return KEY.match(text, _after_bullet(text)) is not None


def _with_its_comma(text: str, value: Span, values: list[Span]) -> Span:
    """Returns a value's span, widened to take in the comma after it, or else before it."""
    start, end = value
    if comma := re.match(_COMMA_AFTER, text[end:]):
        return (start, end + comma.end())
    before = text[:start].rstrip()
    if value == values[0]:
        return value
    return (len(before.removesuffix(",")), end)


def claim_task(
    project: Project, item: Item, files: Sequence[str], owner: str, branch: str
) -> list[Edit]:
    """Returns the edits that mark a task `[/]`, flag it and write its attribute lines."""
    editor, box = _open(project, item)
    last = editor.title_lines(box)[-1]
    attributes = [f"files: {as_list(files)}"]
    if owner:
        attributes.append(f"owner: {as_list([owner])}")
    if branch:
        attributes.append(f"branch: {as_list([branch])}")
    edits = [editor.set_mark(box, DOING)]
    if not claim_on(item, project):
        edits.append(editor.append(last, " [!]"))
    edits.append(editor.add_children(box, last, attributes))
    edits += editor.remove_lines(editor.attribute_lines(box))
    return edits


def widen_claim(
    project: Project, item: Item, claim: Claim, files: Sequence[str], branch: str
) -> list[Edit]:
    """Returns the edits that add files to a claim, and set its branch if one is given."""
    editor, box = _open(project, item)
    edits = []
    added = []
    new = [path for path in files if path not in claim.files]
    lines = editor.attribute_lines(box, "files")
    is_in_code = bool(code_spans(editor.source(lines[0])))
    # A code span would hide the bare paths beside it from the reader.
    fits_the_line = len(lines) == 1 and (is_in_code or all(map(_is_plain, new)))
    if new and fits_the_line:
        edits.append(editor.append(lines[0], f", {as_list(new, is_in_code)}"))
    elif new:
        added.append(f"files: {as_list(new)}")
    if branch and branch != claim.branch:
        edits += editor.remove_lines(editor.attribute_lines(box, "branch"))
        added.append(f"branch: {as_list([branch])}")
    if added:
        edits.append(editor.add_children(box, editor.attribute_lines(box)[-1], added))
    return edits


def end_claim(project: Project, item: Item, mark: str = OPEN) -> list[Edit]:
    """Returns the edits that remove a task's flag and attributes, and set its mark."""
    return _without_claim(project, _editor(project, item.path), item, mark)


def _without_claim(project: Project, editor: Editor, item: Item, mark: str) -> list[Edit]:
    box = editor.items[item.task.line]
    attributes = editor.attribute_lines(box) if claim_on(item, project) else []
    return [
        editor.set_mark(box, mark),
        *editor.remove_flag(box),
        *editor.remove_lines(attributes),
    ]


def finish_item(project: Project, item: Item, today: str) -> list[Edit]:
    """Returns the edits that tick one task or slice, and end any claim on it."""
    finishing = Finishing(project)
    finishing.finish(item, today)
    return finishing.edits


class Finishing:
    """A batch of edits that finish items, one after another. Each file is read once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._editor = cache(partial(_editor, project))
        self._finished: set[Item] = set()
        self.edits: list[Edit] = []

    def finish(self, item: Item, today: str) -> None:
        """Adds the edits that tick an item, end its claim and, for a slice, date it.

        Raises Refused if an box under it is still open.
        """
        if item in self._finished:
            return
        if item.task.mark == DONE and not claim_on(item, self._project):
            return
        siblings = slice_around(self._project, f"{item.slice_address}.").items
        still_open = [other for other in siblings if other != item and self._is_open(other)]
        if blocking := [str(other) for other in still_open if _holds_up(other, item)]:
            raise Refused(f"{item} still has open items: {some(blocking)}", "finish those first")
        editor = self._editor(item.path)
        self.edits += _without_claim(self._project, editor, item, DONE)
        self._finished.add(item)
        if item.is_group and "✅" not in item.task.title:
            last = editor.title_lines(editor.items[item.task.line])[-1]
            self.edits.append(editor.append(last, f" ✅ {today}"))
        # `plan` repeats a slice's tasks as the criteria of its own file. The copy follows the task.
        for other in still_open:
            if other.task.mark == OPEN and _is_a_copy(other, item):
                editor = self._editor(other.path)
                self.edits.append(editor.set_mark(editor.items[other.task.line], DONE))
                self._finished.add(other)
                break

    def _is_open(self, item: Item) -> bool:
        return item.task.mark != DONE and item not in self._finished


def _holds_up(other: Item, item: Item) -> bool:
    """Tells whether the open item `other` keeps `item` from being finished."""
    if not item.is_above(other):
        return False
    # The criteria in a slice's own file may be deferred; its tasks may not.
    return other.path == item.path or bool(other.task.tag)


def _is_a_copy(other: Item, item: Item) -> bool:
    """Tells whether `other` is the criterion that repeats a task in its slice's own file."""
    if other.path == item.path or other.task.title != item.task.title:
        return False
    return other.depth == item.depth == 1 and not other.task.slice and not other.task.tag


def tick(project: Project, ticked: Iterable[Item]) -> list[Edit]:
    """Returns the edits that mark these items `[x]`, and change nothing else."""
    editors: dict[str, Editor] = {}
    edits = []
    for item in ticked:
        if item.path not in editors:
            editors[item.path] = _editor(project, item.path)
        editor = editors[item.path]
        edits.append(editor.set_mark(editor.items[item.task.line], DONE))
    return edits


def remove_leftover_blocks(project: Project, path: str, lines: Iterable[int]) -> list[Edit]:
    """Returns the edits that remove the attribute lines under the tasks on these lines."""
    editor = _editor(project, path)
    edits = []
    for line in lines:
        edits += editor.remove_lines(editor.attribute_lines(editor.items[line]))
    return edits


def _editor(project: Project, path: str) -> Editor:
    return Editor(path, project.tree.read(path) or b"")


def _open(project: Project, item: Item) -> tuple[Editor, markdown.Item]:
    editor = _editor(project, item.path)
    return editor, editor.items[item.task.line]


def _is_plain(text: str) -> bool:
    """Tells whether Markdown, and our own reader, take a text as it stands."""
    return bool(_PATH_CHARACTERS.fullmatch(text)) and not _MARKUP.search(text)


def as_list(texts: Sequence[str], in_code: bool = False) -> str:
    """Joins texts with commas. All go in backticks if any needs them, or if `in_code`."""
    if not in_code and all(map(_is_plain, texts)):
        return ", ".join(texts)
    return ", ".join(map(_as_code, texts))


def _as_code(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    fence = max(re.findall("`+", text), key=len) + "`"
    return f"{fence} {text} {fence}"
