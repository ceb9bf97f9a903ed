"""Finds the ignored files that may have been built from code which a commit leaves out.

A copy of the commit must not hold them, or its tests would pass on that code all the same.
"""

import filecmp
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from continuity_hooks.core.config import Config
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference
from continuity_hooks.protocols.snapshot import is_part_of_the_tests

_SOURCE = (
    r"\.(?:pyx?|[cm]?[jt]sx?|vue|svelte|astro|go|rs|rb|php|java|kts?|scala|groovy|clj|[cf]s|swift"
    r"|[ch](?:c|h|pp|xx)?|mm?|zig|dart|hs|mli?|sh|proto)$"
)
_BUILT = r"\.(?:py|[cm]?[jt]s|tsbuildinfo|class|jar|o|a|so|dylib|dll|wasm|node)$"
_INSTALLED = r"/(?:node_modules|site-packages|vendor|\.yarn|\.?venv[^/]*|\.tox|\.nox)/"


class LaterBuilds:
    """The set of those files, by their absolute paths."""

    def __init__(self, repo: Repository, config: Config, differences: Sequence[Difference]) -> None:
        code = [
            difference
            for difference in differences
            if re.search(_SOURCE, difference.path)
            and not is_part_of_the_tests(difference.path, config)
        ]
        self._top = repo.top
        self._by_ending = {_ending(path): path for path in (f"{repo.root}/{d.path}" for d in code)}
        # A stray script beside the project's folders goes into no build.
        inputs = [f"{repo.root}/{one.path}" for one in code if one.tracked or "/" in one.path]
        self._first_edit = min(map(_time_of_edit, inputs), default=None)

    def __contains__(self, path: object) -> bool:
        assert isinstance(path, str)
        with suppress(OSError):
            return self._is_installed_copy(path) or self._was_built_since(path)
        return False

    def _is_installed_copy(self, path: str) -> bool:
        """Tells whether a file is a copy of such code, as `pip install .` makes one."""
        source = self._by_ending.get(_ending(path))
        return bool(source and not os.path.islink(path) and filecmp.cmp(source, path, False))

    def _was_built_since(self, path: str) -> bool:
        if self._first_edit is None or not path.startswith(f"{self._top}/"):
            return False
        if re.search(_INSTALLED, path.removeprefix(self._top)) or os.path.islink(path):
            return False
        is_built = re.search(_BUILT, path) or _is_compiled_program(path)
        return bool(is_built) and os.stat(path).st_mtime_ns >= self._first_edit


def _ending(path: str) -> str:
    """Returns a file's name. For that of a package's entry, it includes the package."""
    folder, name = os.path.split(path)
    is_entry = name.startswith(("__init__.", "index."))
    return f"{os.path.basename(folder)}/{name}" if is_entry else name


def _time_of_edit(path: str) -> int:
    """Returns when a file was written, or for one that is gone, when its folder was."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime_ns


def _is_compiled_program(path: str) -> bool:
    is_of_an_environment = os.path.exists(f"{os.path.dirname(path)}/../pyvenv.cfg")
    if is_of_an_environment or not os.access(path, os.X_OK):
        return False
    with open(path, "rb") as file:
        return b"\0" in file.read(64)
