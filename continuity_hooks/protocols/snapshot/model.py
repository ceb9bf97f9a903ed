"""The frontmatter of `ops/STATE.md`."""

import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Project
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, parse_frontmatter
from continuity_hooks.protocols.snapshot import STATE_FILE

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


class Baseline(NamedTuple):
    """A run of a command, and the content that it ran against. One written by hand has none."""

    command: str = NONE
    result: str = _NOT_VERIFIED
    commit: str = NONE
    content: str = NONE

    @property
    def is_run(self) -> bool:
        return self.command != NONE and self.result.lower() not in (_NOT_VERIFIED, NONE)

    @property
    def exit_status(self) -> int | None:
        """What the result reports. In one written by hand, any mention of a failure counts."""
        if not self.is_run:
            return None
        pattern = _MENTIONED_EXIT if self.content == NONE else _RECORDED_EXIT
        statuses = [int(status) for status in re.findall(pattern, self.result)]
        return max(statuses, default=None)

    def is_a_pass_of(self, digest: str) -> bool:
        return self.content == digest and self.exit_status == 0


def load_snapshot(project: Project) -> Frontmatter:
    """Empty if there is no file, or no frontmatter in it."""
    return project.tree.parse(project.layout[STATE_FILE], parse_frontmatter) or Frontmatter()


def command_of(front: Frontmatter) -> str:
    command = _text(front, COMMAND)
    return "" if command == NONE else command


def baseline_of(front: Frontmatter, key: str = BASELINE) -> Baseline:
    if _text(front, key) != NONE:  # A sentence or a list, in place of the mapping.
        return Baseline("unspecified", _text(front, key))
    baseline = Baseline(*(_text(front, field, key) for field in Baseline._fields))
    if baseline.result == NONE:
        return baseline._replace(result=_NOT_VERIFIED)
    return baseline


def is_hand_written(baseline: Baseline, previous: Baseline) -> bool:
    """Every run that we record has its own digest. An edit has none, or keeps the old one."""
    if not baseline.is_run or baseline == previous:
        return False
    return baseline.content in (NONE, previous.content)


def _text(front: Frontmatter, key: str, parent: str = "") -> str:
    text = front.text(key, parent).strip()
    return NONE if text.lower() in ("", "~", "null", NONE) else text


def has_snapshot(project: Project) -> bool:
    """A file with no frontmatter is another tool's."""
    front = project.load(load_snapshot)
    return bool(front.end or front.problem)
