"""`continuity spec`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.commands import editing
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import spec_writer, specs
from continuity_hooks.protocols.progress.journal_writer import missing_memory_files
from continuity_hooks.protocols.progress.spec_reader import read_ia_index, split_number
from continuity_hooks.protocols.progress.spec_rules import open_markers
from continuity_hooks.protocols.progress.specs import LAYERS, load_tracker

_GATES = {
    "ia": ("feature, interaction, data field, access rule and edge case", "the BE spec's writer"),
    "be": (
        "endpoint, request and response field, error code, constraint and middleware rule",
        "the FE spec's writer",
    ),
    "fe": (
        "component, prop, interaction, state change, breakpoint and accessibility rule",
        "an implementer",
    ),
}


def configure(parser: ArgumentParser) -> None:
    actions = editing.Actions(parser)
    init = actions.add("init", "start the spec tracker, or add shards to it", _init)
    init.add_argument(
        "shards",
        metavar="SHARD",
        nargs="*",
        type=editing.words,
        help="default: those of the IA index",
    )
    done = actions.add("done", "pass a spec through the ambiguity gate and mark it", _done, "SHARD")
    done.add_argument("layer", choices=LAYERS, type=str.lower)


run = editing.run_action


def _init(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    index = f"{specs.specs_folder(project, 'ia')}/index.md"
    typed = [split_number(text) if split_number(text)[1] else ("", text) for text in options.shards]
    shards = typed or read_ia_index(project.tree.read(index) or b"")
    if not shards:
        problem = "lists no shard" if project.tree.is_file(index) else "does not exist"
        raise CannotCheck(f"{index} {problem}", "name them: continuity spec init SHARD...")
    files = spec_writer.add_shards(project, shards, os.path.basename(repo.root), editing.today())
    proposal = proposal.with_files({**missing_memory_files(project), **files}).rolled_up()
    return proposal._replace(subject="Track the specs", report=(_status(proposal),))


def _done(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project, layer = proposal.change.before, options.layer
    shard, (elements, reader) = spec_writer.find_shard(project, options.shard), _GATES[layer]
    gate = [
        f"micro: for each {elements}, would an implementer have to guess?",
        f"macro: would {reader} have to guess anything?",
    ]
    if markers := [f"{f.path}:{f.line}: {f.message}" for f in open_markers(project, shard, layer)]:
        raise Refused(
            f"the {layer.upper()} spec is not marked done: it has open points",
            "\n".join([*markers, *gate]),
        )
    if not specs.spec_files(project, shard, layer):
        gate.insert(
            0,
            f"no spec of {shard.name} is in {specs.specs_folder(project, layer)}, so none was searched for open points",
        )
    if not shard.is_done(layer):
        proposal = proposal.with_edits([spec_writer.mark_done(project, shard, layer)])
    proposal = proposal.rolled_up()
    return proposal._replace(
        subject=f"Finish the {layer.upper()} spec of {shard.name}",
        report=(*gate, _status(proposal)),
    )


def _status(proposal: Proposal) -> str:
    tracker = proposal.change.after.load(load_tracker)
    left = (
        f"{layer.upper()} of {shard.name}"
        for layer in LAYERS
        for shard in tracker.shards
        if not shard.is_done(layer)
    )
    return f"{tracker.tally.done}/{tracker.tally.total} specs; next: {next(left, 'continuity plan FILE')}"
