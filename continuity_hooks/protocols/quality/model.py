"""The quality state: `current-state.json`."""

import json
import zlib
from collections.abc import Mapping
from functools import lru_cache

from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.wording import shorten
from continuity_hooks.core.model import Project
from continuity_hooks.formats.json_object import JsonObject, parse_object, set_members
from continuity_hooks.protocols.quality import QUALITY_FILE

SCORE = "quality_score"
DOMAIN_SCORES = "domain_scores"
VIOLATIONS = "violation_counts"
WARNINGS = "compilation_warnings"
TESTS = "total_tests"
GENERATION = "generation"
ACCEPTED = "accepted"
FAULT_COUNTS = (WARNINGS, "credo_violations", "dialyzer_violations")
COUNTS = ("total_apps", TESTS, *FAULT_COUNTS)
MEASURED = (SCORE, DOMAIN_SCORES, VIOLATIONS, *COUNTS)
RATCHETED = (SCORE, VIOLATIONS, WARNINGS)
COVERAGE = ("coverage", "test_coverage")  # A percentage, under the name that its report gave it.
CONTENT = "measured_content"  # The digest of what was measured.
CHECKSUM = "measured_checksum"  # Of that digest and the numbers. An edit by hand breaks it.
CARRIED = "not_measured"  # The names of the figures that the last measurement left as they were.
NUMBERS = (*MEASURED, *COVERAGE)
OURS = (*NUMBERS, CONTENT, CHECKSUM, CARRIED, "last_updated", "session_id", GENERATION, ACCEPTED)
BEST_SCORE = 100
UNMEASURED = b'{\n  "generation": 0\n}\n'

Values = Mapping[str, Any]


def load_quality(project: Project) -> JsonObject | None:
    """Returns the quality state, or None if the file is missing."""
    data = project.tree.read(project.layout[QUALITY_FILE])
    return None if data is None else parse_quality(data)


@lru_cache(maxsize=8)
def parse_quality(data: bytes) -> JsonObject:
    """Parses the quality state. A field of the wrong type gives it a `problem`."""
    state = parse_object(data)
    for key, member in state.members.items():
        if problem := mistyped(key, member.value):
            return JsonObject({}, problem, member.line)
    return state


def mistyped(key: str, value: Any) -> str:
    """Returns what is wrong with a field's type, or "". Any other key may hold anything."""
    if key == SCORE:
        wanted = f"a whole number, 0 to {BEST_SCORE}"
        is_right = _is_count(value) and value <= BEST_SCORE
    elif key in (GENERATION, *COUNTS):
        wanted = "a whole number, 0 or more"
        is_right = _is_count(value)
    elif key in (DOMAIN_SCORES, VIOLATIONS):
        wanted = "an object of whole numbers, 0 or more"
        is_right = isinstance(value, dict) and all(map(_is_count, value.values()))
    elif key == ACCEPTED:
        wanted = "an object with a `reason` and the accepted values"
        is_right = _is_acceptance(value)
    elif key in ("last_updated", "session_id"):
        wanted = "text"
        is_right = isinstance(value, str)
    else:
        return ""
    return "" if is_right else f"`{key}` must be {wanted}, not {shorten(repr(value), 40)}"


def _is_acceptance(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    reason = value.get("reason")
    if not isinstance(reason, str) or not reason.strip():
        return False
    return not any(mistyped(key, value[key]) for key in RATCHETED if key in value)


def with_measurement(data: bytes, measured: Values, now: str, session: str) -> bytes:
    """Returns the state with a measurement in it. Its generation rises if a number changes."""
    old = parse_quality(data).values
    if not has_numbers_of(old, measured):
        facts = {"last_updated": now, "session_id": session, GENERATION: old.get(GENERATION, 0) + 1}
        data = set_members(data, {**numbers_in(measured), **facts})
    carried = carried_by(measured, old)
    if carried != carried_in(old):
        data = set_members(data, {CARRIED: carried})
    return _tied_to(data, measured[CONTENT])


def carried_by(measured: Values, state: Values) -> list[str]:
    """Returns the names of the figures that a state shows, and that a measurement does not give."""
    shown = (TESTS, WARNINGS, *COVERAGE)
    return [key for key in shown if key in state and key not in measured]


def carried_in(state: Values) -> list[str]:
    names = state.get(CARRIED)
    return names if isinstance(names, list) else []


def numbers_in(values: Values) -> Values:
    return {key: values[key] for key in NUMBERS if key in values}


def has_numbers_of(state: Values, measured: Values) -> bool:
    return all(state.get(key) == value for key, value in numbers_in(measured).items())


def _tied_to(data: bytes, digest: str) -> bytes:
    values = parse_quality(data).values
    if content_of(values) == digest:
        return data
    return set_members(data, {CONTENT: digest, CHECKSUM: _checksum({**values, CONTENT: digest})})


def content_of(values: Values) -> str | None:
    """Returns the digest of the content that a state's numbers are of. None if they were typed."""
    return str(values.get(CONTENT)) if values.get(CHECKSUM) == _checksum(values) else None


def _checksum(values: Values) -> str:
    coverage = coverage_of(values)  # A formatter may write 80.0 as 80.
    facts = [values.get(CONTENT), coverage, *(values.get(key) for key in MEASURED)]
    facts += carried_in(values)
    return f"{zlib.crc32(json.dumps(facts, sort_keys=True).encode()):08x}"


def coverage_of(values: Values) -> float | None:
    """Returns the percentage of the code that the tests cover, or None if none is given."""
    key = coverage_key(values)
    return float(values[key]) if key else None


def coverage_key(values: Values) -> str:
    """Returns the name under which a state has its coverage, or "". A measured one comes first."""
    keys = [key for key in COVERAGE if is_percent(values.get(key))]
    return min(keys, key=lambda key: key in carried_in(values), default="")


def is_percent(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 100


def with_acceptance(data: bytes, reason: str, by: str, now: str) -> bytes:
    """Returns the state with a record that a lead accepts its present values."""
    values = parse_quality(data).values
    accepted = {key: values[key] for key in RATCHETED if key in values}
    return set_members(data, {ACCEPTED: {"reason": reason, "by": by, "date": now, **accepted}})


def with_values_of(data: bytes, source: bytes) -> bytes:
    """Returns a state with another's measurement, or unchanged if either cannot be read."""
    values = {key: value for key, value in parse_quality(source).values.items() if key in OURS}
    return data if parse_quality(data).problem else set_members(data, values)


def merged_states(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Merges two quality states, by adding up both sides' changes to each number.

    The sum is never more quality than the better side has, since both may have made the same
    repair. So the next measurement is not blamed for what either side did.

    Returns None if a side is unreadable, or they disagree on a key that is not the protocol's.
    """
    states = [parse_quality(side or UNMEASURED) for side in (base, ours, theirs)]
    if any(state.problem for state in states):
        return None
    updates = _updates_from_theirs(*(state.values for state in states))
    if updates is None:
        return None
    merged = set_members(ours, updates)
    values = parse_quality(merged).values
    if CHECKSUM in values and content_of(values) is None:
        return _tied_to(merged, "none")  # A sum was not typed, but nor is it of any content.
    return merged


def _updates_from_theirs(base: Values, ours: Values, theirs: Values) -> Values | None:
    updates = {}
    for key in {**base, **theirs}:
        old = base.get(key)
        own = ours.get(key)
        other = theirs.get(key)
        if other == old:
            continue
        if other == own and key not in MEASURED:
            continue
        is_disputed = key not in OURS and own != old
        if is_disputed or key not in theirs:
            return None
        if key in MEASURED and SCORE in base:
            updates[key] = _sum_of_changes(key, old, own, other)
        else:
            updates[key] = other
    return updates


def _sum_of_changes(key: str, base: Any, ours: Any, theirs: Any) -> Any:
    if isinstance(theirs, dict):
        return _sums_by_domain(key, base or {}, ours or {}, theirs)
    if theirs is None:
        return ours
    if base is None or ours is None:
        return theirs
    total = max(ours + theirs - base, 0)
    if key in (SCORE, DOMAIN_SCORES):
        return min(total, max(ours, theirs))
    if key in (VIOLATIONS, *FAULT_COUNTS):
        return max(total, min(ours, theirs))
    return total


def _sums_by_domain(key: str, base: Values, ours: Values, theirs: Values) -> Values:
    return {
        domain: _sum_of_changes(key, base.get(domain), ours.get(domain), theirs.get(domain))
        for domain in {**ours, **theirs}
    }


def describe(values: Values) -> str:
    """Returns a state's score, violations, tests, warnings and coverage as one line."""
    if SCORE not in values:
        return "not measured yet"
    violations = values.get(VIOLATIONS, {})
    domains = ", ".join(f"{domain} {number}" for domain, number in violations.items() if number)
    parts = [f"score {values[SCORE]}", f"violations: {domains or 'none'}"]
    forms = {TESTS: "tests: {}", WARNINGS: "warnings: {}"}
    if coverage := coverage_key(values):
        forms[coverage] = "coverage: {:g}%"
    for key, form in forms.items():
        if key in values:
            doubt = " (not measured)" if key in carried_in(values) else ""
            parts.append(form.format(values[key]) + doubt)
    return "; ".join(parts)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0
