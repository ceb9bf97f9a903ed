"""What an agent is taught about modes, and asked for when it stops."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Ending, Lesson, Reader, SetUp
from continuity_hooks.protocols.modes import SESSION_FOLDER, USES_MODES
from continuity_hooks.protocols.modes.session import read_session

_STEP = "**Work in a mode**, and write code only in `implement`. `continuity mode` shows it."
_SKILL = """
## Work in a mode

Work goes through `vision`, `guardrails`, `plan` and `implement`. `brainstorm` and `whiteboard` are
for exploring, and lead to any of those. Code is written only in `implement`.

- Enter the mode that the user asks for, and tell them so:
  `continuity mode NAME --feature 'TEXT' --tracking-file PATH`. If you have a skill for it, use it.
- `continuity mode detect 'THEIR WORDS'` suggests one. If it is unclear, ask.
- If the user reopens a settled choice or widens the plan, say what was agreed and what would
  change, and offer the whiteboard first.
- End with `continuity mode done`, or with `continuity mode pause` if the work goes on later.
"""

SET_UP = SetUp(
    config_table="[modes]\nin_use = true\n",
    ignored=(SESSION_FOLDER,),
    first_step="Start a session with, for example: continuity mode plan",
)


def lesson(project: Project, config: Config) -> Lesson | None:
    """Returns the lesson on modes. It goes by the config, since a session file is never shared."""
    return Lesson(_SKILL, step=_STEP) if config[USES_MODES] else None


def open_mode(reader: Reader, ending: Ending) -> str:
    """Returns a reminder if a session has committed work, and its mode is still under way."""
    mode = read_session(reader.session).mode
    if not mode or not ending.paths:
        return ""
    return f"This worktree is still in {mode} mode. If that work is finished: continuity mode done."
