"""Rules on values that are derived from the checkboxes."""

from collections.abc import Iterator

from continuity_hooks.core.change import State
from continuity_hooks.core.model import Finding
from continuity_hooks.protocols.progress.rollup import find_drift


def phase_count_drift(state: State) -> Iterator[Finding]:
    """A phase file's `**Progress**` differs from its slice boxes.

    The next session plans from this count. A slice is a box whose text starts with a bold `Slice
    N`, and only `[x]` is done. A percentage is optional; it may be rounded up or down.
    """
    return findings_of(state, "phase-count-drift", "the slice boxes give")


def phase_status_drift(state: State) -> Iterator[Finding]:
    """A phase file's `**Status**` contradicts its slice boxes.

    That is `complete` with a slice open, `not-started` with one begun, or `in-progress` with all
    done. Any other word is yours, and is left alone.
    """
    return findings_of(state, "phase-status-drift", "the slice boxes give")


def index_row_drift(state: State) -> Iterator[Finding]:
    """A row of `index.md` has a count or a status that its phase's slice boxes contradict.

    The boxes are the truth, not the phase file's own header.
    """
    return findings_of(state, "index-row-drift", "its slice boxes give")


def index_total_drift(state: State) -> Iterator[Finding]:
    """`**Overall**` in `index.md` has the wrong count, total or percentage.

    It sums the slice boxes of every phase. Counts may fall, as when a slice is reopened.
    """
    return findings_of(state, "index-total-drift", "the phases give")


def slice_file_drift(state: State) -> Iterator[Finding]:
    """A slice file's `**Status**` contradicts the slice's box in the phase file.

    The box is the truth. If the slice is in fact finished, tick it rather than run `fix`. A status
    that only lags behind the box is a warning, since no step of the protocol updates it.
    """
    return findings_of(state, "slice-file-drift", "its box in the phase file gives")


def findings_of(state: State, rule: str, source: str) -> Iterator[Finding]:
    for drift in state.project.load(find_drift):
        if drift.rule == rule:
            message = f"{drift.subject} says {drift.found}, but {source} {drift.expected}"
            finding = Finding(drift.edit.path, drift.line, message, "continuity fix --stage")
            yield finding.as_warning() if drift.is_harmless else finding
