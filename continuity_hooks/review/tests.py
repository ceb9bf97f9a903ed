"""What some work did to the tests, by the runs on record and those that may be made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.check.range.bounds import resolve_span
from continuity_hooks.context.base_run import Content
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import (
    find_run,
    given_up,
    labels_failing_on,
    seen_failing,
    store_base_run,
)
from continuity_hooks.core.entries import RESULT, waiting_ticks
from continuity_hooks.core.runs import SKIPPED, Run, result_of
from continuity_hooks.engine.config import open_project
from continuity_hooks.git.history import open_history
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import command_of, counts_only, load_snapshot
from continuity_hooks.review.earlier_forms import commits_with_earlier_forms
from continuity_hooks.review.evidence import Answer, Evidence, answer_of
from continuity_hooks.review.helpers import helpers_among
from continuity_hooks.review.names import GIVEN_UP, Named
from continuity_hooks.review.replays import Record, Replays
from continuity_hooks.review.scope import Work, base_of, scope_named, work_on_disk
from continuity_hooks.review.sides import Sides
from continuity_hooks.stamp.scratch_runs import Allowance, ScratchRuns
from continuity_hooks.stamp.suite import Unisolated

_NO_COMMAND = "no test command is set"
_MOST_EARLIER_FORMS = 3  # Each takes a copy and some runs.
_TOO_MANY_FORMS = "not every earlier form was replayed; review fewer commits"


class SuiteReview(NamedTuple):
    """The part of a review that is about the tests."""

    has_command: bool
    before: Record
    after: Record
    added: Answer
    lost: Answer
    new_failures: Answer
    old_failures: Answer
    rewritten: Answer
    red_then_green: Answer
    edited: Sequence[Named]  # Existing tests whose text has changed.
    removed: Sequence[Named]  # They have no successor, and are not known to be lost.
    helpers: Sequence[str]  # The other changed files on the tests' side.

    @property
    def added_skipped(self) -> list[Named]:
        """Returns the new tests that did not run, since they are skipped or expected to fail."""
        return [test for test in self.added.tests or () if test.detail == SKIPPED]

    @property
    def answers(self) -> dict[str, Answer]:
        fields = self._asdict().items()
        return {name: value for name, value in fields if isinstance(value, Answer)}


def review_tests(
    repo: Repository,
    base: str | None,
    work: Work,
    allowance: Allowance | None = None,
    commits: Sequence[str] = (),
) -> SuiteReview:
    """Returns what work did to the tests. With an allowance, it makes the runs that are missing.

    Given the work's `commits`, a test that one of them added counts as an old one afterwards.
    """
    with evidence_for(repo, base, work, allowance) as evidence:
        sides, replays = evidence.sides, evidence.replays
        lost = answer_of(evidence.lost)
        review = SuiteReview(
            has_command=bool(command_of(open_project(work.files).load(load_snapshot))),
            after=_completed(replays.recorded_after, replays.after),
            before=_completed(replays.recorded_before, replays.before),
            added=answer_of(evidence.added),
            lost=lost,
            new_failures=answer_of(evidence.new_failures),
            old_failures=answer_of(evidence.old_failures),
            rewritten=answer_of(evidence.rewritten),
            red_then_green=answer_of(evidence.red_then_green),
            edited=evidence.edited(),
            removed=evidence.removed(is_compared=evidence.has_changed and lost.tests is not None),
            helpers=sides.helpers,
        )
    if base and work.is_on_disk:
        review = _with_given_up(repo, review, work, {base, *commits})
    if review.rewritten.tests is None or not review.added.tests:
        return review
    starts = commits_with_earlier_forms(repo, sides, commits)
    for commit in starts[-_MOST_EARLIER_FORMS:]:
        with evidence_for(repo, commit, work, allowance) as evidence:
            review = _with_rewritten(review, answer_of(evidence.rewritten))
    if starts[:-_MOST_EARLIER_FORMS]:
        review = _with_rewritten(review, Answer(None, _TOO_MANY_FORMS))
    return review


def _with_given_up(
    repo: Repository, review: SuiteReview, work: Work, commits: set[str]
) -> SuiteReview:
    """Adds to the lost tests the new ones that failed on top of these commits, and are gone."""
    before, after = review.before.run, review.after.run
    if review.lost.tests is None or before is None or after is None:
        return review
    proofs = Proofs(repo, command_of(open_project(work.files).load(load_snapshot)))
    cases = given_up(labels_failing_on(repo, proofs, commits), before, after)
    gone = [Named(case.label, case.name, case.file, detail=GIVEN_UP) for case in cases]
    return review._replace(lost=review.lost._replace(tests=[*review.lost.tests, *gone]))


def _with_rewritten(review: SuiteReview, later: Answer) -> SuiteReview:
    """Adds those of the work's own new tests that a replay from one of its commits has named."""
    answer = review.rewritten
    if later.tests is None and not answer.note:
        note = f"a new test was changed again, and {later.note}"
        answer = answer._replace(note=note, needs_a_run=later.needs_a_run)
    known = answer.tests or ()
    new = {test.label for test in review.added.tests or ()} - {test.label for test in known}
    bent = [test for test in later.tests or () if test.label in new]
    return review._replace(rewritten=answer._replace(tests=[*known, *bent]))


def rewritten_here(repo: Repository, say: Callable[[str], object]) -> Answer | None:
    """Returns the tests that the work here has rewritten, by runs that fit the time limit.

    Returns None if the work has only added files of tests, or has no run that names them.
    """
    scope = scope_named(repo, None)
    assert scope.work
    base = base_of(repo, resolve_span(repo, open_history(repo), scope.span))
    content = Content(repo, scope.work.tree, scope.work.files)
    if not content.run or not content.run.tests:
        return None
    seconds = content.config.commit_seconds
    fits = seconds and not content.proofs.is_too_slow(seconds / 2, content.digest)  # Two runs.
    with evidence_for(repo, base, scope.work, Allowance(say, seconds) if fits else None) as found:
        return None if found.sides.only_adds_tests else answer_of(found.rewritten)


def checked_base_run(repo: Repository, commit: str, allowance: Allowance) -> Run | None:
    """Returns the run of a commit before the files on disk, made in a copy if it is not on record.

    It is stored, for later runs to be compared with. Returns None if no copy can be trusted.
    """
    with evidence_for(repo, commit, work_on_disk(repo), allowance) as evidence:
        run = _completed(Record(), evidence.replays.before).run
    if run:
        base = Content(repo, repo.tree(commit))
        store_base_run(base.proofs, base.digest, run)
    return run


@contextmanager
def evidence_for(
    repo: Repository, base: str | None, work: Work, allowance: Allowance | None
) -> Iterator[Evidence]:
    """Yields the evidence on some work, and removes the copy if it has made one."""
    old, new = Content(repo, repo.tree(base)), Content(repo, work.tree, work.files)
    helpers = partial(helpers_among, repo, base, new.config) if base else None
    sides = Sides(old.tree, work, new.config, helpers)
    before = _record_of(old) if base else Record(Run(0, tests=()))
    if not before.run and (run := find_run(new.proofs, old.digest)):  # From before it was set.
        before = Record(run, result_of(run))
    after = Record() if work.obstacle else _record_of(new)
    with ScratchRuns(repo, new.proofs, new.config, allowance, work.uncommitted) as runs:
        if obstacle := work.obstacle or ("" if new.proofs.command else _NO_COMMAND):
            runs.refuse(obstacle)
        failing = seen_failing(repo, new.proofs) if work.is_on_disk else frozenset()
        yield Evidence(sides, Replays(sides, runs, before, after), failing)


def _record_of(content: Content) -> Record:
    """Returns this clone's run of some content, or else a result that the content itself holds."""
    if content.run:
        return Record(content.run, result_of(content.run))
    ticks = waiting_ticks(open_project(content.files))
    results = [t.fields.get(RESULT, "") for t in ticks if t.fields.get("content") == content.digest]
    return Record(None, counts_only(content.stamped_result or "".join(results[-1:])))


def _completed(record: Record, make: Callable[[], Run]) -> Record:
    if record.run:
        return record
    try:
        run = make()
    except Unisolated:
        return record
    return Record(run, result_of(run))
