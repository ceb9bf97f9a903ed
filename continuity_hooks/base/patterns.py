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
    return "/".join(names) + ("/" if text.endswith("/") else "")


def covers(pattern: str, path: str) -> bool:
    if "*" not in pattern:
        return f"{path}/".startswith(pattern.rstrip("/") + "/")
    names = path.split("/")
    reached = {0}
    for glob in _globs(pattern):
        if glob == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(names) and _name_matches(glob, names[at])
            }
        if not reached:
            return False
    return True


def within(inner: str, outer: str) -> bool:
    """Whether `outer` covers everything that `inner` does."""
    globs = _globs(inner)
    shallowest = "/".join(glob for glob in globs if glob != "**") or "*"
    deepest = "/".join(globs).replace("**", "*/" * outer.count("/") + "*/*")
    return covers(outer, shallowest) and covers(outer, deepest)


def overlap(first: str, second: str, is_folder: Callable[[str], bool]) -> bool:
    """Whether one path can be covered by both.

    A pattern reaches below its last name only if that can be a folder. Otherwise `src/*.ts` and
    `src/**/*.css` would collide on `src/a.ts/b.css`.
    """
    if "*" not in first and "*" not in second:
        return covers(first, second) or covers(second, first)
    starts = sorted((pattern.partition("*")[0].rstrip("/") for pattern in (first, second)), key=len)
    if not starts[1].startswith(starts[0]):
        return False
    ours, theirs = ([*_globs(p), *(["**"] if is_folder(p) else [])] for p in (first, second))
    seen = set()
    pending = [(0, 0)]
    while pending:
        i, j = position = pending.pop()
        if position in seen:
            continue
        seen.add(position)
        left, right = ours[i : i + 1], theirs[j : j + 1]
        if not left and not right:
            return True
        if left == ["**"] or right == ["**"]:
            pending += [(i + len(left), j), (i, j + len(right))]
        elif left and right and _names_overlap(left[0], right[0]):
            pending.append((i + 1, j + 1))
    # Whatever its name looks like, a folder that the other pattern spells out is one.
    return _covers_a_named_folder(first, second) or _covers_a_named_folder(second, first)


def folders_among(paths: Iterable[str], folder: str) -> set[str]:
    """The folders directly in a folder that some files lie in."""
    below = (path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/"))
    return {f"{folder}/{rest.partition('/')[0]}" for rest in below if "/" in rest}


class PathSet:
    """Many patterns, sorted so that the common kinds cost a set lookup for each path."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._prefixes: tuple[str, ...] = ()
        self._names: set[str] = set()
        self._name_globs: list[str] = []
        self._others: list[tuple[str, str]] = []
        for pattern in patterns:
            name = pattern.removeprefix("**/")
            if "*" not in pattern:
                self._prefixes += (pattern.rstrip("/") + "/",)
            elif name == pattern or "/" in name or "**" in name:
                self._others.append((pattern.partition("*")[0].rstrip("/"), pattern))
            elif "*" in name:
                self._name_globs.append(name)
            else:
                self._names.add(name)

    def __contains__(self, path: str) -> bool:
        names = path.split("/")
        return (
            f"{path}/".startswith(self._prefixes)
            or not self._names.isdisjoint(names)
            or any(_name_matches(glob, name) for glob in self._name_globs for name in names)
            or any(
                path.startswith(start) and covers(pattern, path) for start, pattern in self._others
            )
        )


@cache
def path_set(patterns: tuple[str, ...]) -> PathSet:
    return PathSet(patterns)


def _covers_a_named_folder(pattern: str, other: str) -> bool:
    folder = other.partition("*")[0].rpartition("/")[0]
    return bool(folder) and covers(pattern, folder)


def _globs(pattern: str) -> list[str]:
    globs: list[str] = []
    for name in pattern.rstrip("/").split("/"):
        # People write `src/**.ts` for `src/**/*.ts`.
        globs += (
            ["**", "*" + name.lstrip("*")] if name.startswith("**") and name != "**" else [name]
        )
    return globs


def _name_matches(glob: str, name: str) -> bool:
    if "*" not in glob:
        return glob == name
    head, *middle, tail = glob.split("*")
    at, end = len(head), len(name) - len(tail)
    if at > end or not name.startswith(head) or not name.endswith(tail):
        return False
    for piece in middle:
        at = name.find(piece, at, end)
        if at < 0:
            return False
        at += len(piece)
    return True


def _names_overlap(first: str, second: str) -> bool:
    if "*" not in first or "*" not in second:
        return _name_matches(first, second) if "*" in first else _name_matches(second, first)
    heads = sorted((glob.partition("*")[0] for glob in (first, second)), key=len)
    tails = sorted((glob.rpartition("*")[2] for glob in (first, second)), key=len)
    return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])
