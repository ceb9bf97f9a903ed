"""A review as labelled lines, which every format shows. What needs a person's eye comes first."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import as_argument, shorten, some
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.core.entries import RESULT
from continuity_hooks.core.model import Verdict
from continuity_hooks.protocols.snapshot.model import counts_only
from continuity_hooks.reports.verdict import message_of, place_of, totals
from continuity_hooks.review.claims import ClaimReview, RequestClaims
from continuity_hooks.review.names import UNLOADED, Named
from continuity_hooks.review.summary import Review, TaskReview
from continuity_hooks.review.tests import SuiteReview
from continuity_hooks.tasks.changes import TICKED

_MOST_LINES = 8  # With one label.
_MOST_PATHS = 20
_MORE = "and {} more; `continuity review --format json` lists them all"
_SUBJECTS = {
    "added": "added tests",
    "lost": "lost tests",
    "new_failures": "new failures",
    "rewritten": "rewritten tests",
    "red_then_green": "red-then-green tests",
}


class Fact(NamedTuple):
    """One labelled line of a review."""

    label: str
    text: str  # Users wrote some of it, so whoever shows it must keep it text.
    is_urgent: bool = False


def facts_of(review: Review) -> list[Fact]:
    """Returns the lines of a review, with the urgent ones first."""
    facts = [
        *_test_alarms(review.tests),
        *_waiver_facts(review),
        *_lines("Stub", [f"{s.path}:{s.line} {shorten(s.text, 80)}" for s in review.stubs]),
        *_task_facts(review.tasks),
        *(_request_facts(review.claims) if review.claims else ()),
        *_test_facts(review.tests),
        *_gaps(review),
    ]
    return sorted(facts, key=lambda fact: not fact.is_urgent)


def all_facts(review: Review, verdict: Verdict) -> list[Fact]:
    """Returns the lines of a review with those of its findings, for a format that has no others."""
    new = [finding for finding in verdict.findings if not finding.inherited]
    texts = [f"{one.severity}[{one.rule}] {place_of(one)}: {message_of(one)}" for one in new]
    facts = [*facts_of(review), *_lines("Finding", texts), Fact("In all", totals(verdict))]
    return sorted(facts, key=lambda fact: not fact.is_urgent)


def rewritten_facts(tests: Sequence[Named]) -> Iterator[Fact]:
    """Yields a line for each old test that fails on the new code, or for each file of them."""
    failed = [test for test in tests if test.detail != UNLOADED]
    texts = [f"{_place(test)}: its old form fails on the new code" for test in failed]
    unloaded = dict.fromkeys(test.path for test in tests if test.detail == UNLOADED)
    texts += [f"{path}: its old form does not load the new code" for path in unloaded]
    return _lines("Rewritten", texts)


def _test_alarms(tests: SuiteReview) -> Iterator[Fact]:
    yield from _lines("Lost", [f"{_place(test)}: {test.detail}" for test in tests.lost.tests or ()])
    yield from _lines("Added, but skipped", list(map(_place, tests.added_skipped)))
    yield from rewritten_facts(tests.rewritten.tests or ())
    if tests.rewritten.is_alarm:
        yield Fact("Rewritten", tests.rewritten.note, True)
    if tests.helpers and (tests.rewritten.tests or tests.rewritten.is_alarm):
        yield Fact("Changed with them", _listed(tests.helpers), True)
    yield from _lines("New failure", list(map(_failure, tests.new_failures.tests or ())))
    if tests.new_failures.tests is None and tests.after.run:
        failing = dict.fromkeys(shorten(case.label, 200) for case in tests.after.run.failures)
        yield from _lines("Failing", list(failing))
    if tests.lost.tests is None:
        yield from _lines("Removed", list(map(_place, tests.removed)))


def _test_facts(tests: SuiteReview) -> Iterator[Fact]:
    if tests.has_command:
        yield _result_fact(tests)
    rewritten = {test.label for test in tests.rewritten.tests or ()}
    proved = [test for test in tests.red_then_green.tests or () if test.label not in rewritten]
    said = rewritten | {test.label for test in (*proved, *(tests.new_failures.tests or ()))}
    said |= {test.label for test in tests.added_skipped}
    removed = () if tests.lost.tests is None else tests.removed
    groups = {
        "Red, then green": [test for test in proved if test.detail != UNLOADED],
        "Green, and did not load the old code": [t for t in proved if t.detail == UNLOADED],
        "Added": [test for test in tests.added.tests or () if test.label not in said],
        "Edited": [test for test in tests.edited if test.label not in said],
        "Replaced": [test for test in removed if test.label not in said],
        "Failing before too": tests.old_failures.tests or (),
    }
    for label, named in groups.items():
        if named:
            yield Fact(label, some(list(map(_place, named)), 4))
    if tests.helpers and tests.rewritten.tests is None and not tests.rewritten.is_alarm:
        yield Fact("Test helpers or config changed", _listed(tests.helpers))


def _result_fact(tests: SuiteReview) -> Fact:
    now, before = tests.after, tests.before
    text = now.result or "no run is on record for this content"
    if now.result and not now.run:
        text += ", by its own record"
    if before.result and before.result != now.result:
        text += f" (before this work, {before.result})"
    is_explained = tests.new_failures.tests == [] and bool(tests.old_failures.tests)
    return Fact("Tests", text, bool(now.result) and not now.has_passed and not is_explained)


def _gaps(review: Review) -> Iterator[Fact]:
    """Yields what is not known, and what a list may lack, with one line for each reason."""
    subjects: dict[tuple[str, str], list[str]] = {}
    argument = f" {as_argument(review.argument)}" if review.argument else ""
    advice = f"to find out: continuity review{argument} --verify"
    for name, subject in _SUBJECTS.items():
        answer = review.tests.answers[name]
        if answer.note and not answer.is_alarm:
            label = "Not known" if answer.tests is None else "Note on"
            reason = advice if answer.needs_a_run else answer.note
            subjects.setdefault((label, reason), []).append(subject)
    for (label, reason), names in subjects.items():
        yield Fact(label, f"{', '.join(names)}; {reason}")


def _waiver_facts(review: Review) -> Iterator[Fact]:
    texts = [f"{w.rule} on {w.path}, by {w.by}: {shorten(w.reason, 500)}" for w in review.waivers]
    return (Fact("Waiver", text, True) for text in texts)


def _task_facts(tasks: Sequence[TaskReview]) -> Iterator[Fact]:
    for change in dict.fromkeys(task.change for task in tasks):
        alike = [task for task in tasks if task.change == change]
        doubtful = list(filter(_is_doubtful, alike))
        yield from _lines(change.capitalize(), list(map(_doubtful_task, doubtful)))
    plain = [task for task in tasks if not _is_doubtful(task)]
    yield from (Fact("Ticked", _task(task)) for task in plain[:_MOST_LINES])
    if rest := plain[_MOST_LINES:]:
        yield Fact("Ticked", some([task.item.address for task in rest], 50))


def _is_doubtful(task: TaskReview) -> bool:
    return task.change != TICKED or bool(task.missing_files or task.untouched_files)


def _task(task: TaskReview) -> str:
    return f"{task.item.address} {shorten(task.item.name, 100)}"


def _doubtful_task(task: TaskReview) -> str:
    text = f"{_task(task)} ({task.item.path}:{task.item.task.line})"
    if task.untouched_files:
        return f"{text}; not changed: {some(task.untouched_files)}"
    return f"{text}; missing: {some(task.missing_files)}" if task.missing_files else text


def _lines(label: str, texts: Sequence[str]) -> Iterator[Fact]:
    """Yields an urgent line for each of the first texts, and one that counts the rest."""
    for text in texts[:_MOST_LINES]:
        yield Fact(label, text, True)
    if len(texts) > _MOST_LINES:
        yield Fact(label, _MORE.format(len(texts) - _MOST_LINES), True)


def _place(test: Named) -> str:
    path = f"{test.path}:{test.line}" if test.line else test.path
    return " ".join(filter(None, (path, shorten(test.name, 120))))


def _failure(test: Named) -> str:
    return f"{_place(test)}: {test.detail}" if test.detail else _place(test)


def _request_facts(request: RequestClaims) -> Iterator[Fact]:
    """Yields the facts about a request's claims, and its other changes."""
    if not request.claims:
        yield Fact("Claim", f"none names the branch {request.branch}")
    for claim in request.claims:
        yield from _claim_facts(claim)
    if request.shared:
        yield Fact("Shared files changed", _listed(request.shared))
    if request.unclaimed and request.claims:
        yield Fact("Changed outside the claim", _listed(request.unclaimed), True)
    elif request.unclaimed:
        yield Fact("Changed", _listed(request.unclaimed))


def _claim_facts(review: ClaimReview) -> Iterator[Fact]:
    claim = review.claim
    file = file_of(claim)
    yield Fact("Stacked on" if review.is_carried else "Task", f"{claim.address} {claim.task.title}")
    yield Fact("Owner", f"{claim.owner}, on the branch {claim.branch}")
    for branch, owner in file.moved_from:
        yield Fact("Moved from", f"{owner}, on the branch {branch}")
    if file.ending:
        yield Fact("Ended", file.ending.how)
    yield Fact("Claimed", _listed(file.declared))
    covered = [path for path, _ in file.covered]
    if added := [path for path in covered if path not in file.declared]:
        yield Fact("Widened by", _listed(added))
    if dropped := [path for path in covered if path not in file.files]:
        yield Fact("Dropped", _listed(dropped))
    yield Fact("Changed", _listed(review.changed))
    if review.tick or not review.is_finished:  # A tick in a list records no run.
        yield Fact("Verification", _verification(review))


def _verification(review: ClaimReview) -> str:
    if review.tick is None:
        return "none, since this request has no `done` entry for the task"
    fields = review.tick.fields
    if RESULT not in fields:
        return "it did not run when the task was finished"
    result = counts_only(fields[RESULT])
    text = f"{result} ({fields['command']})" if fields.get("command") else result
    return f"outdated by later commits; it was {text}" if review.is_outdated else text


def _listed(paths: Sequence[str]) -> str:
    return some(paths, _MOST_PATHS) if paths else "nothing"
