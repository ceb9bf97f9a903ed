"""The quality state: `current-state.json`."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from continuity_hooks.formats.json_object import JsonObject, parse_object, set_members
from continuity_hooks.model import Project
from continuity_hooks.wording import shorten

SCORE, DOMAIN_SCORES, VIOLATIONS, WARNINGS = (
    "quality_score",
    "domain_scores",
    "violation_counts",
    "compilation_warnings",
)
TESTS, GENERATION, ACCEPTED = "total_tests", "generation", "accepted"
FAULT_COUNTS = (WARNINGS, "credo_violations", "dialyzer_violations")
COUNTS = ("total_apps", TESTS, *FAULT_COUNTS)
MEASURED = (SCORE, DOMAIN_SCORES, VIOLATIONS, *COUNTS)
RATCHETED = (SCORE, VIOLATIONS, WARNINGS)
OURS = (*MEASURED, "last_updated", "session_id", GENERATION, ACCEPTED)
UNMEASURED = b'{\n  "generation": 0\n}\n'

Values = Mapping[str, Any]


def load_quality(project: Project) -> JsonObject | None:
    data = project.tree.read(project.layout.quality)
    return None if data is None else parse_quality(data)


@lru_cache(maxsize=8)
def parse_quality(data: bytes) -> JsonObject:
    state = parse_object(data)
    for key, member in state.members.items():
        if problem := mistyped(key, member.value):
            return JsonObject({}, problem, member.line)
    return state


def mistyped(key: str, value: Any) -> str:
    """What is wrong with a field. Any key that is not the protocol's may hold anything."""
    if key in (SCORE, GENERATION, *COUNTS):
        wanted, is_right = "a whole number, 0 or more", _is_count(value)
    elif key in (DOMAIN_SCORES, VIOLATIONS):
        wanted = "an object of whole numbers, 0 or more"
        is_right = isinstance(value, dict) and all(map(_is_count, value.values()))
    elif key == ACCEPTED:
        wanted = "an object with a `reason` and the accepted values"
        has_reason = isinstance(value, dict) and isinstance(value.get("reason"), str) and bool(value["reason"].strip())
        is_right = has_reason and not any(mistyped(name, value[name]) for name in RATCHETED if name in value)
    else:
        wanted, is_right = "text", key not in ("last_updated", "session_id") or isinstance(value, str)
    return "" if is_right else f"`{key}` must be {wanted}, not {shorten(repr(value), 40)}"


def with_measurement(data: bytes, measured: Values, now: str, session: str) -> bytes:
    """A measurement that changes no value is not written, so that it makes no diff and no conflict."""
    old = parse_quality(data).values
    if all(old.get(key) == value for key, value in measured.items()):
        return data
    facts = {"last_updated": now, "session_id": session, GENERATION: old.get(GENERATION, 0) + 1}
    return set_members(data, {**measured, **facts})


def with_acceptance(data: bytes, reason: str, by: str, now: str) -> bytes:
    values = parse_quality(data).values
    accepted = {key: values[key] for key in RATCHETED if key in values}
    return set_members(data, {ACCEPTED: {"reason": reason, "by": by, "date": now, **accepted}})


def with_values_of(data: bytes, source: bytes) -> bytes:
    """One file with another's measurement. It stays as it is if either cannot be read."""
    values = {key: value for key, value in parse_quality(source).values.items() if key in OURS}
    return data if parse_quality(data).problem else set_members(data, values)


def merged_states(*sides: bytes) -> bytes | None:
    """Of the base, ours and theirs. One side's measurement is taken whole. None if other keys disagree."""
    states = [parse_quality(side or UNMEASURED) for side in sides]
    base, ours, theirs = (state.values for state in states)
    if any(state.problem for state in states):
        return None
    we_measured = any(ours.get(key) != base.get(key) for key in OURS)
    changed = [key for key in {**base, **theirs} if theirs.get(key) not in (base.get(key), ours.get(key))]
    taken = [key for key in changed if key not in OURS or not we_measured]
    if any(key not in theirs or ours.get(key) != base.get(key) for key in taken):
        return None
    return set_members(sides[1], {key: theirs[key] for key in taken})


def describe(values: Values) -> str:
    if SCORE not in values:
        return "not measured yet"
    domains = ", ".join(f"{domain} {number}" for domain, number in values.get(VIOLATIONS, {}).items() if number)
    parts = [f"score {values[SCORE]}", f"violations: {domains or 'none'}"]
    parts += [f"{label}: {values[key]}" for key, label in ((TESTS, "tests"), (WARNINGS, "warnings")) if key in values]
    return "; ".join(parts)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0
