"""Recomputes every derived value from the checkboxes. The drift rules and `fix` both use it."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import OFF, Edit, Project
from continuity_hooks.protocols.progress.model import Spot
from continuity_hooks.protocols.progress.specs.model import (
    load_tracker,
    mended_completion_list,
    tracker_path,
)
from continuity_hooks.protocols.progress.tree import Progress, Sheet, load_progress
from continuity_hooks.protocols.progress.values import (
    COMPLETE,
    Correction,
    Tally,
    correct_count,
    correct_status,
    tally,
)


class Drift(NamedTuple):
    """A derived value that is wrong, with the edit that mends it."""

    rule: str
    line: int
    subject: str
    found: str
    expected: str
    edit: Edit
    is_harmless: bool = False

    def __str__(self) -> str:
        return f"{self.edit.path}:{self.line}: {self.subject}: {self.found} -> {self.expected}"


def phase_tally(phase: Sheet) -> Tally:
    """Counts the done slices, and all the slices, of one phase."""
    return tally([item.mark for item in phase.checklist.slices])


def overall_tally(progress: Progress) -> Tally:
    """Counts the done slices, and all the slices, of every phase."""
    return tally([item.mark for phase in progress.phases for item in phase.checklist.slices])


def find_drift(project: Project) -> list[Drift]:
    """Returns every count, status and list that disagrees with what it is derived from.

    Nothing is derived from, or written to, a file that could not be read.
    """
    progress = project.load(load_progress)
    unreadable = {path for path, _ in progress.unreadable()}
    drifts = [
        *_in_phases(progress),
        *_in_slice_files(progress),
        *_in_index(progress),
        *_in_tracker(project),
    ]
    return [drift for drift in drifts if drift.edit.path not in unreadable]


def drift_to_mend(project: Project, config: Config) -> list[Drift]:
    """Returns the drift that `fix` mends: all whose rule is not switched off."""
    return [drift for drift in project.load(find_drift) if config.levels.get(drift.rule) != OFF]


def _in_phases(progress: Progress) -> Iterator[Drift]:
    for phase in progress.phases:
        truth = phase_tally(phase)
        path = phase.path
        count = phase.checklist.progress
        status = phase.checklist.status
        yield from _drift("phase-count-drift", path, "**Progress**", count, correct_count, truth)
        yield from _drift("phase-status-drift", path, "**Status**", status, correct_status, truth)


def _in_slice_files(progress: Progress) -> Iterator[Drift]:
    numbers = Counter((phase.path, item.number) for phase, item, _ in progress.slices())
    for phase, item, own in progress.slices():
        is_unique = numbers[phase.path, item.number] == 1
        if own is None or not is_unique or phase.checklist.unreadable:
            continue
        status = own.checklist.status
        truth = tally([item.mark])
        boxes = own.checklist.boxes
        if status and boxes.open < boxes.total and correct_status(status, truth):
            # With a box ticked, a wrong status must not be mended to not-started.
            truth = truth._replace(begun=True)
        drifts = _drift("slice-file-drift", own.path, "**Status**", status, correct_status, truth)
        for drift in drifts:
            says_complete = drift.found.lower().startswith((COMPLETE, "done"))
            yield drift._replace(is_harmless=not says_complete)


def _in_index(progress: Progress) -> Iterator[Drift]:
    path = progress.index_path
    for row, phase in progress.rows:
        if phase and not phase.checklist.unreadable:
            subject = f"the row of phase {phase.phase}"
            truth = phase_tally(phase)
            yield from _drift("index-row-drift", path, subject, row.status, correct_status, truth)
            yield from _drift("index-row-drift", path, subject, row.progress, correct_count, truth)
    has_every_file = all(phase for _, phase in progress.rows)
    is_readable = not any(phase.checklist.unreadable for phase in progress.phases)
    if progress.overview and has_every_file and is_readable:
        overall = progress.overview.overall
        truth = overall_tally(progress)
        yield from _drift("index-total-drift", path, "**Overall**", overall, correct_count, truth)


def _in_tracker(project: Project) -> Iterator[Drift]:
    tracker = project.load(load_tracker)
    if tracker.unreadable:
        return
    path = tracker_path(project)
    correct = partial(correct_count, unit="spec")
    truth = tracker.tally
    yield from _drift("spec-total-drift", path, "**Overall**", tracker.overall, correct, truth)
    spot = tracker.completion_list
    mended = mended_completion_list(tracker)
    if spot and mended is not None:
        yield Drift(
            rule="spec-completion-drift",
            line=spot.line,
            subject="the list of complete shards",
            found=_entries_of(spot.text) or "nothing",
            expected=_entries_of(mended),
            edit=spot.replaced_by(mended, path),
        )


def _entries_of(bullet_list: str) -> str:
    return some([line.strip("-*+ ✅") for line in bullet_list.strip().splitlines()])


def _drift(
    rule: str,
    path: str,
    subject: str,
    spot: Spot | None,
    correct: Callable[[Spot, Tally], Correction | None],
    truth: Tally,
) -> Iterator[Drift]:
    if spot is None:
        return
    if correction := correct(spot, truth):
        edit = spot.replaced_by(correction.text, path)
        yield Drift(rule, spot.line, subject, correction.found, correction.expected, edit)
