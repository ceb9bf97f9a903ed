"""`continuity done`"""

import time
from argparse import ArgumentParser, Namespace

from continuity_hooks import engine
from continuity_hooks.commands import editing
from continuity_hooks.dispatch.proposal import Proposal
from continuity_hooks.dispatch.transaction import run_verb
from continuity_hooks.model import OFF
from continuity_hooks.protocols.progress.addresses import claim_on, find_place
from continuity_hooks.protocols.progress.model import DONE
from continuity_hooks.protocols.progress.operations import finish_item
from continuity_hooks.protocols.progress.rollup import find_drift


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "ITEM")


def run(options: Namespace) -> int:
    return editing.carry_out(lambda repo: run_verb(repo, lambda start: _finish(start, options.address), options.commit))


def _finish(proposal: Proposal, address: str) -> Proposal:
    project, config = proposal.change.before, proposal.change.config
    place = find_place(project, address)
    if place.task.mark == DONE:
        return proposal.saying(f"{place} is done already")
    claim = claim_on(place, project)
    proposal = proposal.with_edits(finish_item(project, place, time.strftime("%Y-%m-%d")))
    proposal = proposal.saying(f"{place} is done" + (f", and {claim.owner}'s claim is released" if claim else ""))
    drifts = [drift for drift in find_drift(proposal.change.after) if engine.level_of(drift.rule, config) != OFF]
    proposal = proposal.with_edits([drift.edit for drift in drifts]).saying(*map(str, drifts))
    return proposal._replace(subject=f"Finish {place}")
