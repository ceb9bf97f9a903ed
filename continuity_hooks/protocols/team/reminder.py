"""What the team memory asks of an agent who stops."""

from continuity_hooks.core.resume import Reader
from continuity_hooks.protocols.team.memory import handoff_name, read_memory
from continuity_hooks.protocols.team.roster import roster_of


def missing_handoff(reader: Reader, today: str) -> str:
    role = reader.agent.lower()
    if role not in roster_of(reader.project, reader.config):
        return ""
    if today in read_memory(reader.project, handoff_name(role)).field("last session"):
        return ""
    return (
        f"{reader.agent} has no handoff of today: "
        "continuity team handoff --status 'TEXT' --next 'TEXT'."
    )
