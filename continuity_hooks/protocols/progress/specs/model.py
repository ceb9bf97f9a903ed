"""The spec tracker: which shards have their IA, BE and FE specs."""

import re
from itertools import zip_longest

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FOLDER
from continuity_hooks.protocols.progress.model import Note, Spot, plain_number
from continuity_hooks.protocols.progress.values import Tally

LAYERS = ("ia", "be", "fe")
COMPLETION_SECTION = "Spec Completion Tracking"

_SAYS_DONE = r"✅|✔|✓|^\W*(completed?|done|yes|x)\b"
# "- ✅ Shard 03: profiles", "- 03-profiles"
_CITED_NUMBER = r"(?i)\bshard\s+(?P<after_word>\d+[a-z]?)\b|^\W*(?P<leading>\d+[a-z]?)\b[-: ]"
_AROUND_NAME = r"^\W*(shard\W*)?|\W*$"  # All but the name in "- ✅ shard: profiles."
_WORD = r"[^\W_]+"
_BULLET = r"^\s*+(?:(?:[-*+]|\d+[.)])\s++)?"
_TICK = r"(?:[✅✔✓]\ufe0f?|\[[xX]\])\s*"
_TICKED = _BULLET + _TICK  # "- ✅ ", "1. [x] "
_BULLET_AND_TICK = rf"(?P<bullet>{_BULLET})(?:{_TICK})?"
_PLACEHOLDER = r"(?i)\W*none yet\W*"
_NOT_COMPLETE = "Not complete: "


@storable
class Shard(NamedTuple):
    """One part of the product, as a row of the spec tracker."""

    line: int
    number: str
    name: str
    cells: tuple[Spot, ...]  # One for each layer.

    def is_done(self, layer: str) -> bool:
        """Tells whether the shard's cell for a layer says that the spec is done."""
        words = self.cells[LAYERS.index(layer)].text.lower()
        return bool(re.search(_SAYS_DONE, words))

    @property
    def is_complete(self) -> bool:
        return all(map(self.is_done, LAYERS))

    @property
    def key(self) -> str:
        """Returns what identifies the shard: its number, or else its name in lower case."""
        return plain_number(self.number) if self.number else self.name.lower()

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()

    def __str__(self) -> str:
        return f"Shard {self.number}: {self.name}" if self.number else f"Shard: {self.name}"


@storable
class Tracker(NamedTuple):
    """What the rules need to know of `spec-pipeline.md`."""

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
        """Returns the labels of the shards that still lack a spec."""
        return [shard.label for shard in self.shards if not shard.is_complete]


# The reader is slow to import, and what it returns is cached.
def parse_tracker(data: bytes) -> Tracker:
    tracker: Tracker = load("protocols.progress.specs.reader:read_tracker")(data)
    return tracker


def parse_markers(data: bytes) -> tuple[Note, ...]:
    markers: tuple[Note, ...] = load("protocols.progress.specs.reader:read_markers")(data)
    return markers


def tracker_path(project: Project) -> str:
    return f"{project.layout[PROGRESS_FOLDER]}/spec-pipeline.md"


def load_tracker(project: Project) -> Tracker:
    return project.tree.parse(tracker_path(project), parse_tracker) or Tracker()


def specs_folder(project: Project, layer: str) -> str:
    return f"{project.layout[WIKI_FOLDER]}/specs/{layer}"


def mended_completion_list(tracker: Tracker) -> str | None:
    """Returns the completion list with exactly the complete shards. Notes in it stay.

    Returns None if it is right already, or if the tracker has no such list.
    """
    if tracker.completion_list is None:
        return None
    lines = tracker.completion_list.text.splitlines()
    kept = []
    listed = set()
    for line, below in zip_longest(lines, lines[1:], fillvalue=""):
        shard = _shard_on(line, tracker)
        if shard and not shard.is_complete and _is_entry(line, shard):
            kept += _withdrawn(line, shard, has_notes=_indent(below) > _indent(line))
            continue
        kept.append(line)
        if shard and _NOT_COMPLETE not in line and (_is_entry(line, shard) or not _indent(line)):
            listed.add(shard.line)
    missing = [shard for shard in tracker.shards if shard.is_complete and shard.line not in listed]
    if kept == lines and not missing:
        return None
    text = tracker.newline.join(_list_entries(kept, missing))
    if not lines:  # A new list starts below the section's last line.
        return tracker.newline + text
    return text


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _is_entry(line: str, shard: Shard) -> bool:
    """Tells whether a line that cites a shard lists it as complete, and is not just a note."""
    if _NOT_COMPLETE in line:
        return False
    is_ticked = re.match(_TICKED, line) is not None
    return is_ticked or not _has_remark(line, shard)


def _has_remark(line: str, shard: Shard) -> bool:
    label = re.findall(_WORD, f"shard {shard.name} ia be fe md x complete done".lower())
    words = re.findall(_WORD, re.sub(_BULLET, "", line).lower())
    return any(word not in label and plain_number(word) != shard.key for word in words)


def _withdrawn(line: str, shard: Shard, has_notes: bool) -> list[str]:
    """Returns the lines that replace the entry of a shard that is not complete.

    The entry goes, unless someone's words would go with it or lose their place. Then it stays,
    marked as not complete.
    """
    if not has_notes and not _has_remark(line, shard):
        return []
    return [re.sub(_BULLET_AND_TICK, rf"\g<bullet>{_NOT_COMPLETE}", line, count=1)]


def _shard_on(line: str, tracker: Tracker) -> Shard | None:
    key = ""
    cited = re.search(_CITED_NUMBER, line)
    if cited:
        key = plain_number(cited["after_word"] or cited["leading"])
    name = re.sub(_AROUND_NAME, "", line.lower().replace("\\", ""))
    for shard in tracker.shards:
        if shard.key == key or shard.name.lower() == name:
            return shard
    return None


def _list_entries(kept: list[str], missing: list[Shard]) -> list[str]:
    from continuity_hooks.formats.markdown_writer import inline  # Only a wrong list pays for it.

    entries = [line for line in kept if not re.fullmatch(_PLACEHOLDER, line)]
    entries += [f"- ✅ {inline(str(shard))}" for shard in missing]
    return entries or ["- (none yet)"]
