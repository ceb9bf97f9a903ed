"""Rules on the files of the team memory, whoever wrote them."""

import posixpath
import re
from collections.abc import Iterable, Iterator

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
    NO_TABLE,
    STATUS,
    STATUSES,
    Registry,
    columns_of,
    registry_in,
)
from continuity_hooks.protocols.team.roster import roster_of

MOST_LINES = 200
Fault = tuple[int | None, str]  # The line, if it has one, and the message.

_HYPHENATED = r"[^\W_]+(?:[-.][^\W_]+)*"  # api-contracts, v1.2
_SUMMARY_PLACE = r"agents/[^/]+/sessions/[^/]+"
_SUMMARY_NAME = r"\d{4}-\d\d-\d\d-.*summary.*"  # 2025-01-31-summary
_DECISION_HEADING = r"(?i)\bdecision:"  # [2025-01-31] Decision: use one database


def phase_name_mismatch(state: State) -> Iterator[Finding]:
    """The phase in the team's `project/state.md` has a wrong number or name.

    The number must be 0 to 7, and the name must not be that of another phase. In order, the phases
    are RESUME, INTERVIEW (also read as Discovery), SEED, DESIGN, PLAN, DEVELOPMENT, REVIEW and
    DELIVERY. `continuity fix` sets the name from the number.
    """
    file = read_memory(state.project, STATE)
    phase = file.document.field("phase")
    if phase is None or not file.field("phase"):
        return
    number = phase_number(file.field("phase"))
    if number is None:
        message = f"the phase is {file.field('phase')}, not 0 to 7"
        yield Finding(file.path, phase.line, message, "continuity team phase N")
        return
    name = file.document.field("phase name")
    if name and phase_named(name.text) not in (None, number):
        message = f"phase {number} is {PHASES[number]}, not {file.field('phase name')}"
        yield Finding(file.path, name.line, message, "as project-owner: continuity fix")


def memory_index_drift(state: State) -> Iterator[Finding]:
    """The team's `INDEX.md` misses a shared file, or lists one that is gone.

    Agents start from the index, so they never read a file that it misses.

    Files in an agent's own folder or a feature's folder need no row. A row with a dash for its date
    may name a file that is yet to be written.
    """
    path = path_of(state.project, INDEX)
    gaps = find_gaps(state.project)
    advice = "as project-owner: continuity team index"
    for name in gaps.missing:
        yield Finding(path, None, f"it does not list {name}", advice)
    for line, name in gaps.gone:
        yield Finding(path, line, f"it lists {name}, which is gone", advice)


def malformed_memory_file(state: State) -> Iterator[Finding]:
    """A file of the team memory is not in the expected form, or cannot be read.

    One of its fields, sections or names departs from the protocol. File names are in lower case
    with hyphens, and a session summary is called `DATE-summary.md`. An agent's name must be on the
    team's roster.

    The `continuity team` commands write the right form for you.
    """
    advice = "correct it; the `continuity team` commands write the right form"
    for name, file in _files(state):
        for line, message in _faults(state, name, file):
            yield Finding(file.path, line, message, advice)


def oversized_memory(state: State) -> Iterator[Finding]:
    """A file of the team memory is longer than 200 lines.

    Agents read it at the start of every session, so split it by topic.
    """
    for name, file in _files(state):
        lines = (file.data or b"").splitlines()
        if len(lines) <= MOST_LINES:
            continue
        if name in (DECISIONS, REGISTRY):
            advice = 'it only grows, so consider `oversized-memory = "off"`'
        else:
            advice = "split it by topic"
        yield Finding(file.path, None, f"it is longer than {MOST_LINES} lines", advice)


def _files(state: State) -> Iterator[tuple[str, Memory]]:
    """Yields the name and content of each Markdown file of the memory that is to be judged."""
    project = state.project
    paths: Iterable[str] | None = state.changed
    if paths is None:
        paths = files_below(project.tree, project.layout[TEAM_FOLDER])
    for path in paths:
        name = name_of(project, path)
        if name.endswith(".md") and project.tree.is_file(path):
            yield name, memory_at(path, project.tree.read(path))


def _faults_of_name(state: State, name: str, file: Memory) -> Iterator[Fault]:
    as_saved = file.path.removeprefix(f"{state.project.layout[TEAM_FOLDER]}/")
    *folders, stem = as_saved[: -len(".md")].split("/")
    if name != INDEX and not all(map(_is_lower_with_hyphens, [*folders, stem])):
        yield None, "its name is not lower case with hyphens"
    elif _is_summary(name) and not re.fullmatch(_SUMMARY_NAME, stem):
        yield None, "its name is not YYYY-MM-DD-summary.md"
    match folders:
        case ["agents", agent, *_] if _strangers(state, [agent.lower()]):
            yield None, f"{agent} is not on the roster"


def _is_lower_with_hyphens(part: str) -> bool:
    return part == part.lower() and re.fullmatch(_HYPHENATED, part) is not None


def _faults(state: State, name: str, file: Memory) -> Iterator[Fault]:
    if file.fault:
        yield file.fault
        return
    yield from _faults_of_name(state, name, file)
    if name == REGISTRY:
        yield from _faults_of_registry(state, file)
    elif name == DECISIONS:
        yield from _faults_of_decisions(file)
    elif name == STATE:
        yield from _faults_of_state(file)
    elif name.startswith("agents/") and posixpath.basename(name) == "handoff.md":
        yield from _faults_of_form(file, templates.HANDOFF)
    elif _is_summary(name):
        yield from _faults_of_form(file, templates.SUMMARY)


def _faults_of_state(file: Memory) -> Iterator[Fault]:
    yield from _faults_of_form(file, templates.PROJECT_STATE)
    phase_name = file.field("phase name")
    if phase_name and phase_named(phase_name) is None:
        yield None, f"{phase_name} is not the name of a phase"


def _faults_of_form(file: Memory, form: templates.Form) -> Iterator[Fault]:
    fields = [key for key in form.fields if not file.document.field(key.lower())]
    if fields:
        yield None, f"these fields are missing: {', '.join(fields)}"
    sections = [title for title in form.sections if not _has_section(file, title)]
    if sections:
        yield None, f"these sections are missing: {', '.join(sections)}"


def _has_section(file: Memory, title: str) -> bool:
    return any(title.lower() in plain(heading.text).lower() for heading in file.document.headings)


def _is_summary(name: str) -> bool:
    return bool(re.fullmatch(_SUMMARY_PLACE, name))


def _faults_of_registry(state: State, file: Memory) -> Iterator[Fault]:
    registry = registry_in(file)
    if not registry.tables:
        yield None, NO_TABLE
    for table in registry.tables:
        missing = [column for column in COLUMNS if column not in columns_of(table)]
        if missing:
            yield table.header[0].line, f"these columns are missing: {', '.join(missing)}"
    yield from _faults_of_rows(state, registry)


def _faults_of_rows(state: State, registry: Registry) -> Iterator[Fault]:
    assigned = []
    for row in registry.rows.values():
        assigned += row.agents
    strangers = _strangers(state, assigned)
    for (_, repeats), row in registry.rows.items():
        task = row.text(ID)
        if repeats:
            yield row.line, f"{task} has a row already"
        unknown = [agent for agent in row.agents if agent in strangers]
        if unknown:
            yield row.line, f"{task} is assigned to {some(unknown)}, who is not on the roster"
        # In a commit, invalid-status-transition says so.
        if state.changed is None and row.status not in STATUSES:
            yield row.line, f"{task} has the unknown status `{row.text(STATUS)}`"


def _faults_of_decisions(file: Memory) -> Iterator[Fault]:
    labels = _labels_by_heading(file)
    for heading in file.document.headings:
        if not re.search(_DECISION_HEADING, heading.text):
            continue
        given = labels.get(heading.line, set())
        missing = [key for key in templates.DECISION_FIELDS if slug(key) not in given]
        if missing:
            yield heading.line, f"{plain(heading.text)} lacks: {', '.join(missing)}"


def _labels_by_heading(file: Memory) -> dict[int, set[str]]:
    """Returns the labels of the `Label: text` items under each heading, by its line."""
    labels: dict[int, set[str]] = {}
    for item in file.document.items():
        label, _, _ = plain(item.text).partition(":")
        for heading in item.headings:
            labels.setdefault(heading.line, set()).add(slug(label))
    return labels


def _strangers(state: State, names: list[str]) -> set[str]:
    """Returns the names that are not on the roster."""
    unknown = set(names) - set(state.config[ROSTER])
    if unknown:  # Only then are the definition files worth reading.
        unknown -= set(roster_of(state.project, state.config))
    return unknown
