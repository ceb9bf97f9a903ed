"""Runs old tests on new code and new tests on old code, under two controls.

A copy is believed only if it passes what the checkout passed, and if spoiling its code makes a test
fail. Otherwise something is missing from it, or its tests read the code from somewhere else.
"""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten, some
from continuity_hooks.core.runs import (
    PASSED,
    Counts,
    Run,
    counts_in,
    is_a_pass,
    result_of,
)
from continuity_hooks.git.tree import GitTree
from continuity_hooks.review.sides import Sides
from continuity_hooks.stamp.scratch_runs import ScratchRuns
from continuity_hooks.stamp.suite import Unisolated

_OLD, _NEW = "the old code, with its own tests", "the new code, with its own tests"


class Record(NamedTuple):
    """What is known of some content without a copy."""

    run: Run | None = None  # Made in this clone.
    result: str = ""  # Of that run, or else from a stamp or a `done` entry.

    @property
    def counts(self) -> Counts | None:
        return counts_in(self.result)

    @property
    def has_passed(self) -> bool:
        return is_a_pass(self.result)


class Replays:
    """The runs behind a review. Each method raises `Unisolated` if its run is not to be had."""

    def __init__(self, sides: Sides, runs: ScratchRuns, before: Record, after: Record) -> None:
        self._sides = sides
        self._runs = runs
        self.recorded_before = before
        self.recorded_after = after

    def after(self) -> Run:
        """Returns the run of the work as it is."""
        if self.recorded_after.run:
            return self.recorded_after.run
        run = self._control()
        if not self._sides.work.is_on_disk:  # Or code that leaks in is the right code.
            self._require_isolated()
        return run

    def before(self) -> Run:
        """Returns the run of the base."""
        if self.recorded_before.run:
            return self.recorded_before.run
        if not self._sides.tests and not self._sides.code:
            return self.after()
        self._control()
        run = self._like_its_record(self._sides.base, self.recorded_before, _OLD)
        # New code that leaks in could be why it fails.
        if run.has_failed and not self.recorded_before.result:
            self._require_isolated()
        return run

    def old_tests_on_new_code(self) -> Run:
        if not self._sides.code:
            return self.before()
        return self._replay(self._sides.old_tests_on_new_code, "the old tests, on the new code")

    def new_tests_on_old_code(self) -> Run:
        return self._replay(self._sides.new_tests_on_old_code, "the new tests, on the old code")

    def unread_by_old_tests(self) -> list[str]:
        """Returns the changed files that the old tests cannot be shown to read from the copy."""
        sides = self._sides
        unread = []
        for paths in sides.packages():
            # Where no old test loads the code, a new one may show that the copy is read.
            may_be_untested = sides.only_adds_tests or not any(map(sides.base.is_file, paths))
            if may_be_untested and self._is_read(sides.work.tree, self._control(), paths):
                continue
            run = self.old_tests_on_new_code()
            if not self._is_read(sides.old_tests_on_new_code, run, paths):
                unread += paths
        return unread

    def unread_by_new_tests(self) -> list[str]:
        """Returns the changed files that the new tests cannot be shown to read from the copy."""
        tree = self._sides.work.tree
        packages = self._sides.packages()
        unread = (paths for paths in packages if not self._is_read(tree, self._control(), paths))
        return [path for paths in unread for path in paths]

    def _require_isolated(self) -> None:
        if unread := self.unread_by_new_tests():
            raise Unisolated(why_unread(unread))

    def _is_read(self, tree: GitTree, run: Run, paths: Sequence[str]) -> bool:
        """Tells whether a test that passed in `run` stops passing once these files are spoiled."""
        purpose = f"a control, with {some(paths, 2)} spoiled"
        overwritten = self._sides.spoiled(paths)
        spoiled = self._runs.of(tree, purpose, overwritten=overwritten, setting=self._setting())
        if not run.runners:  # Its exit status is all that there is.
            return spoiled.has_failed and not run.has_failed
        # A linter that fails before the tests start shows nothing about them.
        return bool(spoiled.runners) and _passes(spoiled) < _passes(run)

    def _replay(self, tree: GitTree, purpose: str) -> Run:
        return self._runs.of(tree, purpose, setting=self._setting())

    def _setting(self) -> str:
        """Returns what ties a replay to the control, so that none outlives a faulty copy."""
        return result_of(self._control())

    def _control(self) -> Run:
        """Returns the copy's run of the work as it is, once the copy is known to lack nothing."""
        run = self._like_its_record(self._sides.work.tree, self.recorded_after, _NEW)
        is_worse = run.has_failed or _shortfall(run, self.recorded_before)
        if self.recorded_after.result or not is_worse:
            return run
        # The work has no record, so the base must show that the copy is not at fault.
        if self.recorded_before.result:
            self._like_its_record(self._sides.base, self.recorded_before, _OLD)
        elif not _passes(run):
            run = self._runs.of(self._sides.work.tree, _NEW, again=True)
            if not _passes(run):
                raise Unisolated("no test passes in a copy; are the dependencies installed?")
        return run

    def _like_its_record(self, tree: GitTree, record: Record, purpose: str) -> Run:
        run = self._runs.of(tree, purpose)
        if _shortfall(run, record):  # The user may have mended the cause since it was stored.
            run = self._runs.of(tree, purpose, again=True)
        if shortfall := _shortfall(run, record):
            raise Unisolated(f"a copy does not repeat the run on record: {shortfall}")
        return run


def why_unread(paths: Sequence[str]) -> str:
    return f"no test fails when {some(paths, 3)} is spoiled in a copy, so none is known to load it"


def _shortfall(run: Run, record: Record) -> str:
    """Returns what passed on record and not in a copy's run, or "" if there is nothing."""
    if record.run:
        passed = {case.key for case in record.run.tests or () if case.outcome == PASSED}
        passed -= {case.key for case in record.run.tests or () if case.outcome != PASSED}
        for case in run.tests or ():
            if case.outcome != PASSED and case.key in passed:
                return f"{shorten(case.label, 120)} does not pass there"
    has_fewer = _passes(run) < (record.counts or Counts()).passed
    if has_fewer or (record.has_passed and run.has_failed):
        return f"it gives `{result_of(run)}`, not `{record.result}`"
    return ""


def _passes(run: Run) -> int:
    return (run.counts or Counts()).passed
