"""What a change does to each file of the memory, and which right the committer has to it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown import conflict_line
from continuity_hooks.formats.text import with_lf
from continuity_hooks.protocols.team import DELEGATE_PHASE, TEAM_FOLDER
from continuity_hooks.protocols.team.index import is_listed
from continuity_hooks.protocols.team.memory import (
    ANALYST,
    ASSIGNEES,
    DECISIONS,
    INDEX,
    OWNER,
    REGISTRY,
    STATE,
    TEAM_LEAD,
    feature_of_notes,
    memory_at,
    name_of,
    owner_of,
    path_of,
)
from continuity_hooks.protocols.team.registry import load_registry, registry_in

# What a committer may write in a file.
ALL = "all"
NONE = "none"
APPEND = "append"  # Only at the end.
SECTION = "section"  # At the end, and in their own section.
ADD_LINES = "lines"  # New lines, anywhere.
PHASE = "phase"  # The phase and its status.
ROWS = "rows"  # The registry's rows, which have rules of their own.

_BULLET_OR_RULE = r"^[*+](?= )|-{2,}"
# <!-- Appended by web-dev on 2025-01-31 -->
_MARKER = re.compile(r"(?i)<!-- ?appended by:? (\S{1,100}?),?(?: on\b[^>]*)? ?-->")


class Line(NamedTuple):
    number: int
    text: str

    @property
    def key(self) -> str:
        """Returns the line in a form that survives changes of spacing, bullet or table rule."""
        return re.sub(_BULLET_OR_RULE, "-", self.text).replace(" ", "")

    @property
    def signer(self) -> str:
        """Returns the agent that the line names if it is an append marker, or else ""."""
        match = _MARKER.match(self.text)
        return match[1].lower() if match else ""


class Write(NamedTuple):
    """One memory file before and after a change, with the committer's right to it."""

    name: str
    path: str
    old: bytes | None
    new: bytes | None
    conflict: tuple[bytes, ...]  # In a merge that could not merge it: the base, then each parent.
    right: str

    @property
    def is_repair(self) -> bool:
        """Tells whether the registry's owner replaces one whose rows cannot be read."""
        if self.name != REGISTRY or self.right != ALL:
            return False
        old = memory_at(self.path, self.old)
        if not old.fault:
            return False
        return bool(conflict_line(old.document)) or not registry_in(old).tables


def lines_of(data: bytes | None) -> list[Line]:
    """Returns a file's lines that are not blank, with single spaces between their words."""
    text = (data or b"").decode("utf-8-sig", "replace")
    text = with_lf(text).replace("\r", "\n")
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.split():
            lines.append(Line(number, " ".join(words)))
    return lines


def keys(lines: Iterable[Line]) -> list[str]:
    return [line.key for line in lines]


def keys_in(data: bytes | None) -> list[str]:
    """Returns the key of each line of a file that is not blank."""
    return keys(lines_of(data))


@lru_cache(maxsize=1)  # Eight rules ask about the same change in turn.
def writes_of(change: Change) -> tuple[Write, ...]:
    """Returns a change's writes to the memory, except the files that a first run creates."""
    is_first_run = _is_first_run(change)
    writes = []
    for place in _touched_places(change):
        name = place.lower()
        path = _path_in(change.after, place)
        old = change.before.tree.read(_path_in(change.before, place))
        new = change.after.tree.read(path)
        if old is None and (is_first_run or _is_left_of_first_run(change, name, path)):
            continue
        conflict = _conflict(change, path)
        if conflict or _is_changed(change, name, old, new):
            right = right_to(change, name, is_new=old is None)
            writes.append(Write(name, path, old, new, conflict, right))
    return tuple(writes)


def _is_first_run(change: Change) -> bool:
    before = change.before
    if _has_index(before):
        return False
    return _has_index(change.after) or not before.tree.is_folder(before.layout[TEAM_FOLDER])


def _is_left_of_first_run(change: Change, name: str, path: str) -> bool:
    """Tells whether project-owner is still adding a file of the first run.

    That run may take several commits, with an empty registry or a `.gitkeep` coming later.
    """
    if change.actor.name.lower() != OWNER:
        return False
    data = change.after.tree.read(path)
    if name != REGISTRY:
        return not lines_of(data)
    return not registry_in(memory_at(path, data)).rows


def _has_index(project: Project) -> bool:
    return project.tree.is_file(path_of(project, INDEX))


def _touched_places(change: Change) -> list[str]:
    """Returns the touched files of the memory, as paths from its root.

    Each side has its own root, so a move of the root writes nothing.
    """
    places = []
    for side in (change.before, change.after):
        root = f"{side.layout[TEAM_FOLDER]}/"
        places += [path.removeprefix(root) for path in change.touched if name_of(side, path)]
    return list(dict.fromkeys(places))


def _path_in(project: Project, place: str) -> str:
    return f"{project.layout[TEAM_FOLDER]}/{place}"


def _conflict(change: Change, path: str) -> tuple[bytes, ...]:
    if change.merge is None or not change.is_conflicted(path):
        return ()
    sides = (change.merge.base, *change.merge.parents)
    return tuple(side.tree.read(path) or b"" for side in sides)


def _is_changed(change: Change, name: str, old: bytes | None, new: bytes | None) -> bool:
    if change.merge and name != REGISTRY and old:
        # Where git's own merge is clean, our driver may still put the appends in another order.
        return set(keys_in(old)) != set(keys_in(new))
    return old != new


def right_to(change: Change, name: str, is_new: bool = False) -> str:
    """Returns what the committer may write in a file: ALL, NONE, APPEND and so on."""
    agent = change.actor.name.lower()
    owner = owner_of(name)
    # The files are meant to be edited by people too. An agent with no name has no role.
    is_a_person = not agent and not change.actor.is_agent
    is_owner = is_a_person or not owner or agent == owner
    if name == DECISIONS and not is_new:
        return APPEND if is_owner or agent in (ANALYST, TEAM_LEAD) else NONE
    if is_owner:
        return ALL
    if owner == ASSIGNEES:
        return _right_to_notes(change, name, agent, is_new)
    if is_new:
        return _right_to_start(change, name, agent)
    return _right_of_guest(change, name, agent)


def _right_to_notes(change: Change, name: str, agent: str, is_new: bool) -> str:
    if is_new and agent == TEAM_LEAD:
        return ALL
    assigned = assignees(change, name)
    if agent not in assigned:
        return NONE
    return SECTION if len(assigned) > 1 else ALL


def _right_to_start(change: Change, name: str, agent: str) -> str:
    """Returns an agent's right to create a file that is another's.

    The first run lists files that it does not create, so the first append creates them.
    """
    may_decide = name == DECISIONS and agent in (ANALYST, TEAM_LEAD)
    may_append = may_decide or name.startswith("architecture/")
    return APPEND if may_append and is_listed(change.before, name) else NONE


def _right_of_guest(change: Change, name: str, agent: str) -> str:
    """Returns an agent's right to a file that exists and is another's."""
    if name == INDEX and agent == TEAM_LEAD:
        return ADD_LINES
    if name == STATE and agent == TEAM_LEAD and change.config[DELEGATE_PHASE]:
        return PHASE
    if name == REGISTRY:
        return ROWS
    return APPEND if name.startswith("architecture/") else NONE


def assignees(change: Change, name: str) -> set[str]:
    """Returns the agents assigned to the feature whose notes this file is.

    It goes by the registry as it was, or as the integration branch has it. By the new one, a worker
    could assign itself.
    """
    agents: set[str] = set()
    if feature := feature_of_notes(name):
        for known in change.known_states:
            agents |= known.load(load_registry).assignees(feature)
    return agents
