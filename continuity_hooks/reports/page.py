"""The page that `report` writes. It has no script, and loads nothing."""

from collections import Counter
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

from continuity_hooks.base.wording import count, duration, shorten, some
from continuity_hooks.protocols.quality.model import SCORE, describe
from continuity_hooks.reports.html import Markup, step_chart, table, tag
from continuity_hooks.stamping.freshness import FAILING, FRESH, STALE, UNVERIFIED
from continuity_hooks.status.claim_status import Standing
from continuity_hooks.status.summary import Summary
from continuity_hooks.status.trends import BaselinePoint, QualityPoint, SlicePoint, day

_SIGNS = {FRESH: "✓", FAILING: "✗", STALE: "~", UNVERIFIED: "?"}
_HEAD = """\
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""


class Report(NamedTuple):
    title: str
    head: str
    time: int
    summary: Summary
    claims: list[tuple[Standing, int]]  # Each with its age in seconds.
    stale_seconds: float
    slices: list[SlicePoint]
    baselines: list[BaselinePoint]
    quality: list[QualityPoint]


def render(report: Report) -> str:
    summary = report.summary
    style = Markup(resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    place = f"{summary.branch or 'detached HEAD'} at {report.head[:10] or 'no commit'}, {day(report.time)}"
    sections = [
        _section("Slices over time", *_burn_up(report)),
        _section("Phases", *_phases(summary)),
        _section("Live claims", *_claims(report), is_wide=True),
        _section("Baseline by commit", *_baselines(report)),
        _section("Quality", *_quality(report)),
        _section("Blockers", *_listed(summary.blockers), is_wide=True),
        *(
            [_section("Problems", *_listed(summary.problems), is_wide=True)]
            if summary.problems
            else []
        ),
    ]
    head = tag(
        "head",
        Markup(_HEAD),
        tag("title", f"{report.title}: where work stands"),
        tag("style", style),
    )
    header = tag("header", tag("h1", report.title), tag("div.quiet", place), _figures(report))
    return f"<!doctype html>\n{tag('html', head, tag('body', header, tag('main', *sections)), lang='en')}\n"


def _section(title: str, *content: Markup, is_wide: bool = False) -> Markup:
    return tag(
        "section.wide" if is_wide else "section",
        tag("h2", title),
        *(content or [tag("p.quiet", "None")]),
    )


def _figures(report: Report) -> Markup:
    summary, status = report.summary, report.summary.baseline.status
    figures = [
        (
            tag("b", f"{summary.overall.done}/{summary.overall.total}"),
            f"slices done, {summary.overall.percent}%",
        ),
        (tag("b", len(report.claims)), "live claim" + "s" * (len(report.claims) != 1)),
        (tag("b", len(summary.blockers)), "blocker" + "s" * (len(summary.blockers) != 1)),
        (tag(f"b.{status}", status), "baseline"),
    ]
    if summary.quality and SCORE in summary.quality.values:
        figures.append((tag("b", summary.quality.values[SCORE]), "quality score"))
    return tag(
        "div.figures", *(tag("div", figure, tag("span.quiet", label)) for figure, label in figures)
    )


def _burn_up(report: Report) -> Iterator[Markup]:
    if report.slices:
        times, done, total = zip(*report.slices, strict=True)
        label = f"{done[-1]} of {count(total[-1], 'slice')} done at the last commit"
        yield step_chart(label, times, {"planned": total, "done": done}, 0, max(total))
        yield tag("p.quiet", f"{label}. The dashed line is what was planned.")


def _phases(summary: Summary) -> Iterator[Markup]:
    for phase in summary.phases:
        fraction = tag("span.quiet.whole", f"{phase.tally.done}/{phase.tally.total}")
        yield tag(
            "div.phase", tag("span", shorten(phase.title, 200) or f"Phase {phase.number}"), fraction
        )
        yield tag("div.track", tag("div", style=f"width:{phase.tally.percent}%"))


def _claims(report: Report) -> Iterator[Markup]:
    rows = []
    for standing, age in report.claims:
        claim, is_stale = standing.claim, standing.idle_seconds > report.stale_seconds
        idle = tag(
            "span.whole" + ".stale" * is_stale,
            duration(standing.idle_seconds) + ", stale" * is_stale,
        )
        task, files = (
            f"{claim.address} {shorten(claim.task.title, 200)}",
            tag("code", some(claim.files)),
        )
        rows.append(
            (
                task,
                tag("span.whole", shorten(claim.owner, 24)),
                files,
                tag("span.whole", duration(age)),
                idle,
            )
        )
    if rows:
        yield table(("Task", "Owner", "Files", "Age", "Idle"), rows)


def _baselines(report: Report) -> Iterator[Markup]:
    if points := report.baselines:
        titles = (
            f"{p.commit[:10]}, {day(p.time)}, {p.status}: {shorten(p.result, 200)}" for p in points
        )
        yield tag(
            "div.runs",
            *(
                tag(f"span.{p.status}", _SIGNS[p.status], title=t)
                for p, t in zip(points, titles, strict=True)
            ),
        )
        seen = Counter(point.status for point in points)
        legend = ", ".join(
            f"{sign} {seen[status]} {status}" for status, sign in _SIGNS.items() if seen[status]
        )
        yield tag("p.quiet", f"The last {count(len(points), 'commit')}, oldest first: {legend}.")
    now = report.summary.baseline
    yield tag("p", "Now ", tag(f"span.{now.status}", now.status), f": {shorten(now.detail, 300)}")


def _quality(report: Report) -> Iterator[Markup]:
    points, now = (
        [point for point in report.quality if SCORE in point.values],
        report.summary.quality,
    )
    if points:
        scores, floor = [point.values[SCORE] for point in points], now.floor if now else 0
        series = {"score": scores, **({"floor": [floor] * len(scores)} if floor else {})}
        low = max(min(min(values) for values in series.values()) - 1, 0) // 10 * 10
        yield step_chart(
            f"The score went from {scores[0]} to {scores[-1]}",
            [p.time for p in points],
            series,
            low,
            100,
        )
    if now:
        yield tag(
            "p", f"Now {describe(now.values)}" + f"; floor (dashed): {now.floor}" * bool(now.floor)
        )
    for point in [point for point in points if point.accepted][-3:]:
        by, reason = point.accepted.get("by") or "a lead", shorten(point.accepted["reason"], 200)
        yield tag("p.quiet", f"{day(point.time)}: {by} accepted {point.values[SCORE]}. {reason}")


def _listed(texts: list[str]) -> Iterator[Markup]:
    if texts:
        yield tag("ul", *(tag("li", shorten(text, 500)) for text in texts))
