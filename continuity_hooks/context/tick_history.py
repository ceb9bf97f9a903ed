"""Finds the ticks in a branch's history, and the work that led to each."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from continuity_hooks.context.base_run import Content, author_of_commit
from continuity_hooks.core.applied_entries import with_ticks
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.entries import is_tick
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.run_comparison import short_name
from continuity_hooks.core.runs import Case
from continuity_hooks.engine.config import open_project
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import (
    holds_only_tests,
    is_part_of_the_tests,
    is_prose,
    is_test_source,
)
from continuity_hooks.protocols.snapshot.suite_sources import tests_in
from continuity_hooks.tasks.final_ticks import finished_between, writes_tests_first
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import is_written_in_planning

_MOST_COMMITS = 500  # That are searched for a tick.
_MOST_IN_ONE_TASK = 50


class TickHistory:
    """The commits before a change, with what each ticked. Each commit is read once."""

    def __init__(self, repo: Repository, change: Change) -> None:
        self.repo = repo
        self.change = change
        self.content = cache(lambda commit: Content(repo, repo.tree(commit)))
        self.project = cache(lambda commit: open_project(repo.tree(commit), change.config.layout))
        self.paths = cache(self._paths)
        self.ticks = cache(self._ticks)

    def author(self, commit: str) -> str:
        return author_of_commit(self.repo, self.change.config, commit)

    def first_parents(self, commit: str | None) -> Iterator[str]:
        """Yields a commit, and then those before it along first parents."""
        for _ in range(_MOST_COMMITS):
            if commit is None:
                return
            yield commit
            commit = self.repo.first_parent(commit)

    def ancestors(self, tips: Sequence[str], is_end: Callable[[str], bool]) -> Iterator[str]:
        """Yields the tips and their ancestors, nearest first, but none from an end onwards."""
        pending, seen = list(tips), set(tips)
        for commit in islice(pending, _MOST_COMMITS):  # It grows while it is walked.
            if not is_end(commit):
                yield commit
                earlier = [parent for parent in self.repo.parents(commit) if parent not in seen]
                seen.update(earlier)
                pending += earlier

    def is_adoption(self, commit: str) -> bool:
        """Tells whether a commit is the first to have our config."""
        before = self.repo.tree(self.repo.first_parent(commit))
        return self.repo.tree(commit).is_file(CONFIG_PATH) and not before.is_file(CONFIG_PATH)

    def work_of(self, commit: str) -> "TaskWork":
        """Returns the work that a commit's ticks finish."""
        parent, author = self.repo.first_parent(commit), self.author(commit)
        project = self.project(commit)
        return TaskWork(self, self.ticks(commit), project, self.paths(commit), parent, author)

    def ticks_between(self, before: Project, after: Project, paths: Sequence[str]) -> list[Item]:
        """Returns the tasks that were ticked, by a box or an entry, as `after` has them."""
        files = list(filter(self.change.is_bookkeeping, paths))
        if any(map(is_tick, paths)):
            changes = finished_between(with_ticks(before), with_ticks(after))
        else:
            changes = finished_between(before, after, files) if files else []
        outline = after.load(Outline)
        places = {(found.item.path, found.item.address) for found in changes}
        items = (item for path in sorted(dict(places)) for item in outline.items_of_file(path))
        return [item for item in items if (item.path, item.address) in places]

    def as_now(self, items: Sequence[Item], project: Project) -> list[Item]:
        """Returns the tasks of another state as they are after the change, if they are there."""
        then, now = project.load(Outline), self.change.after.load(Outline)
        if then is now:
            return list(items)
        return [found for item in items if (found := now.follow_claim(then.anchor_of(item)))]

    def holds_tests(self, path: str) -> bool:
        return holds_only_tests(path, self.change.config)

    def _paths(self, commit: str) -> list[str]:
        """Returns the paths that a commit changed. A merge writes nothing of its own."""
        parents = self.repo.parents(commit)
        if len(parents) != 1:
            return []
        return list(self.repo.tree(parents[0]).differences(self.repo.tree(commit)))

    def _ticks(self, commit: str) -> list[Item]:
        paths = self.paths(commit)
        if not paths:
            return []
        return self.ticks_between(
            self.project(self.repo.parents(commit)[0]), self.project(commit), paths
        )


class TaskWork:
    """The work that some ticks finish: all that their author wrote since the tick before."""

    def __init__(
        self,
        history: TickHistory,
        ticks: Sequence[Item],
        project: Project,
        paths: Sequence[str],
        parent: str | None,
        author: str,
    ) -> None:
        """`project` has the ticks, and differs from `parent` in `paths`."""
        self._history = history
        self._ticks = ticks
        self._project = project
        self.start = parent  # The commit before the work.
        written = set(paths)
        for commit in islice(history.first_parents(parent), _MOST_IN_ONE_TASK):
            if not self._is_part_of_it(commit, author):
                break
            written.update(history.paths(commit))
            self.start = history.repo.first_parent(commit)
        self._written = sorted(filter(self._is_code, written))
        self.tests = list(filter(history.holds_tests, self._written))

    @cached_property
    def debtors(self) -> list[Item]:
        """Returns those of the tasks whose new tests may fail, as they are after the change."""
        history, outline = self._history, self._project.load(Outline)
        others = [path for path in self._written if path not in self.tests]
        is_rest_config = all(
            is_part_of_the_tests(path, history.change.config) and not path.endswith(".rs")
            for path in others
        )
        has_only_tests = bool(self.tests) and is_rest_config
        tasks = [
            tick
            for tick in (self._ticks if self._written else ())
            if writes_tests_first(tick, outline, history.holds_tests, has_only_tests)
        ]
        return history.as_now(tasks, self._project)

    def wrote(self, case: Case) -> bool:
        """Tells whether this work added or changed a test, or the file that does not load."""
        written, untouched = self._declared
        if case.file in self._written:
            return not case.name or (case.file, short_name(case.name)) not in untouched
        if case.file and self._project.tree.is_file(case.file):
            return False
        # Some runners name a package or a target, and not a file. Go adds a subtest's name.
        return not case.name or not written.isdisjoint(map(short_name, case.name.split("/")))

    @cached_property
    def _declared(self) -> tuple[set[str], set[tuple[str, str]]]:
        """Returns the names of the tests that were written, and the others with their files."""
        config = self._history.change.config
        sources = [path for path in self._written if is_test_source(path, config)]

        def tests_of(tree: Tree) -> set[tuple[str, str, str]]:
            return {(at, short_name(test.name), test.body) for at, test in tests_in(tree, sources)}

        before, after = tests_of(self._history.repo.tree(self.start)), tests_of(self._project.tree)
        written = {(path, name) for path, name, _ in after - before}
        return {name for _, name in written}, {(path, name) for path, name, _ in after} - written

    def _is_part_of_it(self, commit: str, author: str) -> bool:
        history = self._history
        if history.author(commit) != author or history.is_adoption(commit):
            return False
        is_planned = any(history.repo.tree(commit).is_file(tick.path) for tick in self._ticks)
        return is_planned and not history.ticks(commit)

    def _is_code(self, path: str) -> bool:
        change = self._history.change
        if change.is_bookkeeping(path):
            return False
        if self._history.holds_tests(path):
            return True
        return not is_prose(path) and not is_written_in_planning(path, change)
