"""The `done` verb: ticks an item, ends its claim and brings the counts up to date."""

from continuity_hooks.core.tasks import DONE
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.slice_changes import files_changed_for
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.addresses import Place, claim_on
from continuity_hooks.protocols.progress.notes import list_changed_files, own_file
from continuity_hooks.protocols.progress.operations import finish_item
from continuity_hooks.protocols.progress.tree import load_progress


def propose_done(repo: Repository, proposal: Proposal, place: Place, today: str) -> Proposal:
    project = proposal.change.before
    proposal = proposal.with_subject(f"Finish {place}")
    claim = claim_on(place, project)  # A tick by hand leaves its flag and its files behind.
    if place.task.mark == DONE and not claim:
        return _done_again(proposal, place)
    edits = finish_item(project, place, today)
    if place.is_slice and own_file(project, place):
        changed = files_changed_for(repo, proposal.change, place)
        proposal = proposal.with_files(list_changed_files(project, place, changed))
    # The item's own file is written last: until then, running the verb again does it all.
    proposal = proposal.with_edits([edit for edit in edits if edit.path != place.path])
    proposal = proposal.with_edits([edit for edit in edits if edit.path == place.path])
    report = f"{place} is done"
    if claim:
        report += f", and {claim.owner}'s claim is released"
    return proposal.saying(report).rolled_up()


def _done_again(proposal: Proposal, place: Place) -> Proposal:
    """An earlier run may have left the counts, or the commit."""
    project = proposal.change.before
    proposal = proposal.touching(place.path, project.load(load_progress).index_path)
    slice_file = own_file(project, place)
    if slice_file:
        proposal = proposal.touching(slice_file)
    return proposal.saying(f"{place} is done already").rolled_up()
