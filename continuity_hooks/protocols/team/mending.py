"""What `fix` mends in the team memory."""

from collections.abc import Iterator

from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.team.index import find_gaps, mended_index
from continuity_hooks.protocols.team.memory import INDEX, STATE, path_of
from continuity_hooks.protocols.team.memory_writer import mended_phase_name
from continuity_hooks.protocols.team.writes import ALL, NONE, right_to


def mends(project: Project, change: Change, today: str) -> Iterator[tuple[str, str, bytes]]:
    """The rule, the path and the new bytes, for the files that the change's author may write."""
    if right_to(change, STATE) != NONE:
        yield from (
            ("phase-name-mismatch", path, data) for path, data in mended_phase_name(project).items()
        )
    right, gaps = right_to(change, INDEX), find_gaps(project)
    if right != NONE and (gaps.missing or (gaps.gone and right == ALL)):
        yield (
            "memory-index-drift",
            path_of(project, INDEX),
            mended_index(project, today, right == ALL),
        )
