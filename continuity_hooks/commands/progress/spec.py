"""`continuity spec`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from continuity_hooks.actions.proposal import Proposal, require_lead_for_requests
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.commands import edits
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress.records.writer import missing_memory_files
from continuity_hooks.protocols.progress.specs import model as spec_model
from continuity_hooks.protocols.progress.specs import writer as spec_writer
from continuity_hooks.protocols.progress.specs.model import LAYERS, Shard, load_tracker, spec_files
from continuity_hooks.protocols.progress.specs.reader import read_ia_index, split_number
from continuity_hooks.protocols.progress.specs.rules import open_markers

# For the ambiguity gate: what each layer's spec must settle, and who works from it.
_ELEMENTS = {
    "ia": "feature, interaction, data field, access rule and edge case",
    "be": "endpoint, request and response field, error code, constraint and middleware rule",
    "fe": "component, prop, interaction, state change, breakpoint and accessibility rule",
}
_READERS = {"ia": "the BE spec's writer", "be": "the FE spec's writer", "fe": "an implementer"}


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    init = actions.add("init", "start the spec tracker, or add shards to it", _init)
    init.add_argument(
        "shards",
        metavar="SHARD",
        nargs="*",
        type=edits.words,
        help="default: those of the IA index",
    )
    done = actions.add("done", "pass a spec through the ambiguity gate and mark it", _done, "SHARD")
    done.add_argument("layer", choices=LAYERS, type=str.lower)


def run(options: Namespace) -> int:
    def verb(repo: Repository, start: Proposal) -> Proposal:
        require_lead_for_requests(start.change, "spec")
        proposal: Proposal = options.verb(repo, start, options)
        return proposal

    return edits.edit(verb, options)


def _init(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    shards = [_typed_shard(text) for text in options.shards] or _indexed_shards(project)
    files = spec_writer.add_shards(project, shards, os.path.basename(repo.root), edits.today())
    proposal = proposal.with_files({**missing_memory_files(project), **files}).rolled_up()
    return proposal.with_subject("Track the specs").saying_only(_status(proposal))


def _typed_shard(text: str) -> tuple[str, str]:
    """Returns a shard's number, or "", and its name. A number alone is taken for a name."""
    number, name = split_number(text)
    if not name:
        return "", text
    return number, name


def _indexed_shards(project: Project) -> list[tuple[str, str]]:
    index = f"{spec_model.specs_folder(project, 'ia')}/index.md"
    shards = read_ia_index(project.tree.read(index) or b"")
    if not shards:
        problem = "lists no shard" if project.tree.is_file(index) else "does not exist"
        raise CannotCheck(f"{index} {problem}", "name them: continuity spec init SHARD...")
    return list(shards)


def _done(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    layer = options.layer
    shard = spec_writer.find_shard(project, options.shard)
    gate = [
        f"micro: for each {_ELEMENTS[layer]}, would an implementer have to guess?",
        f"macro: would {_READERS[layer]} have to guess anything?",
    ]
    open_points = [
        f"{marker.path}:{marker.line}: {marker.message}"
        for marker in open_markers(project, shard, layer)
    ]
    if open_points:
        raise Refused(
            f"the {layer.upper()} spec is not marked done: it has open points",
            "\n".join([*open_points, *gate]),
        )
    report = []
    if not spec_files(project, shard, layer):
        folder = spec_model.specs_folder(project, layer)
        report.append(
            f"no spec of {shard.name} is in {folder}, so none was searched for open points"
        )
    if not shard.is_done(layer):
        proposal = proposal.with_edits([spec_writer.mark_done(project, shard, layer)])
    if options.commit:
        proposal = proposal.taking_whole(*_in_no_commit(repo, spec_files(project, shard, layer)))
    proposal = proposal.rolled_up().with_subject(f"Finish the {layer.upper()} spec of {shard.name}")
    return proposal.saying_only(*report, *gate, _status(proposal))


def _in_no_commit(repo: Repository, paths: list[str]) -> list[str]:
    """Returns the specs that must be committed with their mark, or other clones would lack them."""
    committed = repo.tree(repo.head)
    new = [path for path in paths if not (committed.read(path) or b"").strip()]
    return sorted(set(new).intersection(uncommitted_paths(repo))) if new else []


def _status(proposal: Proposal) -> str:
    tracker = proposal.change.after.load(load_tracker)
    return f"{tracker.tally.done}/{tracker.tally.total} specs; next: {_next_step(tracker.shards)}"


def _next_step(shards: Sequence[Shard]) -> str:
    for layer in LAYERS:
        for shard in shards:
            if not shard.is_done(layer):
                return f"{layer.upper()} of {shard.name}"
    return "continuity plan FILE"
