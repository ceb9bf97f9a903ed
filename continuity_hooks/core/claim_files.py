"""The files on the claims branch: one for each claim, and one for each waiver."""

import zlib

from continuity_hooks.base import patterns
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.base.wording import slug
from continuity_hooks.core.anchors import Anchor, anchor_fields, read_anchor
from continuity_hooks.core.stored import Fields, Unusable, read_stored, render_stored

CLAIMS_FOLDER, WAIVERS_FOLDER, ENDED_FOLDER = "claims", "waivers", "ended"
LANDED, RELEASED, RECOVERED = "landed", "released", "recovered"


@storable
class WaiverFile(NamedTuple):
    """A waiver as the claims branch stores it."""

    id: str
    rule: str
    path: str
    reason: str
    by: str
    agent: str  # It is either for an agent, while one of `claims` is live, or for a branch.
    claims: tuple[str, ...]
    branch: str
    was_pushed: bool  # Only a branch that the remote once had can be gone.
    base: str = ""  # For a branch: the integration branch's tip when it was given.
    marks: tuple[str, ...] = ()  # For a branch: those of its commits. See `branch_marks`.


@storable
class Ending(NamedTuple):
    """How and when a claim ended."""

    how: str
    commit: str  # The one that landed its task, or the integration branch's tip at the time.
    time: int


@storable
class ClaimFile(NamedTuple):
    """A claim as the claims branch stores it. Times are in seconds since 1970."""

    id: str
    owner: str
    branch: str
    files: tuple[str, ...]
    task: Anchor
    made: int
    base: str  # The integration branch's tip when it was made.
    clone: str  # The clone in which a worker made it. Empty for a lead's.
    declared: tuple[str, ...]  # The files that it began with.
    covered: tuple[tuple[str, int], ...]  # All that it ever had, each with when it got it.
    moved_from: tuple[tuple[str, str], ...] = ()  # Each earlier branch, with its owner.
    ending: Ending | None = None
    waivers: tuple[WaiverFile, ...] = ()  # Once it has ended: those that it had.
    is_correction: bool = False  # Its task was done already, and a lead sent it back.
    guessed: tuple[str, ...] = ()  # Of `files`: those that its task's text may only mention.
    handed_over: str = ""  # When a successor last got it, in the form of an entry's time.

    @property
    def replaced_owners(self) -> set[str]:
        """Returns the earlier owners, in lower case, if the claim was handed over."""
        earlier = {owner.casefold() for _, owner in self.moved_from if self.handed_over}
        return earlier - {self.owner.casefold()}

    @property
    def is_given_up(self) -> bool:
        """Tells whether the claim ended with its task unfinished."""
        return self.ending is not None and self.ending.how != LANDED


def claim_path(claim: ClaimFile) -> str:
    return f"{CLAIMS_FOLDER}/{claim.id}.json"


def waiver_path(waiver: WaiverFile) -> str:
    return f"{WAIVERS_FOLDER}/{waiver.id}.json"


def ended_folder(branch: str) -> str:
    """Returns the folder that holds a branch's ended claims.

    They are filed by branch, so that no reader has to list them all. All patterns share one folder.
    """
    if branch.endswith("*"):
        branch = "*"
    digest = f"{zlib.crc32(branch.encode(errors='surrogateescape')):08x}"
    return f"{ENDED_FOLDER}/{digest[:2]}/{slug(branch)}-{digest}"


def read_claim(data: bytes) -> ClaimFile:
    """Parses a claim's file. Raises `Unusable` if it is damaged or too new."""
    fields = read_stored(data)
    covered = fields.part("covered")
    claim = ClaimFile(
        id=_id_in(fields),
        owner=fields.text("owner"),
        branch=fields.text("branch"),
        files=fields.texts("files"),
        task=read_anchor(fields.part("task")),
        made=fields.number("made"),
        base=fields.text("base"),
        clone=fields.text("clone"),
        declared=fields.texts("declared"),
        covered=tuple((path, covered.number(path)) for path in covered.values),
        moved_from=tuple(map(_earlier_holder, fields.parts("moved_from"))),
        ending=_ending(fields.part("ending")) if fields.has("ending") else None,
        waivers=tuple(map(_waiver, fields.parts("waivers"))),
        is_correction=fields.has("is_correction") and fields.switch("is_correction"),
        guessed=fields.texts("guessed") if fields.has("guessed") else (),
        handed_over=fields.text("handed_over") if fields.has("handed_over") else "",
    )
    if claim.handed_over and not _is_a_time(claim.handed_over):
        raise Unusable("it is damaged: `handed_over` is no time")
    if not claim.owner.strip():
        raise Unusable("it is damaged: it has no owner")
    for path in (*claim.files, *covered.values):
        if patterns.normalise(path) != path:
            raise Unusable(f"it is damaged: {path!r} is not a path inside the repository")
    return claim


def _is_a_time(text: str) -> bool:
    from datetime import datetime  # Few claims are handed over.

    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True


def render_claim(claim: ClaimFile) -> bytes:
    values = claim._asdict()
    for optional in ("guessed", "handed_over"):
        if not values[optional]:
            del values[optional]
    return render_stored(
        {
            **values,
            "task": anchor_fields(claim.task),
            "covered": dict(claim.covered),
            "moved_from": [{"branch": name, "owner": owner} for name, owner in claim.moved_from],
            "ending": claim.ending._asdict() if claim.ending else None,
            "waivers": list(map(_waiver_fields, claim.waivers)),
        }
    )


def read_waiver(data: bytes) -> WaiverFile:
    """Parses a waiver's file. Raises `Unusable` if it is damaged or too new."""
    return _waiver(read_stored(data))


def render_waiver(waiver: WaiverFile) -> bytes:
    return render_stored(_waiver_fields(waiver))


def _waiver_fields(waiver: WaiverFile) -> dict[str, object]:
    return {key: value for key, value in waiver._asdict().items() if value or key != "marks"}


def _waiver(fields: Fields) -> WaiverFile:
    return WaiverFile(
        id=_id_in(fields),
        rule=fields.text("rule"),
        path=fields.text("path"),
        reason=fields.text("reason"),
        by=fields.text("by"),
        agent=fields.text("agent"),
        claims=fields.texts("claims"),
        branch=fields.text("branch"),
        was_pushed=fields.switch("was_pushed"),
        base=fields.text("base") if fields.has("base") else "",
        marks=fields.texts("marks") if fields.has("marks") else (),
    )


def _id_in(fields: Fields) -> str:
    """Returns the stored `id`. It names the file too, so one that could be a path is refused."""
    text = fields.text("id")
    if not text.replace("-", "").isalnum():
        raise Unusable("it is damaged: it has no usable `id`")
    return text


def _earlier_holder(fields: Fields) -> tuple[str, str]:
    return (fields.text("branch"), fields.text("owner"))


def _ending(fields: Fields) -> Ending:
    return Ending(fields.text("how"), fields.text("commit"), fields.number("time"))
