"""The files that git ignores, and which of them look like a tool's."""

import os
from collections.abc import Iterator, Sequence

from continuity_hooks.git.repository import Repository

# Dependencies, caches and builds. Any other ignored folder may hold notes or data.
_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv", ".tox", ".nox")
_CACHES = ("__pycache__", ".cache", ".gradle", ".turbo", ".DS_Store")
_BUILDS = ("build", "dist", "target", ".next", ".nuxt", "coverage", "htmlcov", ".coverage")
_MADE_BY_TOOLS = frozenset((*_DEPENDENCIES, *_CACHES, *_BUILDS))
_ENDINGS_BY_TOOLS = (".pyc", ".egg-info", ".tsbuildinfo")
_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def ignored_paths(repo: Repository) -> list[str]:
    """Returns the ignored paths, from the top. A folder that is ignored whole is one path."""
    options = ("-z", "--no-renames", "-unormal", "--ignored=matching", "--ignore-submodules=all")
    rows = repo.whole.git.fields("status", "--porcelain=v1", *options)
    return [row.removeprefix("!! ").rstrip("/") for row in rows if row.startswith("!! ")]


def looks_made_by_a_tool(top: str, path: str) -> bool:
    """Guesses, by an ignored path's own name or a marker in it, that it is nobody's work."""
    name = os.path.basename(path)
    if name in _MADE_BY_TOOLS or name.endswith(_ENDINGS_BY_TOOLS):
        return True
    return any(os.path.isfile(os.path.join(top, path, marker)) for marker in _MARKERS)


def ignored_work(repo: Repository, places: Sequence[str]) -> Iterator[str]:
    """Yields the ignored files at or below some paths, except those that look like a tool's.

    All paths are from the top, which is itself "".
    """
    for path in ignored_paths(repo) if places else ():
        if looks_made_by_a_tool(repo.top, path):
            continue
        if any(is_within(path, place) for place in places):
            starts = [path]
        else:
            starts = [place for place in places if is_within(place, path)]
        for start in starts:
            yield from _work_at(repo.top, start)


def _work_at(top: str, path: str) -> Iterator[str]:
    absolute = os.path.join(top, path)
    if os.path.islink(absolute) or not os.path.isdir(absolute):
        yield path
    elif os.path.lexists(os.path.join(absolute, ".git")) or not os.access(absolute, os.R_OK):
        yield path  # No checkpoint can hold it, and whoever saves one says so.
    else:
        for name in sorted(os.listdir(absolute)):
            if not looks_made_by_a_tool(absolute, name):
                yield from _work_at(top, f"{path}/{name}")


def is_within(path: str, place: str) -> bool:
    """Tells whether a path is a place, or lies below it. Every path lies below ""."""
    return not place or f"{path}/".startswith(f"{place}/")
