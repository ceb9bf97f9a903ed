"""Records unittest, and the runners that are built on its `TextTestRunner`, such as Django's."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from continuity_hooks.adapters.runners.preloads.recorder import Recorder


def install(runner_module: "Any", recorder: "Recorder") -> None:
    run = runner_module.TextTestRunner.run

    def run_and_record(runner: "Any", test: "Any") -> "Any":
        if not recorder.start("unittest"):
            return run(runner, test)
        try:
            # A suite forgets each test that it has run.
            rows = [(case.id(), _place_of(case)) for case in _cases_in(test)]
        except Exception:
            recorder.cancel()
            return run(runner, test)
        if os.environ.pop("CONTINUITY_RUN_ALL", ""):
            runner.failfast = False
        result = run(runner, test)
        recorder.finish(lambda: _describe(rows, result))
        return result

    runner_module.TextTestRunner.run = run_and_record


def _cases_in(suite: "Any") -> "Iterator[Any]":
    if hasattr(suite, "id"):
        yield suite
        return
    for member in suite:
        yield from _cases_in(member)


def _place_of(case: "Any") -> "tuple[str, str]":
    """Returns a test's file and name. A module that failed to load, or was skipped, has no name."""
    module = type(case).__module__
    if module == "unittest.loader":
        return _file_of_unloaded(case._testMethodName), ""
    if module == "doctest":
        return os.path.abspath(case._dt_test.filename), case.id()
    prefix = module + "."
    name = case.id()[len(prefix) :] if case.id().startswith(prefix) else case.id()
    file = getattr(sys.modules.get(module), "__file__", None)
    return os.path.abspath(file) if file else "", name.replace(".", "::")


def _file_of_unloaded(module: str) -> str:
    stem = module.replace(".", os.sep)
    for folder in sys.path:
        for file in (stem + ".py", os.path.join(stem, "__init__.py")):
            if os.path.isfile(os.path.join(folder, file)):
                return os.path.abspath(os.path.join(folder, file))
    return os.path.abspath(stem + ".py")


def _describe(rows: "list[tuple[str, tuple[str, str]]]", result: "Any") -> "dict[str, Any]":
    outcomes = {}
    for case, _ in result.skipped + result.expectedFailures:
        if not hasattr(case, "test_case"):  # A skipped subtest does not skip its test.
            outcomes[_subject_of(case)] = "skipped"
    failed = [case for case, _ in result.failures + result.errors] + result.unexpectedSuccesses
    outcomes.update((_subject_of(case), "failed") for case in failed)
    tests, broken = [], []
    for position, (test, (file, name)) in enumerate(rows):
        was_reached = not result.shouldStop or position < result.testsRun
        outcome = _outcome_of(test, outcomes) or ("passed" if was_reached else "not run")
        if outcome == "failed" and not name:
            broken.append(file)
        else:
            tests.append([file, name, "", outcome])
    return {
        "tests": tests,
        "broken_files": broken,
        "is_finished": not (result.shouldStop and result.wasSuccessful()),
        "has_failed": not result.wasSuccessful(),
        "is_cut_short": bool(result.shouldStop),
    }


def _subject_of(case: "Any") -> str:
    """Returns a test's id, also for its subtest. A fixture's is that of its class or module."""
    test: str = getattr(case, "test_case", case).id()
    if type(case).__name__ == "_ErrorHolder":  # Such as `setUpClass (tests.test_cart.Totals)`.
        return test.partition("(")[2].rstrip(")")
    return test


def _outcome_of(test: str, outcomes: "dict[str, str]") -> str:
    """Returns the outcome of a test, or else of its class or module. Empty if none is known."""
    owner = test.rpartition(".")[0]
    module = owner.rpartition(".")[0]
    return outcomes.get(test) or outcomes.get(owner) or outcomes.get(module, "")
