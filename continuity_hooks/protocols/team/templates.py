"""The forms of the team memory's files, and those that a first run creates."""

from collections.abc import Mapping
from typing import NamedTuple

from continuity_hooks.formats.writing import inline
from continuity_hooks.protocols.team.index import FILE_TABLE
from continuity_hooks.protocols.team.memory import (
    CONTRACTS,
    DECISIONS,
    INDEX,
    OWNER,
    PHASES,
    REGISTRY,
    STATE,
    owner_of,
)

DECISION_FIELDS = ("Context", "Decision", "Rationale", "Alternatives considered", "Impact")
REGISTRY_TABLE = """\
| Task ID | Feature | Agent | Status | Branch | Last Updated | Blockers |
|---------|---------|-------|--------|--------|--------------|----------|
"""


class Form(NamedTuple):
    fields: tuple[str, ...]
    sections: tuple[str, ...]

    def render(self, title: str, values: Mapping[str, str]) -> bytes:
        fields = "".join(f"**{key}**: {inline(values.get(key) or 'none')}\n" for key in self.fields)
        return (
            f"# {inline(title)}\n\n{fields}"
            + "".join(f"\n## {section}\n" for section in self.sections)
        ).encode()


PROJECT_STATE = Form(
    (
        "Last Updated",
        "Updated By",
        "Phase",
        "Phase Name",
        "Status",
        "Active Feature",
        "Active Agent",
    ),
    ("References", "Outputs", "In Progress", "Completed", "Blocked", "Next Steps"),
)
HANDOFF = Form(
    ("Last Session", "Phase", "Active feature", "Status", "Waiting for", "Next action"),
    ("Context", "Open Questions"),
)
SUMMARY = Form(
    ("Agent", "Duration"),
    ("What Was Accomplished", "Key Decisions Made", "Current State", "To Resume"),
)

_SHARED = {
    STATE: "Project State",
    DECISIONS: "Decisions",
    "project/onboarding.md": "Onboarding",
    REGISTRY: "Task Registry",
    CONTRACTS: "API Contracts",
    "architecture/data-model.md": "Data Model",
    "architecture/conventions.md": "Conventions",
}


def first_files(now: str, top_level: list[str]) -> dict[str, bytes]:
    """By name. An agent's folder comes with its first handoff, since git keeps no empty one."""
    files = {name: f"# {title}\n".encode() for name, title in _SHARED.items()}
    phase = {"Phase": "1", "Phase Name": PHASES[1], "Status": "in-progress"}
    files[STATE] = PROJECT_STATE.render(
        _SHARED[STATE], {"Last Updated": now, "Updated By": OWNER, **phase}
    )
    files[REGISTRY] += f"\n{REGISTRY_TABLE}".encode()
    listing = "".join(f"- {inline(name)}\n" for name in top_level)
    files["project/onboarding.md"] += (
        f"\n## At the top of the repository\n\n{listing}".encode() * bool(listing)
    )
    rows = "".join(
        f"| {name} | {owner_of(name)} | {title} | {now[:10]} |\n" for name, title in _SHARED.items()
    )
    return {**files, INDEX: f"# Memory Index\n\n{FILE_TABLE}{rows}".encode()}
