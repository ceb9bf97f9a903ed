"""The ratchet: rules that compare the quality state with its parent's."""

from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.core.change import LEAD, Change, Rule, State
from continuity_hooks.core.model import WARNING, Finding, Project, Skipped
from continuity_hooks.formats.json_object import JsonObject
from continuity_hooks.protocols.quality import QUALITY_FILE, QUALITY_FLOOR, context
from continuity_hooks.protocols.quality.model import (
    ACCEPTED,
    SCORE,
    VIOLATIONS,
    WARNINGS,
    Values,
    load_quality,
    merged_states,
    parse_quality,
)

TOLERATED_FALL = 5
_ACCEPT = "mend the code, or as a lead: continuity quality accept --reason 'TEXT'"


class _Step(NamedTuple):
    path: str
    state: JsonObject
    new: Values
    old: Values
    accepted: Values  # What this very change records as accepted; empty if nothing.


def quality_regression(change: Change) -> Iterator[Finding]:
    """The score is lower than the parent's: an error if by more than 5, else a warning.

    A lead lowers the baseline on the record with `continuity quality accept --reason TEXT`. Nobody else may write
    that record.
    """
    for step in _steps(change):
        old, new = step.old[SCORE], step.new[SCORE]
        if new < old:
            finding = _finding(step, SCORE, f"the score falls from {old} to {new}")
            if min(old, step.accepted.get(SCORE, old)) - new > TOLERATED_FALL:
                yield finding
            else:
                yield _softened(finding, step, SCORE)


def accepted_by_non_lead(change: Change) -> Iterator[Finding]:
    path, record = change.after.layout[QUALITY_FILE], _values(change.after).get(ACCEPTED)
    is_new = (
        record
        and path in change.paths
        and all(_values(s).get(ACCEPTED) != record for s in change.known_states)
    )
    if is_new and change.actor.role != LEAD and SCORE in _values(change.before):
        message = f"only a lead may accept a lower baseline, and the committer is {change.actor.name or 'unnamed'}"
        yield Finding(
            path, None, message, f"{change.undo(path)}, and ask the lead", ("quality", ACCEPTED)
        )


def new_violations(change: Change) -> Iterator[Finding]:
    """A domain has more violations than it had in the parent. A domain that is absent has none."""
    for step in _steps(change):
        old, accepted = (values.get(VIOLATIONS, {}) for values in (step.old, step.accepted))
        for domain, number in step.new.get(VIOLATIONS, {}).items():
            if number > max(old.get(domain, 0), accepted.get(domain, 0)):
                finding = _finding(
                    step,
                    VIOLATIONS,
                    f"violations in {domain} rise from {old.get(domain, 0)} to {number}",
                )
                yield finding._replace(facts=(*finding.facts, domain))


def new_warnings(change: Change) -> Iterator[Finding]:
    """There are more compilation warnings than in the parent: an error if it had none, else a warning."""
    for step in _steps(change):
        old, new = (values.get(WARNINGS, 0) for values in (step.old, step.new))
        if new > old:
            finding = _finding(step, WARNINGS, f"compilation warnings rise from {old} to {new}")
            yield (
                _softened(finding, step, WARNINGS)
                if old or step.accepted.get(WARNINGS)
                else finding
            )


def below_quality_floor(state: State) -> Iterator[Finding]:
    """The score is under `quality.floor` in the config.

    A commit is rejected if it brings the score under the floor or lowers it further. One that starts under the floor
    and does no worse only warns, so that the way back up is open. No acceptance lifts the floor.
    """
    if state.changed is None:
        yield from _under_floor(state.project, state.config[QUALITY_FLOOR])


def fell_below_floor(change: Change) -> Iterator[Finding]:
    if change.after.layout[QUALITY_FILE] in change.paths:
        for finding in _under_floor(change.after, change.config[QUALITY_FLOOR]):
            old = _baseline(change).get(SCORE)
            is_worse = old is None or _values(change.after)[SCORE] < old
            yield finding if is_worse else finding._replace(severity=WARNING)


def malformed_quality_state(state: State) -> Iterator[Finding]:
    """The change leaves the quality state as invalid JSON, with a mistyped field, without its score, or with no file.

    Nothing can be compared with such a state. Keys that the protocol does not know are kept and never judged.
    """
    quality = state.project.load(load_quality)
    if quality and quality.problem:
        yield Finding(
            state.project.layout[QUALITY_FILE],
            quality.problem_line,
            quality.problem,
            "repair it by hand",
        )


def quality_state_removed(change: Change) -> Iterator[Finding]:
    path, before, after = (
        change.after.layout[QUALITY_FILE],
        change.before.load(load_quality),
        change.after.load(load_quality),
    )
    if before is not None and after is None:
        advice = f'{change.undo(path)}; to retire the file, first commit `malformed-quality-state = "off"` under [rules]'
        yield Finding(path, None, "the file was removed, and the baseline with it", advice)
    elif (
        before
        and after
        and not after.problem
        and SCORE in before.members
        and SCORE not in after.members
    ):
        yield Finding(
            path, None, f"`{SCORE}` was removed, and the baseline with it", change.undo(path)
        )


def unanswerable(change: Change) -> Iterator[Skipped]:
    before = change.before.load(load_quality)
    if before and before.problem and change.after.layout[QUALITY_FILE] in change.paths:
        for rule in ("quality-regression", "new-violations", "new-warnings"):
            yield Skipped(rule, "the parent's quality state is unreadable, so there is no baseline")


def _values(project: Project) -> Values:
    return (project.load(load_quality) or JsonObject()).values


def _baseline(change: Change) -> Values:
    """Where both sides of a merge were measured, it is what the merge driver makes of them."""
    path = change.after.layout[QUALITY_FILE]
    if change.merge and path in change.merge.conflicted:
        merged = merged_states(
            *(
                side.tree.read(path) or b""
                for side in (change.merge.base, *change.merge.parents[:2])
            )
        )
        if merged:
            return parse_quality(merged).values
    return _values(change.before)


def _steps(change: Change) -> Iterator[_Step]:
    """One, if the change has a measurement and its parent had one."""
    path, state, old = (
        change.after.layout[QUALITY_FILE],
        change.after.load(load_quality),
        _baseline(change),
    )
    if path in change.paths and state and SCORE in state.members and SCORE in old:
        record = state.values.get(ACCEPTED, {})
        yield _Step(path, state, state.values, old, {} if record == old.get(ACCEPTED) else record)


def _finding(step: _Step, key: str, message: str) -> Finding:
    return Finding(step.path, step.state.line_of(key), message, _ACCEPT, ("quality", key))


def _softened(finding: Finding, step: _Step, key: str) -> Finding:
    if key in step.accepted:
        message = f"{finding.message}; accepted by {step.accepted.get('by') or 'a lead'}: {step.accepted['reason']}"
        finding = finding._replace(
            message=message, help="nothing to do; see: continuity quality history"
        )
    return finding._replace(severity=WARNING)


def _under_floor(project: Project, floor: int) -> Iterator[Finding]:
    state = project.load(load_quality)
    if state and state.values.get(SCORE, floor) < floor:
        message = f"the score is {state.values[SCORE]}, and the floor is {floor}"
        advice = "mend the code, or have a lead lower `quality.floor` in a commit of its own"
        yield Finding(
            project.layout[QUALITY_FILE],
            state.line_of(SCORE),
            message,
            advice,
            ("quality", "floor"),
        )


RULES = (
    Rule(
        "quality",
        of_change=(quality_regression, accepted_by_non_lead),
        is_mendable_later=True,
    ),
    Rule("quality", of_change=(new_violations,), level=WARNING, is_mendable_later=True),
    Rule("quality", of_change=(new_warnings,), is_mendable_later=True),
    Rule("quality", (below_quality_floor,), (fell_below_floor,), is_mendable_later=True),
    Rule("quality", (malformed_quality_state,), of_net_change=(quality_state_removed,)),
    Rule("quality", of_change=(context.session_context_overwritten,)),
)
