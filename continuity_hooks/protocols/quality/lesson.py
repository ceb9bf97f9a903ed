"""What an agent is taught about quality and saved contexts, and asked for when it stops."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Ending, Lesson, Reader
from continuity_hooks.protocols.quality import CONTEXT_FOLDER, QUALITY_COMMANDS, is_in_use
from continuity_hooks.protocols.quality.model import load_quality
from continuity_hooks.protocols.quality.resume import FRESH, status_of

_SKILL = """
## Keep quality up

If `continuity resume` calls the quality score stale, run `continuity resume --verify`, and tell the
user of any fall. `continuity done` measures your work, and stops you if it is much worse: mend
the code. Never edit the quality state. Only a lead accepts a fall.

Before you stop:

- `continuity quality measure --commit` records the score that the next session starts from.
- `continuity context save 'TOPIC' --objective 'TEXT' --action 'TEXT' --next 'TEXT' --commit` keeps
  what you set out to do, and what is left. In a long session, save the objective at the start too.
"""


def lesson(project: Project, config: Config) -> Lesson | None:
    return Lesson(_SKILL, "quality, saved contexts") if is_in_use(project) else None


def left_undone(reader: Reader, ending: Ending) -> str:
    """Returns a reminder if a session has changed code, and not measured it or saved a context."""
    if not ending.code:
        return ""
    lines = []
    state = reader.project.load(load_quality)
    # A worker's measurement would conflict with the others'.
    may_measure = reader.config[QUALITY_COMMANDS] and not ending.is_worker
    if state and may_measure and status_of(state.values, reader) != FRESH:
        lines.append(
            "The quality score is older than your work: continuity quality measure --commit."
        )
    folder = reader.project.layout[CONTEXT_FOLDER]
    now, earlier = reader.project.tree, ending.earlier.tree
    if all(now.read(path) == earlier.read(path) for path in now.files(folder)):
        lines.append("Save this session: continuity context save 'TOPIC' --next 'TEXT' --commit.")
    return " ".join(lines)
