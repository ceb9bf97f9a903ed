"""Remembers a computation on a tree: by the ids of the folders that it is about, and its answers about all else."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from continuity_hooks.base.cache import Cache
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import FOLDER

if TYPE_CHECKING:
    from continuity_hooks.git.tree import GitTree

T = TypeVar("T")


def remembered(
    tree: "GitTree",
    cache: Cache,
    places: Sequence[str],
    inputs: object,
    compute: Callable[[Tree], T],
) -> T:
    folders = {
        place: entry.oid
        for place in places
        if (entry := tree.entry(place)) and entry.mode == FOLDER
    }
    if not folders or not all(folders.values()):
        return compute(tree)
    key = ascii(("remembered", folders))
    known = cache.find(key)
    if (
        known
        and known[0] == ascii(inputs)
        and all(_ask(tree, *asked) == answer for asked, answer in known[1])
    ):
        result: T = known[2]
        return result
    tracing = _Tracing(tree, tuple(f"{folder}/" for folder in folders))
    result = compute(tracing)
    cache.put(key, (ascii(inputs), tuple(tracing.answers.items()), result))
    return result


class _Tracing:
    """A tree that notes each answer it gives about a path outside some folders."""

    def __init__(self, tree: "GitTree", known_folders: tuple[str, ...]) -> None:
        self._tree, self._known = tree, known_folders
        self.answers: dict[tuple[str, str], object] = {}

    def __getattr__(self, method: str) -> Any:
        question = "blob" if method in ("read", "parse") else method

        def answer(path: str, *more: object) -> object:
            if not f"{path}/".startswith(self._known):
                self.answers[question, path] = _ask(self._tree, question, path)
            return getattr(self._tree, method)(path, *more)

        return answer


def _ask(tree: "GitTree", question: str, path: str) -> object:
    answer = getattr(tree, question)(path)
    return tuple(answer) if isinstance(answer, list) else answer
