"""Anchors: how a claim or an entry names its task, by titles and not by position."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.stored import Fields, Unusable


@storable
class Step(NamedTuple):
    """One level on the path from the top of a plan down to a task."""

    titles: tuple[str, ...]  # Its own, its neighbours' and those that look most like it, in order.
    chosen: int
    heading: str | None = None  # Or its parent's title. 0.2.0 stored only the two fields above.
    id: str = ""
    files: tuple[str, ...] = ()
    twins: int = 1  # How many of its siblings read the same, with itself.
    rank: int = 0  # Its place among those.
    children: tuple[str, ...] = ()  # The titles of the first few.
    is_unique: bool = False  # No other task of its list or phase read the same.

    @property
    def text(self) -> str:
        return self.titles[self.chosen]


@storable
class Anchor(NamedTuple):
    """A stored reference to a task, by what it says and what stands around it."""

    protocol: str
    root: str  # A phase's number, or a list's path.
    steps: tuple[Step, ...]
    is_unique: bool  # No other task of the project had its title, so it can be followed anywhere.
    address: (
        str  # As it was. It is shown while the task cannot be found, and never used to find it.
    )
    era: int | None = None  # How many lists of its name had been archived. 0.2.0 did not say.
    # Given for a unit of several tasks. Its `steps` are then the last one's, so that 0.2.0 takes it
    # for a claim on that task.
    members: tuple["Anchor", ...] = ()

    @property
    def parts(self) -> tuple["Anchor", ...]:
        """Returns an anchor for each task that this one names."""
        return self.members or (self,)

    @property
    def title(self) -> str:
        return self.steps[-1].text


def read_anchor(fields: Fields) -> Anchor:
    """Returns the anchor in a stored JSON object. Raises `Unusable` if it is damaged."""
    members = fields.parts("members") if fields.has("members") else []
    return _read_one(fields)._replace(members=tuple(map(_read_one, members)))


def _read_one(fields: Fields) -> Anchor:
    steps = [_read_step(part) for part in fields.parts("steps")]
    if not steps or not all(0 <= step.chosen < len(step.titles) for step in steps):
        raise Unusable("it is damaged: its `steps` name no task")
    return Anchor(
        protocol=fields.text("protocol"),
        root=fields.text("root"),
        steps=tuple(steps),
        is_unique=fields.switch("is_unique"),
        address=fields.text("address"),
        era=fields.number("era") if fields.has("era") else None,
    )


def _read_step(fields: Fields) -> Step:
    step = Step(fields.texts("titles"), fields.number("chosen"))
    if not fields.has("heading"):
        return step
    return step._replace(
        heading=fields.text("heading"),
        id=fields.text("id"),
        files=fields.texts("files"),
        twins=fields.number("twins"),
        rank=fields.number("rank"),
        children=fields.texts("children"),
        is_unique=fields.switch("is_unique"),
    )


def anchor_fields(anchor: Anchor) -> dict[str, object]:
    """Returns an anchor as the JSON object that `read_anchor` reads."""
    fields = {**anchor._asdict(), "steps": [_step_fields(step) for step in anchor.steps]}
    fields["members"] = [anchor_fields(member) for member in anchor.members] or None
    return {key: value for key, value in fields.items() if value is not None}


def _step_fields(step: Step) -> dict[str, object]:
    if step.heading is None:
        return {"titles": step.titles, "chosen": step.chosen}
    return step._asdict()
