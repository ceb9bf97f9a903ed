"""What the source of a project's tests says, before and after a change."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Tree
from continuity_hooks.formats.suites import READERS, Declared, Unparsable


class Located(NamedTuple):
    path: str
    test: Declared


def read_tests(tree: Tree, path: str) -> Sequence[Declared] | None:
    """Returns the tests that a source file declares, or None if it cannot be parsed."""
    data = tree.read(path)
    return _parse(path.rpartition(".")[2], data) if data else ()


@lru_cache(maxsize=256)  # Not in the parse cache, which every commit has to load.
def _parse(extension: str, data: bytes) -> Sequence[Declared] | None:
    try:
        tests: Sequence[Declared] = load(READERS[extension])(data)
    except Unparsable:
        return None
    return tests


def tests_in(tree: Tree, paths: Iterable[str]) -> list[Located]:
    return [Located(path, test) for path in paths for test in read_tests(tree, path) or ()]


_SAME_TEST: tuple[Callable[[Located], Hashable], ...] = (  # The surest sign comes first.
    lambda one: (one.path, one.test.title),
    lambda one: (one.test.name, one.test.body),
    lambda one: one.test.title,
    lambda one: (one.path, one.test.name),
    lambda one: one.test.body,
)


def newly_marked(before: Sequence[Located], after: Sequence[Located]) -> list[Located]:
    """Returns the tests that ran before and are switched off after, even if moved or renamed."""
    in_order = after
    marked: set[Located] = set()
    for key in _SAME_TEST:
        # Those that are as they were go first, since two tests may share a name.
        _, before, after = _pair(before, after, _with_state(key))
        changed, before, after = _pair(before, after, key)
        marked.update(new for new in changed if new.test.mark)
    return [one for one in in_order if one in marked]


def _with_state(key: Callable[[Located], Hashable]) -> Callable[[Located], Hashable]:
    return lambda one: key(one) and (key(one), one.test.mark is None)


def _pair(
    before: Sequence[Located], after: Sequence[Located], key: Callable[[Located], Hashable]
) -> tuple[list[Located], list[Located], list[Located]]:
    """Returns the tests of `after` that match one of `before`, and what is left of each side."""
    waiting: dict[Hashable, deque[Located]] = defaultdict(deque)
    for old in before:
        waiting[key(old)].append(old)
    matched, unmatched = [], []
    for new in after:
        if key(new) and waiting[key(new)]:
            waiting[key(new)].popleft()
            matched.append(new)
        else:
            unmatched.append(new)
    return matched, [old for group in waiting.values() for old in group], unmatched
