"""Remembers a computation on a git tree.

Its result stands while the folders that it is about have the same ids, and the tree gives the
same answers to all that it asked about other paths.
"""

from collections.abc import Callable, Iterable, Mapping

from continuity_hooks.base.cache import Cache
from continuity_hooks.base.light_typing import Any, TypeVar
from continuity_hooks.core.model import Tree

T = TypeVar("T")
Question = tuple[str, str]  # The name of one of the tree's methods, and a path.


def remembered(
    tree: Tree,
    cache: Cache,
    folder_ids: Mapping[str, str],
    inputs: object,
    compute: Callable[[Tree], T],
) -> T:
    """`compute(tree)`. The tree must also have `blob`, which gives the id of a file's content."""
    key = ascii(("remembered", folder_ids))
    result: T
    known = cache.find(key)
    if known:
        old_inputs, answers, result = known
        if old_inputs == ascii(inputs) and _still_hold(tree, answers):
            return result
    tracing = _Tracing(tree, folder_ids)
    result = compute(tracing)
    cache.put(key, (ascii(inputs), tuple(tracing.answers.items()), result))
    return result


class _Tracing:
    """A tree that notes each answer it gives about a path outside some folders."""

    def __init__(self, tree: Tree, known_folders: Iterable[str]) -> None:
        self._tree = tree
        self._known_prefixes = tuple(f"{folder}/" for folder in known_folders)
        self.answers: dict[Question, object] = {}

    def __getattr__(self, method: str) -> Any:
        # A file's id stands for its content, and for every parse of it.
        noted_method = "blob" if method in ("read", "parse") else method

        def answer(path: str, *more: object) -> object:
            if not f"{path}/".startswith(self._known_prefixes):
                question = (noted_method, path)
                self.answers[question] = _ask(self._tree, question)
            return getattr(self._tree, method)(path, *more)

        return answer


def _still_hold(tree: Tree, answers: Iterable[tuple[Question, object]]) -> bool:
    return all(_ask(tree, question) == answer for question, answer in answers)


def _ask(tree: Tree, question: Question) -> object:
    """The answer in a form that the cache can store."""
    method, path = question
    answer = getattr(tree, method)(path)
    return tuple(answer) if isinstance(answer, list) else answer
