"""Items by address: `PHASE.SLICE[.TASK[.SUBTASK]]`, by number and then by position among the boxes."""

import re
from collections.abc import Container
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, Task
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import parse_tasks, plain_number
from continuity_hooks.protocols.progress.tree import address_of, load_progress

MOST_SUGGESTIONS = 12


class Place(NamedTuple):
    address: str
    slice_address: str
    path: str
    task: Task  # For a slice, one with no position.

    @property
    def is_slice(self) -> bool:
        return not self.task.position

    @property
    def depth(self) -> int:
        """0 for a slice, 1 for its tasks."""
        return self.address.count(".") - self.slice_address.count(".")

    def is_above(self, other: "Place") -> bool:
        return (
            other.address.startswith(f"{self.address}.")
            and other.slice_address == self.slice_address
        )

    def __str__(self) -> str:
        return f"{self.address} ({shorten(self.task.title, 60)})"


def places(project: Project, near: str = "", paths: Container[str] | None = None) -> list[Place]:
    """Every slice and task, in order; or only those of the files that an address can be in, or of some files."""
    progress = project.load(load_progress)
    found: dict[str, list[Place]] = {}
    for sheet in progress.sheets:
        own = f"{sheet.phase}.{sheet.slice}." if sheet.slice else f"{sheet.phase}."
        if (near and not f"{near}.".startswith(own)) or (
            paths is not None and sheet.path not in paths
        ):
            continue
        for item in () if sheet.slice else sheet.checklist.slices:
            address, task = (
                f"{sheet.phase}.{item.number}",
                Task(item.number, "", item.line, item.mark, item.title, ""),
            )
            found.setdefault(address, []).append(Place(address, address, sheet.path, task))
        for task in project.tree.parse(sheet.path, parse_tasks) or ():
            home = f"{sheet.phase}.{task.slice or sheet.slice or '0'}"
            found.setdefault(home, []).append(
                Place(address_of(task, sheet), home, sheet.path, task)
            )
    return [place for group in found.values() for place in group]


def slice_of(claim: Claim, project: Project) -> list[Place]:
    """The slice that a claim is in, and all its tasks."""
    nearby = places(project, claim.address)
    home = max(
        (p.slice_address for p in nearby if claim.address.startswith(f"{p.slice_address}.")),
        key=len,
        default="",
    )
    return [place for place in nearby if place.slice_address == home]


def claim_on(place: Place, project: Project) -> Claim | None:
    """The `[!]` on an item, well formed or not."""
    flagged = project.load(load_progress).flagged
    return next(
        (
            claim
            for claim in flagged
            if (claim.path, claim.task.line) == (place.path, place.task.line)
        ),
        None,
    )


def find_place(project: Project, text: str, where: str = "") -> Place:
    parts = [
        plain_number(part) if part[:1].isdigit() else part.lower()
        for part in text.strip().split(".")
    ]
    wanted = ".".join(parts)
    nearby = places(project, wanted)
    matches = [place for place in nearby if place.address == wanted] or _by_tag(nearby, wanted)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise CannotCheck(
            f"{text} stands for more than one item{where}", _listing("name one by number:", matches)
        )
    everything = nearby or places(project)
    if not everything:
        raise CannotCheck(f"there is no slice in {project.layout[PROGRESS_FOLDER]}/phases{where}")
    parent = max(
        (p for p in everything if wanted.startswith(f"{p.address}.")),
        key=lambda p: p.depth,
        default=None,
    )
    near = (
        [p for p in everything if parent.is_above(p) and p.depth == parent.depth + 1]
        if parent
        else []
    )
    near = near or ([parent] if parent else [place for place in everything if place.is_slice])
    raise CannotCheck(f"there is no item {text}{where}", _listing("the nearest are:", near))


def find_slice(project: Project, text: str) -> Place:
    """By its address, or as the protocol cites one: `Phase 2, Slice 4`."""
    place = find_place(
        project, re.sub(r"(?i)^\s*phase\s+(\S{1,30}?)\W+slice\s+(\w+).*", r"\1.\2", text)
    )
    if not place.is_slice:
        raise CannotCheck(f"{place} is a task, not a slice", f"its slice is {place.slice_address}")
    return place


def _by_tag(nearby: list[Place], wanted: str) -> list[Place]:
    tagged = [
        (place, match[1])
        for place in nearby
        if place.depth == 1
        and (
            match := re.fullmatch(
                rf"{re.escape(f'{place.slice_address}.{place.task.tag.lower()}')}((?:\.\d+)*)",
                wanted,
            )
        )
        and place.task.tag
    ]
    if len(tagged) != 1:
        return [place for place, _ in tagged]
    return [place for place in nearby if place.address == tagged[0][0].address + tagged[0][1]]


def _listing(title: str, found: list[Place]) -> str:
    lines = [
        f"{place.address}  [{place.task.mark}] {shorten(place.task.title)}"
        for place in found[:MOST_SUGGESTIONS]
    ]
    return "\n".join([title, *lines, *["..."] * (len(found) > MOST_SUGGESTIONS)])
