"""Writes decisions, notes, the phase and handoffs."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import partial

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import shorten, slug, some
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown_writer import Page, bullets, cell, inline
from continuity_hooks.protocols.team import TEAM_FOLDER, templates
from continuity_hooks.protocols.team.memory import (
    DECISIONS,
    PHASES,
    STATE,
    handoff_name,
    name_of,
    phase_named,
    phase_number,
    read_memory,
)
from continuity_hooks.protocols.team.registry import FEATURE, load_registry

Files = dict[str, bytes]
_PHASE_NAME = rf"(?i)(?<![a-z])(?:{'|'.join(PHASES)}|DISCOVERY)(?![a-z])"
_ARCHITECTURE = "architecture/"


def add_decision(
    project: Project, agent: str, title: str, fields: Mapping[str, str], today: str
) -> Files:
    """Returns `decisions.md` with a decision appended under the agent's marker."""
    page = _page(project, DECISIONS, b"# Decisions\n")
    entries = bullets([f"**{key}**: {inline(text)}" for key, text in fields.items()])
    page.append(f"{_marker(agent, today)}### [{today}] Decision: {inline(title)}\n{entries}")
    return {page.path: page.data}


def find_notebook(project: Project, typed: str) -> str:
    """Returns the name of the file to note in, from a typed feature, task or topic.

    That is a feature's notes, or an architecture file. Raises CannotCheck if there is none.
    """
    names_a_topic = typed.startswith(_ARCHITECTURE)
    known = _architecture_files(project)
    if not names_a_topic:
        known |= _feature_notes(project)
    wanted = slug(_topic(typed))
    if wanted in known:
        return known[wanted]
    if wanted and names_a_topic:
        return f"{_ARCHITECTURE}{wanted}.md"
    raise CannotCheck(
        f"{typed} is no feature, task or architecture file", f"there are: {some(list(known), 12)}"
    )


def _architecture_files(project: Project) -> dict[str, str]:
    """Returns the names of the architecture files, by topic."""
    names = {}
    for path in project.tree.files(f"{project.layout[TEAM_FOLDER]}/architecture"):
        name = name_of(project, path)
        if name.endswith(".md"):
            topic = posixpath.basename(name).removesuffix(".md")
            names[slug(topic)] = name
    return names


def _feature_notes(project: Project) -> dict[str, str]:
    """Returns the names of the features' notes, by feature and by task."""
    features = {}
    for (task_id, _), row in project.load(load_registry).rows.items():
        feature = row.text(FEATURE)
        features[task_id] = slug(feature)
        features[feature] = slug(feature)
    return {
        slug(key): f"tasks/features/{folder}/notes.md" for key, folder in features.items() if folder
    }


def _topic(name: str) -> str:
    return name.removeprefix(_ARCHITECTURE).removesuffix(".md")


def add_note(project: Project, name: str, agent: str, title: str, text: str, today: str) -> Files:
    """Returns a file with a note added: at its end if it is on architecture, else by agent."""
    if name.startswith(_ARCHITECTURE):
        topic = _topic(name).replace("-", " ").capitalize()
        page = _page(project, name, f"# {topic}\n".encode())
        heading = inline(title or shorten(text, 60))
        page.append(f"{_marker(agent, today)}### {heading}\n{inline(text)}\n")
    else:
        page = _page(project, name, b"# Notes\n")
        _add_to_own_section(page, agent, f"{title}: {text}" if title else text)
    return {page.path: page.data}


def _add_to_own_section(page: Page, agent: str, entry: str) -> None:
    span = page.section(agent)
    if span and "<!--" in page.text(*span):  # Another's append ends that section.
        page.append(f"## {agent}\n{bullets([inline(entry)])}")
    else:
        page.add_entries(agent, [entry])


def set_phase(project: Project, fields: Mapping[str, str], next_steps: Sequence[str]) -> Files:
    """Returns `project/state.md` with the given fields set, and any next steps replaced."""
    page = _page(project, STATE, templates.PROJECT_STATE.render("Project State", {}))
    page.set_fields({key: text for key, text in fields.items() if text})
    if next_steps:
        page.replace_entries("Next Steps", next_steps)
    return {page.path: page.data}


def set_references(
    project: Project, references: Mapping[str, str], screens: Sequence[Sequence[str]]
) -> Files:
    """Returns `project/state.md` with its documents named, and its screens mapped to the design.

    A screen is its name, its node's id and its file. One that has a row already gets a new one.
    """
    page = _page(project, STATE, templates.PROJECT_STATE.render("Project State", {}))
    for key, path in references.items():
        page.edit_section("References", partial(_with_reference, key, path))
    for screen in screens:
        page.edit_section(templates.DESIGN_MAPPING, partial(_with_screen, screen))
    return {page.path: page.data}


def _with_reference(key: str, path: str, body: str) -> str:
    line = f"- **{key}**: {inline(path)}"
    body, replaced = re.subn(rf"(?im)^[-*+ ]*[*_]*{key}[*_]*:.*", lambda _: line, body, count=1)
    return body if replaced else f"{body}{line}\n"


def _with_screen(screen: Sequence[str], body: str) -> str:
    row = f"| {' | '.join(map(cell, screen))} |\n"
    lines = body.splitlines(keepends=True)
    table = [at for at, line in enumerate(lines) if line.startswith("|")]
    if not table:
        return f"{body}{templates.DESIGN_TABLE}{row}"
    for at in table:
        if re.match(rf"\|\s*{re.escape(cell(screen[0]))}\s*\|", lines[at]):
            return "".join([*lines[:at], row, *lines[at + 1 :]])
    lines.insert(table[-1] + 1, row)
    return "".join(lines)


def mended_phase_name(project: Project) -> Files:
    """Returns `project/state.md` with the phase's name set from its number, if they differ."""
    file = read_memory(project, STATE)
    number = phase_number(file.field("phase"))
    if file.fault or number is None:
        return {}
    if phase_named(file.field("phase name")) in (None, number):
        return {}
    page = Page(file.path, file.data or b"")
    field = page.document().field("phase name")
    assert field
    label, colon, value = page.text(field.line, field.line + 1).partition(":")
    value = re.sub(_PHASE_NAME, PHASES[number], value, count=1)  # A remark beside it stays.
    page.splice(field.line, field.line + 1, label + colon + value)
    return {page.path: page.data}


def hand_off(
    project: Project,
    agent: str,
    fields: Mapping[str, str],
    entries: Mapping[str, Sequence[str]],
    today: str,
) -> Files:
    """Returns the agent's handoff, brought up to date, and the day's summary, added to."""
    values = {
        **fields,
        "Last Session": today,
        "Phase": _current_phase(project),
        "Active feature": fields["Active feature"] or _last_feature(project, agent),
    }
    handoff = _updated_handoff(project, agent, values, entries)
    summary = _updated_summary(project, agent, values, entries, today)
    return {summary.path: summary.data, handoff.path: handoff.data}


def _current_phase(project: Project) -> str:
    state = read_memory(project, STATE)
    phase = f"{state.field('phase')} {state.field('phase name')}"
    return phase.strip() or "none"


def _last_feature(project: Project, agent: str) -> str:
    handoff = read_memory(project, handoff_name(agent))
    state = read_memory(project, STATE)
    return handoff.field("active feature") or state.field("active feature") or "none"


def _updated_handoff(
    project: Project, agent: str, values: Mapping[str, str], entries: Mapping[str, Sequence[str]]
) -> Page:
    blank = templates.HANDOFF.render(f"{agent} Handoff", {})
    page = _page(project, handoff_name(agent), blank)
    page.set_fields({key: values[key] for key in templates.HANDOFF.fields})
    for title in templates.HANDOFF.sections:
        if entries[title]:
            page.replace_entries(title, entries[title])
    return page


def _updated_summary(
    project: Project,
    agent: str,
    values: Mapping[str, str],
    entries: Mapping[str, Sequence[str]],
    today: str,
) -> Page:
    first_fields = {"Agent": agent, "Duration": "not recorded"}
    blank = templates.SUMMARY.render(f"Session Summary: {today}", first_fields)
    page = _page(project, f"agents/{agent}/sessions/{today}-summary.md", blank)
    if values["Duration"]:
        page.set_fields({"Duration": values["Duration"]})
    for title in templates.GROWING_SECTIONS:
        page.add_entries(title, entries[title])
    current_state = [
        f"Phase: {values['Phase']}",
        f"Feature: {values['Active feature']}",
        f"Progress: {values['Status']}",
    ]
    page.replace_entries("Current State", current_state)
    to_resume = [f"Start by reading: `{handoff_name(agent)}`", f"Then: {values['Next action']}"]
    page.replace_entries("To Resume", to_resume)
    return page


def _page(project: Project, name: str, blank: bytes) -> Page:
    file = read_memory(project, name)
    file.refuse_if_faulty()
    return Page(file.path, file.data or blank)


def _marker(agent: str, today: str) -> str:
    return f"<!-- Appended by {agent} on {today} -->\n"
