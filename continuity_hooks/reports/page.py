"""The page that `report` writes. It has no script, and loads nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from importlib import resources

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.wording import count, duration, shorten, some
from continuity_hooks.protocols.quality.model import SCORE, describe
from continuity_hooks.reports.html import Markup, step_chart, table, tag
from continuity_hooks.reports.review_facts import Fact
from continuity_hooks.stamp.freshness import FAILING, FRESH, STALE, UNVERIFIED
from continuity_hooks.status.claim_status import ClaimStatus
from continuity_hooks.status.summary import Summary
from continuity_hooks.status.trends import BaselinePoint, QualityPoint, SlicePoint, day

TITLE_END = ": where work stands"  # By this, a file is known for an earlier report.
_MOST_ACCEPTANCES = 3
_SIGNS = {FRESH: "✓", FAILING: "✗", STALE: "~", UNVERIFIED: "?"}
_HEAD = """\
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" \
content="default-src 'none'; style-src 'unsafe-inline'">"""


class AgedClaim(NamedTuple):
    status: ClaimStatus
    age_seconds: int


class Report(NamedTuple):
    """All that the page shows."""

    title: str
    head: str
    time: int
    summary: Summary
    claims: list[AgedClaim]
    stale_seconds: float
    slices: list[SlicePoint]
    baselines: list[BaselinePoint]
    quality: list[QualityPoint]
    review: list[Fact]


def render(report: Report) -> str:
    """Returns the whole page as HTML."""
    style = Markup(resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    head = tag("head", Markup(_HEAD), tag("title", report.title + TITLE_END), tag("style", style))
    body = tag("body", _header(report), tag("main", *_sections(report)))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _header(report: Report) -> Markup:
    branch = report.summary.branch or "detached HEAD"
    commit = report.head[:10] or "no commit"
    place = tag("div.quiet", f"{branch} at {commit}, {day(report.time)}")
    return tag("header", tag("h1", report.title), place, tag("div.figures", *_figures(report)))


def _sections(report: Report) -> Iterator[Markup]:
    summary = report.summary
    if summary.phases:
        yield _section("Slices over time", *_burn_up(report))
        yield _section("Phases", *_phases(summary))
    if _lists_now(summary):
        yield _section("Task lists", *_lists(summary), is_wide=True)
    yield _section("Review", *_review(report.review), is_wide=True)
    yield _section("Live claims", *_claims(report), is_wide=True)
    yield _section("Baseline by commit", *_baselines(report))
    yield _section("Quality", *_quality(report))
    yield _section("Blockers", *_listed(summary.blockers), is_wide=True)
    if summary.problems:
        yield _section("Problems", *_listed(summary.problems), is_wide=True)


def _section(title: str, *content: Markup, is_wide: bool = False) -> Markup:
    if not content:
        content = (tag("p.quiet", "None"),)
    return tag("section.wide" if is_wide else "section", tag("h2", title), *content)


def _figures(report: Report) -> Iterator[Markup]:
    summary = report.summary
    overall = summary.overall
    status = summary.baseline.status
    lists = _lists_now(summary)
    if summary.phases:
        fraction = tag("b", f"{overall.done}/{overall.total}")
        yield _figure(fraction, f"slices done, {overall.percent}%")
    if lists:
        done = sum(entry["done"] for entry in lists)
        total = sum(entry["total"] for entry in lists)
        yield _figure(tag("b", f"{done}/{total}"), f"tasks done in {count(len(lists), 'list')}")
    yield _counted(len(report.claims), "live claim")
    yield _counted(len(summary.blockers), "blocker")
    yield _figure(tag(f"b.{status}", status), "baseline")
    quality = _quality_now(summary)
    if SCORE in quality:
        yield _figure(tag("b", quality[SCORE]), "quality score")


def _figure(value: Markup, label: str) -> Markup:
    return tag("div", value, tag("span.quiet", label))


def _counted(number: int, noun: str) -> Markup:
    return _figure(tag("b", number), noun if number == 1 else f"{noun}s")


def _burn_up(report: Report) -> Iterator[Markup]:
    if not report.slices:
        return
    times = [point.time for point in report.slices]
    done = [point.done for point in report.slices]
    planned = [point.total for point in report.slices]
    label = f"{done[-1]} of {count(planned[-1], 'slice')} done at the last commit"
    yield step_chart(label, times, {"planned": planned, "done": done}, 0, max(planned))
    yield tag("p.quiet", f"{label}. The dashed line is what was planned.")


def _phases(summary: Summary) -> Iterator[Markup]:
    for phase in summary.phases:
        title = tag("span", shorten(phase.title, 200) or f"Phase {phase.number}")
        fraction = tag("span.quiet.whole", f"{phase.tally.done}/{phase.tally.total}")
        yield tag("div.phase", title, fraction)
        yield tag("div.track", tag("div", style=f"width:{phase.tally.percent}%"))


def _lists_now(summary: Summary) -> list[Mapping[str, Any]]:
    section = summary.sections["lists"]
    return section.fields if section else []


def _lists(summary: Summary) -> Iterator[Markup]:
    for entry in _lists_now(summary):
        done = entry["done"]
        total = entry["total"]
        tally = f"{done}/{total}" if total else "unknown"
        if total and entry["unread_lines"]:
            tally += f" and {len(entry['unread_lines'])} not read"
        fraction = tag("span.quiet.whole", tally)
        yield tag("div.phase", tag("span", entry["name"]), fraction)
        yield tag("div.track", tag("div", style=f"width:{100 * done // max(total, 1)}%"))


def _review(facts: list[Fact]) -> Iterator[Markup]:
    rows = [(tag("b.stale" if f.is_urgent else "span.quiet", f.label), f.text) for f in facts]
    if rows:
        yield table(("What", "Found"), rows)


def _claims(report: Report) -> Iterator[Markup]:
    if report.claims:
        rows = [_claim_row(aged, report.stale_seconds) for aged in report.claims]
        yield table(("Task", "Owner", "Files", "Age", "Idle"), rows)
    if report.summary.has_unreadable_claims:
        yield tag("p", "Not all claims can be read; see Problems.")


def _claim_row(aged: AgedClaim, stale_seconds: float) -> list[str]:
    claim = aged.status.claim
    return [
        f"{claim.address} {shorten(claim.task.title, 200)}",
        tag("span.whole", shorten(claim.owner, 24)),
        tag("code", some(claim.files)),
        tag("span.whole", duration(aged.age_seconds)),
        _idleness(aged.status, stale_seconds),
    ]


def _idleness(status: ClaimStatus, stale_seconds: float) -> Markup:
    if status.is_in_review and not status.is_lost:
        return tag("span.whole", "in review")
    idle = duration(status.idle_seconds)
    if status.is_lost:
        return tag("span.whole.stale", f"{idle}, task lost")
    if status.is_branch_gone:
        idle += ", no branch"
    if status.idle_seconds > stale_seconds:
        return tag("span.whole.stale", f"{idle}, stale")
    return tag("span.whole", idle)


def _baselines(report: Report) -> Iterator[Markup]:
    if points := report.baselines:
        yield tag("div.runs", *map(_run_sign, points))
        seen = Counter(point.status for point in points)
        legend = ", ".join(
            f"{sign} {seen[status]} {status}" for status, sign in _SIGNS.items() if seen[status]
        )
        yield tag("p.quiet", f"The last {count(len(points), 'commit')}, oldest first: {legend}.")
    now = report.summary.baseline
    yield tag("p", "Now ", tag(f"span.{now.status}", now.status), f": {shorten(now.detail, 300)}")


def _run_sign(point: BaselinePoint) -> Markup:
    title = f"{point.commit[:10]}, {day(point.time)}, {point.status}: {shorten(point.result, 200)}"
    return tag(f"span.{point.status}", _SIGNS[point.status], title=title)


def _quality_now(summary: Summary) -> Mapping[str, Any]:
    """Returns the quality state's values and the floor, or {} if there is no state."""
    section = summary.sections["quality"]
    return section.fields if section else {}


def _quality(report: Report) -> Iterator[Markup]:
    points = [point for point in report.quality if SCORE in point.values]
    now = _quality_now(report.summary)
    floor = now.get("floor", 0)
    if points:
        yield _quality_chart(points, floor)
    if now:
        line = f"Now {describe(now)}"
        if floor:
            line += f"; floor (dashed): {floor}"
        yield tag("p", line)
    acceptances = [point for point in points if point.accepted]
    for point in acceptances[-_MOST_ACCEPTANCES:]:
        lead = point.accepted.get("by") or "a lead"
        reason = shorten(point.accepted["reason"], 200)
        yield tag("p.quiet", f"{day(point.time)}: {lead} accepted {point.values[SCORE]}. {reason}")


def _quality_chart(points: list[QualityPoint], floor: int) -> Markup:
    scores = [point.values[SCORE] for point in points]
    series = {"score": scores}
    lowest = min(scores)
    if floor:
        series["floor"] = [floor] * len(scores)
        lowest = min(lowest, floor)
    low = max(lowest - 1, 0) // 10 * 10  # The round number below every line.
    label = f"The score went from {scores[0]} to {scores[-1]}"
    return step_chart(label, [point.time for point in points], series, low, 100)


def _listed(texts: list[str]) -> Iterator[Markup]:
    if texts:
        yield tag("ul", *(tag("li", shorten(text, 500)) for text in texts))
