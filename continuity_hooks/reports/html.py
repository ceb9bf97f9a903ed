"""Markup in which text cannot become anything else, and a chart."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate

from continuity_hooks.reports.terminal import printable
from continuity_hooks.status.trends import day

_WIDTH = 600
_HEIGHT = 160
_USED_WIDTH = 0.96 * _WIDTH  # The rest shows the last value.
_DAY = 86400


class Markup(str):
    """A string of HTML that is safe as it is. Any other string is text, and gets escaped."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """Returns an element, with its text and attributes escaped.

    `name` may carry classes, as in `p.quiet`.
    """
    element, *classes = name.split(".")
    if classes:
        attributes = {"class": " ".join(classes), **attributes}
    listed = ""
    for key, value in attributes.items():
        listed += f' {key.replace("_", "-")}="{_text(value)}"'
    inside = "".join(child if isinstance(child, Markup) else _text(child) for child in children)
    return Markup(f"<{element}{listed}>{inside}</{element}>")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """Returns a table. Each cell has its column's name, by which a narrow screen stacks them."""
    body = []
    for row in rows:
        cells = [tag("td", cell, data_label=name) for name, cell in zip(header, row, strict=True)]
        body.append(tag("tr", *cells))
    names = [tag("th", name) for name in header]
    return tag("table", tag("thead", tag("tr", *names)), tag("tbody", *body))


def step_chart(
    label: str, times: Sequence[int], series: Mapping[str, Sequence[int]], low: int, high: int
) -> Markup:
    """Returns a chart of each series over time, holding each value until the next.

    A series is named after a class of the style sheet. The labels are HTML, so that they do not
    shrink with the drawing.
    """
    steady = list(accumulate(times, max))  # A rebase can leave times out of order.
    xs = _positions(steady)
    shapes = []
    for name, values in series.items():
        ys = [_HEIGHT * (1 - (value - low) / max(high - low, 1)) for value in values]
        line = _steps(xs, ys)
        shapes.append(tag(f"path.area.{name}", d=f"{line}V{_HEIGHT}H0Z"))
        shapes.append(tag(f"path.line.{name}", d=line))
    drawing = tag(
        "svg",
        *shapes,
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        preserveAspectRatio="none",
        role="img",
        aria_label=label,
    )
    scale = tag("div.scale", tag("span", high), tag("span", low))
    dates = tag("div.dates", tag("span", day(steady[0])), tag("span", day(steady[-1])))
    return tag("figure.chart", scale, drawing, dates)


def _positions(times: list[int]) -> list[float]:
    """Returns the x of each time. Times that span under a day are spaced evenly.

    Within a day, the order of commits says more than the clock.
    """
    places = times if times[-1] - times[0] >= _DAY else list(range(len(times)))
    span = max(places[-1] - places[0], 1)
    return [_USED_WIDTH * (place - places[0]) / span for place in places]


def _steps(xs: list[float], ys: list[float]) -> str:
    """Returns an SVG path that holds each value until the next."""
    steps = "".join(f"H{x:.1f}V{y:.1f}" for x, y in zip(xs, ys, strict=True))
    return f"M0 {ys[0]:.1f}{steps}H{_WIDTH}"


def _text(value: object) -> str:
    return escape(printable(str(value)))
