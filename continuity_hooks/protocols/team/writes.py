"""What a change does to each file of the memory, and which right the committer has to it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from continuity_hooks.core.change import Change
from continuity_hooks.protocols.team import DELEGATE_PHASE, TEAM_FOLDER
from continuity_hooks.protocols.team.memory import (
    ANALYST,
    ASSIGNEES,
    DECISIONS,
    INDEX,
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

# To write anything, nothing, at the end, in one's own section, new lines, the phase, or rows by their own rules.
ALL, NONE, APPEND, SECTION, ADD_LINES, PHASE, ROWS = (
    "all",
    "none",
    "append",
    "section",
    "lines",
    "phase",
    "rows",
)
_MARKER = re.compile(r"(?i)<!-- ?appended by:? (\S{1,100}?),?(?: on\b[^>]*)? ?-->")


class Line(NamedTuple):
    number: int
    text: str

    @property
    def key(self) -> str:
        """The same after a formatter has changed its spacing, its bullet or its table's rule."""
        return re.sub(r"^[*+](?= )|-{2,}", "-", self.text).replace(" ", "")

    @property
    def signer(self) -> str:
        """Whom it names, if it is an append marker."""
        match = _MARKER.match(self.text)
        return match[1].lower() if match else ""


class Write(NamedTuple):
    name: str
    path: str
    old: bytes | None
    new: bytes | None
    conflict: tuple[bytes, ...]  # In a merge that could not merge it: the base, then each parent.
    right: str

    @property
    def is_repair(self) -> bool:
        """Whether the registry's owner replaces one whose rows cannot be read."""
        old = memory_at(self.path, self.old)
        is_torn = (
            self.name == REGISTRY
            and old.fault
            and ("marker" in old.fault[1] or not registry_in(old).tables)
        )
        return bool(is_torn) and self.right == ALL


def lines_of(data: bytes | None) -> list[Line]:
    lines = (
        (data or b"")
        .decode("utf-8-sig", "replace")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
        .split("\n")
    )
    return [
        Line(number, " ".join(line.split())) for number, line in enumerate(lines, 1) if line.strip()
    ]


def keys(lines: Iterable[Line]) -> list[str]:
    return [line.key for line in lines]


@lru_cache(maxsize=1)  # Eight rules ask about the same change in turn.
def writes_of(change: Change) -> tuple[Write, ...]:
    before, after, merge = change.before, change.after, change.merge
    has_index = [side.tree.is_file(path_of(side, INDEX)) for side in (before, after)]
    is_first_run = not has_index[0] and (
        has_index[1] or not before.tree.is_folder(before.layout[TEAM_FOLDER])
    )
    # Each side says where its memory is, so that moving it whole writes nothing.
    places = (
        path[len(side.layout[TEAM_FOLDER]) :]
        for side in (before, after)
        for path in change.touched
        if name_of(side, path)
    )
    writes = []
    for place in dict.fromkeys(places):
        path, name = after.layout[TEAM_FOLDER] + place, place[1:].lower()
        old, new = before.tree.read(before.layout[TEAM_FOLDER] + place), after.tree.read(path)
        sides = (merge.base, *merge.parents) if merge and path in merge.conflicted else ()
        # Where git's own merge is clean, our driver may still put the same appends in another order.
        is_rearranged = (
            merge
            and name != REGISTRY
            and old
            and set(keys(lines_of(old))) == set(keys(lines_of(new)))
        )
        if (sides or (old != new and not is_rearranged)) and not (is_first_run and old is None):
            conflict = tuple(side.tree.read(path) or b"" for side in sides)
            writes.append(
                Write(name, path, old, new, conflict, right_to(change, name, old is None))
            )
    return tuple(writes)


def right_to(change: Change, name: str, is_new: bool = False) -> str:
    """Without a name, only what binds everyone can be judged."""
    agent, owner = change.actor.name.lower(), owner_of(name)
    is_owner = agent in ("", owner) or not owner
    if is_new and (is_owner or (owner, agent) == (ASSIGNEES, TEAM_LEAD)):
        return ALL
    if name == DECISIONS and not is_new:
        return APPEND if is_owner or agent in (ANALYST, TEAM_LEAD) else NONE
    if is_owner:
        return ALL
    if owner == ASSIGNEES:
        assigned = assignees(change, name)
        return NONE if agent not in assigned else SECTION if len(assigned) > 1 else ALL
    if is_new:
        return NONE
    if agent == TEAM_LEAD and (name == INDEX or (name == STATE and change.config[DELEGATE_PHASE])):
        return ADD_LINES if name == INDEX else PHASE
    return ROWS if name == REGISTRY else APPEND if name.startswith("architecture/") else NONE


def assignees(change: Change, name: str) -> set[str]:
    """By the registry as it was, since a worker could otherwise assign itself; or as the integration branch has it."""
    feature = feature_of_notes(name)
    registries = (side.load(load_registry) for side in change.known_states if feature)
    return {agent for registry in registries for agent in registry.assignees(feature)}
