"""The `done` verb on a task list, in the direct flow. It changes one mark and no other byte."""

from continuity_hooks.base.wording import some
from continuity_hooks.claims.outline import Outline
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import DONE
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.protocols.task_lists.item_source import set_mark


def propose_list_tick(proposal: Proposal, item: Item) -> Proposal:
    project = proposal.change.before
    proposal = proposal.with_subject(f"Finish {item}")
    if item.task.mark == DONE:
        return proposal.touching(item.path).saying(f"{item} is done already")
    proposal = proposal.with_edits([set_mark(project, item, DONE)]).saying(f"{item} is done")
    below = project.load(Outline).descendants(item)
    if unfinished := [other.address for other in below if other.task.mark != DONE]:
        return proposal.saying(f"still open below it: {some(unfinished)}")
    return proposal
