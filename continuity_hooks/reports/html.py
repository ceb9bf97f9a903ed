"""Markup in which text cannot become anything else, and a chart."""

from collections.abc import Mapping, Sequence
from html import escape

from continuity_hooks.reports.terminal import printable
from continuity_hooks.status.trends import day

_WIDTH, _HEIGHT, _DAY = 600, 160, 86400


class Markup(str):
    """Made by `tag`. Any other string is text."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """`name` may carry classes, as in `p.quiet`."""
    element, *classes = name.split(".")
    given = {**({"class": " ".join(classes)} if classes else {}), **attributes}
    listed = "".join(f' {key.replace("_", "-")}="{_text(value)}"' for key, value in given.items())
    inside = "".join(child if isinstance(child, Markup) else _text(child) for child in children)
    return Markup(f"<{element}{listed}>{inside}</{element}>")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """Each cell has its column's name, by which a narrow screen stacks them."""
    body = (
        tag("tr", *(tag("td", c, data_label=name) for name, c in zip(header, row, strict=True)))
        for row in rows
    )
    return tag(
        "table", tag("thead", tag("tr", *(tag("th", name) for name in header))), tag("tbody", *body)
    )


def step_chart(
    label: str, times: Sequence[int], series: Mapping[str, Sequence[int]], low: int, high: int
) -> Markup:
    """Each series is a class of the style sheet. Labels are HTML, so that they do not shrink with the drawing."""
    # A rebase can leave times out of order; and within a day, the order of commits says more than the clock.
    steady = [max(times[: at + 1]) for at in range(len(times))]
    places = steady if steady[-1] - steady[0] >= _DAY else range(len(times))
    xs = [0.96 * _WIDTH * (place - places[0]) / max(places[-1] - places[0], 1) for place in places]
    shapes = []
    for name, values in series.items():
        ys = [_HEIGHT * (1 - (value - low) / max(high - low, 1)) for value in values]
        line = (
            f"M0 {ys[0]:.1f}"
            + "".join(f"H{x:.1f}V{y:.1f}" for x, y in zip(xs, ys, strict=True))
            + f"H{_WIDTH}"
        )
        shapes += [
            tag(f"path.area.{name}", d=f"{line}V{_HEIGHT}H0Z"),
            tag(f"path.line.{name}", d=line),
        ]
    box = {
        "viewBox": f"0 0 {_WIDTH} {_HEIGHT}",
        "preserveAspectRatio": "none",
        "role": "img",
        "aria_label": label,
    }
    scale = tag("div.scale", tag("span", high), tag("span", low))
    dates = tag("div.dates", tag("span", day(steady[0])), tag("span", day(steady[-1])))
    return tag("figure.chart", scale, tag("svg", *shapes, **box), dates)


def _text(value: object) -> str:
    return escape(printable(str(value)))
