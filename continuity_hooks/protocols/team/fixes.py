"""What `fix` mends in the team memory."""

from collections.abc import Iterator

from continuity_hooks.core.protocol_parts import Mend, Mending
from continuity_hooks.protocols.team.index import find_gaps, mended_index
from continuity_hooks.protocols.team.memory import INDEX, STATE, path_of
from continuity_hooks.protocols.team.memory_writer import mended_phase_name
from continuity_hooks.protocols.team.writes import ALL, NONE, right_to

_PHASE_RULE = "phase-name-mismatch"
_INDEX_RULE = "memory-index-drift"


def mends(mending: Mending) -> Iterator[Mend]:
    """Yields the team files that `fix` rewrites: the phase's name, and the index.

    A file is mended only if the committer may write it, or the mend could not be committed.
    """
    if not mending.is_tidying:
        return
    if mending.is_on(_PHASE_RULE):
        yield from _phase_name(mending)
    if mending.is_on(_INDEX_RULE):
        yield from _index(mending)


def _phase_name(mending: Mending) -> Iterator[Mend]:
    if right_to(mending.change(), STATE) == NONE:
        return
    for path, data in mended_phase_name(mending.state.project).items():
        yield Mend(path, data, [f"{path}: mended {_PHASE_RULE}"])


def _index(mending: Mending) -> Iterator[Mend]:
    project = mending.state.project
    right = right_to(mending.change(), INDEX)
    if right == NONE:
        return
    may_remove = right == ALL
    gaps = find_gaps(project)
    if gaps.missing or (gaps.gone and may_remove):
        path = path_of(project, INDEX)
        data = mended_index(project, mending.today, may_remove)
        yield Mend(path, data, [f"{path}: mended {_INDEX_RULE}"])
