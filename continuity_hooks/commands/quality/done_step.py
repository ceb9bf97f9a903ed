"""The quality state's part in `done`, which measures the work that it ticks."""

from collections.abc import Callable
from functools import partial

from continuity_hooks.actions.done_checks import was_done
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands.quality.quality import values_if_possible, with_checked_values
from continuity_hooks.context.proofs import Proofs, result_for
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.runs import is_a_failure
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality.model import CONTENT
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.snapshot.tick_rules import is_planned_to_fail
from continuity_hooks.stamp.baseline import is_on_a_parallel_branch
from continuity_hooks.tasks.final_ticks import is_a_step


def measure_for(repo: Repository, change: Change, item: Item) -> Callable[[Proposal], Proposal]:
    """Measures the files on disk, and returns what adds the result to the edits that tick a task.

    A fall in quality stops an agent, unless tests fail: those that `done` lets through are not
    the task's fault, and may be what lowers the score.
    """
    project = change.before
    is_repeat = was_done(item, project, project.with_tree(repo.tree(repo.head)))
    is_on_the_way = is_a_step(item) and not item.is_group
    if is_repeat or is_on_the_way or is_planned_to_fail(item, project, change.config):
        return lambda proposal: proposal
    values = values_if_possible(repo)
    if values is None:
        return lambda proposal: proposal
    front = project.load(load_snapshot)
    result = result_for(Proofs(repo, command_of(front)), values[CONTENT], front)
    return partial(
        with_checked_values,
        repo,
        values=values,
        may_refuse=not change.actor.is_person and not is_a_failure(result),
        may_write=not change.config.has_pull_requests and not is_on_a_parallel_branch(change),
    )
