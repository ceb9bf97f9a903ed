"""Adds, rewords and removes the tasks of a list, and adds notes. Edits keep the list's style."""

import re
from collections.abc import Sequence
from itertools import accumulate

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Edit, Project
from continuity_hooks.formats.markdown_writer import inline
from continuity_hooks.formats.text import newline_of, split_bom
from continuity_hooks.protocols.task_lists.model import NOTE, load_list
from continuity_hooks.protocols.task_lists.reader import split_id

_BULLET = re.compile(rb"(?P<indent>\s*)(?P<number>\d*)(?P<rest>[^\[]*)")
_LABELS = rb"(?:(?:\[(?:P|US[\w, ]{1,20})\]|\(P\))[*_]{0,2}\s+)*"
_STORY_LABEL = re.compile(rb"\[US\d+\]")
_NUMBERED = re.compile(r"(?P<stem>.*?)(?P<number>\d+)[a-z]?")


class ListEditor:
    """The lines of one list, and edits to them."""

    def __init__(self, project: Project, path: str) -> None:
        task_list = load_list(project, path)
        if task_list.problem:
            problem = f"{path}:{task_list.problem_line}: {task_list.problem}"
            raise CannotCheck(problem, "repair it by hand")
        data = project.tree.read(path) or b""
        mark, text = split_bom(data)
        self._path = path
        self._newline = newline_of(data)
        self._lines = text.splitlines(keepends=True)
        self._starts = list(accumulate(map(len, self._lines), initial=len(mark)))
        self._boxes = task_list.boxes
        self._places = {box.task.line: at for at, box in enumerate(self._boxes)}

    def new_task(self, text: str, model: Item | None, story: str) -> list[bytes]:
        """Returns the line of a new task, with the bullet of its neighbour and the next free id."""
        title = _as_title(text)
        if model is None:
            return [f"- [ ] {title}".encode()]
        line = self._lines[model.task.line - 1]
        words = [title]
        if story and _STORY_LABEL.search(line) and not _STORY_LABEL.search(title.encode()):
            words.insert(0, f"[{story}]")
        if not split_id(title)[0].startswith("T") and (new_id := self._next_id(model.id)):
            words.insert(0, new_id + ("." if f" {model.id}. ".encode() in line else ""))
        return [_bullet_after(line) + b"[ ] " + " ".join(words).encode()]

    def lines_of(self, task: Item) -> list[bytes]:
        """Returns the lines of a task and of all that is under it, without their endings."""
        lines = self._lines[task.task.line - 1 : self.end_of(task)]
        return [line.rstrip(b"\r\n") for line in lines]

    def placed_like(self, lines: list[bytes], model: Item | None, story: str) -> list[bytes]:
        """Returns a task's lines with a neighbour's indent, and the label of its new story."""
        old = _indent(lines[0])
        new = _indent(self._lines[model.task.line - 1]) if model else b""
        first, *rest = [new + line.removeprefix(old) if line else line for line in lines]
        return [_STORY_LABEL.sub(f"[{story}]".encode(), first, 1) if story else first, *rest]

    def end_of(self, task: Item | None) -> int:
        """Returns the last line of a task and of all that is under it. For None, the file's."""
        if task is None:
            return len(self._lines)
        at = self._places[task.task.line]
        family = {at}
        while at + 1 < len(self._boxes) and self._boxes[at + 1].parent in family:
            at += 1
            family.add(at)
        end = max(self._boxes[member].last_line for member in family)
        depth = _depth(self._lines[task.task.line - 1])
        for number in range(end + 1, len(self._lines) + 1):  # Such as a block of code.
            line = self._lines[number - 1]
            if line.strip() and _depth(line) <= depth:
                break
            end = number if line.strip() else end
        return end

    def insert_after(self, number: int, lines: Sequence[bytes]) -> Edit:
        """Returns the edit that puts lines after the line with a number, which is 0 for the top."""
        text = b"".join(line + self._newline for line in lines)
        if number and not self._lines[number - 1].endswith((b"\n", b"\r")):
            text = self._newline + text.removesuffix(self._newline)
        return Edit(self._path, self._starts[number], self._starts[number], text)

    def remove(self, task: Item) -> Edit:
        start, end = self._starts[task.task.line - 1], self._starts[self.end_of(task)]
        return Edit(self._path, start, end, b"")

    def reword(self, task: Item, text: str) -> Edit:
        """Returns the edit that replaces a title, however it is wrapped.

        Its id stays, and so do its labels unless the text has some.
        """
        first = last = task.task.line
        line = self._lines[first - 1]
        while last - first < task.text.count("\n") and self._lines[last].strip():
            last += 1
        kept = _before_title(line, task.id)
        title = _as_title(text.removeprefix(f"{task.id} ") if task.id else text).encode()
        if title.startswith((b"[P]", b"[US")):
            kept = re.sub(_LABELS + b"$", b"", kept, count=1)
        if kept.count(b"**") % 2:
            title += b"**"
        end = self._starts[last - 1] + len(self._lines[last - 1].rstrip(b"\r\n"))
        return Edit(self._path, self._starts[first - 1] + len(kept), end, title)

    def note(self, task: Item, text: str) -> Edit:
        """Returns the edit that adds a note as a bullet under a task."""
        last_line = self._boxes[self._places[task.task.line]].last_line
        line = self._lines[task.task.line - 1]
        indent = _indent(line) + b" " * max(len(line.lstrip().partition(b"[")[0]), 2)
        return self.insert_after(last_line, [indent + (NOTE + inline(text)).encode()])

    def _next_id(self, model: str) -> str:
        """Returns the id after the highest of those that start as the model does, or ""."""
        like = _NUMBERED.fullmatch(model)
        if like is None:
            return ""
        ids = filter(None, (_NUMBERED.fullmatch(box.id) for box in self._boxes))
        highest = max(int(found["number"]) for found in ids if found["stem"] == like["stem"])
        return f"{like['stem']}{highest + 1:0{len(like['number'])}}"


def _as_title(text: str) -> str:
    """Returns a user's text as a title. Labels such as `[P]` at its start are kept as they are."""
    labels = re.match(_LABELS.decode(), text)
    assert labels
    return " ".join([*labels[0].split(), inline(text[labels.end() :])])


def _bullet_after(line: bytes) -> bytes:
    """Returns what stands before a line's box, with the next number if it has one."""
    bullet = _BULLET.match(line)
    assert bullet
    number = b"%d" % (int(bullet["number"]) + 1) if bullet["number"] else b""
    return bullet["indent"] + number + bullet["rest"]


def _before_title(line: bytes, box_id: str) -> bytes:
    """Returns the start of a task's line: its bullet, box, id and labels."""
    pattern = rb"[^\[]*\[[^\]]*\](?:\\?\*(?=\s))?[ \t]*" + _LABELS
    if box_id:
        pattern += rb"(?:.{0,12}?" + re.escape(box_id.encode()) + rb"[\]*_.:)]*[ \t]+)?" + _LABELS
    found = re.match(pattern, line.rstrip(b"\r\n"))
    assert found
    return found[0]


def _indent(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip())]


def _depth(line: bytes) -> int:
    return len(_indent(line).expandtabs(4))
