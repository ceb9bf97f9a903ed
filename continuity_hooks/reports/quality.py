"""The output of `quality history`."""

from collections.abc import Sequence

from continuity_hooks.base.wording import shorten
from continuity_hooks.protocols.quality.model import (
    MEASURED,
    SCORE,
    TESTS,
    VIOLATIONS,
    WARNINGS,
    coverage_of,
)
from continuity_hooks.reports.terminal import show, show_columns, show_json
from continuity_hooks.status.trends import QualityPoint, day


def show_history(points: Sequence[QualityPoint]) -> None:
    if not points:
        show("no commit holds a measurement yet; to take one: continuity quality measure --commit")
        return
    header = ["commit", "date", "score", "change", "violations", "warnings", "tests", ""]
    rows = [_row(point) for point in points]
    show_columns([header, *rows])


def show_history_as_json(points: Sequence[QualityPoint]) -> None:
    show_json({"history": [_fields(point) for point in points]})


def _fields(point: QualityPoint) -> dict[str, object]:
    measured = {key: point.values.get(key) for key in MEASURED}
    return {
        "commit": point.commit,
        "date": day(point.time),
        "change": point.change,
        "accepted": point.accepted or None,
        **measured,
        "coverage": coverage_of(point.values),
        "problem": point.problem or None,
    }


def _row(point: QualityPoint) -> list[str]:
    values = point.values
    score = str(values.get(SCORE, ""))
    change = f"{point.change:+}" if point.change else ""
    violations = str(sum(values[VIOLATIONS].values())) if VIOLATIONS in values else ""
    warnings = str(values.get(WARNINGS, ""))
    tests = str(values.get(TESTS, ""))
    return [
        point.commit[:10],
        day(point.time),
        score,
        change,
        violations,
        warnings,
        tests,
        _remark(point),
    ]


def _remark(point: QualityPoint) -> str:
    if not point.accepted:
        return point.problem
    lead = point.accepted.get("by") or "a lead"
    return f"accepted by {lead}: {shorten(point.accepted['reason'])}"
