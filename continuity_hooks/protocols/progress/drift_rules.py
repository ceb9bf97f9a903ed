"""Rules on values that are derived from the checkboxes."""

from collections.abc import Iterator

from continuity_hooks.core.change import State
from continuity_hooks.core.model import Finding
from continuity_hooks.protocols.progress.rollup import find_drift


def phase_count_drift(state: State) -> Iterator[Finding]:
    """The `**Progress**` count in a phase file does not match its slices' boxes.

    The next session plans from this count, so it has to be true. A slice is a checkbox whose text
    starts with a bold `Slice N`, and only `[x]` counts as done. A percentage is optional, and may
    be rounded up or down.
    """
    return findings_of(state, "phase-count-drift", "the slice boxes give")


def phase_status_drift(state: State) -> Iterator[Finding]:
    """The `**Status**` of a phase file contradicts its slices' boxes.

    It says `complete` while a slice is open, `not-started` when one has begun, or `in-progress`
    when all are done. You may use any other word as a status, and it is left alone.
    """
    return findings_of(state, "phase-status-drift", "the slice boxes give")


def index_row_drift(state: State) -> Iterator[Finding]:
    """A phase's row in `index.md` has the wrong count or status.

    The row is compared with the slices' boxes in the phase file. What that file's own header says
    makes no difference.
    """
    return findings_of(state, "index-row-drift", "its slice boxes give")


def index_total_drift(state: State) -> Iterator[Finding]:
    """`**Overall**` in `index.md` has the wrong count, total or percentage.

    It must be the sum of the slices' boxes in every phase. The count is allowed to fall, as it does
    when a slice is reopened.
    """
    return findings_of(state, "index-total-drift", "the phases give")


def slice_file_drift(state: State) -> Iterator[Finding]:
    """The `**Status**` in a slice's own file contradicts the slice's box.

    The box, which is in the phase file, is taken as the truth. So if the slice really is finished,
    tick the box instead of running `continuity fix`.

    A status that only lags behind the box is a warning, because no step of the protocol updates it.
    """
    return findings_of(state, "slice-file-drift", "its box in the phase file gives")


def findings_of(state: State, rule: str, source: str) -> Iterator[Finding]:
    """Yields a finding for each derived value that is wrong under one rule.

    `source` is the words that come before the right value in the message.
    """
    for drift in state.project.load(find_drift):
        if drift.rule == rule:
            message = f"{drift.subject} says {drift.found}, but {source} {drift.expected}"
            finding = Finding(drift.edit.path, drift.line, message, "continuity fix --stage")
            yield finding.as_warning() if drift.is_harmless else finding
