"""Several tasks of one list as one item: a story, a section or a range.

A unit is nothing but its members. Its address is worked out from them in each state of the list, so
it stays true when tasks are renumbered or a heading is reworded.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DONE, OPEN

# Between the parts of `Phase 3: User Story 1 - Lending (P1)` or `2. Cart`.
_BETWEEN_PARTS = r"[:：(\[]|\s[-–—]\s"
_LEADING_NUMBER = r"^\W*(\d+(?:\.\d+)*)[.)]?\s"


class Group(NamedTuple):
    """A story or a section, as its list has it."""

    names: tuple[str, ...]  # What it may be called, the best first.
    title: str
    members: tuple[Item, ...]


class Units:
    """The units that can be made of one list's tasks."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._places = {item.address: at for at, item in enumerate(items)}

    def named(self, typed: str) -> list[Item]:
        """Returns each story or section that a label or a part of a heading may mean."""
        groups = self._by_name.get(_as_name(typed), [])
        return list(dict.fromkeys(self.of(group.members) for group in groups))

    def between(self, first: Item, last: Item) -> list[Item]:
        """Returns the tasks from one to another, with those under the last."""
        start, end = self._places[first.address], self._places[last.address] + 1
        if start >= end:
            return []
        family = {last.address}
        while end < len(self._items) and self._items[end].parent in family:
            family.add(self._items[end].address)
            end += 1
        return list(self._items[start:end])

    def section_of(self, item: Item) -> Item:
        """Returns the outermost section around a task, or the task if no heading is above it."""
        sections = [group for group in self._sections if item in group.members]
        return self.of(sections[0].members) if sections else item

    def of(self, tasks: Iterable[Item]) -> Item:
        """Returns one item for some of the list's tasks. For a single task, that is the task."""
        places = sorted({self._places[task.address] for task in tasks})
        members = tuple(self._items[at] for at in places)
        first = members[0]
        if len(members) == 1:
            return first
        name, title = self._name_of(members)
        title = title or f"{first.name}, and what follows"
        unit = first._replace(members=members)
        is_done = all(box.task.mark == DONE for box in unit.required_boxes)
        fingerprint = " ".join(sorted(member.task.fingerprint for member in members))
        task = first.task._replace(
            mark=DONE if is_done else OPEN, title=title, fingerprint=fingerprint
        )
        return unit._replace(
            address=f"{first.address.rpartition(':')[0]}:{name}",
            parent="",
            name=title,
            task=task,
            declared_files=_each_once(member.declared_files for member in members),
            own_files=_each_once(member.own_files for member in members),
            is_optional=all(member.is_optional for member in members),
            id="",
            text="",
        )

    def _name_of(self, members: tuple[Item, ...]) -> tuple[str, str]:
        """Returns what follows the colon in a unit's address, and its heading if it has one."""
        own = {member.address for member in members}
        for group in (*self._stories, *self._sections):
            rest = [other for other in group.members if other.address not in own]
            has_all = len(group.members) - len(rest) == len(own)
            if has_all and all(other.task.mark == DONE for other in rest):
                for name in group.names:
                    if self._means_only(name, group):
                        return name, group.title
        runs = groupby(enumerate(members), lambda pair: self._places[pair[1].address] - pair[0])
        return ",".join(self._range([box for _, box in run]) for _, run in runs), ""

    def _range(self, run: list[Item]) -> str:
        if len(run) > 1 and self.between(run[0], run[-1]) == run:
            return f"{_id_of(run[0])}..{_id_of(run[-1])}"
        return ",".join(map(_id_of, run))

    def _means_only(self, name: str, group: Group) -> bool:
        meant = self._by_name[_as_name(name)]
        return name.casefold() not in self._ids and all(o.members == group.members for o in meant)

    @cached_property
    def _ids(self) -> set[str]:
        return {item.id.casefold() for item in self._items}

    @cached_property
    def _by_name(self) -> dict[str, list[Group]]:
        groups: dict[str, list[Group]] = {}
        for section in self._sections:
            for name in section.names:
                groups.setdefault(name, []).append(section)
        return groups | {_as_name(story.names[0]): [story] for story in self._stories}

    @cached_property
    def _stories(self) -> list[Group]:
        by_label: dict[str, list[Item]] = {}
        for item in self._items:
            if item.story:
                by_label.setdefault(item.story, []).append(item)
        return [
            Group((label,), _title_of_story(members), tuple(members))
            for label, members in by_label.items()
        ]

    @cached_property
    def _sections(self) -> list[Group]:
        """Returns the boxes under each heading and its subheadings. Outer headings come first."""
        sections = []
        deepest = max((len(item.heading.splitlines()) for item in self._items), default=0)
        for depth in range(1, deepest + 1):
            paths = [item.heading.splitlines()[:depth] for item in self._items]
            for path, run in groupby(zip(paths, self._items, strict=True), itemgetter(0)):
                if len(path) == depth:
                    members = tuple(item for _, item in run)
                    sections.append(Group(_names_of(path[-1]), path[-1], members))
        return sections


def _each_once(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for paths in lists for path in paths))


def _title_of_story(members: list[Item]) -> str:
    """Returns the heading above a story's first task that names a story, or ""."""
    headings = members[0].heading.splitlines()
    return next((text for text in headings if re.search(r"(?i)story|\bUS-?\d", text)), "")


def _names_of(heading: str) -> tuple[str, ...]:
    parts = re.split(_BETWEEN_PARTS, re.sub(_LEADING_NUMBER, r"\1:", heading))
    without_first = " ".join(parts[1:])
    names = map(_as_name, [*parts, without_first, heading])
    return tuple(dict.fromkeys(filter(None, names)))


def _as_name(text: str) -> str:
    """Returns a text as it is typed in an address: `phase-3` for `Phase 3`."""
    return "-".join(re.findall(r"\w+", text.casefold()))


def _id_of(item: Item) -> str:
    return item.address.rpartition(":")[2]
