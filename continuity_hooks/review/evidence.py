"""Reads the runs of a review: which tests were added, lost, rewritten or proved."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import count, some
from continuity_hooks.core.run_comparison import Comparison, compare_runs, short_name
from continuity_hooks.core.runs import FAILED, NOT_RUN, PASSED, SKIPPED, Case, Run, result_of
from continuity_hooks.review.names import UNLOADED, Named, Namer, declared_case
from continuity_hooks.review.replays import Replays, why_unread
from continuity_hooks.review.sides import Sides
from continuity_hooks.stamp.scratch_runs import NotRun
from continuity_hooks.stamp.suite import Unisolated

_NO_NAMES = "the test command gives no names"


class Answer(NamedTuple):
    """Some tests, or the reason why they are not known."""

    tests: Sequence[Named] | None = None
    note: str = ""  # That reason, or what the list may lack.
    needs_a_run: bool = False
    is_alarm: bool = False  # The note is itself something to look into.


class Evidence:
    """Answers the questions of a review. Each makes only the runs that it needs."""

    def __init__(self, sides: Sides, replays: Replays, seen_failing: frozenset[str]) -> None:
        self.sides = sides
        self.replays = replays
        self._seen_failing = seen_failing
        self._named = Namer(sides).named

    def added(self) -> Answer:
        added = self._added() if self.has_changed else []
        ran = {case.label for case in added if case.outcome != SKIPPED}
        tests = self._named(added)
        return Answer([one if one.label in ran else one._replace(detail=SKIPPED) for one in tests])

    def lost(self) -> Answer:
        if not self.has_changed:
            return Answer([])
        losses = self.comparison.lost
        if not losses and not self._is_base_whole:
            return Answer(None, "before this work, the run did not reach every test")
        tests = [test for case, fate in losses for test in self._named([case], fate)]
        unreached = sum(case.outcome != NOT_RUN for case in self.comparison.carried)
        note = f"the run did not reach {count(unreached, 'old test')}" if unreached else ""
        return Answer(list(dict.fromkeys(tests)), note)

    def new_failures(self) -> Answer:
        old = set(self._old_failures())
        return Answer(self._named(case for case in self._after.failures if case not in old))

    def old_failures(self) -> Answer:
        return Answer(self._named(self._old_failures()))

    def rewritten(self) -> Answer:
        """Returns the old tests that fail on the new code, and are neither failing now nor lost."""
        sides = self.sides
        if not sides.tests:
            return self._without_a_replay()
        now = self.replays.after()
        old = self.replays.old_tests_on_new_code()
        if now.tests is None:
            return self._by_status(old, now)
        unloaded, is_whole = self._unloaded_in(old)
        failed = [case for case in old.tests or () if case.outcome == FAILED]
        hidden = self._hidden_now([*failed, *unloaded], old)
        tests = self._named(case for case in failed if case in hidden)
        tests += self._named((case for case in unloaded if case in hidden), UNLOADED)
        if not is_whole:
            return Answer(tests or None, "on the new code, the old tests did not all run")
        answer = self._controlled(tests, self.replays.unread_by_old_tests)
        if tests and sides.code and sides.manifests and not answer.note:
            note = f"they ran with the old {some(sides.manifests)}, which the new code may not suit"
            return answer._replace(note=note)
        return answer

    def red_then_green(self) -> Answer:
        """Returns the new or changed tests that pass, and that fail on the old code."""
        if not self.sides.tests or not self.sides.code:
            return self._without_a_replay()
        candidates = self._new_or_changed()
        if not candidates:
            return self._without_a_replay()
        run = self.replays.new_tests_on_old_code()
        failing = {case.label for case in run.failures}
        tests = self._named(case for case in candidates if case.label in failing)
        unloaded = _not_loaded(candidates, run, self.sides.tests)
        tests += self._named((case for case in unloaded if case.label not in failing), UNLOADED)
        if not tests and not {case.label for case in candidates} <= _labels_run(run):
            return Answer(None, "on the old code, the new tests did not all run")
        return self._controlled(tests, self.replays.unread_by_new_tests)

    def edited(self) -> list[Named]:
        """Returns the existing tests whose text has changed. It needs no run."""
        had = {declared_case(*one) for one in self.sides.suite.before}
        return self._named(case for case in self._with_new_text() if case in had)

    def removed(self, is_compared: bool) -> list[Named]:
        """Returns the tests that have no successor and are not lost, by the runs or the source."""
        if not is_compared:
            titles = {(case.file, case.name) for case in self.sides.suite.undeclared()}
            gone = [one for one in self.sides.suite.before if (one.path, one.test.title) in titles]
            return self._named(declared_case(*one) for one in gone)
        lost = {case for case, _ in self.comparison.lost}
        return self._named(case for case in self.comparison.gone if case not in lost)

    @property
    def has_changed(self) -> bool:
        return bool(self.sides.tests or self.sides.code)

    @property
    def _after(self) -> Run:
        run = self.replays.after()
        if run.tests is None:
            raise Unisolated(_NO_NAMES)
        return run

    @cached_property
    def comparison(self) -> Comparison:
        after = self.replays.after()
        if after.tests is None and not (self.sides.tests and self.sides.config.record_tests):
            raise Unisolated(_NO_NAMES)
        before = self.replays.before()  # If only it has names, a script may have been emptied.
        if before.tests is None and after.tests is None:
            raise Unisolated(_NO_NAMES)
        return compare_runs(before, after, self.sides.suite.circumstances(self._seen_failing))

    @property
    def _is_base_whole(self) -> bool:
        run = self.replays.before()
        if run.tests is None:
            return False
        has_gaps = not set(run.broken_files).isdisjoint(self.sides.tests)
        return run.is_finished and not run.is_cut_short and not has_gaps

    def _added(self) -> Sequence[Case]:
        """Returns the new tests. The source tells them from those that the base's run missed."""
        added = self.comparison.added
        if self._is_base_whole and not self.replays.before().broken_files:
            return added
        suite = self.sides.suite
        old, new = ({short_name(t.name) for _, t in side} for side in (suite.before, suite.after))
        new -= old
        return [case for case in added if short_name(case.name) in new]

    def _old_failures(self) -> list[Case]:
        if not self._after.failures or self.replays.recorded_before.has_passed:
            return []
        return list(self.comparison.old_failures)

    def _unloaded_in(self, old: Run) -> tuple[list[Case], bool]:
        """Returns the old tests that did not load on the new code, and whether all others ran."""
        if not old.has_failed or not self.sides.code:
            return [], not old.is_cut_short
        passed = [case for case in self.replays.before().tests or () if case.outcome == PASSED]
        unloaded = _not_loaded(passed, old, self.sides.tests)
        accounted = len(unloaded) + sum(case.outcome != NOT_RUN for case in old.tests or ())
        return unloaded, accounted >= len(passed) and not (old.is_cut_short and old.tests)

    def _hidden_now(self, red: list[Case], old: Run) -> set[Case]:
        """Returns those of the red tests that the work's own run does not report."""
        if not red:
            return set()
        now = self._after
        others = [case for case in old.tests or () if case.outcome not in (FAILED, NOT_RUN)]
        base = Run(1, tests=(*others, *(case._replace(outcome=FAILED) for case in red)))
        comparison = compare_runs(base, now, self.sides.suite.circumstances())
        reported = {case.key for case in (*comparison.old_failures.values(), *comparison.carried)}
        reported |= {case.key for case, _ in self.comparison.lost}
        return {case for case in red if case.key not in reported}

    def _new_or_changed(self) -> list[Case]:
        """Returns the passing tests that are new, have new text, or have a new row."""
        added = set(self._added())
        earlier = self.replays.before().tests or ()
        labels, keys = {case.label for case in earlier}, {case.key for case in earlier}
        edited = {(case.file, short_name(case.name)) for case in self._with_new_text()}
        edited |= {("", name) for _, name in edited}  # Go and Cargo name no file.
        failing = {case.label for case in self._after.failures}
        return [
            case
            for case in self._after.tests or ()
            if case.outcome == PASSED and case.label not in failing
            if case in added
            or (case.file, short_name(case.name)) in edited
            or (case.label in labels and case.key not in keys)
        ]

    def _with_new_text(self) -> Iterator[Case]:
        old_texts = {(test.name, test.body) for _, test in self.sides.suite.before}
        old_names = {name for name, _ in old_texts}
        bodies = {body for _, body in old_texts}
        for path, test in self.sides.suite.after:
            is_renamed = test.name not in old_names and test.body in bodies
            if (test.name, test.body) not in old_texts and not is_renamed:
                yield declared_case(path, test)

    def _without_a_replay(self) -> Answer:
        return Answer(None, self._inside_note) if self._inside_note else Answer([])

    @property
    def _inside_note(self) -> str:
        """Returns a note on the changed code files that hold tests, such as doctests."""
        run = self.replays.recorded_after.run
        reported = {case.file for case in run.tests or ()} if run else set()
        paths = sorted({*self.sides.with_tests_inside, *reported.intersection(self.sides.code)})
        return f"the tests inside {some(paths, 3)} were not replayed" if paths else ""

    def _controlled(self, tests: list[Named], unread: Callable[[], list[str]]) -> Answer:
        """Returns the tests of a replay. That there are none counts only if the copy is read."""
        note = self._inside_note
        if not tests or len(self.sides.packages()) > 1:
            try:
                paths = unread()
            except Unisolated:
                if not tests:
                    raise
                return Answer(tests, "there may be more, since a control could not be run")
            if paths:
                return Answer(tests or None, why_unread(paths))
        return Answer(tests, note)

    def _by_status(self, old: Run, now: Run) -> Answer:
        if old.has_failed and not now.has_failed:
            note = f"the old tests fail on the new code ({result_of(old)}), and {_NO_NAMES}"
            return Answer(None, note, is_alarm=True)
        return Answer(None, _NO_NAMES)


def answer_of(question: Callable[[], Answer]) -> Answer:
    """Returns the answer to one of the questions of `Evidence`, or why there is none."""
    try:
        return question()
    except Unisolated as error:
        return Answer(None, str(error), isinstance(error, NotRun))


def _not_loaded(cases: Sequence[Case], run: Run, changed: Sequence[str]) -> list[Case]:
    """Returns the tests that a run did not reach because their own file or set-up failed."""
    if not run.has_failed:
        return []
    if not run.tests and not run.broken_files:  # Nothing ran, as after a compiler's error.
        return [case for case in cases if case.file in changed or not case.file]
    reached = _labels_run(run)
    files = {*run.broken_files, *(() if run.is_cut_short else _files_stopped_in(run))}
    folders = tuple(f"{path}/" for path in run.broken_files)
    return [
        case
        for case in cases
        if case.label not in reached
        if case.file in files or case.file.startswith(folders) or (folders and not case.file)
    ]


def _files_stopped_in(run: Run) -> set[str]:
    return {case.file for case in run.tests or () if case.outcome == NOT_RUN}


def _labels_run(run: Run) -> set[str]:
    return {case.label for case in run.tests or () if case.outcome != NOT_RUN}
