"""The spec tracker: which shards have their IA, BE and FE specs."""

import codecs
import posixpath
import re
from itertools import zip_longest

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project, files_below
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FOLDER
from continuity_hooks.protocols.progress.model import Note, Spot, plain_number
from continuity_hooks.protocols.progress.values import Tally

LAYERS = ("ia", "be", "fe")
COMPLETION_SECTION = "Spec Completion Tracking"

_SAYS_DONE = r"✅|✔|✓|^\W*(completed?|done|yes|x)\b"
_LEADING_NUMBER = r"(?:shard\W*)?(\d+)([a-z]?)\b"  # Of "03a-profiles".
_NOT_A_SPEC = r"-|(.*-)?(index|readme|templates?|glossary|conventions|changelog)$"
_NOT_NEEDED = r"(?i)\bn/a\b"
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


def spec_files(project: Project, shard: Shard, layer: str) -> list[str]:
    """Returns a layer's specs whose file or folder starts with a shard's number, or has its name.

    A spec that is split into `03a-` and `03b-` is that of shard 3, unless those are shards too.
    """
    shards = project.load(load_tracker).shards
    return [
        path
        for path, names in project.load(_documents)[layer].items()
        if any(_is_named_after(shard, name, shards) for name in names)
    ]


def _documents(project: Project) -> dict[str, dict[str, list[str]]]:
    """Returns each layer's Markdown files, each with the names along its path in that folder."""
    documents = {}
    for layer in LAYERS:
        folder = specs_folder(project, layer)
        paths = [path for path in files_below(project.tree, folder) if path.lower().endswith(".md")]
        documents[layer] = {path: _names(posixpath.relpath(path, folder)) for path in paths}
    return documents


def _names(path: str) -> list[str]:
    return path.lower().removesuffix(".md").replace("_", "-").split("/")


def _is_named_after(shard: Shard, name: str, shards: tuple[Shard, ...]) -> bool:
    number = re.match(_LEADING_NUMBER, name)
    if number and shard.number:
        key = plain_number(number[1] + number[2])
        if all(other.key != key for other in shards):
            key = plain_number(number[1])
        if key == shard.key:
            return True
    return name == re.sub(r"[\W_]+", "-", shard.name.lower())


def _may_have_another_name(project: Project, shard: Shard, layer: str) -> bool:
    """Tells whether a file that is named after no shard could be this shard's spec.

    Beside specs that are named after their shards, it must share a word with this one's name.
    """
    shards = project.load(load_tracker).shards

    def is_understood(name: str) -> bool:
        is_numbered = re.match(_LEADING_NUMBER, name) is not None
        return is_numbered or any(_is_named_after(one, name, shards) for one in shards)

    documents = project.load(_documents)[layer].values()
    specs = [names for names in documents if not re.match(_NOT_A_SPEC, names[-1])]
    others = [names for names in specs if not any(map(is_understood, names))]
    if len(others) == len(specs):
        return bool(others)
    return any(_stems(shard.name) & _stems(" ".join(names)) for names in others)


def _stems(text: str) -> set[str]:
    return {word[:3] for word in re.findall(_WORD, text.lower())}


def is_unwritten(project: Project, shard: Shard, layer: str) -> bool:
    """Tells whether a spec is missing or blank, in a project that keeps its specs in the wiki."""
    if re.search(_NOT_NEEDED, shard.cells[LAYERS.index(layer)].text):
        return False
    if files := spec_files(project, shard, layer):
        return not has_text(project, files)
    keeps_specs = any(project.load(_documents).values())
    return keeps_specs and not _may_have_another_name(project, shard, layer)


def has_text(project: Project, paths: list[str]) -> bool:
    texts = ((project.tree.read(path) or b"").removeprefix(codecs.BOM_UTF8) for path in paths)
    return any(text.strip() for text in texts)


def usual_path(project: Project, shard: Shard, layer: str) -> str:
    """Returns where a spec should be written."""
    name = re.sub(r"[\W_]+", "-", shard.label.lower()).strip("-")
    return f"{specs_folder(project, layer)}/{name}.md"


def unwritten_specs(project: Project) -> list[tuple[Shard, str]]:
    """Returns the shard and the layer of each spec that is marked done and is not there."""
    return [
        (shard, layer)
        for shard in project.load(load_tracker).shards
        for layer in LAYERS
        if shard.is_done(layer) and is_unwritten(project, shard, layer)
    ]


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
