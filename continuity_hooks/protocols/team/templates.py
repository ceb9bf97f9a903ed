"""The forms of the team memory's files, and those that `init --with team` creates."""

from collections.abc import Mapping

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.protocol_parts import SetUp, Start
from continuity_hooks.formats.markdown_writer import inline
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.protocols.team.index import FILE_TABLE
from continuity_hooks.protocols.team.memory import (
    CONTRACTS,
    DECISIONS,
    INDEX,
    OWNER,
    PHASES,
    REGISTRY,
    STATE,
    Memory,
    owner_of,
    path_of,
)

DECISION_FIELDS = ("Context", "Decision", "Rationale", "Alternatives considered", "Impact")
REGISTRY_TABLE = """\
| Task ID | Feature | Agent | Status | Branch | Last Updated | Blockers |
|---------|---------|-------|--------|--------|--------------|----------|
"""
REFERENCES = ("Seed", "Requirement", "Design")
DESIGN_MAPPING = "Design Node ID Mapping"
DESIGN_TABLE = "| Screen | Pencil Node ID | .pen File |\n|---|---|---|\n"
_MOST_LISTED = 50
_TOP_LEVEL = "At the top of the repository"


class Form(NamedTuple):
    """The fields and sections that one kind of memory file must have."""

    fields: tuple[str, ...]
    sections: tuple[str, ...]

    def render(self, title: str, values: Mapping[str, str]) -> bytes:
        """Returns a new file in this form, with "none" for each field that has no value."""
        lines = [f"# {inline(title)}", ""]
        for key in self.fields:
            lines.append(f"**{key}**: {inline(values.get(key) or 'none')}")
        for section in self.sections:
            lines += ["", f"## {section}"]
        return "".join(f"{line}\n" for line in lines).encode()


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
# Each handoff of a day adds to these sections of its summary, and replaces the others.
GROWING_SECTIONS = ("What Was Accomplished", "Key Decisions Made")
SUMMARY = Form(("Agent", "Duration"), (*GROWING_SECTIONS, "Current State", "To Resume"))

ONBOARDING = "project/onboarding.md"
_SHARED = {
    STATE: "Project State",
    DECISIONS: "Decisions",
    ONBOARDING: "Onboarding",
    REGISTRY: "Task Registry",
    CONTRACTS: "API Contracts",
    "architecture/data-model.md": "Data Model",
    "architecture/conventions.md": "Conventions",
}


def first_files(now: str, top_level: list[str]) -> dict[str, bytes]:
    """Returns the files of a new team memory, by name.

    An agent's folder comes with its first handoff, since git keeps no empty one.
    """
    files = {name: f"# {title}\n".encode() for name, title in _SHARED.items()}
    files[STATE] = _first_state(now)
    files[REGISTRY] += f"\n{REGISTRY_TABLE}".encode()
    if top_level:
        listing = "".join(f"- {inline(name)}\n" for name in top_level)
        files[ONBOARDING] += f"\n## {_TOP_LEVEL}\n\n{listing}".encode()
    files[INDEX] = _first_index(today=now[: len("YYYY-MM-DD")])
    return files


def is_unwritten_onboarding(file: Memory) -> bool:
    """Tells whether `onboarding.md` has no more than the bare names that `init` lists."""
    lines = [line.text.strip() for line in file.document.lines]
    ours = ("", f"# {_SHARED[ONBOARDING]}", f"## {_TOP_LEVEL}")
    return all(line in ours or (line.startswith("- ") and line.count(" ") == 1) for line in lines)


def _first_state(now: str) -> bytes:
    fields = {
        "Last Updated": now,
        "Updated By": OWNER,
        "Phase": "1",
        "Phase Name": PHASES[1],
        "Status": "in-progress",
    }
    references = "".join(f"- **{key}**: none\n" for key in REFERENCES)
    filled = f"## References\n{references}\n## {DESIGN_MAPPING}\n{DESIGN_TABLE}"
    return PROJECT_STATE.render(_SHARED[STATE], fields).replace(b"## References\n", filled.encode())


def _first_index(today: str) -> bytes:
    rows = [
        f"| {name} | {owner_of(name)} | {title} | {today} |\n" for name, title in _SHARED.items()
    ]
    return f"# Memory Index\n\n{FILE_TABLE}{''.join(rows)}".encode()


def _first_files(start: Start) -> dict[str, bytes]:
    project = start.project
    if project.tree.is_file(path_of(project, INDEX)):
        return {}
    memory = first_files(start.now, start.top_level[:_MOST_LISTED])
    return {path_of(project, name): data for name, data in memory.items()}


SET_UP = SetUp(
    config_table="[team]\ndelegate_phase = false  # true: team-lead may set the phase too\n",
    first_files=_first_files,
    committed=(TEAM_FOLDER,),
    first_step="Start each agent with its role as its name, as in CONTINUITY_AGENT=team-lead",
)
