"""The output of `quality history`."""

from collections.abc import Sequence

from continuity_hooks.base.wording import shorten
from continuity_hooks.protocols.quality.model import MEASURED, SCORE, TESTS, VIOLATIONS, WARNINGS
from continuity_hooks.reports.terminal import show, show_columns, show_json
from continuity_hooks.status.trends import QualityPoint, day


def show_history(points: Sequence[QualityPoint]) -> None:
    if not points:
        show("no commit holds a measurement yet; to take one: continuity quality measure --commit")
        return
    show_columns(
        [
            ["commit", "date", "score", "change", "violations", "warnings", "tests", ""],
            *map(_row, points),
        ]
    )


def show_history_as_json(points: Sequence[QualityPoint]) -> None:
    entries = [
        {
            "commit": point.commit,
            "date": day(point.time),
            "change": point.change,
            "accepted": point.accepted or None,
        }
        | {key: point.values.get(key) for key in MEASURED}
        | {"problem": point.problem or None}
        for point in points
    ]
    show_json({"history": entries})


def _row(point: QualityPoint) -> list[str]:
    values, accepted = point.values, point.accepted
    violations = sum(values[VIOLATIONS].values()) if VIOLATIONS in values else ""
    numbers = (values.get(SCORE, ""), f"{point.change:+}" if point.change else "", violations)
    remark = (
        f"accepted by {accepted.get('by') or 'a lead'}: {shorten(accepted['reason'])}"
        if accepted
        else point.problem
    )
    counts = (values.get(key, "") for key in (WARNINGS, TESTS))
    return [point.commit[:10], day(point.time), *map(str, (*numbers, *counts)), remark]
