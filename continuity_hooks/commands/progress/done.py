"""`continuity done`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.core.tasks import DONE
from continuity_hooks.editing.history_queries import files_changed_for
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.addresses import claim_on, find_place
from continuity_hooks.protocols.progress.notes import list_changed_files, own_file
from continuity_hooks.protocols.progress.operations import finish_item
from continuity_hooks.protocols.progress.tree import load_progress


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "ITEM")


def run(options: Namespace) -> int:
    return editing.edit(lambda repo, start: _finish(repo, start, options.address), options)


def _finish(repo: Repository, proposal: Proposal, address: str) -> Proposal:
    project = proposal.change.before
    place = find_place(project, address)
    proposal = proposal._replace(subject=f"Finish {place}")
    if place.task.mark == DONE:
        # An earlier run may have left the counts, or the commit.
        rolled_into = (
            project.load(load_progress).index_path,
            own_file(project, place) or place.path,
        )
        return (
            proposal.touching(place.path, *rolled_into)
            .saying(f"{place} is done already")
            .rolled_up()
        )
    claim, edits = claim_on(place, project), finish_item(project, place, editing.today())
    # The item's own file is written last: until then, running the verb again does it all.
    if place.is_slice and own_file(project, place):
        proposal = proposal.with_files(
            list_changed_files(project, place, files_changed_for(repo, proposal.change, place))
        )
    for is_own_file in (False, True):
        proposal = proposal.with_edits(
            [edit for edit in edits if (edit.path == place.path) == is_own_file]
        )
    return proposal.saying(
        f"{place} is done" + (f", and {claim.owner}'s claim is released" if claim else "")
    ).rolled_up()
