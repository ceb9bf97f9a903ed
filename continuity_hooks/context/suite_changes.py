"""What happened to a project's tests between two trees, as far as their files tell."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Tree
from continuity_hooks.core.run_comparison import Circumstances, compare_runs, short_name
from continuity_hooks.core.runs import FAILED, PASSED, SKIPPED, Case, Run
from continuity_hooks.formats.suites import MARK_WORDS, READERS
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import is_part_of_the_tests, is_test_source
from continuity_hooks.protocols.snapshot.suite_sources import Located, tests_in

# A file of any other kind may be some runner's config.
_OTHER_CODE = ("c", "h", "cc", "cpp", "cs", "java", "kt", "php", "rb", "swift")
_CODE_AND_PROSE = {*READERS, *_OTHER_CODE, "css", "html", "svg", "png", "md", "rst"}
# Code that a test script or a runner's config may call.
_TOOLING = (
    r"(?i)^(scripts?|tools?|ci|config)/|[./]conf(ig)?\.[cm]?[jt]s$"
    r"|(^|/)((jest|vitest|karma|mocha)[.-]|(grunt|gulp|mage)file\.)[^/]*$|^(tasks|setup|manage)\.py$"
)
_RULE_THEIR_FOLDER_ONLY = ("package.json", "conftest.py")


class SuiteChanges:
    """Compares a tree with the trees that it comes from, of which a merge has several."""

    def __init__(
        self, bases: Sequence[GitTree], tree: GitTree, config: Config, files: Tree | None = None
    ) -> None:
        """Finds the edited paths. `files` is where to read files that git has not stored."""
        self._bases = bases
        self._tree = files or tree
        self._config = config
        paths = {path for base in bases for path in base.differences(tree)}
        self.edited = sorted(path for path in paths if path not in config.layout.bookkeeping)
        self._sources = dict.fromkeys(path for path in self.edited if is_test_source(path, config))

    @cached_property
    def before(self) -> list[Located]:
        found = (one for base in self._bases for one in _whole_tests(base, self._sources))
        return list(dict.fromkeys(found))

    @cached_property
    def after(self) -> list[Located]:
        return _whole_tests(self._tree, self._sources)

    @cached_property
    def configs(self) -> list[str]:
        """Returns the edited files that may decide whether the tests of other files run."""
        # Cargo names a test's target and not its file, so any Rust file may hold any test.
        holders = {path for path, _ in (*self.before, *self.after) if not path.endswith(".rs")}
        # In Go, that function runs all the tests of its package.
        mains = {one for one in self.after if one.test.name == "TestMain"}.difference(self.before)
        holders -= {one.path for one in mains}
        return [path for path in self.edited if path not in holders and self._may_steer(path)]

    def circumstances(self, seen_failing: frozenset[str] = frozenset()) -> Circumstances:
        return Circumstances(
            edited=frozenset(self.edited),
            removed=frozenset(path for path in self.edited if not self._tree.is_file(path)),
            suites=frozenset(one.path for one in self.after),
            reconfigured=tuple(set(map(_reach_of, self.configs))),
            bodies_before=_bodies(self.before),
            bodies_after=_bodies(self.after),
            seen_failing=seen_failing,
        )

    def undeclared(self) -> Sequence[Case]:
        """Returns the tests that the source had, and no longer has under any name."""
        before, after = (
            Run(0, tests=tuple(map(_as_case, side))) for side in (self.before, self.after)
        )
        gone = compare_runs(before, after, self.circumstances()).gone
        return [case for case in gone if case.outcome != SKIPPED]

    def adds_words_that_skip(self) -> bool:
        def words_in(tree: Tree) -> int:
            return sum(
                len(re.findall(MARK_WORDS, tree.read(path) or b"")) for path in self._sources
            )

        return words_in(self._tree) > max(map(words_in, self._bases), default=0)

    def file_of(self, case: Case) -> str:
        """Returns the file that a loss is reported at: the edited one that declared it, if any."""
        if case.file in self._sources:
            return case.file
        return self._files_by_name.get(short_name(case.name)) or case.file or self._likely_cause

    def estimated_base(self, run: Run, older: Run, by_others: Circumstances) -> Run:
        """Returns what a base that never ran here would most likely have given.

        `older` is a run from before that base, and holds for the tests that `by_others` left alone.
        Of the other tests, the base had those that its source declares.
        """
        tests = [case for case in older.tests or () if not by_others.touches(case)]
        labels = {case.label for case in tests}
        new_names = _bodies(self.after).keys() - _bodies(self.before).keys()
        edited = {"", *self._sources}
        for case in run.tests or ():
            is_new = case.file in edited and short_name(case.name) in new_names
            if by_others.touches(case) and case.label not in labels and not is_new:
                tests.append(case._replace(outcome=PASSED) if case.outcome == FAILED else case)
        present = _bodies(self.after).keys() | {short_name(case.name) for case in tests}
        for case in map(_as_case, self._in_every_base()):
            if by_others.touches(case) and short_name(case.name) not in present:
                tests.append(case)
        return Run(0, tests=tuple(tests), broken_files=older.broken_files)

    def _in_every_base(self) -> list[Located]:
        """Returns the declared tests that no side of a merge has removed or switched off."""
        sides = [set(map(_as_case, _whole_tests(base, self._sources))) for base in self._bases]
        shared = {_as_case(one): one for one in self.before}
        return [one for case, one in shared.items() if all(case in side for side in sides)]

    @cached_property
    def _files_by_name(self) -> dict[str, str]:
        return {short_name(test.name): path for path, test in self.before}

    @cached_property
    def _likely_cause(self) -> str:
        on_the_tests_side = [p for p in self.edited if is_part_of_the_tests(p, self._config)]
        return next(iter(on_the_tests_side or self.configs or self.edited), "")

    def _may_steer(self, path: str) -> bool:
        is_known = is_part_of_the_tests(path, self._config) or bool(re.search(_TOOLING, path))
        return is_known or path.rpartition(".")[2] not in _CODE_AND_PROSE


def _whole_tests(tree: Tree, paths: Iterable[str]) -> list[Located]:
    """Returns the tests without the rows of their tables, which have no body."""
    return [
        one for one in tests_in(tree, paths) if one.test.body or not one.test.name.endswith("]")
    ]


def _bodies(tests: Iterable[Located]) -> dict[str, str]:
    return {short_name(test.name): test.body for _, test in tests}


def _as_case(one: Located) -> Case:
    return Case(one.path, one.test.title, "", SKIPPED if one.test.mark else PASSED)


def _reach_of(config: str) -> str:
    """Returns the prefix of the test files that a config or a helper can affect."""
    folder, slash, name = config.rpartition("/")
    return folder + slash if name in _RULE_THEIR_FOLDER_ONLY else ""
