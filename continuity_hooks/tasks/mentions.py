"""Tells whether a commit's work is about what a task speaks of."""

import re
from collections.abc import Iterable, Sequence

from continuity_hooks.core.trail import EarlierCommit
from continuity_hooks.tasks.wording import subject_of

_MOST_FILES = 100
_MOST_BYTES = 2**18  # Of each file.
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+"  # So `addTax` and `add_tax` both hold "tax".


def subjects_written(commit: EarlierCommit, paths: Sequence[str]) -> set[str]:
    """Returns the subjects in the names of these files, and in the lines that they gained."""
    words = set()
    for path in paths[:_MOST_FILES]:
        old, new = (
            set((tree.read(path) or b"")[:_MOST_BYTES].splitlines())
            for tree in (commit.before, commit.after)
        )
        gained = b" ".join(new - old).decode(errors="replace")
        words.update(re.findall(_WORD, f"{path} {gained}"))
    return {subject for word in words for subject in subject_of(word)}


def speaks_of(title: str, other_titles: Iterable[str], written: set[str]) -> bool:
    """Tells whether half of the subjects that set a task apart from the others were written."""
    own = _subjects(title).difference(*map(_subjects, other_titles))
    return bool(own) and 2 * len(own & written) >= len(own)


def _subjects(title: str) -> set[str]:
    """Returns a title's subjects. Its verb counts only if there is no other."""
    words = re.findall(_WORD, title)
    return subject_of(" ".join(words[1:])) or subject_of(" ".join(words))
