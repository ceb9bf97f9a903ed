"""The rules that judge a change to a list. They are shared with the progress tree."""

from continuity_hooks.claims.claim_rules import foreign_task_edited
from continuity_hooks.core.change import CLAIMS, Rule
from continuity_hooks.core.model import WARNING
from continuity_hooks.tasks.tick_rules import tick_without_work

RULES = (
    Rule(CLAIMS, of_change=(tick_without_work,), level=WARNING),
    Rule(CLAIMS, of_change=(foreign_task_edited,), part_of="foreign-task-edited"),
)
