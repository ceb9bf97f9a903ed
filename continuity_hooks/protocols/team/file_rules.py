"""Rules on the files of the team memory, whoever wrote them."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.base.wording import slug, some
from continuity_hooks.core.change import State
from continuity_hooks.core.model import Finding, files_below
from continuity_hooks.formats.markdown import plain
from continuity_hooks.protocols.team import ROSTER, TEAM_FOLDER, templates
from continuity_hooks.protocols.team.index import find_gaps
from continuity_hooks.protocols.team.memory import (
    DECISIONS,
    INDEX,
    PHASES,
    REGISTRY,
    STATE,
    Memory,
    memory_at,
    name_of,
    path_of,
    phase_named,
    phase_number,
    read_memory,
)
from continuity_hooks.protocols.team.registry import (
    COLUMNS,
    ID,
    STATUS,
    STATUSES,
    columns_of,
    registry_in,
)
from continuity_hooks.protocols.team.roster import roster_of

MOST_LINES = 200
Fault = tuple[int | None, str]


def phase_name_mismatch(state: State) -> Iterator[Finding]:
    """In `project/state.md`, the phase is not 0 to 7, or its name is that of another phase.

    The phases are RESUME, INTERVIEW (also read as Discovery), SEED, DESIGN, PLAN, DEVELOPMENT, REVIEW and DELIVERY.
    `fix` goes by the number.
    """
    file = read_memory(state.project, STATE)
    phase, name = (file.document.field(key) for key in ("phase", "phase name"))
    number = phase_number(file.field("phase"))
    if phase and file.field("phase") and number is None:
        yield Finding(
            file.path,
            phase.line,
            f"the phase is {file.field('phase')}, not 0 to 7",
            "continuity team phase N",
        )
    elif name and number is not None and phase_named(name.text) not in (None, number):
        message = f"phase {number} is {PHASES[number]}, not {file.field('phase name')}"
        yield Finding(file.path, name.line, message, "as project-owner: continuity fix")


def memory_index_drift(state: State) -> Iterator[Finding]:
    """`INDEX.md` misses a shared file, or lists one that is gone.

    Agents start from the index, so a file that it misses is never read. Agents' folders and features' files need no
    row, and a row with a dash for its date may name a file that is yet to be written.
    """
    path, gaps = path_of(state.project, INDEX), find_gaps(state.project)
    advice = "as project-owner: continuity team index"
    for name in gaps.missing:
        yield Finding(path, None, f"it does not list {name}", advice)
    for line, name in gaps.gone:
        yield Finding(path, line, f"it lists {name}, which is gone", advice)


def malformed_memory_file(state: State) -> Iterator[Finding]:
    """A field, a section or a name in the team memory departs from the protocol, or a file cannot be read.

    File names are lower case with hyphens, a session summary is `DATE-summary.md`, and agents are those of the roster.
    The `continuity team` commands write the right form.
    """
    for name, file in _files(state):
        faults = (
            [file.fault]
            if file.fault
            else [*_faults_of_name(state, name, file), *_faults(state, name, file)]
        )
        for line, message in faults:
            yield Finding(
                file.path,
                line,
                message,
                "correct it; the `continuity team` commands write the right form",
            )


def oversized_memory(state: State) -> Iterator[Finding]:
    """A file of the team memory is longer than 200 lines. Agents read it at every start, so split it by topic."""
    for name, file in _files(state):
        if len((file.data or b"").splitlines()) > MOST_LINES:
            can_be_split = name not in (DECISIONS, REGISTRY)
            advice = (
                "split it by topic"
                if can_be_split
                else 'it only grows, so consider `oversized-memory = "off"`'
            )
            yield Finding(file.path, None, f"it is longer than {MOST_LINES} lines", advice)


def _files(state: State) -> Iterator[tuple[str, Memory]]:
    project = state.project
    for path in (
        files_below(project.tree, project.layout[TEAM_FOLDER])
        if state.changed is None
        else state.changed
    ):
        name = name_of(project, path)
        if name.endswith(".md") and project.tree.is_file(path):
            yield name, memory_at(path, project.tree.read(path))


def _faults_of_name(state: State, name: str, file: Memory) -> Iterator[Fault]:
    parts = file.path[len(state.project.layout[TEAM_FOLDER]) + 1 : -len(".md")].split("/")
    if name != INDEX and not all(
        re.fullmatch(r"[^\W_]+(?:[-.][^\W_]+)*", p) and p == p.lower() for p in parts
    ):
        yield None, "its name is not lower case with hyphens"
    elif _is_summary(name) and not re.fullmatch(r"\d{4}-\d\d-\d\d-.*summary.*", parts[-1]):
        yield None, "its name is not YYYY-MM-DD-summary.md"
    if parts[0] == "agents" and len(parts) > 2 and _strangers(state, [parts[1].lower()]):
        yield None, f"{parts[1]} is not on the roster"


def _faults(state: State, name: str, file: Memory) -> Iterator[Fault]:
    if name == REGISTRY:
        yield from _faults_of_registry(state, file)
    elif name == DECISIONS:
        yield from _faults_of_decisions(file)
    elif form := _form_of(name):
        headings = [plain(heading.text).lower() for heading in file.document.headings]
        if fields := [key for key in form.fields if not file.document.field(key.lower())]:
            yield None, f"these fields are missing: {', '.join(fields)}"
        if sections := [
            title for title in form.sections if not any(title.lower() in text for text in headings)
        ]:
            yield None, f"these sections are missing: {', '.join(sections)}"
    if name == STATE and file.field("phase name") and phase_named(file.field("phase name")) is None:
        yield None, f"{file.field('phase name')} is not the name of a phase"


def _form_of(name: str) -> templates.Form | None:
    if name.startswith("agents/") and posixpath.basename(name) == "handoff.md":
        return templates.HANDOFF
    return (
        templates.SUMMARY
        if _is_summary(name)
        else templates.PROJECT_STATE
        if name == STATE
        else None
    )


def _is_summary(name: str) -> bool:
    return bool(re.fullmatch(r"agents/[^/]+/sessions/[^/]+", name))


def _faults_of_registry(state: State, file: Memory) -> Iterator[Fault]:
    registry = registry_in(file)
    if not registry.tables:
        yield None, "it has no table with the columns Task ID and Status"
    for table in registry.tables:
        if missing := [column for column in COLUMNS if column not in columns_of(table)]:
            yield table.header[0].line, f"these columns are missing: {', '.join(missing)}"
    strangers = _strangers(state, [agent for row in registry.rows.values() for agent in row.agents])
    for (_, repeats), row in registry.rows.items():
        if repeats:
            yield row.line, f"{row.text(ID)} has a row already"
        if unknown := [agent for agent in row.agents if agent in strangers]:
            yield (
                row.line,
                f"{row.text(ID)} is assigned to {some(unknown)}, who is not on the roster",
            )
        if (
            state.changed is None and row.status not in STATUSES
        ):  # In a commit, invalid-status-transition says so.
            yield row.line, f"{row.text(ID)} has the unknown status `{row.text(STATUS)}`"


def _faults_of_decisions(file: Memory) -> Iterator[Fault]:
    given: dict[int, set[str]] = {}
    for item in file.document.items():
        for heading in item.headings:
            given.setdefault(heading.line, set()).add(slug(plain(item.text).partition(":")[0]))
    for heading in file.document.headings:
        missing = [
            key for key in templates.DECISION_FIELDS if slug(key) not in given.get(heading.line, ())
        ]
        if missing and re.search(r"(?i)\bdecision:", heading.text):
            yield heading.line, f"{plain(heading.text)} lacks: {', '.join(missing)}"


def _strangers(state: State, names: list[str]) -> set[str]:
    unknown = set(names) - set(state.config[ROSTER])
    return unknown - set(roster_of(state.project, state.config)) if unknown else unknown
