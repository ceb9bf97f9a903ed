"""The files that git ignores, and which of them look like a tool's."""

import os
from collections.abc import Iterator, Sequence

from continuity_hooks.base import storage
from continuity_hooks.git.repository import Repository

# Dependencies, caches and builds. Any other ignored folder may hold notes or data.
_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv", ".tox", ".nox")
_CACHES = ("__pycache__", ".cache", ".gradle", ".turbo", ".DS_Store")
_BUILDS = ("build", "dist", "target", ".next", ".nuxt", "coverage", "htmlcov", ".coverage")
_MADE_BY_TOOLS = frozenset((*_DEPENDENCIES, *_CACHES, *_BUILDS))
_ENDINGS_BY_TOOLS = (".pyc", ".egg-info", ".tsbuildinfo")
_CACHE_TAG = "CACHEDIR.TAG"
_CACHE_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"
_ENVIRONMENT = "pyvenv.cfg"
_MARKERS = (_CACHE_TAG, _ENVIRONMENT)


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
    folders = _with_parents(top, path)
    return any(os.path.isfile(f"{folder}/{marker}") for folder in folders for marker in _MARKERS)


def _with_parents(top: str, path: str) -> list[str]:
    """Returns a path and its folders. Git lists a folder that ignores itself by its parts."""
    parts = path.split("/")
    return [os.path.join(top, *parts[:end]) for end in range(1, len(parts) + 1)]


def can_be_made_again(top: str, path: str) -> bool:
    """Tells whether an ignored path is a cache for certain: compiled Python, or tagged as one."""
    absolute = os.path.join(top, path)
    if os.path.basename(path) == "__pycache__" and os.path.isdir(absolute):
        return all(name.endswith(".pyc") for name in os.listdir(absolute))
    return any(map(_is_tagged_as_a_cache, _with_parents(top, path)))


def _is_tagged_as_a_cache(folder: str) -> bool:
    tag = os.path.join(folder, _CACHE_TAG)
    is_tagged = (storage.read_file(tag) or b"").startswith(_CACHE_SIGNATURE)
    # Some tools tag an environment too, in which people do mend a package.
    return is_tagged and not os.path.exists(os.path.join(folder, _ENVIRONMENT))


def is_untouched_since(top: str, path: str, nanoseconds: int) -> bool:
    """Tells whether nothing at or below a path was written, added or moved after some moment."""
    absolute = os.path.join(top, path)
    if os.lstat(absolute).st_ctime_ns > nanoseconds:
        return False
    if os.path.islink(absolute) or not os.path.isdir(absolute):
        return True
    return all(is_untouched_since(absolute, name, nanoseconds) for name in os.listdir(absolute))


def ignored_work(
    repo: Repository, places: Sequence[str], spares_tools: bool = True
) -> Iterator[str]:
    """Yields the ignored files at or below some paths, by default without those of tools.

    All paths are from the top, which is itself "".
    """
    for path in ignored_paths(repo) if places else ():
        if spares_tools and looks_made_by_a_tool(repo.top, path):
            continue
        if any(is_within(path, place) for place in places):
            starts = [path]
        else:
            starts = [place for place in places if is_within(place, path)]
        for start in starts:
            yield from _work_at(repo.top, start, spares_tools)


def _work_at(top: str, path: str, spares_tools: bool) -> Iterator[str]:
    absolute = os.path.join(top, path)
    if os.path.islink(absolute) or not os.path.isdir(absolute):
        yield path
    elif os.path.lexists(os.path.join(absolute, ".git")) or not os.access(absolute, os.R_OK):
        yield path  # No checkpoint can hold it, and whoever saves one says so.
    else:
        for name in sorted(os.listdir(absolute)):
            if not (spares_tools and looks_made_by_a_tool(absolute, name)):
                yield from _work_at(top, f"{path}/{name}", spares_tools)


def is_within(path: str, place: str) -> bool:
    """Tells whether a path is a place, or lies below it. Every path lies below ""."""
    return not place or f"{path}/".startswith(f"{place}/")
