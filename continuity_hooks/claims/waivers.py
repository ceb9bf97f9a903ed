"""Exceptions that a lead has reviewed. Each holds for one agent, for as long as its claim."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from continuity_hooks.base.patterns import covers
from continuity_hooks.base.records import storable
from continuity_hooks.claims.live import claims_in
from continuity_hooks.core.model import ERROR, LEAD, WARNING, Change, Finding, Project, State
from continuity_hooks.formats.frontmatter import quoted


@storable
class Waiver(NamedTuple):
    rule: str
    path: str
    agent: str
    reason: str
    by: str
    tasks: tuple[str, ...]  # The agent's claims then, by address and by title: either may change.
    titles: tuple[str, ...]


@storable
class Waivers(NamedTuple):
    entries: tuple[Waiver, ...] = ()
    problem: str = ""


def waivers_path(project: Project) -> str:
    return f"{project.layout.progress}/waivers.toml"


def parse_waivers(data: bytes) -> Waivers:
    from continuity_hooks.formats.toml import parse_toml  # Slow to import, and cached.

    try:
        document = parse_toml(data)
        if document.get("version", 1) != 1:
            return Waivers(problem="its `version` is not 1")
        return Waivers(tuple(map(_waiver, document.get("waiver", ()))))
    except (ValueError, TypeError) as error:
        return Waivers(problem=f"it is not a valid list of waivers: {error}")


def _waiver(table: object) -> Waiver:
    values = [table.get(field) if isinstance(table, dict) else None for field in Waiver._fields]
    for field, value in zip(Waiver._fields, values, strict=True):
        if not isinstance(value, list if field in ("tasks", "titles") else str):
            raise ValueError(f"a [[waiver]] has no usable `{field}`")
    return Waiver._make(
        tuple(map(str, value)) if isinstance(value, list) else value for value in values
    )


def render_waivers(entries: Sequence[Waiver]) -> bytes:
    lines = ["# Written by `continuity waive`. Delete an entry to end it early.", "version = 1"]
    for waiver in entries:
        lines += ["", "[[waiver]]"]
        for field, value in waiver._asdict().items():
            lines.append(
                f"{field} = "
                + (
                    quoted(value)
                    if isinstance(value, str)
                    else f"[{', '.join(map(quoted, value))}]"
                )
            )
    return "\n".join([*lines, ""]).encode()


def recorded(project: Project) -> Waivers:
    return project.tree.parse(waivers_path(project), parse_waivers) or Waivers()


def in_force(project: Project) -> list[Waiver]:
    def is_live(waiver: Waiver) -> bool:
        held = (claim for claim in claims_in(project) if claim.is_held_by(waiver.agent))
        named = {
            (task.rpartition(".")[0], title)
            for task, title in zip(waiver.tasks, waiver.titles, strict=False)
        }
        return any(
            c.address in waiver.tasks or (c.address.rpartition(".")[0], c.task.title) in named
            for c in held
        )

    return list(filter(is_live, recorded(project).entries))


def waivers_for(change: Change) -> list[Waiver]:
    """As with claims, the integration branch has the last word."""
    here = in_force(change.before)
    if change.upstream is None:
        return here
    return [
        *in_force(change.upstream.tip),
        *(w for w in here if w not in recorded(change.upstream.fork).entries),
    ]


def apply_waivers(change: Change, finding: Finding) -> Finding:
    if finding.severity != ERROR or finding.path == waivers_path(change.after):
        return finding
    for waiver in waivers_for(change):
        is_for_them = waiver.agent.casefold() == change.actor.name.casefold()
        if is_for_them and waiver.rule == finding.rule and covers(waiver.path, finding.path):
            message = f"waived for {waiver.agent} by {waiver.by}: {waiver.reason}"
            advice = f"nothing to do; the waiver is in {waivers_path(change.before)}, and ends with the claim"
            return finding._replace(severity=WARNING, message=message, help=advice, is_waived=True)
    return finding


def waiver_added_by_non_lead(change: Change) -> Iterator[Finding]:
    path = waivers_path(change.after)
    if change.actor.role == LEAD or path not in change.paths or path in change.exempt:
        return
    if set(recorded(change.after).entries).difference(
        *(recorded(side).entries for side in change.known_states)
    ):
        yield Finding(
            path,
            None,
            "only a lead may add or change a waiver",
            f"{change.undo(path)}, and ask the lead",
        )


def unreadable_waivers(state: State) -> Iterator[Finding]:
    if problem := recorded(state.project).problem:
        yield Finding(
            waivers_path(state.project),
            None,
            problem,
            "repair it by hand; until then no waiver holds",
        )
