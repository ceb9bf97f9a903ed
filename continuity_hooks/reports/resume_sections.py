"""The lines and fields of `resume` for the quality, modes and team protocols."""

from collections.abc import Iterator

from continuity_hooks.base.wording import some
from continuity_hooks.status.summary import Summary


def parts(summary: Summary) -> Iterator[tuple[str, list[str], int]]:
    """Each with its label, and the most lines to show."""
    if session := summary.mode:
        from continuity_hooks.protocols.modes.session import mode_of

        name = session.mode or "none" + f", {mode_of(session.paused)} is paused" * bool(
            session.paused
        )
        details = filter(None, (session.detail(key) for key in ("feature", "tracking_file")))
        yield "Mode", [f"{', '.join([name, *details])}; next: {', '.join(session.moves)}"], 1
    if quality := summary.quality:
        from continuity_hooks.protocols.quality.model import describe

        when = f" (as of {quality.values.get('last_updated', '')[:10]})" * bool(
            quality.values.get("last_updated")
        )
        yield (
            "Quality",
            [describe(quality.values) + f"; floor: {quality.floor}" * bool(quality.floor) + when],
            1,
        )
    if context := summary.context:
        title = ", ".join(filter(None, (context.description, context.date))) or "untitled"
        yield (
            "Context",
            [title + f"; next: {'; '.join(context.next_steps)}" * bool(context.next_steps)],
            1,
        )
    if team := summary.team:
        tasks = ", ".join(f"{number} {status}" for status, number in team.tasks.items()) or "none"
        yield "Team", [f"phase {team.phase or 'unknown'}; tasks: {tasks}"], 1
        yield "Your tasks", [some(team.own_tasks)] if team.own_tasks else [], 1
        yield (
            "Handoff",
            [f"{key.replace('_', ' ')}: {text}" for key, text in team.handoff.items()],
            4,
        )
        yield "Read", team.reading, 5


def fields(summary: Summary) -> dict[str, object]:
    quality, context, team = summary.quality, summary.context, summary.team
    found: dict[str, object] = {
        "agent": summary.agent or None,
        "mode": None,
        "quality": {**quality.values, "floor": quality.floor} if quality else None,
        "context": {key: value for key, value in context._asdict().items() if key != "problem"}
        if context
        else None,
        "team": {key: value for key, value in team._asdict().items() if key != "problems"}
        if team
        else None,
    }
    if summary.mode:
        from continuity_hooks.reports.modes import mode_fields

        found["mode"] = mode_fields(summary.mode)
    return found
