"""Which of the specs that the tracker marks as done are really in the repository."""

import posixpath
import re

from continuity_hooks.core.model import Project, files_below
from continuity_hooks.protocols.progress.model import plain_number
from continuity_hooks.protocols.progress.specs.model import (
    LAYERS,
    Shard,
    load_tracker,
    specs_folder,
)

_LEADING_NUMBER = r"(?:shard\W*)?(\d+)([a-z]?)\b"  # Of "03a-profiles".
_NOT_A_SPEC = ("index", "readme")
_NOT_NEEDED = r"(?i)\bn/a\b"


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


def _has_other_names(project: Project) -> dict[str, bool]:
    """Tells for each layer whether it has a spec that could be any shard's, for all we know."""
    shards = project.load(load_tracker).shards

    def is_understood(name: str) -> bool:
        is_numbered = re.match(_LEADING_NUMBER, name) is not None
        return is_numbered or any(_is_named_after(shard, name, shards) for shard in shards)

    return {
        layer: any(
            names[-1] not in _NOT_A_SPEC and not any(map(is_understood, names))
            for names in documents.values()
        )
        for layer, documents in project.load(_documents).items()
    }


def is_unwritten(project: Project, shard: Shard, layer: str) -> bool:
    """Tells whether a spec is missing or blank, in a project that keeps its specs in the wiki."""
    if re.search(_NOT_NEEDED, shard.cells[LAYERS.index(layer)].text):
        return False
    if files := spec_files(project, shard, layer):
        return not any((project.tree.read(path) or b"").strip() for path in files)
    keeps_specs = any(project.load(_documents).values())
    return keeps_specs and not project.load(_has_other_names)[layer]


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
