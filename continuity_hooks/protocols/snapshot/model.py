"""The frontmatter of `ops/STATE.md`."""

import re
from typing import NamedTuple

from continuity_hooks.core.model import Project
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, parse_frontmatter
from continuity_hooks.protocols.snapshot import STATE_FILE

BASELINE, LAST_VERIFIED = "verification_baseline", "last_verified"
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


class Baseline(NamedTuple):
    """A run of a command, and the content that it ran against. A hand-written one has no `content`."""

    command: str = NONE
    result: str = "not verified"
    commit: str = NONE
    content: str = NONE

    @property
    def is_run(self) -> bool:
        return self.command != NONE and self.result.lower() not in ("not verified", NONE)

    @property
    def exit_status(self) -> int | None:
        """What the result reports. In one written by hand, any failure that it mentions counts."""
        if self.content != NONE:
            said = re.findall(r"^exit (\d{1,9})\b", self.result)
        else:
            said = re.findall(
                r"(?i)\bexit(?:ed)?(?: with)?(?: code| status)?[ :=]+(\d{1,9})\b", self.result
            )
        return max(map(int, said), default=None) if self.is_run else None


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
    return baseline._replace(result=Baseline().result) if baseline.result == NONE else baseline


def is_hand_written(baseline: Baseline, previous: Baseline) -> bool:
    """Every run that we record has its own digest. An edit has none, or keeps the one that was there."""
    return baseline.is_run and baseline != previous and baseline.content in (NONE, previous.content)


def _text(front: Frontmatter, key: str, parent: str = "") -> str:
    text = front.text(key, parent).strip()
    return NONE if text.lower() in ("", "~", "null", NONE) else text


def has_snapshot(project: Project) -> bool:
    """A file with no frontmatter is another tool's."""
    front = project.load(load_snapshot)
    return bool(front.end or front.problem)
