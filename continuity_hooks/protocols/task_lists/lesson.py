"""What an agent is taught about task lists."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Lesson
from continuity_hooks.protocols.task_lists import LIST_PATHS

_STORIES = """\
**In a list**, `TASK` may be a story (`LIST:US1`), a heading or a range (`LIST:T002..T006`): one
  `claim` and one `done` cover it, and `--files` is optional. You may tick your own boxes."""
_SKILL = """
## Work from a list

{stories}
`continuity note TASK 'TEXT'` leaves a note under a task, and
`continuity blocker add 'TITLE' --task TASK --impact 'TEXT' --needs 'TEXT'` says what stops it.
"""


def lesson(project: Project, config: Config) -> Lesson | None:
    if not config[LIST_PATHS]:
        return None
    stories = _STORIES.replace("**", "").replace("\n  ", "\n")
    return Lesson(_SKILL.format(stories=stories), step=_STORIES)
