"""What the team memory tells an agent who starts."""

from collections import Counter
from typing import NamedTuple

from continuity_hooks.core.model import Project
from continuity_hooks.protocols.team import registry
from continuity_hooks.protocols.team.memory import (
    REVIEWER,
    STATE,
    TEAM_LEAD,
    handoff_name,
    path_of,
    read_memory,
    reading_list,
)


class Briefing(NamedTuple):
    phase: str
    tasks: dict[str, int]  # By status.
    own_tasks: list[str]  # Those that wait for this agent.
    reading: list[str]
    handoff: dict[str, str]
    problems: list[str]


def briefing(project: Project, agent: str) -> Briefing:
    state, table = read_memory(project, STATE), project.load(registry.load_registry)
    files = [state, table.file, *([read_memory(project, handoff_name(agent))] if agent else [])]
    names = [*reading_list(agent), handoff_name(agent)] if agent else reading_list(TEAM_LEAD)
    phase = ", ".join(
        filter(
            None,
            [f"{state.field('phase')} {state.field('phase name')}".strip(), state.field("status")],
        )
    )
    keys = ("last session", "status", "waiting for", "next action") if agent else ()
    return Briefing(
        phase,
        dict(Counter(row.status or "no status" for row in table.rows.values())),
        [_task(row) for row in table.rows.values() if _waits_for(row, agent.lower())],
        [path for name in names if project.tree.is_file(path := path_of(project, name))],
        {key.replace(" ", "_"): text for key in keys if (text := files[-1].field(key))},
        [f"{file.path}:{file.fault[0]}: {file.fault[1]}" for file in files if file.fault],
    )


def _waits_for(row: registry.Row, agent: str) -> bool:
    if row.status in (registry.MERGED, registry.CANCELLED):
        return False
    return agent in row.agents or (agent, row.status) in (
        (REVIEWER, registry.REVIEW),
        (TEAM_LEAD, registry.DONE),
    )


def _task(row: registry.Row) -> str:
    cause = f": {row.text(registry.BLOCKERS)}" * (row.status == registry.BLOCKED)
    return f"{row.text(registry.ID)} {row.text(registry.FEATURE)} ({row.status}{cause})"
