"""Writes decisions, notes, the phase and handoffs."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import shorten, slug, some
from continuity_hooks.core.model import Project
from continuity_hooks.formats.writing import Page, bullets, inline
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


def add_decision(
    project: Project, agent: str, title: str, fields: Mapping[str, str], today: str
) -> Files:
    page = _page(project, DECISIONS, b"# Decisions\n")
    entries = bullets([f"**{key}**: {inline(text)}" for key, text in fields.items()])
    page.append(f"{_marker(agent, today)}### [{today}] Decision: {inline(title)}\n{entries}")
    return {page.path: page.data}


def find_notebook(project: Project, typed: str) -> str:
    """The name of a feature's notes, by the feature or a task; or of an architecture file."""
    rows = project.load(load_registry).rows
    features = {
        key: slug(row.text(FEATURE))
        for (id_, _), row in rows.items()
        for key in (id_, row.text(FEATURE))
    }
    topics = [
        name_of(project, path)
        for path in project.tree.files(f"{project.layout[TEAM_FOLDER]}/architecture")
    ]
    known = {
        slug(name.rpartition("/")[2].removesuffix(".md")): name
        for name in topics
        if name.endswith(".md")
    }
    if not typed.startswith("architecture/"):
        known |= {
            slug(key): f"tasks/features/{feature}/notes.md"
            for key, feature in features.items()
            if feature
        }
    wanted = slug(typed.removeprefix("architecture/").removesuffix(".md"))
    if wanted not in known and not (wanted and typed.startswith("architecture/")):
        raise CannotCheck(
            f"{typed} is no feature, task or architecture file",
            f"there are: {some(list(known), 12)}",
        )
    return known.get(wanted, f"architecture/{wanted}.md")


def add_note(project: Project, name: str, agent: str, title: str, text: str, today: str) -> Files:
    if name.startswith("architecture/"):
        page = _page(project, name, f"# {name[13:-3].replace('-', ' ').capitalize()}\n".encode())
        page.append(
            f"{_marker(agent, today)}### {inline(title or shorten(text, 60))}\n{inline(text)}\n"
        )
    else:
        page = _page(project, name, b"# Notes\n")
        entry = f"{title}: {text}" if title else text
        span = page.section(agent)
        if span and "<!--" in page.text(*span):  # Another's append ends that section.
            page.append(f"## {agent}\n{bullets([inline(entry)])}")
        else:
            page.add_entries(agent, [entry])
    return {page.path: page.data}


def set_phase(project: Project, fields: Mapping[str, str], next_steps: Sequence[str]) -> Files:
    page = _page(project, STATE, templates.PROJECT_STATE.render("Project State", {}))
    page.set_fields({key: text for key, text in fields.items() if text})
    if next_steps:
        page.replace_entries("Next Steps", next_steps)
    return {page.path: page.data}


def mended_phase_name(project: Project) -> Files:
    file = read_memory(project, STATE)
    number = phase_number(file.field("phase"))
    if file.fault or number is None or phase_named(file.field("phase name")) in (None, number):
        return {}
    return set_phase(project, {"Phase Name": PHASES[number]}, ())


def hand_off(
    project: Project,
    agent: str,
    fields: Mapping[str, str],
    entries: Mapping[str, Sequence[str]],
    today: str,
) -> Files:
    """The handoff is brought up to date, and the day's summary grows."""
    state, old = read_memory(project, STATE), read_memory(project, handoff_name(agent))
    feature = (
        fields["Active feature"]
        or old.field("active feature")
        or state.field("active feature")
        or "none"
    )
    phase = " ".join(filter(None, (state.field("phase"), state.field("phase name")))) or "none"
    values = {**fields, "Last Session": today, "Phase": phase, "Active feature": feature}
    handoff = _page(project, handoff_name(agent), templates.HANDOFF.render(f"{agent} Handoff", {}))
    handoff.set_fields({key: values[key] for key in templates.HANDOFF.fields})
    for title in templates.HANDOFF.sections:
        if entries[title]:
            handoff.replace_entries(title, entries[title])
    blank = templates.SUMMARY.render(
        f"Session Summary: {today}", {"Agent": agent, "Duration": "not recorded"}
    )
    summary = _page(project, f"agents/{agent}/sessions/{today}-summary.md", blank)
    summary.set_fields({"Duration": fields["Duration"]} if fields["Duration"] else {})
    for title in templates.SUMMARY.sections[:2]:
        summary.add_entries(title, entries[title])
    summary.replace_entries(
        "Current State", [f"Phase: {phase}", f"Feature: {feature}", f"Progress: {fields['Status']}"]
    )
    summary.replace_entries(
        "To Resume",
        [f"Start by reading: `{handoff_name(agent)}`", f"Then: {fields['Next action']}"],
    )
    return {summary.path: summary.data, handoff.path: handoff.data}


def _page(project: Project, name: str, blank: bytes) -> Page:
    file = read_memory(project, name)
    if file.fault:
        raise Refused(f"{file.path}:{file.fault[0]}: {file.fault[1]}", "repair it by hand")
    return Page(file.path, file.data or blank)


def _marker(agent: str, today: str) -> str:
    return f"<!-- Appended by {agent} on {today} -->\n"
