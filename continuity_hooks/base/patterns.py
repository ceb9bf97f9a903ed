"""Path patterns. Only `*`, `**` and `{a,b}` are special, and a folder covers all that is below it.

A file may have braces in its name, so such a pattern also stands for itself as it is written.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product

from continuity_hooks.base.light_typing import Generic, TypeVar

T = TypeVar("T")
MAX_ALTERNATIVES = 256  # That the braces of one pattern may stand for.
_MOST_TRIED_IN_TURN = 8  # Of the patterns with one fixed start. More are filed by their ends.
_LONGEST_END = 64  # Characters. Each tail of an end is filed, which costs its length squared.


def normalise(text: str) -> str | None:
    """Returns a pattern in its plain form, from the repository's root.

    Returns None if it leaves the repository or expands too far, and `fault` then says which.
    """
    if "{" in text and _expansion(text) is None:
        return None
    return _from_root(text)


def fault(text: str) -> str:
    """Returns the words that say why `normalise` refuses a pattern."""
    if _spelled_out(text) is None:
        return f"stands for more than {MAX_ALTERNATIVES} patterns"
    return "is not a path inside the repository"


def alternatives(pattern: str) -> tuple[str, ...]:
    """Returns the pattern as it is written, and all that its braces stand for."""
    if "{" not in pattern:
        return (pattern,)
    return tuple(dict.fromkeys((pattern, *(_expansion(pattern) or ()))))


def split_at_commas(text: str) -> list[str]:
    """Splits a list such as `a.md, *.{js,ts}` at the commas that are outside braces."""
    in_braces = {at for cuts in _brace_groups(text) for at in cuts}
    commas = [at for at, char in enumerate(text) if char == "," and at not in in_braces]
    parts = _between(text, [-1, *commas, len(text)])
    return [part for part in parts if part]


@lru_cache(maxsize=1024)
def _expansion(pattern: str) -> tuple[str, ...] | None:
    """Returns the normalised patterns that a pattern's braces stand for.

    Returns None if there are too many, or if one of them leaves the repository.
    """
    texts = _spelled_out(pattern)
    if texts is None:
        return None
    expansion = []
    for text in texts:
        normal = _from_root(text)
        if normal is None:
            return None
        expansion.append(normal)
    return tuple(expansion)


def _spelled_out(pattern: str) -> list[str] | None:
    """Returns the texts that a pattern's braces stand for, or None if there are too many.

    Each round adds one at least, so the limit bounds the work.
    """
    finished: list[str] = []
    pending = [pattern]
    while pending:
        text = pending.pop()
        groups = _brace_groups(text)
        if not groups:
            finished.append(text)
            continue
        cuts = min(groups)  # The first, which no other holds.
        if len(finished) + len(pending) + len(cuts) - 1 > MAX_ALTERNATIVES:
            return None
        before = text[: cuts[0]]
        after = text[cuts[-1] + 1 :]
        pending += [before + choice + after for choice in reversed(_between(text, cuts))]
    return finished


def _brace_groups(text: str) -> list[list[int]]:
    """Returns the positions of the braces and commas of each `{a,b}`.

    Braces without a comma, as in `{id}`, are text.
    """
    groups = []
    unclosed: list[list[int]] = []
    for at, char in enumerate(text):
        if char == "{":
            unclosed.append([at])
        elif char == "," and unclosed:
            unclosed[-1].append(at)
        elif char == "}" and unclosed:
            cuts = unclosed.pop()
            if len(cuts) > 1:
                groups.append([*cuts, at])
    return groups


def _between(text: str, cuts: list[int]) -> list[str]:
    return [text[start + 1 : end].strip() for start, end in pairwise(cuts)]


def _from_root(text: str) -> str | None:
    names = [name for name in text.split("/") if name not in ("", ".")]
    if not text or ".." in names:
        return None
    if not names:
        return "**"
    pattern = "/".join(names)
    if text.endswith("/"):
        return pattern + "/"
    return pattern


def folded(text: str, ignores_case: bool = True, ignores_form: bool = True) -> str:
    """Returns the one text that stands for all spellings of a path or a pattern, as on macOS."""
    if ignores_form and not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFD", text)
    return text.casefold() if ignores_case else text


def is_at_or_below(path: str, place: str) -> bool:
    """Tells whether a path is a place, or lies below it. Neither is a pattern, and "" holds all."""
    return not place or f"{path}/".startswith(f"{place}/")


def covers_as_spelled(pattern: str, path: str, fold: Callable[[str], str]) -> bool:
    """Tells whether a pattern covers a path, in a clone that compares names by `fold`.

    `fold` is asked only if spelling decides, since it may have to start git.
    """
    if covers(pattern, path):
        return True
    return covers(folded(pattern), folded(path)) and covers(fold(pattern), fold(path))


def covers(pattern: str, path: str) -> bool:
    """Tells whether a pattern matches a path, or a folder above that path."""
    if "{" in pattern:
        return path in path_set((pattern,))
    return _covers(pattern, path)


def _covers(pattern: str, path: str) -> bool:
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


def within(inner: str, *outers: str) -> bool:
    """Tells whether the outer patterns cover everything that `inner` does.

    Its braces count for their expansion alone, or `{a,b}` would not be within `{a,b,c}`.
    """
    choices = [choice for outer in outers for choice in alternatives(outer)]
    if inner in choices:
        return True
    parts = _expansion(inner) or (inner,)
    return all(any(_within(part, choice) for choice in choices) for part in parts)


def _within(inner: str, outer: str) -> bool:
    globs = _globs(inner)
    shallowest = "/".join(glob for glob in globs if glob != "**") or "*"
    deeper_than_outer = "/".join(["*"] * (outer.count("/") + 2))
    deepest = "/".join(globs).replace("**", deeper_than_outer)
    return _covers(outer, shallowest) and _covers(outer, deepest)


def overlap(first: str, second: str, is_folder: Callable[[str], bool]) -> bool:
    """Tells whether some path can be covered by both patterns.

    A pattern reaches below its last name only if that can be a folder. Otherwise `src/*.ts` and
    `src/**/*.css` would collide on `src/a.ts/b.css`.
    """
    if "{" not in first and "{" not in second:
        return _overlap(first, second, is_folder)
    pairs = product(alternatives(first), alternatives(second))
    return any(_overlap(ours, theirs, is_folder) for ours, theirs in pairs)


def _overlap(first: str, second: str, is_folder: Callable[[str], bool]) -> bool:
    if "*" not in first and "*" not in second:
        return _covers(first, second) or _covers(second, first)
    if not _one_starts_the_other(_fixed_start(first), _fixed_start(second)):
        return False
    if _globs_overlap(_reach(first, is_folder), _reach(second, is_folder)):
        return True
    # Whatever its name looks like, a folder that the other pattern spells out is one.
    return _covers_a_named_folder(first, second) or _covers_a_named_folder(second, first)


def folders_among(paths: Iterable[str], folder: str) -> set[str]:
    """Returns the folders directly inside `folder` that hold any of these files."""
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
    """A set of patterns, sorted so that the common kinds cost one lookup for each path."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._prefixes: tuple[str, ...] = ()  # Such as `src/api`.
        self._names: set[str] = set()  # Such as `**/Makefile`.
        self._name_globs: list[tuple[str, str]] = []  # Such as `**/*.lock`, each after `.lock`.
        self._others: list[tuple[str, str]] = []  # Each after its fixed start.
        for pattern in patterns:
            for alternative in alternatives(pattern):
                self._add(alternative)

    def __contains__(self, path: str) -> bool:
        if f"{path}/".startswith(self._prefixes):
            return True
        names = path.split("/")
        if not self._names.isdisjoint(names):
            return True
        for fixed, glob in self._name_globs:
            if fixed in path and any(_name_matches(glob, name) for name in names):
                return True
        for start, pattern in self._others:
            if path.startswith(start) and _covers(pattern, path):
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
            self._name_globs.append((max(name.split("*"), key=len), name))
        else:
            self._names.add(name)


class PatternIndex(Generic[T]):
    """An index of patterns and their values by fixed start, so a look-up tries only a few."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_start: dict[str, list[tuple[str, T]]] = {}
        for pattern, value in entries:
            for start in _fixed_starts(pattern):
                self._by_start.setdefault(start, []).append((pattern, value))
        self._lengths = {len(start) for start in self._by_start}
        self._crowds = {
            start: _Crowd(filed)
            for start, filed in self._by_start.items()
            if len(filed) > _MOST_TRIED_IN_TURN
        }

    def covering(self, path: str) -> list[T]:
        """Returns the values of the patterns that cover a path."""
        near = self._leading_to(path, path.split("/"))
        return [value for pattern, value in near if covers(pattern, path)]

    def around(self, pattern: str, is_folder: Callable[[str], bool]) -> list[T]:
        """Returns the values of the patterns that may contain this one, by start and end.

        Of two patterns that overlap, one at least is found from the other. Some that do not overlap
        may be found too.
        """
        ends = _fixed_ends(pattern, is_folder) if self._crowds else set()
        found = []
        for start in _fixed_starts(pattern):
            found += [value for _, value in self._leading_to(start, ends)]
        return found

    def _leading_to(self, text: str, ends: Iterable[str]) -> list[tuple[str, T]]:
        found = []
        for length in self._lengths:
            if length > len(text):
                continue
            start = text[:length]
            if start in self._crowds:
                found += self._crowds[start].ending_like(ends)
            else:
                found += self._by_start.get(start, [])
        return found


class _Crowd(Generic[T]):
    """Patterns that share a fixed start, as `**/a.ts` and `**/*.css` do, by their fixed ends."""

    def __init__(self, entries: list[tuple[str, T]]) -> None:
        self._entries = entries
        self._by_end: dict[str, list[int]] = {}
        self._by_tail_of_end: dict[str, list[int]] = {}
        for at, (pattern, _value) in enumerate(entries):
            for end in _fixed_ends(pattern, _may_be_a_folder):
                self._by_end.setdefault(end, []).append(at)
                for tail in _tails(end):
                    self._by_tail_of_end.setdefault(tail, []).append(at)

    def ending_like(self, ends: Iterable[str]) -> list[tuple[str, T]]:
        """Returns the entries whose end is a tail of one of these, or the other way round."""
        places: set[int] = set()
        for end in ends:
            places.update(self._by_tail_of_end.get(end[-_LONGEST_END:], ()))
            for tail in _tails(end):
                places.update(self._by_end.get(tail, ()))
        return [self._entries[at] for at in sorted(places)]


def possible_overlaps(
    first: Sequence[str], second: Sequence[str], is_folder: Callable[[str], bool]
) -> list[tuple[int, int]]:
    """Returns the index pairs, in order, of the patterns from two lists that may overlap.

    Only these need to be put to `overlap`.
    """
    in_first = PatternIndex((pattern, at) for at, pattern in enumerate(first))
    in_second = PatternIndex((pattern, at) for at, pattern in enumerate(second))
    pairs: set[tuple[int, int]] = set()
    for at, pattern in enumerate(first):
        pairs.update((at, other) for other in in_second.around(pattern, is_folder))
    for at, pattern in enumerate(second):
        pairs.update((other, at) for other in in_first.around(pattern, is_folder))
    return sorted(pairs)


@cache
def path_set(patterns: tuple[str, ...]) -> PathSet:
    """Returns a cached `PathSet` of these patterns."""
    return PathSet(patterns)


def _fixed_starts(pattern: str) -> set[str]:
    return set(map(_fixed_start, alternatives(pattern)))


def _fixed_start(pattern: str) -> str:
    """Returns the text that every path which the pattern covers starts with."""
    start, _, _ = pattern.partition("*")
    return start.rstrip("/")


def _fixed_ends(pattern: str, is_folder: Callable[[str], bool]) -> set[str]:
    """Returns the endings of the names that another pattern must match to overlap this one.

    An empty ending stands for any name.
    """
    ends = set()
    for alternative in alternatives(pattern):
        *folders, name = alternative.split("/")
        _, _, end = name.rpartition("*")
        if "." not in end or is_folder(alternative):
            return {""}
        ends.add(end)
        ends.update(folder for folder in folders if "." in folder)  # See `_covers_a_named_folder`.
    return {end[-_LONGEST_END:] for end in ends}


def _may_be_a_folder(pattern: str) -> bool:
    """Tells, with no tree to ask, whether a pattern with an extension may name a folder."""
    return "*" not in pattern


def _tails(end: str) -> list[str]:
    end = end[-_LONGEST_END:]
    return [end[at:] for at in range(len(end) + 1)]


def _one_starts_the_other(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


def _covers_a_named_folder(pattern: str, other: str) -> bool:
    start, _, _ = other.partition("*")
    folder, _, _ = start.rpartition("/")
    return bool(folder) and _covers(pattern, folder)


def _globs(pattern: str) -> list[str]:
    """Returns a glob for each name in a pattern."""
    globs = []
    for name in pattern.rstrip("/").split("/"):
        if name.startswith("**") and name != "**":
            # People write `src/**.ts` for `src/**/*.ts`.
            globs += ["**", "*" + name.lstrip("*")]
        else:
            globs.append(name)
    return globs


def _reach(pattern: str, is_folder: Callable[[str], bool]) -> list[str]:
    """Returns the pattern's globs, with a last `**` if it is a folder."""
    globs = _globs(pattern)
    if is_folder(pattern):
        globs.append("**")
    return globs


def _globs_overlap(first: list[str], second: list[str]) -> bool:
    """Tells whether one path can use up both lists of globs."""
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
