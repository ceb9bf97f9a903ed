"""What an agent is taught about the snapshot, where a project runs sprints with it."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Lesson
from continuity_hooks.protocols.snapshot.ledgers import load_ledger, load_todos

_SPRINTS = """
## Pause or wrap a sprint

`continuity pause` also takes `--goal`, `--phase` (0 to 6), `--wave`, `--cycle` and `--context`.
Give it each ruling, blocker and open question as `--context 'TEXT'`. A ruling starts `Ruling:`.
When the sprint's tasks are all done, or the goal changes, end it with
`continuity wrap --summary 'TEXT' --commit`.
"""
_LEASES = """\
Reclaim or requeue the leases that `continuity resume` calls orphaned. Never redo a merged one.
"""


def lesson(project: Project, config: Config) -> Lesson | None:
    """Returns the lesson on sprints, if a task list or a ledger lies beside the snapshot."""
    has_leases = project.load(load_ledger) is not None
    if project.load(load_todos) is None and not has_leases:
        return None
    return Lesson(_SPRINTS + (_LEASES if has_leases else ""), "sprints")
