"""A run of the test command: its exit status, and each test's name and outcome."""

from collections.abc import Iterable

from continuity_hooks.base.light_typing import NamedTuple

PASSED = "passed"
FAILED = "failed"
SKIPPED = "skipped"  # An expected failure and a to-do count as skipped.
NOT_RUN = "not run"  # The runner found the test, and stopped before it.
OUTCOMES = (PASSED, FAILED, SKIPPED, NOT_RUN)


class Case(NamedTuple):
    """One test's outcome. A file may hold the same name more than once."""

    file: str  # From the project's root. Empty if the runner does not say.
    name: str  # With its class or its suites, such as `TestCart::test_total` or `cart > adds`.
    parameters: str  # Such as `[10-180]`. They can hold secrets, so they stay in the clone.
    outcome: str

    @property
    def label(self) -> str:
        """Returns the file and the name, without the parameters."""
        return "::".join(filter(None, (self.file, self.name)))

    @property
    def key(self) -> str:
        """Returns what tells the test from others. It holds the parameters, so never show it."""
        return self.label + self.parameters


class Counts(NamedTuple):
    passed: int = 0
    failed: int = 0
    skipped: int = 0


class Run(NamedTuple):
    """What is known of one run. A field that may be None is None when it is not known."""

    status: int  # The command's own exit status. A pipe can make it 0 though tests failed.
    counts: Counts | None = None  # They include the tests whose names are not known.
    tests: tuple[Case, ...] | None = None
    broken_files: tuple[str, ...] = ()  # Their tests are missing, because they did not load.
    runners: tuple[str, ...] = ()  # Those that reported, such as "pytest".
    is_finished: bool = True  # False if a runner started and never ended.
    is_cut_short: bool = False  # A runner left tests out after a failure, as with `pytest -x`.
    has_runner_failed: bool = False  # A runner itself reported failure, whatever the status.
    is_damaged: bool = False  # A report was unreadable or too large, so no names are given.

    @property
    def failures(self) -> list[Case]:
        """Returns the failed tests, and a case with no name for each file that did not load."""
        failed = [case for case in self.tests or () if case.outcome == FAILED]
        return failed + [Case(file, "", "", FAILED) for file in self.broken_files]

    @property
    def has_failed(self) -> bool:
        """Returns whether anything shows a failure. A run that has not failed may be no pass."""
        if self.status or self.has_runner_failed or self.broken_files or not self.is_finished:
            return True
        return bool(self.counts and self.counts.failed)


def count_outcomes(tests: Iterable[Case]) -> Counts:
    outcomes = [case.outcome for case in tests]
    return Counts(outcomes.count(PASSED), outcomes.count(FAILED), outcomes.count(SKIPPED))


def add_counts(several: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*several, strict=True)))


def result_of(run: Run) -> str:
    """Returns the `result` that a stamp records, such as `exit 0: 41 passed, 2 skipped`.

    A failure behind exit 0 is recorded as exit 1, so that no reader can take it for a pass.
    `without_output`, in the snapshot's model, lists the phrases that a result may hold.
    """
    counts = run.counts or Counts()
    parts = [f"{number} {outcome}" for outcome, number in counts._asdict().items() if number]
    if run.broken_files:
        parts.append(f"{len(run.broken_files)} not loaded")
    if not run.is_finished:
        parts.append("did not finish")
    if not parts:
        parts.append("no tests" if run.counts else "tests not counted")
    status = run.status
    if run.has_failed and not status:
        status = 1
        parts.append("though the command exited 0")
    return f"exit {status}: {', '.join(parts)}"


def is_a_pass(result: str) -> bool:
    """Tells whether a result that `result_of` wrote is that of a passing run."""
    return result.startswith("exit 0")


def is_a_failure(result: str) -> bool:
    """Tells whether a result is that of a failing run. An empty one stands for no run."""
    return bool(result) and not is_a_pass(result)


def counts_in(result: str) -> Counts | None:
    """Returns the counts in a result that `result_of` wrote, or None if it holds none."""
    _, _, summary = result.partition(": ")
    parts = summary.split(", ")
    numbers = {}
    for part in parts:
        number, _, outcome = part.partition(" ")
        if outcome in Counts._fields and number.isdecimal() and len(number) < 10:
            numbers[outcome] = int(number)
    return Counts(**numbers) if numbers or "no tests" in parts else None
