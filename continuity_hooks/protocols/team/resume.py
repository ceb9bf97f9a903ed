"""What the team memory tells an agent who starts."""

from collections import Counter

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Reader, Row, Section
from continuity_hooks.protocols.team import is_in_use, registry
from continuity_hooks.protocols.team.memory import (
    REVIEWER,
    STATE,
    TEAM_LEAD,
    Memory,
    handoff_name,
    path_of,
    read_memory,
    reading_list,
)

_HANDOFF_FIELDS = ("last session", "status", "waiting for", "next action")


class Briefing(NamedTuple):
    """What an agent should know of the team's work at the start of a session."""

    phase: str
    tasks: dict[str, int]  # By status.
    own_tasks: list[str]  # Those that wait for this agent.
    reading: list[str]
    handoff: dict[str, str]
    problems: list[str]


def team_section(reader: Reader) -> Section | None:
    """Returns the team's part of `resume`, or None if the project has no team memory."""
    if not is_in_use(reader.project):
        return None
    team = briefing(reader.project, reader.agent)
    counts = ", ".join(f"{number} {status}" for status, number in team.tasks.items())
    handoff = [f"{key.replace('_', ' ')}: {text}" for key, text in team.handoff.items()]
    rows = [
        Row("Team", [f"phase {team.phase or 'unknown'}; tasks: {counts or 'none'}"]),
        Row("Your tasks", [some(team.own_tasks)] if team.own_tasks else []),
        Row("Handoff", handoff, most_lines=4),
        Row("Read", team.reading, most_lines=5, may_be_cut=False),
    ]
    fields = team._asdict()
    problems = fields.pop("problems")
    return Section(rows, fields, problems)


def briefing(project: Project, agent: str) -> Briefing:
    """Gathers the phase, the tasks, the reading list and the last handoff for an agent."""
    state = read_memory(project, STATE)
    table = project.load(registry.load_registry)
    files = [state, table.file]
    handoff = {}
    if agent:
        handoff_file = read_memory(project, handoff_name(agent))
        files.append(handoff_file)
        handoff = _handoff(handoff_file)
    rows = table.rows.values()
    return Briefing(
        phase=_phase(state),
        tasks=dict(Counter(row.status or "no status" for row in rows)),
        own_tasks=[_task(row) for row in rows if _waits_for(row, agent.lower())],
        reading=_reading(project, agent),
        handoff=handoff,
        problems=_problems(files),
    )


def _phase(state: Memory) -> str:
    phase = f"{state.field('phase')} {state.field('phase name')}".strip()
    return ", ".join(part for part in (phase, state.field("status")) if part)


def _reading(project: Project, agent: str) -> list[str]:
    names = [*reading_list(agent), handoff_name(agent)] if agent else reading_list(TEAM_LEAD)
    paths = [path_of(project, name) for name in names]
    return [path for path in paths if project.tree.is_file(path)]


def _handoff(file: Memory) -> dict[str, str]:
    return {key.replace(" ", "_"): file.field(key) for key in _HANDOFF_FIELDS if file.field(key)}


def _problems(files: list[Memory]) -> list[str]:
    problems = []
    for file in files:
        if file.fault:
            line, text = file.fault
            problems.append(f"{file.path}:{line}: {text}")
    return problems


def _waits_for(row: registry.Row, agent: str) -> bool:
    if row.status in (registry.MERGED, registry.CANCELLED):
        return False
    if agent in row.agents:
        return True
    if agent == REVIEWER:
        return row.status == registry.REVIEW
    return agent == TEAM_LEAD and row.status == registry.DONE


def _task(row: registry.Row) -> str:
    status = row.status
    if status == registry.BLOCKED:
        status += f": {row.text(registry.BLOCKERS)}"
    return f"{row.text(registry.ID)} {row.text(registry.FEATURE)} ({status})"
