"""Runs the tests of any tree in one scratch copy, and keeps each result by its content."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_replay, store_replay
from continuity_hooks.core.config import Config
from continuity_hooks.core.runs import Run
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.stamp.suite import RUN_ALL, Sink, Suite, Unisolated, run_suite, why_not_run

# Or one file that does not load would stop all of pytest.
_PYTEST_OPTION = "--continue-on-collection-errors"
_SECONDS_BETWEEN_REPORTS = 15


class Allowance(NamedTuple):
    """Leave to run the tests: where to report progress, and the time for all the runs."""

    say: Callable[[str], object]
    seconds: float | None = None


class NotRun(Unisolated):
    """A run is not on record, and none may be made."""


class ScratchRuns:
    """The runs of one command in a copy. The copy is made for the first that is not on record.

    They are kept apart from the proofs, since only its controls say whether a copy is true.
    """

    def __init__(
        self,
        repo: Repository,
        proofs: Proofs,
        config: Config,
        allowance: Allowance | None,
        uncommitted: Sequence[str] = (),
    ) -> None:
        """Without an allowance, nothing runs. A tree may hold the `uncommitted` files on disk."""
        self._repo = repo
        self._proofs = proofs
        self._config = config
        self._allowance = allowance
        self._uncommitted = uncommitted
        seconds = allowance.seconds if allowance else None
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._stack = ExitStack()
        self._test: Callable[[GitTree, Mapping[str, bytes]], Run] | None = None
        self._made: set[str] = set()
        self._refusal = ""
        self._obstacle = ""  # It stopped one run, and would stop the next.

    def __enter__(self) -> "ScratchRuns":
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def refuse(self, reason: str) -> None:
        """Makes every run that is asked for from now on raise `Unisolated` with this reason."""
        self._refusal = reason

    def of(
        self,
        tree: GitTree,
        purpose: str,
        *,
        overwritten: Mapping[str, bytes] = {},
        setting: str = "",
        again: bool = False,
    ) -> Run:
        """Returns the run of a tree, with any files `overwritten`. Raises `Unisolated` if none.

        A stored run serves only in the same `setting`. With `again`, one from an earlier command is
        made anew, if that is allowed.
        """
        if self._refusal:
            raise Unisolated(self._refusal)
        digest = content_digest(tree, self._config, self._repo.algorithm)
        key = " ".join([digest, setting, *sorted(overwritten)])
        stored = find_replay(self._proofs, key)
        is_final = not again or key in self._made or self._allowance is None
        if stored and is_final:
            return stored
        run = self._run(tree, overwritten, purpose)
        store_replay(self._proofs, key, run)
        self._made.add(key)
        return run

    def _run(self, tree: GitTree, overwritten: Mapping[str, bytes], purpose: str) -> Run:
        if self._allowance is None:
            raise NotRun("it has not been run")
        if self._obstacle:
            raise Unisolated(self._obstacle)
        try:
            self._test = self._test or self._make_copy(self._allowance)
            self._allowance.say(f"run {len(self._made) + 1}: {purpose}")
            return self._test(tree, overwritten)
        except Unisolated as error:
            self._obstacle = f"a copy cannot be tested: {error}"
            raise Unisolated(self._obstacle) from None

    def _make_copy(self, allowance: Allowance) -> Callable[[GitTree, Mapping[str, bytes]], Run]:
        """Makes the copy, and returns the function that tests a tree in it."""
        # A review that runs nothing needs none of this.
        from continuity_hooks.stamp.scratch_copy import OUT_OF_TIME, require_run_here, scratch_copy

        repo, command = self._repo, self._proofs.command
        environment = repo.environment_for_commands()
        options = (environment.get("PYTEST_ADDOPTS", ""), _PYTEST_OPTION)
        environment["PYTEST_ADDOPTS"] = " ".join(filter(None, options))
        environment |= RUN_ALL
        suite = Suite(command, repo.root, environment, self._config.record_tests)
        allowance.say(f"copying the project, to run `{shorten(command)}` there")
        copy = self._stack.enter_context(scratch_copy(repo, suite, self._deadline))
        copy.keep_working_files(self._uncommitted)

        def test(tree: GitTree, overwritten: Mapping[str, bytes]) -> Run:
            copy.check_out(tree)
            copy.overwrite(overwritten)
            seconds = None if self._deadline is None else self._deadline - time.monotonic()
            run = run_suite(copy.moved(suite), seconds, _progress(allowance.say))
            if run is None:
                raise Unisolated(OUT_OF_TIME)
            if reason := why_not_run(run):
                raise Unisolated(reason)
            require_run_here(suite, run)
            return run

        return test


def _progress(say: Callable[[str], object]) -> Sink:
    """Returns a sink that drops a run's output, and says now and then that there is more."""
    started = reported = time.monotonic()

    def sink(_: bytes) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            say(f"  still running, after {reported - started:.0f} s")

    return sink
