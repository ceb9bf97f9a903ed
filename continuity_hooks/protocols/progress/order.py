"""The order of a slice's tasks: the contract, QA RED, BE and FE, QA GREEN."""

import re
from collections.abc import Sequence

from continuity_hooks.core.tasks import DONE, Task
from continuity_hooks.protocols.progress.addresses import Place

CONTRACT, RED, BUILD, GREEN = "contract", "red", "build", "green"
_WAITS_FOR = {CONTRACT: (), BUILD: (CONTRACT, RED), GREEN: (CONTRACT, BUILD)}


def is_qa(task: Task) -> bool:
    return bool(re.match(r"qa\b", task.tag, re.IGNORECASE))


def stage_of(task: Task) -> str:
    if task.tag.upper() in ("BE", "FE"):
        return BUILD
    if is_qa(task):
        # In capitals anywhere, or as the first word: a test of the red button has no label.
        label = re.search(
            r"\b(RED|GREEN)\b|(?i:^qa\W*(red|green)\s*(?:[^\w\s]|$)|\((red|green)\))", task.title
        )
        return label[label.lastindex or 0].lower() if label else ""
    # In a slice's own file, "Contract tests pass" is a criterion.
    opening = r"contracts?\b" if task.slice else r"contracts?\s*(:|$|[-–—] )"
    is_contract = (
        not task.tag and "." not in task.position and re.match(opening, task.title, re.IGNORECASE)
    )
    return CONTRACT if is_contract or task.tag.lower() == CONTRACT else ""


def governing(task: Task, siblings: Sequence[Place]) -> Task:
    """A subtask is at the stage of the tagged task above it."""
    own = next(
        (
            place
            for place in siblings
            if (place.task.title, place.task.position) == (task.title, task.position)
        ),
        None,
    )
    above = [
        place.task
        for place in siblings
        if own and place.is_above(own) and (place.task.tag or stage_of(place.task))
    ]
    return task if task.tag or not above else above[-1]


def awaited(task: Task, siblings: Sequence[Place]) -> list[Place]:
    """The unfinished tasks of its slice that must come before a task."""
    stages = _WAITS_FOR.get(stage_of(governing(task, siblings)), (CONTRACT,))
    own = next((place for place in siblings if place.task == task), None)
    return [
        place
        for place in siblings
        if not place.is_slice and place.task.mark != DONE and stage_of(place.task) in stages
        if place.task.slice
        or not any(other.task.slice and other.task.title == place.task.title for other in siblings)
        if not (own and (place.is_above(own) or own.is_above(place)))
    ]
