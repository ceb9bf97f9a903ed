"""Finds the placeholders that some work has left in the code, such as `todo!()`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Tree

_PLACEHOLDER = re.compile(
    rb"^\s*raise NotImplementedError\b|\b(?:todo|unimplemented)!\(|\bTODO\(\)"
    rb"|\bthrow new NotImplemented"
    rb"|\b(?:throw|raise|panic)\b.{0,40}(?i:\bnot (?:yet )?implemented|\bunimplemented)"
    rb"|^\s*(?:pass|\.\.\.|return\b.{0,40}?)\s*(?:#|//)\s*(?:TODO|FIXME)\b"
)
_ABSTRACT = b"@abstractmethod", b"@abc.abstractmethod"
_LONGEST_LINE = 300  # A longer one is generated.


class Stub(NamedTuple):
    path: str
    line: int
    text: str


def new_stubs(before: Tree, after: Tree, paths: Iterable[str]) -> Iterator[Stub]:
    """Yields the placeholders in some source files that were not there before."""
    for path in paths:
        if found := list(_stubs_in(after, path)):
            old = Counter(stub.text for stub in _stubs_in(before, path))
            now = Counter(stub.text for stub in found)
            yield from (stub for stub in found if now[stub.text] > old[stub.text])


def _stubs_in(tree: Tree, path: str) -> Iterator[Stub]:
    is_abstract = False
    data = tree.read(path) if tree.is_file(path) else None
    for number, line in enumerate((data or b"").splitlines(), 1):
        text = line.strip()
        if text.startswith(_ABSTRACT):
            is_abstract = True
        elif not text:
            is_abstract = False
        elif not is_abstract and len(line) <= _LONGEST_LINE and _PLACEHOLDER.search(line):
            yield Stub(path, number, text.decode(errors="replace"))
