"""Splits a change into the tests' side and the code, and makes the trees that mix old and new."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from continuity_hooks.base.patterns import PathSet, path_set
from continuity_hooks.context.content import Content
from continuity_hooks.context.suite_changes import SuiteChanges
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import is_part_of_the_tests
from continuity_hooks.protocols.snapshot.scripts import test_scripts
from continuity_hooks.review.scope import Work

_HELPERS = PathSet(
    (
        *("**/{__snapshots__,__mocks__,__fixtures__,__test__,testdata,e2e}/", "spec/", "fixtures/"),
        *("**/*.{snap,ambr,golden}", "**/*.approved.*", "**/sitecustomize.py"),
        *("**/{setupTests,setup-tests,test-setup,testSetup,jest-setup,vitest-setup}.*",),
        *("**/{test-utils,test_utils,testUtils,test-helpers,test_helpers,testHelpers}/",),
    )
)
_RUNNER_CONFIGS = r"package\.json|(?:jest|vitest|vite)\.config\..*"
_SET_UP_FILES = r"(?:setupFiles\w*|globalSetup|globalTeardown)\W*?:\s*(\[[^\]]*\]|[^,\n]*)"
_MANIFEST = (
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Cargo\.toml|go\.mod|pom\.xml"
    r"|build\.gradle(?:\.kts)?|Gemfile|composer\.json)$"
)
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kt|cs|swift|exs?|c|cc|cpp|h|sh)$"
_DATA = r"\.(?:json|ya?ml|toml|csv|tsv|xml|sql|html|j2)$"
# A tool reads these, so spoiling one says nothing of where the tests find the code.
_TOOLING = r"(?:^|/)(?:\.|docs?/|tsconfig|build\.rs$)|[.-]lock\b|\.config\.|\.d\.ts$"
# These still pass a linter or a compiler that runs before the tests.
_FAILS_ON_LOAD = {
    r"\.py$": b'\n\nraise RuntimeError("continuity")\n',
    r"\.[cm]?[jt]sx?$": b'throw new Error("continuity");\n',
}
_NO_SYNTAX = b')]} " spoiled on purpose\n'


class Sides:
    """The changed content between a base and some work."""

    def __init__(
        self,
        base: GitTree,
        work: Work,
        config: Config,
        helpers_among: Callable[[list[str]], list[str]] | None = None,
    ) -> None:
        """`helpers_among` picks those files among the source that serve only the tests."""
        self.base = base
        self.work = work
        self.config = config
        self._has_manifest = cache(self._read_has_manifest)
        self.suite = SuiteChanges([base], work.tree, config, work.files)
        content = Content(config)
        changed = [path for path in self.suite.edited if path in content and path != CONFIG_PATH]
        self.tests = list(filter(self._is_of_the_tests, changed))
        others = sorted(set(changed).difference(self.tests))
        if helpers_among:
            self.tests += helpers_among(others)
        self.code = sorted(set(others).difference(self.tests))

    @property
    def old_tests_on_new_code(self) -> GitTree:
        return self._with_old(self.tests)

    @property
    def new_tests_on_old_code(self) -> GitTree:
        return self._with_old(self.code)

    @property
    def helpers(self) -> list[str]:
        """Returns the changed files on the tests' side that hold no tests, such as snapshots."""
        holders = {path for path, _ in (*self.suite.before, *self.suite.after)}
        return [path for path in self.tests if path not in holders]

    @property
    def sources(self) -> list[str]:
        """Returns the changed code files that are in a programming language."""
        return [path for path in self.code if re.search(_SOURCE, path)]

    @property
    def only_adds_tests(self) -> bool:
        """Tells whether all that has changed on the tests' side is new files of tests."""
        return not self.helpers and not any(map(self.base.is_file, self.tests))

    @property
    def manifests(self) -> list[str]:
        """Returns the changed files that both configure the tests and describe the code."""
        return [path for path in self.tests if re.search(_MANIFEST, path)]

    @property
    def with_tests_inside(self) -> list[str]:
        """Returns the changed code files whose own tests changed too. Those cannot be replayed."""
        differing = set(self.suite.before) ^ set(self.suite.after)
        return sorted({path for path, _ in differing}.intersection(self.code))

    def packages(self) -> list[list[str]]:
        """Returns the changed source files of each package, or the data if no source changed."""
        files = [path for path in self.code if self.work.tree.is_file(path)]
        files = [path for path in files if not re.search(f"{_TOOLING}|{_MANIFEST}", path)]
        sources = [path for path in files if re.search(_SOURCE, path)]
        packages = defaultdict(list)
        for path in sources or [path for path in files if re.search(_DATA, path)]:
            packages[self._package_of(path)].append(path)
        return list(packages.values())

    def spoiled(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Returns content for these files that no test can load."""
        return {path: _spoiled(self.work.files, path) for path in paths}

    def _with_old(self, paths: list[str]) -> GitTree:
        return self.work.tree.with_changes({path: self.base.file_entry(path) for path in paths})

    def _is_of_the_tests(self, path: str) -> bool:
        if path.endswith(".rs"):  # Any of them may hold tests, beside its code.
            return path in path_set(self.config.test_patterns)
        if is_part_of_the_tests(path, self.config) or path in _HELPERS:
            return True
        return not self._named_by_the_runner.isdisjoint((path, posixpath.splitext(path)[0]))

    @cached_property
    def _named_by_the_runner(self) -> set[str]:
        """Returns the scripts that the command runs, and the set-up files that a config names."""
        named = set()
        folders = {folder for path in self.suite.edited for folder in _folders_above(path)}
        for tree in (self.base, self.work.files):
            named |= test_scripts(Project(tree, self.config.layout))
            for path in (path for folder in folders for path in tree.files(folder)):
                if re.fullmatch(_RUNNER_CONFIGS, posixpath.basename(path)):
                    named.update(_set_up_files(tree, path))
        return named

    def _read_has_manifest(self, folder: str) -> bool:
        return any(re.search(_MANIFEST, path) for path in self.work.tree.files(folder))

    def _package_of(self, path: str) -> str:
        for folder in _folders_above(path):
            if self._has_manifest(folder):
                return folder
        return ""


def _folders_above(path: str) -> Iterable[str]:
    while path:
        path = posixpath.dirname(path)
        yield path


def _set_up_files(tree: Tree, config: str) -> Iterable[str]:
    text = (tree.read(config) or b"").decode(errors="replace")
    for value in re.findall(_SET_UP_FILES, text):
        for name in re.findall(r"""["'`](?:<rootDir>/)?([^"'`]+)["'`]""", value):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(config), name))


def _spoiled(files: Tree, path: str) -> bytes:
    for kind, ending in _FAILS_ON_LOAD.items():
        if re.search(kind, path):
            return (files.read(path) or b"").rstrip() + b"\n" + ending
    return _NO_SYNTAX
