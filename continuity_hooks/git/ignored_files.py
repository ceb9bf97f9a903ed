"""The files that git ignores, and which of them look like a tool's."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence

from continuity_hooks.base import storage
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.git.repository import Repository

# Dependencies, caches and builds. Any other ignored folder may hold notes or data.
_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv", ".tox", ".nox")
_CACHES = ("__pycache__", ".cache", ".gradle", ".turbo", ".DS_Store")
_BUILDS = ("build", "dist", "target", ".next", ".nuxt", "coverage", "htmlcov", ".coverage")
_MADE_BY_TOOLS = frozenset((*_DEPENDENCIES, *_CACHES, *_BUILDS))
_ENDINGS_BY_TOOLS = (".pyc", ".egg-info", ".tsbuildinfo")
_PLAIN_WORDS = ("build", "dist", "target", "vendor", "coverage")  # People use these names too.
_BY_HAND = r"(?i)^\.env|(?<!^CMakeCache)\.(?:md|txt|rst|sh|sql|patch)$"
_CACHE_TAG = "CACHEDIR.TAG"
_CACHE_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"
_ENVIRONMENT = "pyvenv.cfg"
_MARKERS = (_CACHE_TAG, _ENVIRONMENT)


def ignored_paths(repo: Repository) -> list[str]:
    """Returns the ignored paths, from the top. A folder that is ignored whole is one path."""
    options = ("-z", "--no-renames", "-unormal", "--ignored=matching", "--ignore-submodules=all")
    rows = repo.whole.git.fields("status", "--porcelain=v1", *options)
    return [row.removeprefix("!! ").rstrip("/") for row in rows if row.startswith("!! ")]


def ignored_among(repo: Repository, places: Sequence[str]) -> list[str]:
    """Returns the ignored files at or below some paths. All paths are from the project's root."""
    options = ("-z", "--others", "--ignored", "--exclude-standard")
    return repo.git.fields("ls-files", *options, "--", *places)


def unignored_files(repo: Repository) -> list[str]:
    """Returns the project's tracked and untracked files, from its root."""
    return repo.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")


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

    Those nearest the top come first, so that no large folder hides them from a caller that stops
    early. All paths are from the top, which is itself "".
    """
    top = repo.top
    pending: deque[str] = deque()
    for path in ignored_paths(repo) if places else ():
        is_aimed_at = any(is_at_or_below(path, place) for place in places)
        starts = (
            [path] if is_aimed_at else [place for place in places if is_at_or_below(place, path)]
        )
        if not (spares_tools and looks_made_by_a_tool(top, path)):
            pending += starts
        elif is_aimed_at:
            pending += _notes_in(top, path)
        else:  # Whoever names one file in a tool's folder may have written it.
            pending += [start for start in starts if os.path.isfile(f"{top}/{start}")]
    while pending:
        path = pending.popleft()
        if not _can_be_entered(f"{top}/{path}"):
            yield path  # If it is a folder, no checkpoint can hold it, and whoever saves says so.
            continue
        for name in sorted(os.listdir(f"{top}/{path}")):
            if spares_tools and looks_made_by_a_tool(f"{top}/{path}", name):
                pending += _notes_in(top, f"{path}/{name}")
            else:
                pending.append(f"{path}/{name}")


def _can_be_entered(absolute: str) -> bool:
    if os.path.islink(absolute) or not os.path.isdir(absolute):
        return False
    return os.access(absolute, os.R_OK) and not os.path.lexists(f"{absolute}/.git")


def _notes_in(top: str, path: str) -> list[str]:
    """Returns what people write by hand, at or directly in a path that is named as a build."""
    absolute = f"{top}/{path}"
    if os.path.basename(path) not in _PLAIN_WORDS:
        return []
    if not _can_be_entered(absolute):
        return [path] if os.path.isfile(absolute) and os.path.getsize(absolute) < 2**16 else []
    return [f"{path}/{name}" for name in sorted(os.listdir(absolute)) if re.search(_BY_HAND, name)]
