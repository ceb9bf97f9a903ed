"""What an agent is taught about the team memory, and asked for when it stops."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Ending, Lesson, Reader
from continuity_hooks.protocols.team import TEAM_FOLDER, is_in_use
from continuity_hooks.protocols.team.memory import OWNER, handoff_name, path_of, read_memory
from continuity_hooks.protocols.team.roster import roster_of
from continuity_hooks.protocols.team.templates import ONBOARDING, is_unwritten_onboarding

_STEP = (
    "**Read** the team memory that `continuity resume` lists. Write only the files that you own."
)
_SKILL = """
## Keep the team memory

It is in `{folder}`. Read the files that `continuity resume` lists for your
role, and tell the user briefly what you found. Each file has one owner. Look in `INDEX.md` before
you add one, so that no topic has two. Add `--commit` to each command below.

- Move your own task on with `continuity team task`. Only team-lead adds one.
- Note what you found out: `continuity team note WHERE 'TEXT'`.
- project-owner, team-lead and business-analyst record a decision with `continuity team decide`.
- Deliverables go in `docs/requirements/`, as `interviews/INT-001-topic.md`, `seeds/SEED-001.yaml`
  and `REQ-001-description.md`.
- Before you stop: `continuity team handoff --status 'TEXT' --next 'TEXT'`.

project-owner also does these:

- In the first session, explore the code, and sum it up in `project/onboarding.md`.
- Set each phase, and name its documents: `continuity team phase N --seed PATH --requirement PATH`.
- At the end, run `continuity team index`, and add what the session taught to `CLAUDE.md`.
"""


def lesson(project: Project, config: Config) -> Lesson | None:
    if not is_in_use(project):
        return None
    return Lesson(_SKILL.format(folder=project.layout[TEAM_FOLDER]), step=_STEP)


def left_undone(reader: Reader, ending: Ending) -> str:
    """Returns a reminder if an agent on the roster has no handoff of today, or else ""."""
    project = reader.project
    role = reader.agent.lower()
    if role not in roster_of(project, reader.config):
        return ""
    if ending.today in read_memory(project, handoff_name(role)).field("last session"):
        return ""
    text = (
        f"{reader.agent} has no handoff of today: "
        "continuity team handoff --status 'TEXT' --next 'TEXT'."
    )
    if role != OWNER:
        return text
    if is_unwritten_onboarding(read_memory(project, ONBOARDING)):
        text += f" Sum the code up in {path_of(project, ONBOARDING)}."
    return f"{text} Add what this session taught to CLAUDE.md."
