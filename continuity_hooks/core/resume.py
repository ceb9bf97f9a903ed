"""What a protocol is given to tell an agent where work stands, and what it gives back."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.core.change import LocalSession
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim


class Reader(NamedTuple):
    """Who asks, and the files on disk."""

    project: Project
    config: Config
    agent: str  # Empty if unidentified.
    session: LocalSession | None = None
    claims: Sequence[Claim] = ()  # The live ones.


class Row(NamedTuple):
    """A label of `resume` and its lines. With no lines, it is left out."""

    label: str
    lines: Sequence[str]
    most_lines: int = 1
    may_be_cut: bool = True  # False for lines that are useless unless whole, such as paths.


class Section(NamedTuple):
    rows: Sequence[Row]
    fields: Any  # The same, for JSON.
    problems: Sequence[str] = ()
