"""Path patterns. Only `*` and `**` are special, and a folder covers all that is below it."""

from collections.abc import Callable, Iterable
from functools import cache


def normalise(text: str) -> str | None:
    """The pattern from the repository's root, or None if it is empty or leaves the repository."""
    names = [name for name in text.split("/") if name not in ("", ".")]
    if not text or ".." in names:
        return None
    if not names:
        return "**"
    pattern = "/".join(names)
    if text.endswith("/"):
        return pattern + "/"
    return pattern


def covers(pattern: str, path: str) -> bool:
    if "*" not in pattern:
        return f"{path}/".startswith(pattern.rstrip("/") + "/")
    names = path.split("/")
    reached = {0}  # How many of the path's names the globs so far can stand for.
    for glob in _globs(pattern):
        if glob == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached.discard(len(names))
            reached = {at + 1 for at in reached if _name_matches(glob, names[at])}
        if not reached:
            return False
    return True


def within(inner: str, outer: str) -> bool:
    """Whether `outer` covers everything that `inner` does."""
    globs = _globs(inner)
    shallowest = "/".join(glob for glob in globs if glob != "**") or "*"
    deeper_than_outer = "/".join(["*"] * (outer.count("/") + 2))
    deepest = "/".join(globs).replace("**", deeper_than_outer)
    return covers(outer, shallowest) and covers(outer, deepest)


def overlap(first: str, second: str, is_folder: Callable[[str], bool]) -> bool:
    """Whether one path can be covered by both.

    A pattern reaches below its last name only if that can be a folder. Otherwise `src/*.ts` and
    `src/**/*.css` would collide on `src/a.ts/b.css`.
    """
    if "*" not in first and "*" not in second:
        return covers(first, second) or covers(second, first)
    if not _one_starts_the_other(_fixed_start(first), _fixed_start(second)):
        return False
    if _globs_overlap(_reach(first, is_folder), _reach(second, is_folder)):
        return True
    # Whatever its name looks like, a folder that the other pattern spells out is one.
    return _covers_a_named_folder(first, second) or _covers_a_named_folder(second, first)


def folders_among(paths: Iterable[str], folder: str) -> set[str]:
    """The folders directly in a folder that some files lie in."""
    prefix = f"{folder}/"
    folders = set()
    for path in paths:
        if not path.startswith(prefix):
            continue
        name, slash, _ = path.removeprefix(prefix).partition("/")
        if slash:
            folders.add(prefix + name)
    return folders


class PathSet:
    """Many patterns, sorted so that the common kinds cost a set lookup for each path."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._prefixes: tuple[str, ...] = ()  # Such as `src/api`.
        self._names: set[str] = set()  # Such as `**/Makefile`.
        self._name_globs: list[str] = []  # Such as `**/*.lock`.
        self._others: list[tuple[str, str]] = []  # Each after its fixed start.
        for pattern in patterns:
            self._add(pattern)

    def __contains__(self, path: str) -> bool:
        if f"{path}/".startswith(self._prefixes):
            return True
        names = path.split("/")
        if not self._names.isdisjoint(names):
            return True
        for glob in self._name_globs:
            for name in names:
                if _name_matches(glob, name):
                    return True
        for start, pattern in self._others:
            if path.startswith(start) and covers(pattern, path):
                return True
        return False

    def _add(self, pattern: str) -> None:
        name = pattern.removeprefix("**/")
        is_name_at_any_depth = name != pattern and "/" not in name and "**" not in name
        if "*" not in pattern:
            self._prefixes += (pattern.rstrip("/") + "/",)
        elif not is_name_at_any_depth:
            self._others.append((_fixed_start(pattern), pattern))
        elif "*" in name:
            self._name_globs.append(name)
        else:
            self._names.add(name)


@cache
def path_set(patterns: tuple[str, ...]) -> PathSet:
    return PathSet(patterns)


def _fixed_start(pattern: str) -> str:
    """What every path that the pattern covers starts with."""
    start, _, _ = pattern.partition("*")
    return start.rstrip("/")


def _one_starts_the_other(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


def _covers_a_named_folder(pattern: str, other: str) -> bool:
    start, _, _ = other.partition("*")
    folder, _, _ = start.rpartition("/")
    return bool(folder) and covers(pattern, folder)


def _globs(pattern: str) -> list[str]:
    """One for each name in the pattern."""
    globs = []
    for name in pattern.rstrip("/").split("/"):
        if name.startswith("**") and name != "**":
            # People write `src/**.ts` for `src/**/*.ts`.
            globs += ["**", "*" + name.lstrip("*")]
        else:
            globs.append(name)
    return globs


def _reach(pattern: str, is_folder: Callable[[str], bool]) -> list[str]:
    """The pattern's globs, and all that is below it if it is a folder."""
    globs = _globs(pattern)
    if is_folder(pattern):
        globs.append("**")
    return globs


def _globs_overlap(first: list[str], second: list[str]) -> bool:
    """Searches for a way to use up both lists on the names of one path."""
    goal = (len(first), len(second))
    seen = set()
    pending = [(0, 0)]
    while pending:
        position = pending.pop()
        if position == goal:
            return True
        if position not in seen:
            seen.add(position)
            pending += _next_positions(first, second, *position)
    return False


def _next_positions(
    first: list[str], second: list[str], in_first: int, in_second: int
) -> list[tuple[int, int]]:
    ours = first[in_first] if in_first < len(first) else None
    theirs = second[in_second] if in_second < len(second) else None
    positions = []
    if "**" in (ours, theirs):
        # A `**` either ends here, or takes in the other's name.
        if ours is not None:
            positions.append((in_first + 1, in_second))
        if theirs is not None:
            positions.append((in_first, in_second + 1))
    elif ours is not None and theirs is not None and _names_overlap(ours, theirs):
        positions.append((in_first + 1, in_second + 1))
    return positions


def _name_matches(glob: str, name: str) -> bool:
    if "*" not in glob:
        return glob == name
    head, *middle, tail = glob.split("*")
    at = len(head)
    end = len(name) - len(tail)
    if at > end or not name.startswith(head) or not name.endswith(tail):
        return False
    for piece in middle:
        at = name.find(piece, at, end)
        if at < 0:
            return False
        at += len(piece)
    return True


def _names_overlap(first: str, second: str) -> bool:
    if "*" not in first:
        return _name_matches(second, first)
    if "*" not in second:
        return _name_matches(first, second)
    # Whatever lies between the stars of one fits into a star of the other.
    our_head, *_, our_tail = first.split("*")
    their_head, *_, their_tail = second.split("*")
    if not _one_starts_the_other(our_head, their_head):
        return False
    return our_tail.endswith(their_tail) or their_tail.endswith(our_tail)
