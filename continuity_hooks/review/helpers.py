"""Tells the tests' helpers and data that lie among the source from the code itself.

To take code for a helper would hide its changes from a replay, so any doubt makes it code.
"""

import os
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from continuity_hooks.core.config import Config
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import is_part_of_the_tests, is_test_source

_MODULE = r"\.(?:py|[cm]?[jt]sx?)$"
_DATA = r"\.(?:jsonl?|ya?ml|csv|tsv|xml|txt|out)$"
_PROSE = r"(?i)\.(?:md|rst|adoc)$|(?:^|/)\.gitignore$"
_HELPERS_NAME = (
    r"(?:^|[/._-])(?:testing|test(?:[uU]tils?|[hH]elpers?|[dD]ata|[sS]upport)|fixtures?"
    r"|mocks?|fakes?|stubs?|matchers|assert(?:ion)?s|expected|golden)(?:[/._-]|[A-Z])"
)
_USES_A_RUNNER = (
    rb"(?m)^\s*(?:import|from) (?:pytest|unittest)\b|^def assert_|\bexpect\(.*\)\.to"
    rb"""|["'](?:vitest|chai|@jest/globals|@testing-library/[\w-]+)["']"""
)
_IMPORTS = rb"\b(?:import|require)\b"
_TEST_FILES = ("*test*", "*spec*")
_HELPER_FILES = ("*test*helper*", "*test*util*", "*test*support*")
_MOST_SEARCHED = 20  # To know who uses a file takes a search of the whole project.


def helpers_among(repo: Repository, commit: str, config: Config, paths: list[str]) -> list[str]:
    """Returns those of a commit's files that are helpers or data which only its tests use."""
    tree = repo.tree(commit)
    paths = list(filter(tree.is_file, paths))
    data = [path for path in paths if re.search(_DATA, path)]
    sources = {path: tree.read(path) or b"" for path in paths if re.search(_MODULE, path)}
    marked = [path for path in sources if _looks_like_a_helper(path, sources[path])]
    # With no such sign, a module must import nothing, and be used by no test directly.
    plain = [path for path in sources if not re.search(_IMPORTS, sources[path])]
    found = {
        path
        for path in _mentioned(repo, commit, plain, _HELPER_FILES)
        if all(map(_is_helper_file, _importing_tests(repo, commit, config, path) or [""]))
    }
    for path in _mentioned(repo, commit, [*marked, *data], _TEST_FILES):
        serves_only_tests = _is_test_data if path in data else _importing_tests
        if serves_only_tests(repo, commit, config, path):
            found.add(path)
    return sorted(found)


def _looks_like_a_helper(path: str, source: bytes) -> bool:
    return bool(re.search(_HELPERS_NAME, path) or re.search(_USES_A_RUNNER, source))


def _is_helper_file(path: str) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in _HELPER_FILES)


def _mentioned(repo: Repository, commit: str, paths: list[str], files: Sequence[str]) -> list[str]:
    """Returns the paths whose names are in some files. One search spares one for each path."""
    if not paths:
        return []
    names = "".join(f"{name}\n" for name in filter(None, map(_module_name, paths)))
    search = ("--no-literal-pathspecs", "grep", "-IFwoh", "--no-color", "--no-line-number", "-f-")
    said = repo.git.line(*search, commit, "--", *files, stdin=os.fsencode(names), allow=[1])
    found = set(said.split("\n"))
    return [path for path in paths if _module_name(path) in found][:_MOST_SEARCHED]


def _importing_tests(repo: Repository, commit: str, config: Config, path: str) -> set[str]:
    """Returns the tests' files that import a module. Empty if code does, or its own test."""
    name = _module_name(path)
    users = _files_with(repo, commit, rf"(import|require|from).*[^[:alnum:]_]{_as_a_word(name)}")
    users.discard(path)
    return users if _are_tests_of_other_things(users, name, config) else set()


def _is_test_data(repo: Repository, commit: str, config: Config, path: str) -> bool:
    folder, name = posixpath.split(path)
    users = _files_with(repo, commit, _as_a_word(name)) - {path}
    if not _are_tests_of_other_things(users, _module_name(path), config):
        return False
    if re.search(_HELPERS_NAME, path) or folder in map(posixpath.dirname, users):
        return True
    # The code may read all of a folder, or put the file's name together.
    words = filter(None, (posixpath.basename(folder), posixpath.splitext(name)[0]))
    readers = _files_with(repo, commit, rf"[\"'`/]({'|'.join(map(_as_a_word, words))})") - {path}
    return all(is_part_of_the_tests(reader, config) for reader in readers)


def _are_tests_of_other_things(users: set[str], name: str, config: Config) -> bool:
    """Tells whether a file's users are all tests, and none of them is named after it."""
    if any(_is_test_of(name, user) for user in users):
        return False
    return bool(users) and all(
        is_test_source(user, config) or posixpath.basename(user) == "conftest.py" for user in users
    )


def _module_name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index") else name


def _is_test_of(name: str, test: str) -> bool:
    own = re.escape(name)
    return bool(re.search(rf"(?:^|/)(?:test_{own}\.|{own}[._](?:test|spec)\.)", test))


def _as_a_word(text: str) -> str:
    """Returns a POSIX pattern for some text, and the end of the word."""
    return re.sub(r"([][.*+?^$(){}|\\])", r"\\\1", text) + "([^[:alnum:]_]|$)"


def _files_with(repo: Repository, commit: str, pattern: str) -> set[str]:
    """Returns the project's files in a commit, other than prose, that match a POSIX pattern."""
    options = ("-IElz", "--no-full-name", "--no-color", "--no-recurse-submodules")
    found = repo.git.fields("grep", *options, "-e", pattern, commit, "--", allow=(1,))
    return {row.partition(":")[2] for row in found if not re.search(_PROSE, row)}
