"""What one run has lost, gained and broken, beside another."""

import pytest

from continuity_hooks.core.run_comparison import (
    GONE,
    GONE_AFTER_FAILING,
    NOW_SKIPPED,
    Circumstances,
    compare_runs,
    merged_base,
    with_carried,
)
from continuity_hooks.core.runs import FAILED, NOT_RUN, PASSED, SKIPPED, Case, Counts, Run

OUTCOMES = {"!": FAILED, "~": SKIPPED, "?": NOT_RUN}
BASE = "a:total a:tenth_off b:tax"
ONLY_CODE = Circumstances(edited=frozenset({"code"}), reconfigured=())


def run(text, **fields):
    """Each word is FILE:NAME[PARAMETERS], and then a sign for any outcome but a pass."""
    tests = []
    for word in text.split():
        file, _, test = word.rstrip("!~?").partition(":")
        name, bracket, parameters = test.partition("[")
        tests.append(Case(file, name, bracket + parameters, OUTCOMES.get(word[-1], PASSED)))
    return Run(**{"status": int("!" in text), "tests": tuple(tests), **fields})


def editing(*files, **fields):
    return Circumstances(edited=frozenset(files), reconfigured=(), **fields)


def lost(*arguments):
    return {loss.case.name: loss.fate for loss in compare_runs(*arguments).lost}


def test_a_go_test_that_only_holds_subtests_is_not_counted():
    table = Run(0, tests=tuple(Case("a", "Small", row, PASSED) for row in ("", "/1", "/2", "/3")))
    assert lost(table, run("a:One a:Two a:Three")) == {}
    assert lost(table, run("a:One a:Two")) == {"Small": GONE}
    assert lost(run("a:One a:Two a:Three"), table) == {}
    assert len(lost(run("a:One a:Two a:Three a:Four"), table)) == 4


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (BASE, "a:total b:tax", {"tenth_off": GONE}),
        (BASE, "a:total a:tenth_off~ b:tax c:more", {"tenth_off": NOW_SKIPPED}),
        (BASE, "a:total a:later~ b:tax", {"tenth_off": GONE}),
        (BASE, "a:total a:tenth_off b:~", {"tax": NOW_SKIPPED}),
        (BASE, "c:total c:tax", {"tenth_off": GONE}),
        (BASE, "a:total_of_two b:tax", {"tenth_off": GONE}),
        ("a:total a:tenth_off!", "a:total a:callable", {"tenth_off": GONE_AFTER_FAILING}),
        ("a:off[1] a:off[2]", "a:off[2]", {"off": GONE}),
        ("a:twice a:twice", "a:twice", {"twice": GONE}),
        ("a:off[1] a:off[2]!", "a:off[1] a:other", {"off": GONE_AFTER_FAILING}),
        (BASE, "a:sum a:discount b:levy", {}),
        (BASE, "a:total a:off[10] a:off[50] b:tax", {}),
        (BASE, "a:total a:low a:high b:tax", {}),
        (BASE, "c:Cart::total d:tenth_off d:tax", {}),
        ("a:off[0] a:off[1]~", "a:off[0] a:off[1] a:off[2]~", {}),
        ("a:off[0] a:off[1]~ a:off[2]", "a:off[0] a:off[1] a:off[2]~ a:off[3]", {}),
        ("a:off[0x7f] a:off[0x8f]", "a:off[0x1a] a:off[0x2a]", {}),
        ("a:total a:old~", "a:total", {}),
        ("a:tenth_off!", "a:takes_a_tenth_off", {}),
        ("a:tenth_off!", "a:discount!", {}),
    ],
)
def test_what_is_lost(before, after, expected):
    assert lost(run(before), run(after)) == expected


def test_a_failing_test_is_followed_by_its_body_and_is_otherwise_not_swapped():
    before, after = run("a:total a:tenth_off"), run("a:total a:discount")
    seen = editing("a", seen_failing=frozenset({"a::tenth_off"}))
    assert lost(before, after, seen) == {"tenth_off": GONE_AFTER_FAILING}
    renamed = seen._replace(bodies_before={"tenth_off": "x"}, bodies_after={"discount": "x"})
    assert compare_runs(before, after, renamed)[:3] == ((), (), ())


def test_a_swap_is_no_loss_and_is_still_listed():
    comparison = compare_runs(run(BASE), run("a:total a:callable b:tax"))
    assert [case.name for case in (*comparison.added, *comparison.gone)] == [
        "callable",
        "tenth_off",
    ]
    assert not comparison.lost


@pytest.mark.parametrize(
    ("broken", "known"),
    [
        (run("", status=1, is_finished=False), Circumstances()),
        (Run(1), Circumstances()),
        (Run(0, is_damaged=True), Circumstances()),
        (run("a:total! a:tenth_off? b:tax?", is_cut_short=True), Circumstances()),
        (run("b:tax", status=1, broken_files=("a",)), Circumstances()),
        (run("b:tax!"), Circumstances()),
        (run("b:tax a:total!"), ONLY_CODE),
        (run("b:tax!"), editing("a", "c", removed=frozenset("a"), suites=frozenset("c"))),
    ],
)
def test_names_are_carried_through_a_run_that_breaks_off(broken, known):
    comparison = compare_runs(run(BASE), broken, known)
    assert not comparison.lost
    base = with_carried(broken, comparison.carried)
    assert lost(base, run(BASE)) == {}
    assert lost(base, run("a:total b:tax")) == {"tenth_off": GONE}
    assert lost(base, run("a:total a:tenth_off~ b:tax")) == {"tenth_off": NOW_SKIPPED}


@pytest.mark.parametrize("quiet", [run("a:total a:tenth_off~ b:tax"), run("b:tax"), Run(0)])
def test_a_condition_that_came_true_or_a_cached_run_loses_nothing(quiet):
    comparison = compare_runs(run(BASE), quiet, ONLY_CODE)
    assert not comparison.lost
    base = with_carried(quiet, comparison.carried)
    assert lost(base, quiet, editing("a", bodies_after={"total": "x", "tenth_off": "y"})) == {}
    without_it = editing("a", bodies_after={"total": "x"})
    assert lost(base, run("a:total b:tax"), without_it) == {"tenth_off": GONE}


def test_a_failure_elsewhere_hides_no_loss():
    assert lost(run(BASE), run("a:total b:tax!"), editing("a")) == {"tenth_off": GONE}


def test_a_test_that_is_inherited_from_another_file_is_lost_there():
    known = editing("mixin", bodies_before={"tenth_off": "x"})
    assert lost(run(BASE), run("a:total b:tax"), known) == {"tenth_off": GONE}


def test_rows_that_come_from_the_code_may_shrink_with_it():
    assert lost(run("a:each[x] a:each[y]"), run("a:each[x]"), ONLY_CODE) == {}


def test_a_script_that_only_prints_counts_loses_every_test():
    assert set(lost(run(BASE), Run(0, Counts(3)))) == {"total", "tenth_off", "tax"}


def test_a_failure_stays_old_when_its_test_moves():
    comparison = compare_runs(run("a:total! a:tax"), run("b:total! b:tax! b:more!"))
    assert [case.name for case in comparison.new_failures] == ["tax", "more"]
    assert [(new.file, old.file) for new, old in comparison.old_failures.items()] == [("b", "a")]


def test_a_merge_keeps_what_either_side_added_and_drops_what_either_removed():
    ours, theirs = run("a:total b:tax c:ours"), run("a:total a:tenth_off c:theirs")
    assert merged_base(ours, theirs, run(BASE)).tests == run("a:total c:ours c:theirs").tests
    assert merged_base(ours, theirs, None).tests == run("a:total").tests
