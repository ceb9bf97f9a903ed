"""The spec tracker: which shards have their IA, BE and FE specs."""

import posixpath
import re
from typing import NamedTuple

from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FOLDER
from continuity_hooks.protocols.progress.model import Note, Spot, plain_number
from continuity_hooks.protocols.progress.values import Tally

LAYERS = ("ia", "be", "fe")
COMPLETION_SECTION = "Spec Completion Tracking"


@storable
class Shard(NamedTuple):
    line: int
    number: str
    name: str
    cells: tuple[Spot, ...]  # One for each layer.

    def is_done(self, layer: str) -> bool:
        words = self.cells[LAYERS.index(layer)].text.lower()
        return bool(re.search(r"✅|✔|✓|^\W*(completed?|done|yes|x)\b", words))

    @property
    def is_complete(self) -> bool:
        return all(map(self.is_done, LAYERS))

    @property
    def key(self) -> str:
        return plain_number(self.number) if self.number else self.name.lower()

    def __str__(self) -> str:
        return f"Shard {self.number}: {self.name}" if self.number else f"Shard: {self.name}"


@storable
class Tracker(NamedTuple):
    unreadable: Note | None = None
    overall: Spot | None = None
    shards: tuple[Shard, ...] = ()
    completion_list: Spot | None = None  # Its lines; or none, where it would start.
    newline: str = "\n"

    @property
    def tally(self) -> Tally:
        done = sum(shard.is_done(layer) for shard in self.shards for layer in LAYERS)
        return Tally(done, len(self.shards) * len(LAYERS), done > 0)

    @property
    def incomplete(self) -> list[str]:
        return [
            f"{shard.number} {shard.name}".strip() for shard in self.shards if not shard.is_complete
        ]


def parse_tracker(data: bytes) -> Tracker:
    from continuity_hooks.protocols.progress.spec_reader import (
        read_tracker,  # Slow to import, and cached.
    )

    return read_tracker(data)


def parse_markers(data: bytes) -> tuple[Note, ...]:
    from continuity_hooks.protocols.progress.spec_reader import read_markers

    return read_markers(data)


def tracker_path(project: Project) -> str:
    return f"{project.layout[PROGRESS_FOLDER]}/spec-pipeline.md"


def load_tracker(project: Project) -> Tracker:
    return project.tree.parse(tracker_path(project), parse_tracker) or Tracker()


def specs_folder(project: Project, layer: str) -> str:
    return f"{project.layout[WIKI_FOLDER]}/specs/{layer}"


def spec_files(project: Project, shard: Shard, layer: str) -> list[str]:
    """Those in the layer's folder that start with the shard's number, or have its name."""

    def is_the_shards(path: str) -> bool:
        stem, extension = posixpath.splitext(posixpath.basename(path).lower())
        number = re.match(r"\d+[a-z]?\b", stem.replace("_", "-"))
        has_number = number and shard.number and plain_number(number[0]) == shard.key
        return extension == ".md" and bool(
            has_number or stem == re.sub(r"\W+", "-", shard.name.lower())
        )

    return list(filter(is_the_shards, project.tree.files(specs_folder(project, layer))))


def mended_completion_list(tracker: Tracker) -> str | None:
    """The list with exactly the complete shards; None if it is so already. Its other lines stay."""
    if tracker.completion_list is None:
        return None
    lines = tracker.completion_list.text.splitlines(keepends=True)

    def shard_on(line: str) -> Shard | None:
        cited = re.search(r"(?i)\bshard\s+(\d+[a-z]?)\b|^\W*(\d+[a-z]?)\b[-: ]", line)
        words = re.sub(r"^\W*(shard\W*)?|\W*$", "", line.lower().replace("\\", ""))
        key = plain_number(cited[1] or cited[2]) if cited else ""
        return next(
            (shard for shard in tracker.shards if shard.key == key or shard.name.lower() == words),
            None,
        )

    kept = [line for line in lines if (shard := shard_on(line)) is None or shard.is_complete]
    missing = [
        shard for shard in tracker.shards if shard.is_complete and shard not in map(shard_on, lines)
    ]
    if kept == lines and not missing:
        return None
    from continuity_hooks.formats.writing import inline

    entries = [line.rstrip("\r\n") for line in kept if "none yet" not in line.lower()]
    entries = [*entries, *(f"- ✅ {inline(str(shard))}" for shard in missing)] or ["- (none yet)"]
    return (
        tracker.newline.join(entries)
        if lines
        else "".join(tracker.newline + entry for entry in entries)
    )
