"""Compares two runs of the tests: which were added, which were lost, and which failures are new."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.runs import FAILED, NOT_RUN, SKIPPED, Case, Run

NOW_SKIPPED = "now skipped"
GONE = "gone"
GONE_AFTER_FAILING = "gone after failing"
_MOST_CANDIDATES = 100  # Of the new names in a file, that each old name is compared with.
_FILLER_WORDS = {"test", "it", "should", "a", "an", "the"}


class Loss(NamedTuple):
    """A test that the base run had, and the way in which it was lost."""

    case: Case
    fate: str


class Circumstances(NamedTuple):
    """What is known besides the two runs. By default, any test may have been changed."""

    edited: frozenset[str] = frozenset()  # Every file that was changed, added or removed.
    removed: frozenset[str] = frozenset()
    suites: frozenset[str] = frozenset()  # The edited files that now declare tests.
    reconfigured: tuple[str, ...] = ("",)  # Prefixes of the files whose config or helpers changed.
    # A digest of each test's body, by its `short_name`, for the tests of the edited files.
    bodies_before: Mapping[str, str] = {}
    bodies_after: Mapping[str, str] = {}
    seen_failing: frozenset[str] = frozenset()  # By `Case.key`, in any run since the base run.

    def touches(self, case: Case) -> bool:
        """Returns whether anything changed that decides if this test runs."""
        if not case.file:
            return bool(self.reconfigured or self.bodies_before or self.bodies_after)
        if case.file in self.edited or case.file.startswith(self.reconfigured):
            return True
        return short_name(case.name) in self.bodies_before  # It may be inherited from there.


class Comparison(NamedTuple):
    """How a run differs from its base, once moved and renamed tests are paired off."""

    added: tuple[Case, ...]
    gone: tuple[Case, ...]  # They have no successor, whether or not that is a loss.
    lost: tuple[Loss, ...]
    new_failures: tuple[Case, ...]
    old_failures: Mapping[Case, Case]  # Each with the failure that it was in the base run.
    # The run says nothing of these, so the next run is held to them. One whose outcome is
    # `NOT_RUN` is dormant: it is left out or skipped here, by nobody's doing.
    carried: tuple[Case, ...]


_ANY_CHANGE = Circumstances()


def compare_runs(base: Run, run: Run, known: Circumstances = _ANY_CHANGE) -> Comparison:
    """Returns how `run` differs from `base`. A run without names counts as one without tests."""
    pairs, gone, added = _pair_off(base.tests or (), _spelled_out(run, base), known)
    lost, carried = [], []
    for old, new in pairs:
        if new.outcome == NOT_RUN:
            carried.append(new._replace(outcome=old.outcome))
        elif new.outcome == SKIPPED and old.outcome != SKIPPED:
            if old.outcome != NOT_RUN and known.touches(new):
                lost.append(Loss(new, NOW_SKIPPED))
            else:
                carried.append(new._replace(outcome=NOT_RUN))

    missing = _Missing(run, known)
    removed = []
    for old in gone:
        if missing.is_hidden(old):
            carried.append(old)
        elif missing.is_dormant(old):
            carried.append(old._replace(outcome=NOT_RUN))
        else:
            removed.append(old)
    revived = [new for old, new in pairs if old.outcome == SKIPPED]
    gained = sum(case.outcome != SKIPPED for case in (*added, *revived)) + _unnamed_gain(base, run)
    compared = [old for old, _ in pairs] + removed
    gained += _count_parents(compared) - _count_parents(run.tests or ())
    lost += _losses_among(removed, gained, known)

    old_failures = {new: old for old, new in pairs if old.outcome == new.outcome == FAILED}
    old_failures |= {case: case for case in set(base.failures) & set(run.failures)}
    new_failures = tuple(case for case in run.failures if case not in old_failures)
    return Comparison(
        tuple(added), tuple(removed), tuple(lost), new_failures, old_failures, tuple(carried)
    )


def excused(carried: Iterable[Case], known: Circumstances) -> list[Case]:
    """Returns carried tests for work that does not answer for the changes which may have hit them.

    Those that were taken out of the source are dropped, and the other touched ones are dormant.
    """
    undeclared = known.bodies_before.keys() - known.bodies_after.keys()
    kept = []
    for case in carried:
        if not known.touches(case):
            kept.append(case)
        elif case.file not in known.removed and short_name(case.name) not in undeclared:
            kept.append(case._replace(outcome=NOT_RUN))
    return kept


def with_carried(run: Run, carried: Sequence[Case]) -> Run:
    """Returns a run as the base of the next, with the names that were carried through it."""
    if not carried:
        return run
    replaced = {case.key for case in carried}
    idle = (SKIPPED, NOT_RUN)
    kept = [c for c in run.tests or () if c.outcome not in idle or c.key not in replaced]
    return run._replace(tests=(*kept, *carried))


def merged_base(ours: Run, theirs: Run, fork: Run | None) -> Run:
    """Returns the tests that a merge should have. With no fork, only those of both sides."""
    our_tests, their_tests = _by_label(ours), _by_label(theirs)
    at_fork = _by_label(fork) if fork else None
    tests: list[Case] = []
    for label in {**our_tests, **their_tests}:
        sides = [our_tests.get(label, []), their_tests.get(label, [])]
        if at_fork is not None:
            before = _running(at_fork.get(label, []))
            sides = [side for side in sides if _running(side) != before] or sides
        tests += min(sides, key=_running)
    return Run(0, tests=tuple(tests), broken_files=(*ours.broken_files, *theirs.broken_files))


def short_name(name: str) -> str:
    """Returns a test's own name, without its class, suites, module or package."""
    last = name.rpartition(" > ")[2]
    return last if " " in last else re.split(r"::|[./]", last)[-1]


class _Missing:
    """Says why a test of the base run may be absent from a run, and still not be gone."""

    def __init__(self, run: Run, known: Circumstances) -> None:
        self._run = run
        self._known = known
        self._reported = {case.file for case in run.tests or ()}
        self._failing = {case.file for case in run.failures}
        # A test may have moved to an edited file that gave no results.
        has_blind_spot = run.has_failed and (not run.tests or bool(known.suites - self._reported))
        is_whole = run.is_finished and not run.is_cut_short and not run.is_damaged
        self._hides_all = has_blind_spot or not is_whole

    def is_hidden(self, case: Case) -> bool:
        """Returns whether a failure kept the run from reaching this test."""
        if self._hides_all or case.file in self._run.broken_files:
            return True
        if not self._run.has_failed or case.file in self._known.removed:
            return False
        if case.file not in self._reported:
            return True
        # A failed set-up takes the rest of its group with it.
        return case.file in self._failing and self._is_still_declared(case)

    def is_dormant(self, case: Case) -> bool:
        """Returns whether its whole file was left out by nobody's doing, as by a cache."""
        if case.outcome == SKIPPED or case.file in self._known.removed:
            return False
        if case.outcome == NOT_RUN:
            return self._is_still_declared(case) and not self._has_other_rows(case)
        is_left_out = not case.file or case.file not in self._reported
        return is_left_out and not self._known.touches(case)

    def _is_still_declared(self, case: Case) -> bool:
        name = short_name(case.name)
        if case.file in self._known.edited or name in self._known.bodies_before:
            return name in self._known.bodies_after
        return True

    def _has_other_rows(self, case: Case) -> bool:
        return bool(case.parameters) and case.file in self._reported


def _spelled_out(run: Run, base: Run) -> list[Case]:
    """Returns a run's tests. A file that was skipped whole stands for the tests that it had."""
    tests = list(run.tests or ())
    files = {case.file for case in tests if not case.name and case.outcome == SKIPPED}
    had = [case for case in base.tests or () if case.name and case.file in files]
    return tests + [case._replace(outcome=SKIPPED) for case in had]


def _losses_among(removed: Iterable[Case], gained: int, known: Circumstances) -> list[Loss]:
    """Returns all that ran if fewer tests run now, and otherwise only those that were failing."""
    ran = [case for case in removed if case.outcome != SKIPPED and known.touches(case)]
    losses = []
    for case in ran:
        if _was_failing(case, known):
            losses.append(Loss(case, GONE_AFTER_FAILING))
        elif len(ran) > gained:
            losses.append(Loss(case, GONE))
    return losses


def _was_failing(case: Case, known: Circumstances) -> bool:
    return case.outcome == FAILED or case.key in known.seen_failing


def _count_parents(tests: Iterable[Case]) -> int:
    """Returns how many tests only hold subtests. Go reports those as tests too."""
    subtests = [case for case in tests if case.parameters.startswith("/")]
    return len({(case.label, case.parameters.rpartition("/")[0]) for case in subtests})


def _unnamed_gain(base: Run, run: Run) -> int:
    """Returns how many more tests ran without a name. A count with no names shows nothing."""

    def unnamed(of: Run) -> int:
        named = sum(case.outcome != NOT_RUN for case in of.tests or ())
        return max(0, sum(of.counts or ()) - named)

    return max(0, unnamed(run) - unnamed(base)) if run.tests else 0


def _by_label(run: Run) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in run.tests or ():
        groups[case.label].append(case)
    return dict(groups)


def _running(cases: Iterable[Case]) -> int:
    return sum(case.outcome != SKIPPED for case in cases)


Pairs = list[tuple[Case, Case]]
Key = Callable[[Case], Hashable]


def _pair_off(
    before: Sequence[Case], after: Sequence[Case], known: Circumstances
) -> tuple[Pairs, list[Case], list[Case]]:
    """Returns each test with its successor, then those with none, then those that are new."""
    pairing = _Pairing(before, after)
    pairing.by_equality()
    # With its outcome first, since a row's name may be its position, which shifts.
    pairing.by(lambda case: (case.label, case.parameters, case.outcome == SKIPPED))
    pairing.by(lambda case: (case.label, case.outcome == SKIPPED))
    pairing.by(lambda case: case.label)
    for name_of in (lambda case: case.name, lambda case: short_name(case.name)):
        pairing.by_either_state(name_of, name_of)
    pairing.by_either_state(
        lambda case: known.bodies_before.get(short_name(case.name)),
        lambda case: known.bodies_after.get(short_name(case.name)),
    )
    pairing.by_similar_names()
    # A failing test that was rewritten under another name, and still fails, hides nothing.
    pairing.by(
        lambda case: _was_failing(case, known) and (case.file,),
        lambda case: case.outcome == FAILED and (case.file,),
    )
    return pairing.pairs, pairing.gone, pairing.added


class _Pairing:
    """Moves tests from `gone` and `added` to `pairs`, the surest matches first."""

    def __init__(self, before: Sequence[Case], after: Sequence[Case]) -> None:
        self.pairs: Pairs = []
        self.gone = list(before)
        self.added = list(after)

    def by_equality(self) -> None:
        """Pairs the tests that are as they were, which is nearly all of them."""
        before, after = Counter(self.gone), Counter(self.added)
        self.pairs += [(case, case) for case in (before & after).elements()]
        self.gone, self.added = list((before - after).elements()), list((after - before).elements())

    def by(self, old_key: Key, new_key: Key | None = None) -> None:
        """Pairs the tests whose keys are equal. An empty key matches nothing."""
        waiting: dict[Hashable, deque[Case]] = defaultdict(deque)
        for case in self.added if self.gone else ():
            waiting[(new_key or old_key)(case)].append(case)
        self._take(lambda old: (key := old_key(old)) and waiting[key] and waiting[key].popleft())

    def by_either_state(self, old_key: Key, new_key: Key) -> None:
        """Pairs by the keys, and prefers a successor that is skipped only if the test was."""

        def with_state(key: Key) -> Key:
            return lambda case: key(case) and (key(case), case.outcome == SKIPPED)

        self.by(with_state(old_key), with_state(new_key))
        self.by(old_key, new_key)

    def by_similar_names(self) -> None:
        """Pairs running tests of one file whose names share most of their words."""
        waiting: dict[str, deque[tuple[Case, set[str]]]] = defaultdict(deque)
        for case in self.added if self.gone else ():
            if case.outcome != SKIPPED:
                waiting[case.file].append((case, _words(case)))

        def most_similar(old: Case) -> Case | None:
            words, others = _words(old), waiting[old.file]
            nearest = zip(range(_MOST_CANDIDATES), others, strict=False)
            scores = [(_likeness(words, other), -at) for at, (_, other) in nearest]
            score, position = max(scores, default=(0.0, 0))
            if score < 0.5 or old.outcome == SKIPPED:
                return None
            found, _ = others[-position]
            del others[-position]
            return found

        self._take(most_similar)

    def _take(self, successor_of: Callable[[Case], object]) -> None:
        unpaired = []
        taken: Counter[Case] = Counter()
        for old in self.gone:
            new = successor_of(old)
            if isinstance(new, Case):
                self.pairs.append((old, new))
                taken[new] += 1
            else:
                unpaired.append(old)
        self.gone = unpaired
        if taken:
            self.added = list((Counter(self.added) - taken).elements())


def _words(case: Case) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", short_name(case.name))
    return set(re.findall(r"[^\W_]+", spaced.lower())) - _FILLER_WORDS


def _likeness(first: set[str], second: set[str]) -> float:
    """Returns the share of their words that two names have in common: a half, if one has all."""
    shared = len(first & second)
    if not shared:
        return 0.0
    is_part = shared == min(len(first), len(second))
    return max(shared / len(first | second), 0.5 if is_part else 0.0)
