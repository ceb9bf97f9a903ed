"""Sorts a run's failures into new, old and owed, by the history of the work. Only a tick asks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from continuity_hooks.context.base_run import (
    Ancestry,
    Content,
    answers_for,
    author_of,
    is_supervised,
    working_content_of,
)
from continuity_hooks.context.lost_tests import RunAgainstBase
from continuity_hooks.context.tick_history import TaskWork, TickHistory
from continuity_hooks.context.trailers import waivers_in
from continuity_hooks.core.change import PROOF_RULE, WORKER, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.proofs import UNNAMED, Failures
from continuity_hooks.core.runs import PASSED, Case, counts_in, is_a_failure, is_a_pass, result_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.tree import GitTree


class GitPast:
    """A `Past`, for work on top of `parents`. With no `tree`, that is the files on disk."""

    def __init__(
        self, repo: Repository, parents: Sequence[str], tree: GitTree | None, change: Change
    ) -> None:
        self._repo = repo
        self._change = change
        self._history = TickHistory(repo, change)
        self._parents = parents
        self._tree = tree

    def failures(self, ticks: Sequence[Item], result: str) -> Failures:
        return self._sorter(result).of_own_work(ticks)

    def landing_failures(self, result: str) -> Failures:
        return self._sorter(result).of_a_merge()

    def unproven_ticks(self) -> set[Item]:
        history = self._history
        ours, *theirs = self._parents
        unproven = set()
        for commit in self._repo.git.line("rev-list", *theirs, f"^{ours}", "--").split():
            if not is_supervised(history.author(commit)) or not history.ticks(commit):
                continue
            waivers = waivers_in(self._repo.objects.commit(commit).message)
            is_waived = any(waiver.rule == PROOF_RULE for waiver in waivers)
            if not is_waived and not is_a_pass(history.content(commit).result):
                unproven.update(history.as_now(history.ticks(commit), history.project(commit)))
        return unproven

    def tests_written_for(self, tasks: Sequence[Item]) -> dict[str, Item]:
        history, actor = self._history, self._change.actor
        own = author_of(actor) if actor.role == WORKER else ""
        wanted = set(tasks)
        files: dict[str, Item] = {}
        for commit in history.ancestors(
            self._parents, lambda at: not wanted or history.is_adoption(at)
        ):
            ticked = history.as_now(history.ticks(commit), history.project(commit))
            for task in wanted.intersection(ticked):
                wanted.remove(task)
                if history.author(commit) != own:
                    files |= dict.fromkeys(history.work_of(commit).tests, task)
        return files

    def _sorter(self, result: str) -> "_Sorter":
        if self._tree is None:
            content = working_content_of(self._repo, self._change)
        else:
            content = Content(self._repo, self._tree)
        return _Sorter(self._history, self._parents, content, result)


class _Sorter:
    """The failures of one content, and the commits that it is built on."""

    def __init__(
        self, history: TickHistory, parents: Sequence[str], content: Content, result: str
    ) -> None:
        self._history = history
        self._repo = history.repo
        self._change = history.change
        self._parents = parents
        self._parent = next(iter(parents), None)
        self._content = content
        self._result = result
        self._cases = (content.run.failures if content.run else []) or [UNNAMED]
        self._is_named = self._cases != [UNNAMED]

    def of_own_work(self, ticks: Sequence[Item]) -> Failures:
        owed = self._owed(self._present_work(ticks))
        if len(owed) == len(set(self._cases)):
            return Failures(owed=owed)
        start = self._start
        return self._sorted(self._old_for_the_author(), owed, [start] if start else [])

    def of_a_merge(self) -> Failures:
        ours, *theirs = self._parents
        forks = [self._repo.merge_base(ours, other) for other in theirs]
        earlier = [ours, *filter(None, forks)]
        old = {case for commit in earlier for case in self._failing_at(commit)}
        return self._sorted(old, self._owed(None), earlier)

    def _sorted(self, old: set[Case], owed: dict[Case, list[Item]], at: list[str]) -> Failures:
        """Returns the failures in their three kinds. `at` are the commits that `old` goes by."""
        rest = [case for case in self._cases if case not in owed]
        new = [case for case in rest if case not in old]
        unrun = [commit for commit in at if new and _is_in_doubt(self._history.content(commit))]
        earlier = [case for case in rest if case in old]
        run = self._content.run
        is_cut_short = run is not None and (run.is_cut_short or not run.is_finished)
        return Failures(new, earlier, owed, next(iter(unrun), ""), is_cut_short)

    def _failing_at(self, commit: str) -> set[Case]:
        """Returns the failures that a commit had too: by name, or else all if they are no more."""
        earlier = self._history.content(commit)
        if self._is_named and earlier.run and earlier.run.tests is not None:
            keys = {case.key for case in earlier.run.failures}
            return {case for case in self._cases if case.key in keys}
        return set(self._cases) if _is_no_worse(self._result, _result_of(earlier)) else set()

    @cached_property
    def _start(self) -> str | None:
        """Returns the commit on which the author's own work began."""
        commits = self._history.first_parents(self._parent)
        return next((commit for commit in commits if not self._is_own(commit)), None)

    def _is_own(self, commit: str) -> bool:
        history = self._history
        if not answers_for(self._change.actor, history.author(commit)):
            return False
        return len(self._repo.parents(commit)) < 2 and not self._is_given(commit)

    def _is_given(self, commit: str) -> bool:
        """Tells whether all that fails in a commit is old, whoever made it."""
        change = self._change
        if change.upstream and change.branch != change.integration_branch:
            fork = change.upstream.fork.tree
            if isinstance(fork, GitTree) and not any(fork.differences(self._repo.tree(commit))):
                return True
        return self._history.is_adoption(commit)

    def _old_for_the_author(self) -> set[Case]:
        old: set[Case] = set()
        if self._is_named and (run := self._content.run):
            against = RunAgainstBase(self._repo, self._change, self._parents, self._content, run)
            old = set(self._cases) - set(against.new_failures())
        start = self._start
        if start is None:
            return old
        at_start = self._failing_at(start) - self._broken_by_the_author(start)
        return old | at_start

    def _broken_by_the_author(self, start: str) -> set[Case]:
        """Returns the failures that are the author's, even though `start` may have had them."""
        history = self._history
        run = history.content(start).run
        if not (self._is_named and run and run.tests is not None):
            return set(self._cases) if self._first_failed_in_own_commit() else set()
        authors: Mapping[str, str] = {}
        if not self._is_given(start):
            authors = Ancestry(self._repo, self._change).base([start]).authors
        own = {key for key, author in authors.items() if answers_for(self._change.actor, author)}
        for commit in history.first_parents(self._parent):
            if commit == start:
                break
            own |= self._passed_in(commit)
        return {case for case in self._cases if case.key in own}

    def _first_failed_in_own_commit(self) -> bool:
        """Tells whether all since the last better run, up to the next failing one, is own work."""
        is_all_own = True
        for commit in self._history.first_parents(self._parent):
            result = _result_of(self._history.content(commit))
            if result and not _is_no_worse(self._result, result):
                return is_all_own
            if self._is_given(commit):
                break
            is_all_own = self._is_own(commit) and (is_all_own or bool(result))
        return False

    def _passed_in(self, commit: str) -> set[str]:
        run = self._history.content(commit).run
        return {case.key for case in run.tests or () if case.outcome == PASSED} if run else set()

    def _present_work(self, ticks: Sequence[Item]) -> TaskWork:
        """Returns the work that is not committed yet, with every tick that it has so far."""
        history, change = self._history, self._change
        parent = self._parent
        paths = list(self._repo.tree(parent).differences(self._content.tree))
        if change.diff.trail is None:  # On disk, where an earlier `done` may have left its tick.
            files = uncommitted_paths(self._repo)
            ticks = [*history.ticks_between(history.project(parent), change.after, files), *ticks]
        return TaskWork(history, ticks, change.after, paths, parent, author_of(change.actor))

    def _owed(self, present: TaskWork | None) -> dict[Case, list[Item]]:
        """Returns the failures whose tests a task wrote first, and that have not passed since."""
        owed: dict[Case, list[Item]] = {}
        for work, later in self._works(present):
            cases = [case for case in self._cases if work.debtors and self._is_from(work, case)]
            passed = set().union(*map(self._passed_in, later)) if cases else set()
            for case in cases:
                if case.key not in passed:
                    owed.setdefault(case, []).extend(work.debtors)
        return owed

    def _works(self, present: TaskWork | None) -> Iterator[tuple[TaskWork, list[str]]]:
        """Yields each task's work since the last pass, with the commits from its tick onwards."""
        if present:
            yield present, []
        history = self._history
        later: dict[str, str] = {}  # One commit for each content.
        for commit in history.ancestors(self._parents, self._ends_all_debts):
            later[history.content(commit).digest] = commit
            if history.ticks(commit):
                yield history.work_of(commit), list(later.values())

    def _ends_all_debts(self, commit: str) -> bool:
        return is_a_pass(self._history.content(commit).result) or self._history.is_adoption(commit)

    def _is_from(self, work: TaskWork, case: Case) -> bool:
        if case != UNNAMED:
            return work.wrote(case)
        before = self._history.content(work.start).result if work.start else ""
        # Without counts, tests that failed before it cannot be told from its own.
        return not _is_no_worse(self._result, before)


def _is_in_doubt(content: Content) -> bool:
    return content.run is None and not is_a_pass(content.result)


def _result_of(content: Content) -> str:
    """Returns a content's result. A run here counts for more than a stamp from another machine."""
    return result_of(content.run) if content.run else content.result


def _is_no_worse(result: str, earlier: str) -> bool:
    """Tells whether an earlier result failed too, and by its counts at least as badly."""
    if not is_a_failure(earlier):
        return False
    now, then = counts_in(result), counts_in(earlier)
    if now is None or then is None:
        return then is None
    return now.failed <= then.failed and now.passed >= then.passed
