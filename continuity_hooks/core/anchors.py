"""Anchors: how a claim or an entry names its task, by titles and not by position."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.stored import Fields, Unusable


@storable
class Step(NamedTuple):
    """One level on the path from the top of a plan down to a task."""

    titles: tuple[str, ...]  # Of all the siblings, as they were.
    chosen: int


@storable
class Anchor(NamedTuple):
    """A stored reference to a task, by its title and the titles around it."""

    protocol: str
    root: str  # A phase's number, or a list's path.
    steps: tuple[Step, ...]
    is_unique: bool  # No other task of the project had its title, so it can be followed anywhere.
    address: (
        str  # As it was. It is shown while the task cannot be found, and never used to find it.
    )

    @property
    def title(self) -> str:
        last = self.steps[-1]
        return last.titles[last.chosen]


def read_anchor(fields: Fields) -> Anchor:
    """Returns the anchor in a stored JSON object. Raises `Unusable` if it is damaged."""
    steps = [Step(part.texts("titles"), part.number("chosen")) for part in fields.parts("steps")]
    if not steps or not all(0 <= step.chosen < len(step.titles) for step in steps):
        raise Unusable("it is damaged: its `steps` name no task")
    return Anchor(
        protocol=fields.text("protocol"),
        root=fields.text("root"),
        steps=tuple(steps),
        is_unique=fields.switch("is_unique"),
        address=fields.text("address"),
    )


def anchor_fields(anchor: Anchor) -> dict[str, object]:
    """Returns an anchor as the JSON object that `read_anchor` reads."""
    return {**anchor._asdict(), "steps": [step._asdict() for step in anchor.steps]}
