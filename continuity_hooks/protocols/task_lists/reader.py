"""Reads a list, whichever tool wrote it. Every box outside code and comments is a task."""

import hashlib
import re
from collections import Counter
from itertools import takewhile

from continuity_hooks.base.lazy import regex
from continuity_hooks.core.tasks import DOING, DONE, OPEN, Task
from continuity_hooks.formats.markdown import Document, Heading, open_markdown, plain
from continuity_hooks.protocols.task_lists.model import NO_PARENT, NOTE, Box, TaskList
from continuity_hooks.tasks.named_files import files_named_in, files_worked_on

# `T012`, `T012a`, `T012-b`, `T1.2`, `2` or `2.1`; and in capitals only, `A.1` or `TASK-001`.
_ID = (
    r"T-?\d+[a-z]?(?:[.-](?:\d+[a-z]?|[a-z]))*|\d+[a-z]?(?:\.\d+[a-z]?)*"
    r"|(?-i:[A-Z](?:\.\d+)+|[A-Z]{1,5}-?\d{3}[a-z]?)"
)
_ORNAMENTS = r"(?:[^\w\x00-\x7f] ?)*+"  # Such as a status emoji.
_LEADING_ID = regex(
    rf"(?i){_ORNAMENTS}(?P<strike>~~)?"
    r"(?P<labels>(?:\[(?:P|US\d+)\] ?)*)(?:task )?[\[_*]*"  # As in `[P] T012` or `Task 1.2`.
    rf"(?P<id>(?:{_ID})(?:[-–]T\d+|(?<=\d{{3}})-[a-z]+)?)"  # Or `T006-T012`, or `T001-api`.
    r"(?P<closers>[\]_*~]*)(?:[.:)]?(?: (?:[-–—] )?|$)|[：、] ?)"
)
_RANGE_OR_ID = regex(rf"\bT(?P<first>\d{{1,4}}) ?[-–] ?T(?P<last>\d{{1,4}})\b|\b(?:{_ID})\b")
# `(depends on T004, T005)` or `_Depends: 1.2_`.
_DEPENDS = regex(r"(?i)depends(?: on:?|:)(?P<ids>[^)_;\n]*)")
# `- [!] T003`, `### [x] 1.2`, `### T003`, `### Task 1.2` or `- T003 [x]`.
_TASK_WITH_NO_BOX = regex(
    r"\s*(?:[-*+] \[[^\w\s\]]{1,2}\] |#+ (?:- )?\[.\] "
    rf"|#+ (?={_ORNAMENTS}(?:\[?T-?\d{{2}}|(?i:task)[ -]T?\d))"
    r"|[-*+] (?=T\d+ \[[ xX]\]))(?P<rest>.*)"
)
_BOX_IN_A_CELL = regex(r"\| *\[[ xX~-]\] *\|")
# `- [ ] text`, `1. [X] text`, or Kiro's optional `- [ ]* text`. Not `- [P] a note` or `- [x](url)`.
_BOX_LINE = regex(
    r"\s*(?:[-*+•]|\d{1,9}[.)])\s*"
    r"\[(?P<inside>\s{0,3}[xX~/-]?\s{0,3})\](?!\()"
    r"(?P<star>\\?\*(?=\s|\d|$))?(?P<text>.*)"
)
_MARKS = {"x": DONE, "-": DOING, "/": DOING}  # Kiro's `[~]` is only queued.
_PARALLEL = regex(r"\[P\]|\(P\)")
_LABELS = regex(r"^(?:(?:\[[\w, ]{1,20}\]|\(P\))\s*)+(?=\S)")  # `[P] [US1] `
# A line under a task that is not more of its title: a bullet, a quote, or a field like `Files:`.
_DETAIL = regex(r"\s*(?:[-*+•>|]\s|\d+[.)]\s|[*_]*\w[\w ]{0,20}[*_]*:(?![/\w]))")
_KEY_LENGTH = 5
# An open box that is not where a list item starts: `- 2. [ ] Decks`, `> - [ ] Decks`, `[ ] Decks`,
# `- **[ ]** Decks`, `### [ ] Decks` or `- [?] Decks`. Not the legend `- [ ] = open`.
_STRAY_BOX = regex(
    r"[\s>]*+(?:(?:[-*+•]|#+)\s+){0,3}(?:[*_]*(?:[a-zA-Z][.)]|[A-Z-]{0,6}\d[\w.]*[.):]?)[*_]*\s+)?"
    r"(?:- )?[*_]*\[[ ?!>]\][*_]*\s+(?!(?i:means|indicates)\b)[^\s=:–—-]"
)
_STORY = regex(r"(?i)\b(?:US|(?:user )?story)[ -]?0*(\d+[a-z]?)\b")
_STORY_LABEL = regex(r"(?i)\[US[ -]?\d[\w,/+& -]{0,40}\]")
# `- **User Story 2 (P2)**: Depends on US1`, below the tasks.
_STORY_NEEDS = regex(
    rf"(?i)\W*(?P<story>{_STORY.pattern.removeprefix('(?i)')})[^:]{{0,60}}:.{{0,120}}?"
    r"(?<!not )(?<!n't )\b(?:depends on|requires|after|builds on)\b(?P<needed>(?:(?! - )[^.;])*)"
)


def split_id(text: str) -> tuple[str, str]:
    """Splits a task's text into its id, which may be empty, and its title."""
    leading = _LEADING_ID.match(text)
    if not leading:
        return "", text
    box_id = leading["id"].replace("–", "-")  # No keyboard has that dash.
    is_still_struck = bool(leading["strike"]) and "~" not in leading["closers"]
    strike = "~~" if is_still_struck else ""
    return box_id, strike + leading["labels"] + text[leading.end() :] or box_id


def ids_depended_on(text: str) -> tuple[str, ...]:
    """Returns the ids after "depends on" in a text, with any range spelled out."""
    ids = []
    for found in _RANGE_OR_ID.finditer(" ".join(_DEPENDS.findall(text))):
        if first := found["first"]:
            numbers = range(int(first), int(found["last"]) + 1)
            ids += [f"T{number:0{len(first)}}" for number in numbers]
        else:
            ids.append(found[0])
    return tuple(ids)


def id_without_a_box(line: str) -> str:
    """Returns the id on a line that is a task in a form that is not read, or else ""."""
    line = line.replace("**", "")
    texts = []
    if found := _TASK_WITH_NO_BOX.match(line):
        texts = [found["rest"]]
    elif _BOX_IN_A_CELL.search(line):
        texts = [cell.strip() for cell in line.split("|")]
    return next((box_id for box_id, _ in map(split_id, texts) if box_id), "")


class _Draft:
    """A box, while the lines below it are still being read."""

    def __init__(self, found: re.Match[str], line: int, section: int) -> None:
        self.line = line
        self.section = section
        self.indent = _indent_of(found.string)
        self.inside = found["inside"]
        is_struck_out = found["text"].lstrip(" *").startswith("~~")
        self.is_optional = bool(found["star"]) or is_struck_out
        self.lines = [found["text"]]
        self.last_line = line
        self.parent = NO_PARENT
        self.id, self.title = split_id(plain(found["text"]))

    @property
    def mark(self) -> str:
        return _MARKS.get(self.inside.strip().lower(), OPEN)

    @property
    def text(self) -> str:
        wrapped = takewhile(lambda line: not _DETAIL.match(line), self.lines[1:])
        return "\n".join([_LABELS.sub("", self.title), *map(plain, wrapped)])

    @property
    def whole_title(self) -> str:
        return " ".join([self.title, *self.text.split("\n")[1:]]).strip()

    def is_continued_by(self, number: int, text: str) -> bool:
        """Tells whether a line is more of its title, though it is not indented."""
        is_next = number == self.last_line + 1 and not _BOX_LINE.match(text)
        return is_next and not _DETAIL.match(text) and text.lstrip()[0] not in "#<"


def read_list(data: bytes) -> TaskList:
    """Returns a list's boxes, and what could not be read in it."""
    document, fault = open_markdown(data)
    drafts = _nested_by_indent(document)
    _nest_by_id(drafts)
    keys = _keys(document, drafts)
    headings = _headings(document, drafts)
    boxes = tuple(map(_box, drafts, keys, headings, _positions(drafts), _fingerprints(drafts)))
    line, problem = fault or (0, "")
    return TaskList(boxes, problem, line, _unread(document, drafts), _story_order(document))


def _story_order(document: Document) -> tuple[tuple[str, str], ...]:
    pairs = []
    for line in document.lines:
        if found := _STORY_NEEDS.match(line.text):
            [story] = _stories_in(found["story"])
            pairs += [(story, needed) for needed in _stories_in(found["needed"])]
    return tuple(pairs)


def _stories_in(text: str) -> list[str]:
    return [f"US{number.lower()}" for number in _STORY.findall(text)]


def _story_of(title: str, heading: str) -> str:
    """Returns a task's one story. Of several labels, that is its heading's or else the first."""
    labels = _stories_in(" ".join(_STORY_LABEL.findall(title)))
    above = _stories_in(heading)
    if len(set(above)) > 1:
        above = []  # Such as "Groundwork for US1 and US2".
    both = [story for story in above if story in labels]
    return next(iter([*both, *labels, *above]), "")


def _unread(document: Document, drafts: list[_Draft]) -> tuple[int, ...]:
    """Returns the numbers of the lines that are tasks, but have no box that we know.

    A summary that repeats a box's id does not count, and nor does a heading above boxes.
    """
    ids = {draft.id for draft in drafts}
    read = {draft.line for draft in drafts} | _headings_over_boxes(document, drafts)
    others = [line for line in document.lines if line.number not in read]
    return tuple(line.number for line in others if _is_an_unread_task(line.text, ids))


def _is_an_unread_task(line: str, known_ids: set[str]) -> bool:
    if box_id := id_without_a_box(line):
        return box_id not in known_ids
    return bool(_STRAY_BOX.match(line))


def _headings_over_boxes(document: Document, drafts: list[_Draft]) -> set[int]:
    """Returns the lines of the headings that stand for the boxes below them.

    A heading with an open box of its own does not: those below it are not all of its work.
    """
    sections = {draft.section for draft in drafts}
    above: list[Heading] = []
    lines: set[int] = set()
    for heading in document.headings:
        above = [*(outer for outer in above if outer.level < heading.level), heading]
        if heading.line in sections:
            lines.update(outer.line for outer in above if "[ ]" not in outer.text)
    return lines


def _nested_by_indent(document: Document) -> list[_Draft]:
    headings = {heading.line for heading in document.headings}
    drafts: list[_Draft] = []
    above: list[int] = []  # The boxes that the next line may belong to, the outermost first.
    section = 0
    for number, _start, text in document.lines:
        if not text.strip().strip("-"):
            continue  # Kiro's edits leave blank lines and stray dashes.
        is_wrapped = number not in headings and above and drafts[-1].is_continued_by(number, text)
        while above and not is_wrapped and drafts[above[-1]].indent >= _indent_of(text):
            above.pop()
        if found := _BOX_LINE.match(text):
            draft = _Draft(found, number, section)
            if above:
                draft.parent = above[-1]
            above.append(len(drafts))
            drafts.append(draft)
        elif above:
            drafts[above[-1]].lines.append(text)
            drafts[above[-1]].last_line = number
        elif number in headings:
            section = number
    return drafts


def _indent_of(text: str) -> int:
    margin = text[: len(text) - len(text.lstrip())]
    return len(margin.expandtabs(4))


def _nest_by_id(drafts: list[_Draft]) -> None:
    """Makes `2` the parent of `2.1`, which Kiro often leaves unindented."""
    latest: dict[str, int] = {}
    for at, draft in enumerate(drafts):
        parent_id, _, _ = draft.id.rpartition(".")
        if parent_id in latest and draft.parent < latest[parent_id]:
            draft.parent = latest[parent_id]
        if draft.id:
            latest[draft.id] = at


def _keys(document: Document, drafts: list[_Draft]) -> list[str]:
    """Returns a short hash for each box, from its words and its heading's and parent's."""
    headings = {heading.line: heading.text for heading in document.headings}
    keys = []
    for draft in drafts:
        parent = "" if draft.parent == NO_PARENT else drafts[draft.parent].title
        above = re.findall(r"[^\W\d]+", f"{headings.get(draft.section, '')} {parent}")
        words = " ".join([*above, *re.findall(r"\w+", draft.title)])
        keys.append(hashlib.sha256(words.encode()).hexdigest()[:_KEY_LENGTH])
    return keys


def _headings(document: Document, drafts: list[_Draft]) -> list[str]:
    """Returns the headings above each box, without the title of the whole list."""
    is_titled = sum(heading.level == 1 for heading in document.headings) == 1
    above: list[Heading] = []
    texts = {}
    for heading in document.headings:
        above = [*(outer for outer in above if outer.level < heading.level), heading]
        shown = [outer for outer in above if outer.level > 1 or not is_titled]
        texts[heading.line] = "\n".join(plain(outer.text) for outer in shown)
    return [texts.get(draft.section, "") for draft in drafts]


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
    """Returns a hash of each box's mark and words, and of the boxes under it.

    Ids, bullets and spacing are left out, since the tools rewrite those.
    """
    hashes = []
    for draft in drafts:
        words = re.findall(r"\w+", " ".join([draft.title, *draft.lines[1:]]))
        hashes.append(hashlib.sha256(" ".join([draft.mark, *words]).encode()))
    for at in reversed(range(len(drafts))):
        if drafts[at].parent != NO_PARENT:
            hashes[drafts[at].parent].update(hashes[at].digest())
    return [digest.hexdigest()[:16] for digest in hashes]


def _box(draft: _Draft, key: str, heading: str, position: str, fingerprint: str) -> Box:
    text = "\n".join(line for line in draft.lines if not line.lstrip().startswith(NOTE))
    return Box(
        task=Task("", position, draft.line, draft.mark, draft.whole_title, fingerprint),
        id=draft.id,
        key=key,
        inside=draft.inside,
        parent=draft.parent,
        section=draft.section,
        heading=heading,
        text=draft.text,
        files=files_named_in(text),
        own_files=files_worked_on(text),
        story=_story_of(draft.title, heading),
        last_line=draft.last_line,
        depends_on=ids_depended_on(text),
        is_parallel=bool(_PARALLEL.search(draft.title)),
        is_optional=draft.is_optional,
    )
