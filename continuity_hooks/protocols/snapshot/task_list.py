"""Which boxes of `TASKS.md` are tasks, and the state of each."""

import re

from continuity_hooks.formats.markdown import Document, Heading, Item, plain

_ACTIVE = "active"
_STATE_OF_MARK = {"-": "in progress", "r": "review", "b": "blocked", "x": "done"}
_STATE_OF_HEADING = {
    **dict.fromkeys(("active", "to do", "todo", "backlog", "pending", "open"), _ACTIVE),
    **dict.fromkeys(("in progress", "doing"), "in progress"),
    **dict.fromkeys(("review", "in review"), "review"),
    **dict.fromkeys(("done", "completed"), "done"),
    "blocked": "blocked",
}
# The "in-progress" of "🚧 in-progress tasks (2)".
_STATUS_HEADING = re.compile(r"\W*(?P<words>[a-z]+(?:[ -][a-z]+)??)(?: tasks)?(?:$|\s*[^\w\s-])")
_CHECKLIST_HEADING = re.compile(r"(?i)check ?list|criteria|definition of done")
_WORK_HEADING = re.compile(r"(?i)\b(tasks?|wave|phase|sprint)\b")
_TASK_ID = re.compile(r"[A-Z]+-?\d+\b")  # "T1" or "TASK-001"


def task_items(document: Document) -> list[Item]:
    """Returns the outermost checkboxes that are tasks."""
    has_active_section = _ACTIVE in map(_state_of_heading, document.headings)
    boxes = [item for item in document.items() if item.mark is not None and not item.depth]
    return [item for item in boxes if _is_task(item, has_active_section)]


def state_of(item: Item) -> str:
    """Returns a task's state, from its mark and the section that it is in.

    A task that was moved to a section may have kept its box. Only a tick finishes one.
    """
    section = _section_of(item)
    if item.mark != "x" and section == "blocked":
        return section
    if item.mark in _STATE_OF_MARK:
        return _STATE_OF_MARK[item.mark]
    return _ACTIVE if section in ("", "done") else section


def _is_task(item: Item, has_active_section: bool) -> bool:
    """Tells whether a box is a task, by its id or the headings above it.

    Where open tasks have a section of their own, a box in some other section is seldom one.
    """
    titles = " ".join(heading.text for heading in item.headings if heading.level > 1)
    if not titles or _TASK_ID.match(plain(item.text)):
        return True
    if _CHECKLIST_HEADING.search(titles):
        return False
    if _section_of(item) or _WORK_HEADING.search(titles):
        return True
    return not has_active_section


def _section_of(item: Item) -> str:
    """Returns the state that the nearest status heading above an item names, or ""."""
    for heading in reversed(item.headings):
        if state := _state_of_heading(heading):
            return state
    return ""


def _state_of_heading(heading: Heading) -> str:
    status = _STATUS_HEADING.match(plain(heading.text).lower())
    return _STATE_OF_HEADING.get(status["words"].replace("-", " "), "") if status else ""
