"""The values of the frontmatter that are ours to write."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, Key, set_values
from continuity_hooks.protocols.snapshot.model import BASELINE, LAST_VERIFIED, Baseline, baseline_of

_SCALARS = ("saved", "state_head", "state_content")


class Stamp(NamedTuple):
    saved: str
    state_head: str
    state_content: str
    baseline: Baseline
    last_verified: Baseline | None = None


def stamp_of(front: Frontmatter) -> Stamp:
    saved, head, content = (front.text(key) for key in _SCALARS)
    last = baseline_of(front, LAST_VERIFIED)
    return Stamp(saved, head, content, baseline_of(front), last if last.is_run else None)


def with_stamp(data: bytes, front: Frontmatter, stamp: Stamp) -> tuple[bytes, Frontmatter]:
    """The file with this stamp, and its parse."""
    scalars = zip(_SCALARS, (stamp.saved, stamp.state_head, stamp.state_content), strict=True)
    values: dict[Key, str | None] = {("", key): text for key, text in scalars if text}
    values.update(_baseline_values(front, BASELINE, stamp.baseline))
    values.update(_baseline_values(front, LAST_VERIFIED, stamp.last_verified))
    return set_values(data, front, values)


def _baseline_values(
    front: Frontmatter, key: str, baseline: Baseline | None
) -> dict[Key, str | None]:
    """A hand-written baseline that is there already is not retyped."""
    if baseline is None:
        return {("", key): None}
    present = baseline_of(front, key)
    if baseline.is_run and baseline == present._replace(content=NONE):
        if present.content == NONE:
            return {}
        return {(key, "content"): NONE}
    return {(key, field): text for field, text in baseline._asdict().items()}
