"""How git spells a path, in a clone where letter case or Unicode form does not tell files apart."""

import posixpath
import unicodedata
from collections.abc import Sequence

from continuity_hooks.base.patterns import folded
from continuity_hooks.core.model import Tree
from continuity_hooks.git.repository import Repository


def as_git_spells(repo: Repository, path: str, trees: Sequence[Tree]) -> str:
    """Returns a path or a pattern with each name spelled as in the first tree that has it.

    A claim in that spelling also holds in a clone with other settings, such as a CI job's.
    """
    spelled = ""
    for name in path.rstrip("/").split("/"):
        spelled = _respelled(repo, spelled, name, trees)
    return spelled + "/" if path.endswith("/") else spelled


def _respelled(repo: Repository, folder: str, name: str, trees: Sequence[Tree]) -> str:
    path = posixpath.join(folder, name)
    for tree in trees:
        present = [*tree.folders(folder), *tree.files(folder)]
        if path in present:
            break
        alike = [other for other in present if folded(other) == folded(path)]
        if same := [other for other in alike if repo.folded(other) == repo.folded(path)]:
            path = same[0]
            break
    if path.isascii() or not repo.spelling.precomposes:
        return path
    return unicodedata.normalize("NFC", path)
