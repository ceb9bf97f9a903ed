"""The ratchet: rules that compare the quality state with its parent's."""

from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.core.change import LEAD, Change, Rule, State
from continuity_hooks.core.model import WARNING, Finding, Project, Skipped
from continuity_hooks.formats.json_object import JsonObject
from continuity_hooks.protocols.quality import (
    QUALITY_COMMANDS,
    QUALITY_FILE,
    QUALITY_FLOOR,
    context,
)
from continuity_hooks.protocols.quality.model import (
    ACCEPTED,
    CHECKSUM,
    GENERATION,
    SCORE,
    VIOLATIONS,
    WARNINGS,
    Values,
    carried_in,
    content_of,
    coverage_key,
    coverage_of,
    load_quality,
    merged_states,
    numbers_in,
    parse_quality,
)

TOLERATED_FALL = 5
_ACCEPT = "mend the code, or as a lead: continuity quality accept --reason 'TEXT'"


class _Comparison(NamedTuple):
    """A change's measurement beside its parent's."""

    path: str
    state: JsonObject
    new: Values
    old: Values
    accepted: Values  # What this very change records as accepted; empty if nothing.


def quality_regression(change: Change) -> Iterator[Finding]:
    """The quality score is lower than in the commit before.

    A fall of more than 5 is an error, and a smaller one is a warning. If the fall is justified, a
    lead puts that on record with `continuity quality accept --reason TEXT`. Nobody else may write
    that record.
    """
    compared = _compare(change)
    if compared is None:
        return
    old = compared.old[SCORE]
    new = compared.new[SCORE]
    if new >= old:
        return
    finding = _finding(compared, SCORE, f"the score falls from {old} to {new}")
    baseline = min(old, compared.accepted.get(SCORE, old))
    if baseline - new > TOLERATED_FALL:
        yield finding
    else:
        yield _softened(finding, compared, SCORE)


def accepted_by_non_lead(change: Change) -> Iterator[Finding]:
    path = change.after.layout[QUALITY_FILE]
    record = _values(change.after).get(ACCEPTED)
    if not record or path not in change.paths or change.actor.role == LEAD:
        return
    is_known = any(_values(known).get(ACCEPTED) == record for known in change.known_states)
    if is_known or SCORE not in _values(change.before):
        return
    committer = change.actor.name or "unnamed"
    message = f"only a lead may accept a lower baseline, and the committer is {committer}"
    advice = f"{change.undo(path)}, and ask the lead"
    yield Finding(path, None, message, advice, ("quality", ACCEPTED))


def quality_raised_by_hand(change: Change) -> Iterator[Finding]:
    """An agent types a better number into the quality state, in place of measuring it.

    That is a higher score or coverage, or fewer violations or warnings. A measurement is written
    with a checksum, which an edit by hand breaks. Putting back an older measurement counts too,
    unless the code that it measured comes back with it.

    It is judged only if the config has `[quality.commands]`. Without them, some other tool writes
    the file. A lead or a person may edit it, and `continuity resume` then calls it unverified.
    """
    path = change.after.layout[QUALITY_FILE]
    is_judged = change.actor.is_supervised and change.config[QUALITY_COMMANDS]
    if not is_judged or path not in change.paths:
        return
    new = _values(change.after)
    known = [numbers_in(_values(state)) for state in change.known_states]
    if SCORE not in new or numbers_in(new) in known:
        return
    gains = _gains(_baseline(change), new)
    advice = "measure it instead: continuity quality measure"
    if gains and _is_restored(change, new):
        message = f"this better {' and '.join(gains.values())} was measured on older code"
        yield Finding(path, None, message, advice, ("quality", "by hand"))
        return
    if content_of(new):  # A measurement does not vouch for a figure that no command reports.
        gains = {key: name for key, name in gains.items() if key in carried_in(new)}
        advice = f"no command reports it, so put the old value back: git diff HEAD -- {quote(path)}"
    if gains:
        message = f"no measurement gave this better {' and '.join(gains.values())}"
        yield Finding(path, None, message, advice, ("quality", "by hand"))


def _is_restored(change: Change, new: Values) -> bool:
    """Tells whether a commit puts back an earlier commit's measurement of other content."""
    is_measured_anew = new.get(GENERATION, 0) > _baseline(change).get(GENERATION, 0)
    if is_measured_anew or not content_of(new) or change.diff.trail is None:
        return False
    trail = change.diff.trail()
    if content_of(new) == trail.content():
        return False
    path = change.after.layout[QUALITY_FILE]
    older = (commit.before for commit in trail.earlier_commits() if path in commit.paths)
    states = (_values(change.after.with_tree(tree)) for tree in older)
    return any(state.get(CHECKSUM) == new[CHECKSUM] for state in states)


def _gains(old: Values, new: Values) -> dict[str, str]:
    """Returns the key and the name of each number that is better in a new state."""
    violations = new.get(VIOLATIONS, {})
    is_better = {
        (SCORE, "score"): new[SCORE] > old.get(SCORE, -1),
        (coverage_key(new), "coverage"): (coverage_of(new) or 0) > (coverage_of(old) or 0),
        (VIOLATIONS, "count of violations"): any(
            violations.get(domain, 0) < number for domain, number in old.get(VIOLATIONS, {}).items()
        ),
        (WARNINGS, "count of warnings"): new.get(WARNINGS, 0) < old.get(WARNINGS, 0),
    }
    return dict(number for number, has_gained in is_better.items() if has_gained)


def new_violations(change: Change) -> Iterator[Finding]:
    """The quality state counts more violations than in the commit before.

    Violations are counted by domain, such as `lint`, and each domain is compared on its own. A
    domain that is not listed counts as having none.
    """
    compared = _compare(change)
    if compared is None:
        return
    for domain, new in compared.new.get(VIOLATIONS, {}).items():
        old = compared.old.get(VIOLATIONS, {}).get(domain, 0)
        accepted = compared.accepted.get(VIOLATIONS, {}).get(domain, 0)
        if new > max(old, accepted):
            message = f"violations in {domain} rise from {old} to {new}"
            finding = _finding(compared, VIOLATIONS, message)
            yield finding._replace(facts=(*finding.facts, domain))


def new_warnings(change: Change) -> Iterator[Finding]:
    """The quality state counts more compiler warnings than in the commit before.

    This is an error if there were none before. If there were some already, it only warns.
    """
    compared = _compare(change)
    if compared is None:
        return
    old = compared.old.get(WARNINGS, 0)
    new = compared.new.get(WARNINGS, 0)
    if new <= old:
        return
    finding = _finding(compared, WARNINGS, f"compilation warnings rise from {old} to {new}")
    if old or compared.accepted.get(WARNINGS):
        yield _softened(finding, compared, WARNINGS)
    else:
        yield finding


def below_quality_floor(state: State) -> Iterator[Finding]:
    """The quality score is under `quality.floor` in the config.

    A commit is rejected if it takes the score under the floor, or lowers a score that is under it
    already. One that starts under the floor and does no worse only warns, so that you can work your
    way back up. `continuity quality accept` does not lift the floor.
    """
    if state.changed is None:
        yield from _under_floor(state.project, state.config[QUALITY_FLOOR])


def fell_below_floor(change: Change) -> Iterator[Finding]:
    if change.after.layout[QUALITY_FILE] in change.paths:
        for finding in _under_floor(change.after, change.config[QUALITY_FLOOR]):
            old = _baseline(change).get(SCORE)
            is_worse = old is None or _values(change.after)[SCORE] < old
            yield finding if is_worse else finding.as_warning()


def malformed_quality_state(state: State) -> Iterator[Finding]:
    """A change leaves the quality state unusable.

    The file is not valid JSON, has a field of the wrong type, has lost its score or was deleted.
    Later commits would have nothing to be compared with.

    You may add keys of your own. They are kept, and never judged.
    """
    quality = state.project.load(load_quality)
    if quality and quality.problem:
        path = state.project.layout[QUALITY_FILE]
        yield Finding(path, quality.problem_line, quality.problem, "repair it by hand")


def quality_state_removed(change: Change) -> Iterator[Finding]:
    path = change.after.layout[QUALITY_FILE]
    before = change.before.load(load_quality)
    after = change.after.load(load_quality)
    if before is None:
        return
    if after is None:
        advice = (
            f"{change.undo(path)}; to retire the file, "
            'first commit `malformed-quality-state = "off"` under [rules]'
        )
        yield Finding(path, None, "the file was removed, and the baseline with it", advice)
    elif not after.problem and SCORE in before.members and SCORE not in after.members:
        message = f"`{SCORE}` was removed, and the baseline with it"
        yield Finding(path, None, message, change.undo(path))


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Reports the ratchet's rules as skipped if the parent's state is unreadable."""
    before = change.before.load(load_quality)
    if before and before.problem and change.after.layout[QUALITY_FILE] in change.paths:
        for rule in ("quality-regression", "new-violations", "new-warnings"):
            yield Skipped(rule, "the parent's quality state is unreadable, so there is no baseline")


def _values(project: Project) -> Values:
    return (project.load(load_quality) or JsonObject()).values


def _baseline(change: Change) -> Values:
    """Returns the values that a change's measurement is compared with: its parent's.

    Where both sides of a merge were measured, they are what the merge driver makes of them.
    """
    path = change.after.layout[QUALITY_FILE]
    if change.merge and change.is_conflicted(path):
        sides = (change.merge.base, *change.merge.parents[:2])
        base, ours, theirs = (side.tree.read(path) or b"" for side in sides)
        if merged := merged_states(base, ours, theirs):
            return parse_quality(merged).values
    return _values(change.before)


def _compare(change: Change) -> _Comparison | None:
    """Returns a change's measurement beside its parent's, or None unless both have one."""
    path = change.after.layout[QUALITY_FILE]
    if path not in change.paths:
        return None
    state = change.after.load(load_quality)
    old = _baseline(change)
    if state is None or SCORE not in state.members or SCORE not in old:
        return None
    record = state.values.get(ACCEPTED, {})
    accepted = {} if record == old.get(ACCEPTED) else record
    return _Comparison(path, state, state.values, old, accepted)


def _finding(compared: _Comparison, key: str, message: str) -> Finding:
    return Finding(compared.path, compared.state.line_of(key), message, _ACCEPT, ("quality", key))


def _softened(finding: Finding, compared: _Comparison, key: str) -> Finding:
    accepted = compared.accepted
    if key not in accepted:
        return finding.as_warning()
    lead = accepted.get("by") or "a lead"
    return finding.as_warning()._replace(
        message=f"{finding.message}; accepted by {lead}: {accepted['reason']}",
        help="nothing to do; see: continuity quality history",
    )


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
    Rule("quality", of_change=(quality_raised_by_hand,)),
    Rule("quality", of_change=(new_violations,), level=WARNING, is_mendable_later=True),
    Rule("quality", of_change=(new_warnings,), is_mendable_later=True),
    Rule("quality", (below_quality_floor,), (fell_below_floor,), is_mendable_later=True),
    Rule("quality", (malformed_quality_state,), of_net_change=(quality_state_removed,)),
    Rule("quality", of_change=(context.session_context_overwritten,)),
)
