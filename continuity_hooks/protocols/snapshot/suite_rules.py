"""The rules that keep a test from being lost in silence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from continuity_hooks.base.wording import as_argument, count, shorten, some
from continuity_hooks.core.change import LOST_RULE, SKIPPED_RULE, WORKER, Change, Rule
from continuity_hooks.core.model import Finding, Skipped
from continuity_hooks.formats.suites import MARK_WORDS, Mark
from continuity_hooks.protocols.snapshot import is_test_source
from continuity_hooks.protocols.snapshot.suite_sources import (
    Located,
    newly_marked,
    read_tests,
    tests_in,
)

_MOST_PATHS = 8  # In the command that waives a loss.
_MEND = "keep the test, and mend the code"


def test_skipped(change: Change) -> Iterator[Finding]:
    """An existing test gets a skip, an expected failure or an `only`, with no condition.

    The suite then passes without it. This rule reads the source of Python, JavaScript, TypeScript,
    Go and Rust tests, so it needs no run. A constant, as in `skipif(True)`, is no condition. A new
    test, a skip that only moves and a real condition are all fine.

    It is an error for an agent, and a warning for a lead or a person. A waiver of `tests-lost`
    lifts it too.
    """
    marked = switched_off(change)
    if marked and change.actor.is_person:
        first = marked[0]
        assert first.test.mark
        names = _names(one.test.title for one in marked)
        message = f"{count(len(marked), 'test')} switched off: {names}"
        yield _one_line(first.path, first.test.mark.line, message)
        return
    by_mark: dict[tuple[str, Mark], list[str]] = defaultdict(list)
    for path, test in marked:
        assert test.mark
        by_mark[path, test.mark].append(test.title)
    ways = _other_ways(change, [path for path, _ in by_mark])
    for (path, mark), titles in by_mark.items():
        message = f"{mark.kind} with no condition switches off {_names(titles)}"
        facts = (SKIPPED_RULE, titles[0])  # Without the path, since the test may move.
        finding = Finding(path, mark.line, message, _MEND, facts, more_help=ways)
        yield finding if change.actor.is_supervised else finding.as_warning()


def tests_lost(change: Change) -> Iterator[Finding]:
    """Tests that ran before are now skipped or gone.

    Each run is compared with the run of an earlier commit. A test that is gone counts if fewer
    tests run, or if it was seen to fail. So this rule also sees a narrowed config and an emptied
    script. Renaming, moving, splitting or parametrising a test loses nothing.

    It is an error for an agent, and a warning for a lead or a person. If the behaviour was removed
    on purpose, a waiver carries the reason with the commit.
    """
    losses = change.losses
    if not losses:
        return
    is_refused = change.actor.is_supervised or any(loss.is_merged_in for loss in losses)
    if change.actor.is_person and not is_refused:
        names = _names(name for loss in losses for name in loss.names)
        total = count(sum(loss.number for loss in losses), "test")
        message = ": ".join(filter(None, (f"{total} skipped or gone", names)))
        yield _one_line(losses[0].path, None, message)
        return
    ways = _other_ways(change, [loss.path for loss in losses])
    for loss in losses:
        verb = "is" if loss.number == 1 else "are"
        summary = f"{count(loss.number, 'test')} {verb} {loss.fate}"
        message = ": ".join(filter(None, (summary, _names(loss.names))))
        facts = (LOST_RULE, loss.path, loss.fate)
        finding = Finding(loss.path, None, message, _MEND, facts, more_help=ways)
        yield finding if is_refused else finding.as_warning()


def switched_off(change: Change) -> list[Located]:
    """Returns the existing tests on which a change puts a mark with no condition."""
    paths = _test_sources(change)
    if not any(_may_have_marks(change, path) for path in paths):
        return []
    after = tests_in(change.after.tree, paths)
    if not any(one.test.mark for one in after):
        return []
    marked = newly_marked(tests_in(change.before.tree, paths), after)
    for parent in change.merge.parents if change.merge else ():
        # Settling a conflict may keep the skip that one side brought.
        theirs = {(path, test.title) for path, test in tests_in(parent.tree, paths) if test.mark}
        marked = [one for one in marked if (one.path, one.test.title) not in theirs]
    return marked


def unanswerable(change: Change) -> Iterator[Skipped]:
    for path in _test_sources(change):
        is_suspect = change.before.tree.is_file(path) and _may_have_marks(change, path)
        if is_suspect and read_tests(change.after.tree, path) is None:
            yield Skipped(SKIPPED_RULE, f"{path} could not be parsed")


def _test_sources(change: Change) -> list[str]:
    """Returns the changed test files. At the end of a range, a test may be in any later one."""
    paths = list(change.paths)
    if change.diff.is_committed and change.diff.trail:
        trail = change.diff.trail()
        if trail.tip is change.after:
            paths += trail.paths_since(change.after)
    return [path for path in dict.fromkeys(paths) if is_test_source(path, change.config)]


def _may_have_marks(change: Change, path: str) -> bool:
    """Tells whether a file has any word of a skip. That search spares most files a parse."""
    return re.search(MARK_WORDS, change.after.tree.read(path) or b"") is not None


def _one_line(path: str, line: int | None, message: str) -> Finding:
    """Returns a brief warning for a person, who may be committing an agent's work."""
    advice = "nothing to do, if that was meant"
    return Finding(path, line, message, advice, is_brief=True).as_warning()


def _names(names: Iterable[str]) -> str:
    return some([shorten(name, 120) for name in dict.fromkeys(names)])


def _other_ways(change: Change, paths: Sequence[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(paths))
    arguments = " ".join(map(as_argument, distinct if len(distinct) <= _MOST_PATHS else ["**"]))
    who = "ask the lead to run this in your worktree" if change.actor.role == WORKER else "run"
    return (
        "or leave it failing, and say so",
        f"or, if the behaviour was removed on purpose, {who}: "
        f"continuity waive {LOST_RULE} {arguments} --reason 'TEXT'",
    )


RULES = (
    Rule("snapshot", of_change=(tests_lost,), is_self_waivable=True),
    Rule("snapshot", of_change=(test_skipped,), is_self_waivable=True, is_mendable_later=True),
)
