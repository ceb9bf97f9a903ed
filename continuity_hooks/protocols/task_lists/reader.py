"""Reads a list, whichever tool wrote it. Every box outside code and comments is a task."""

import hashlib
import re
from collections import Counter

from continuity_hooks.core.tasks import DOING, DONE, OPEN, Task
from continuity_hooks.formats.markdown import Document, plain
from continuity_hooks.formats.readable import open_markdown
from continuity_hooks.protocols.task_lists.model import NO_PARENT, Box, TaskList
from continuity_hooks.protocols.task_lists.named_files import files_named_in

# `- [ ] text`, `1. [X] text`, or Kiro's optional `- [ ]* text`. Not `- [P] a note` or `- [x](url)`.
_BOX_LINE = re.compile(
    r"\s*(?:[-*+•]|\d{1,9}[.)])\s*"
    r"\[(?P<inside>\s{0,3}[xX~/-]?\s{0,3})\](?!\(|(?<=\S\])\[)"
    r"(?P<star>\\?\*(?=\s|\d|$))?(?P<text>.*)"
)
_MARKS = {"x": DONE, "-": DOING, "/": DOING}  # Kiro's `[~]` is only queued.
# `T012`, `T012a`, `T012-b`, `T1.2`, `2` or `2.1`.
_ID_PATTERN = r"T-?\d+[a-z]?(?:[.-](?:\d+[a-z]?|[a-z]))*|\d+[a-z]?(?:\.\d+[a-z]?)*"
_LEADING_ID = re.compile(
    r"(?i)(?P<labels>(?:\[(?:P|US\d+)\] )*)(?:task )?[\[_*]*"  # As in `[P] T012` or `Task 1.2`.
    rf"(?P<id>(?:{_ID_PATTERN})(?:[-–]T\d+|(?<=\d{{3}})-[a-z]+)?)"  # Or `T006-T012`, or `T001-api`.
    r"[\]_*]*[.:)]?(?: (?:[-–—] )?|$)"
)
_ID = re.compile(rf"\b(?:{_ID_PATTERN})\b")
_PARALLEL = re.compile(r"\[P\]|\(P\)")
# `(depends on T004, T005)` or `_Depends: 1.2_`.
_DEPENDS = re.compile(r"(?i)depends(?: on:?|:)(?P<ids>[^)_;\n]*)")


class _Draft:
    """A box, while the lines below it are still being read."""

    def __init__(self, found: re.Match[str], line: int, section: int) -> None:
        self.line = line
        self.section = section
        self.indent = _indent_of(found.string)
        self.inside = found["inside"]
        self.is_optional = bool(found["star"])
        self.lines = [found["text"]]
        self.parent = NO_PARENT
        self.id = ""
        self.title = plain(found["text"])
        if leading := _LEADING_ID.match(self.title):
            self.id = leading["id"]
            self.title = leading["labels"] + self.title[leading.end() :] or self.id

    @property
    def mark(self) -> str:
        return _MARKS.get(self.inside.strip().lower(), OPEN)


def read_list(data: bytes) -> TaskList:
    document, fault = open_markdown(data)
    drafts = _nested_by_indent(document)
    _nest_by_id(drafts)
    boxes = tuple(map(_box, drafts, _positions(drafts), _fingerprints(drafts)))
    if fault is None:
        return TaskList(boxes)
    line, problem = fault
    return TaskList(boxes, problem, line)


def _nested_by_indent(document: Document) -> list[_Draft]:
    headings = {heading.line for heading in document.headings}
    drafts: list[_Draft] = []
    above: list[int] = []  # The boxes that the next line may belong to, the outermost first.
    section = 0
    for number, _start, text in document.lines:
        if not text.strip().strip("-"):
            continue  # Kiro's edits leave blank lines and stray dashes.
        while above and drafts[above[-1]].indent >= _indent_of(text):
            above.pop()
        if found := _BOX_LINE.match(text):
            draft = _Draft(found, number, section)
            if above:
                draft.parent = above[-1]
            above.append(len(drafts))
            drafts.append(draft)
        elif above:
            drafts[above[-1]].lines.append(text)
        elif number in headings:
            section = number
    return drafts


def _indent_of(text: str) -> int:
    margin = text[: len(text) - len(text.lstrip())]
    return len(margin.expandtabs(4))


def _nest_by_id(drafts: list[_Draft]) -> None:
    """Kiro often leaves `2.1` unindented, beside `2.`."""
    latest: dict[str, int] = {}
    for at, draft in enumerate(drafts):
        parent_id, _, _ = draft.id.rpartition(".")
        if parent_id in latest and draft.parent < latest[parent_id]:
            draft.parent = latest[parent_id]
        if draft.id:
            latest[draft.id] = at


def _positions(drafts: list[_Draft]) -> list[str]:
    children: Counter[int] = Counter()
    positions: list[str] = []
    for draft in drafts:
        children[draft.parent] += 1
        position = str(children[draft.parent])
        if draft.parent != NO_PARENT:
            position = f"{positions[draft.parent]}.{position}"
        positions.append(position)
    return positions


def _fingerprints(drafts: list[_Draft]) -> list[str]:
    """Ids, bullets and spacing are left out, since the tools rewrite those."""
    hashes = []
    for draft in drafts:
        words = re.findall(r"\w+", " ".join([draft.title, *draft.lines[1:]]))
        hashes.append(hashlib.sha256(" ".join([draft.mark, *words]).encode()))
    for at in reversed(range(len(drafts))):
        if drafts[at].parent != NO_PARENT:
            hashes[drafts[at].parent].update(hashes[at].digest())
    return [digest.hexdigest()[:16] for digest in hashes]


def _box(draft: _Draft, position: str, fingerprint: str) -> Box:
    text = "\n".join(draft.lines)
    depends_on = _ID.findall(" ".join(_DEPENDS.findall(text)))
    return Box(
        task=Task("", position, draft.line, draft.mark, draft.title, fingerprint),
        id=draft.id,
        inside=draft.inside,
        parent=draft.parent,
        section=draft.section,
        files=files_named_in(text),
        depends_on=tuple(depends_on),
        is_parallel=bool(_PARALLEL.search(draft.title)),
        is_optional=draft.is_optional,
    )
