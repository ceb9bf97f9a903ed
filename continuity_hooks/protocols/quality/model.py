"""The quality state: `current-state.json`."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from continuity_hooks.base.wording import shorten
from continuity_hooks.core.model import Project
from continuity_hooks.formats.json_object import JsonObject, parse_object, set_members
from continuity_hooks.protocols.quality import QUALITY_FILE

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
BEST_SCORE = 100
UNMEASURED = b'{\n  "generation": 0\n}\n'

Values = Mapping[str, Any]


def load_quality(project: Project) -> JsonObject | None:
    data = project.tree.read(project.layout[QUALITY_FILE])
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
    if key == SCORE:
        wanted, is_right = (
            f"a whole number, 0 to {BEST_SCORE}",
            _is_count(value) and value <= BEST_SCORE,
        )
    elif key in (GENERATION, *COUNTS):
        wanted, is_right = "a whole number, 0 or more", _is_count(value)
    elif key in (DOMAIN_SCORES, VIOLATIONS):
        wanted = "an object of whole numbers, 0 or more"
        is_right = isinstance(value, dict) and all(map(_is_count, value.values()))
    elif key == ACCEPTED:
        wanted = "an object with a `reason` and the accepted values"
        has_reason = (
            isinstance(value, dict)
            and isinstance(value.get("reason"), str)
            and bool(value["reason"].strip())
        )
        is_right = has_reason and not any(
            mistyped(name, value[name]) for name in RATCHETED if name in value
        )
    else:
        wanted, is_right = (
            "text",
            key not in ("last_updated", "session_id") or isinstance(value, str),
        )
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
    """Of the base, ours and theirs. None if one is unreadable, or they disagree on a key that is not ours.

    Both sides' changes to a number add up, but never to more quality than the better side has, since both may have
    made the same repair. So the next measurement is not blamed for what either side did.
    """
    states = [parse_quality(side or UNMEASURED) for side in sides]
    if any(state.problem for state in states):
        return None
    base, ours, theirs = (state.values for state in states)
    merged: dict[str, Any] = {}
    for key in {**base, **theirs}:
        old, own, other = (values.get(key) for values in (base, ours, theirs))
        if other == old or (other == own and key not in MEASURED):
            continue
        if key not in theirs or (key not in OURS and own != old):
            return None
        merged[key] = (
            _sum_of_changes(key, old, own, other) if key in MEASURED and SCORE in base else other
        )
    return set_members(sides[1], merged)


def _sum_of_changes(key: str, base: Any, ours: Any, theirs: Any) -> Any:
    if isinstance(theirs, dict):
        sides = (base or {}, ours or {}, theirs)
        return {
            domain: _sum_of_changes(key, *(side.get(domain) for side in sides))
            for domain in {**sides[1], **theirs}
        }
    if base is None or ours is None or theirs is None:
        return ours if theirs is None else theirs
    total = max(ours + theirs - base, 0)
    if key in (SCORE, DOMAIN_SCORES):
        return min(total, max(ours, theirs))
    return max(total, min(ours, theirs)) if key in (VIOLATIONS, *FAULT_COUNTS) else total


def describe(values: Values) -> str:
    if SCORE not in values:
        return "not measured yet"
    domains = ", ".join(
        f"{domain} {number}" for domain, number in values.get(VIOLATIONS, {}).items() if number
    )
    parts = [f"score {values[SCORE]}", f"violations: {domains or 'none'}"]
    parts += [
        f"{label}: {values[key]}"
        for key, label in ((TESTS, "tests"), (WARNINGS, "warnings"))
        if key in values
    ]
    return "; ".join(parts)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0
