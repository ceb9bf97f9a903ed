"""What the quality state and the last saved context add to `resume`."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.protocol_parts import Reader, Row, Section
from continuity_hooks.protocols.quality import (
    CONTEXT_FOLDER,
    QUALITY_COMMANDS,
    QUALITY_FILE,
    QUALITY_FLOOR,
)
from continuity_hooks.protocols.quality.context import latest_context
from continuity_hooks.protocols.quality.model import (
    CARRIED,
    SCORE,
    Values,
    carried_by,
    content_of,
    describe,
    has_numbers_of,
    load_quality,
)

FRESH, STALE, UNVERIFIED = "fresh", "stale", "unverified"
_DOUBTS = {
    STALE: "stale, and not of these files",
    UNVERIFIED: "unverified, so maybe stale",
}


def status_of(values: Values, reader: Reader) -> str:
    """Returns whether a state's numbers are those of the files on disk, or of others, or typed."""
    if measured := reader.measurement():
        return FRESH if has_numbers_of(values, measured) else STALE
    content = content_of(values)
    if content is None:
        return UNVERIFIED
    return FRESH if content == reader.digest() else STALE


def quality_section(reader: Reader) -> Section | None:
    """Returns the quality line of `resume`, or None if there is no quality state."""
    state = reader.project.load(load_quality)
    if state is None:
        return None
    if state.problem:
        path = reader.project.layout[QUALITY_FILE]
        raise CannotCheck(f"{path}:{state.problem_line}: {state.problem}")
    floor = reader.config[QUALITY_FLOOR]
    measured = reader.measurement()
    carried = {CARRIED: carried_by(measured, state.values)} if measured else {}
    line = describe({**state.values, **carried})
    if floor:
        line += f"; floor: {floor}"
    if updated := state.values.get("last_updated"):
        line += f" (as of {updated[:10]})"
    status = status_of(state.values, reader)
    lines = [line]
    if status != FRESH and SCORE in state.values:
        lines = [f"{_DOUBTS[status]}: {line}"]
    if status != FRESH and measured:
        lines.append(f"the files now give {describe(measured)}")
        lines.append("to record that: continuity quality measure --commit")
    elif status != FRESH and reader.config[QUALITY_COMMANDS]:
        lines.append("to measure the files as they are now: continuity resume --verify")
    fields = {**state.values, "floor": floor, "status": status, "now": measured}
    return Section([Row("Quality", lines, most_lines=3)], fields)


def context_section(reader: Reader) -> Section | None:
    """Returns the line of `resume` on the last saved context, or None if there is none."""
    project = reader.project
    if not project.tree.is_folder(project.layout[CONTEXT_FOLDER]):
        return None
    found = latest_context(project)
    if found is None:
        return None
    path, context = found
    if context.problem:
        raise CannotCheck(f"{path}: {context.problem}")
    known = [text for text in (context.description, context.date) if text]
    line = ", ".join(known) or "untitled"
    if context.next_steps:
        line += f"; next: {'; '.join(context.next_steps)}"
    fields = {
        "description": context.description,
        "date": context.date,
        "session": context.session,
        "next_steps": context.next_steps,
    }
    return Section([Row("Context", [line])], fields)
