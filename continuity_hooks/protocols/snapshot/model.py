"""`ops/STATE.md`: its frontmatter, the values in it that are ours to write, and its sections."""

import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable
from continuity_hooks.core.model import Project
from continuity_hooks.formats.frontmatter import (
    NONE,
    Frontmatter,
    Key,
    parse_frontmatter,
    set_values,
)
from continuity_hooks.protocols.snapshot import STATE_FILE

_BULLET = r"^\s*[-*+]\s"
_PHASE = r"(?i)(?:phase\W*)?(\d{1,9})(?![.,]?\d)"  # "Phase 3: build", but not "3.5"
_MOST_ENTRIES = 20
LAST_PHASE = 6
BASELINE = "verification_baseline"
LAST_VERIFIED = "last_verified"
COMMAND = "verification_command"
FIELDS = ("saved", "phase", "wave", "tasks", COMMAND, "state_head")
SECTIONS = (
    "Current phase",
    "Active sprint",
    "Task status snapshot",
    "In-progress work",
    "Context",
    "Next actions",
    "Review cycle state",
)
_NOT_VERIFIED = "not verified"
_RECORDED_EXIT = r"^exit (\d{1,9})\b"
# "exit 1", "exited with code 1", "exit status: 1"
_MENTIONED_EXIT = r"(?i)\bexit(?:ed)?(?: with)?(?: code| status)?[ :=]+(\d{1,9})\b"
# All that a recorded result may hold after its exit status.
_COUNTED = ("passed", "failed", "skipped", "not loaded")
_PHRASES = ("tests not counted", "no tests", "did not finish", "though the command exited 0")
_SCALARS = ("saved", "state_head", "state_content")


@storable
class Prose(NamedTuple):
    """What the rules and `resume` need from the sections below the frontmatter."""

    headings: tuple[str, ...] = ()
    next_actions: tuple[str, ...] = ()
    lease_lines: tuple[str, ...] | None = None  # None without that section.
    goal: str = ""
    context: tuple[str, ...] = ()
    phase: str = ""  # The number that Current phase starts with.

    def has_section(self, name: str) -> bool:
        return any(name.lower() in heading for heading in self.headings)


def parse_prose(data: bytes) -> Prose:
    from continuity_hooks.formats.markdown import Document, plain, without_frontmatter

    document = Document(without_frontmatter(data))
    titles = tuple(plain(heading.text).lower() for heading in document.headings)
    next_actions = tuple(document.entries_under("next action")[:_MOST_ENTRIES])
    goal = " ".join(document.entries_under("active sprint")[:_MOST_ENTRIES])
    context = tuple(document.entries_under("context")[-_MOST_ENTRIES:])
    stated = re.match(_PHASE, " ".join(document.entries_under("current phase")[:1]))
    prose = Prose(titles, next_actions, None, goal, context, stated[1] if stated else "")
    starts = [heading.line for heading in document.headings]
    starts.append(len(document.lines) + 1)
    for at, title in enumerate(titles):
        if title.startswith("lease"):
            lines = document.lines[starts[at] : starts[at + 1] - 1]
            lease_lines = tuple(plain(re.sub(_BULLET, "", line.text)) for line in lines)
            return prose._replace(lease_lines=lease_lines)
    return prose


class Baseline(NamedTuple):
    """A recorded run of a command, with the digest of the content that it ran against.

    One that was written by hand has no digest.
    """

    command: str = NONE
    result: str = _NOT_VERIFIED
    commit: str = NONE
    content: str = NONE

    @property
    def is_run(self) -> bool:
        """Tells whether the baseline records a run at all."""
        return self.command != NONE and self.result.lower() not in (_NOT_VERIFIED, NONE)

    @property
    def exit_status(self) -> int | None:
        """Returns the exit status that the result reports, or None if it reports none.

        In a result that was written by hand, any mention of a failure counts.
        """
        if not self.is_run:
            return None
        pattern = _MENTIONED_EXIT if self.content == NONE else _RECORDED_EXIT
        statuses = [int(status) for status in re.findall(pattern, self.result)]
        return max(statuses, default=None)

    def is_a_pass_of(self, digest: str) -> bool:
        """Tells whether this is a passing run of the content with this digest."""
        return self.content == digest and self.exit_status == 0

    def without_output(self) -> "Baseline":
        """Returns the baseline with only counts in its result, unless someone wrote it by hand."""
        return self if self.content == NONE else self._replace(result=counts_only(self.result))


def counts_only(result: str) -> str:
    """Returns a recorded result without the line of output that 0.2.0 kept, which can be secret."""
    status, colon, summary = result.partition(":")
    if not colon or not status.startswith("exit "):
        return result
    if all(map(_is_own_phrase, summary.strip().split(", "))):
        return result
    return f"{status}: tests not counted"


def _is_own_phrase(phrase: str) -> bool:
    number, _, words = phrase.partition(" ")
    return phrase in _PHRASES or (number.isdecimal() and len(number) < 8 and words in _COUNTED)


def load_snapshot(project: Project) -> Frontmatter:
    """Returns the frontmatter of `STATE.md`, which is empty if the file or block is missing."""
    return project.tree.parse(project.layout[STATE_FILE], parse_frontmatter) or Frontmatter()


def command_of(front: Frontmatter) -> str:
    """Returns the `verification_command`, or "" if there is none."""
    command = _text(front, COMMAND)
    return "" if command == NONE else command


def baseline_of(front: Frontmatter, key: str = BASELINE) -> Baseline:
    """Returns the run that the frontmatter records under a key."""
    if _text(front, key) != NONE:  # A sentence or a list, in place of the mapping.
        return Baseline("unspecified", _text(front, key))
    baseline = Baseline(*(_text(front, field, key) for field in Baseline._fields))
    if baseline.result == NONE:
        return baseline._replace(result=_NOT_VERIFIED)
    return baseline


def is_hand_written(baseline: Baseline, previous: Baseline) -> bool:
    """Tells whether a baseline that differs from the previous one was typed, and not run.

    Every run that we record has its own digest. An edit has none, or keeps the old one.
    """
    if not baseline.is_run or baseline in (previous, previous.without_output()):
        return False
    return baseline.content in (NONE, previous.content)


def _text(front: Frontmatter, key: str, parent: str = "") -> str:
    text = front.text(key, parent).strip()
    return NONE if text.lower() in ("", "~", "null", NONE) else text


def has_snapshot(project: Project) -> bool:
    """Tells whether `STATE.md` exists and has frontmatter. One without is another tool's."""
    front = project.load(load_snapshot)
    return bool(front.end or front.problem)


class Stamp(NamedTuple):
    """The values that a commit writes into the frontmatter."""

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
    """Returns the file with this stamp written into it, and its new frontmatter."""
    scalars = zip(_SCALARS, (stamp.saved, stamp.state_head, stamp.state_content), strict=True)
    values: dict[Key, str | None] = {("", key): text for key, text in scalars if text}
    values.update(_baseline_values(front, BASELINE, stamp.baseline))
    values.update(_baseline_values(front, LAST_VERIFIED, stamp.last_verified))
    return set_values(data, front, values)


def _baseline_values(
    front: Frontmatter, key: str, baseline: Baseline | None
) -> dict[Key, str | None]:
    """Returns the frontmatter values that write a baseline, or that remove it if it is None.

    A hand-written baseline that is there already is not retyped.
    """
    if baseline is None:
        return {("", key): None}
    present = baseline_of(front, key)
    if baseline.is_run and baseline == present._replace(content=NONE):
        if present.content == NONE:
            return {}
        return {(key, "content"): NONE}
    return {(key, field): text for field, text in baseline._asdict().items()}
