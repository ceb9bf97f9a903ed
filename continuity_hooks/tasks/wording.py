"""Compares what two tasks say. `matcher.py` adds where they stand."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.text import is_subsequence
from continuity_hooks.tasks import vocabulary
from continuity_hooks.tasks.named_files import WORD, file_named_by

# How far two texts agree. Each level includes those below it.
DIFFERENT = 0
ALIKE = 1  # Some words were swapped, as in "Create the user model" and "Create the order model".
SIMILAR = 2  # It is probably a rewording. That keeps a claim, which only reserves files.
SAME = 3  # The work is the same, so a tick holds for both.

_LONGEST_TEXT = 2000
_FEWEST_SUBJECTS = 2  # Words of their own, by which tasks are known under a new heading.
_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"  # These scripts have no spaces.
# A word, a number such as `2.1`, a name such as `C++`, a comparison, or a mark that ends a clause.
_TOKEN = regex(
    rf"(?P<word>[{_IDEOGRAPH}]|(?<!\w)-?\d+(?:\.\d+)*(?!\w)"
    rf"|(?:[^\W_{_IDEOGRAPH}]|[\u0900-\u0e7f])+[+#]*|!?[<>=≤≥≠]+|[$€£¥%])"
    r"|[(\[,;:.\n—–、。✅✓]|^-+$"
)
# These change when a list is renumbered: `(depends on T004)`, `[P]`, `[US1]` and `T006-T012`.
_REFERENCES = regex(
    r"(?i:\((?:depends on|depends:|after|blocked by) [T\d][^()]{0,200}\))"
    r"|\[(?:P|US\d+(?:, ?US\d+)*)\]|\(P\)|\bT\d{3,4}[a-z]?\b"
)
# An agent's note after a title, as in `Add the cart. *Status: half done.*`
_STATUS_NOTE = regex(r"(?<=\. )\*[^*]+\*$")
_ENDING = regex(r"(?<=[a-z]{3})(?:ing|e[sd]?|(?<!s)s)$")
# The `Phase 3`, `2.`, `(Priority: P1)` or `(2/5)` of a heading.
_HEADING_LABELS = regex(
    r"(?im)^\W*\d+(?:\.\d+)*|\b(?:phase|story|step|stage|task|group|section) \d+(?:\.\d+)*[a-z]?\b"
    r"|\(priority[^()]*\)|\d+ ?/ ?\d+|✅.*"
)
_NAME_IN_CODE = regex(r"\b[A-Za-z][a-z\d]*(?:_[A-Za-z\d]+|[A-Z][a-z\d]+)+\b(?![./]\w)")
_ANY_FOLDER = "/"


class Wording(NamedTuple):
    """A text without its case, punctuation, articles, word endings and folders."""

    words: tuple[str, ...]  # A file counts as one word: a slash and its name.
    spelled: tuple[str, ...]  # The same words, with their endings.
    clauses: frozenset[int]  # The places of the words that follow a comma, a bracket or the like.
    paths: tuple[str, ...]
    distinct: frozenset[str]  # Each of `words`, once.


@lru_cache(maxsize=1 << 16)
def wording_of(text: str) -> Wording:
    text = unicodedata.normalize("NFKC", text[:_LONGEST_TEXT]).replace("n't", " not")
    spelled: list[str] = []
    clauses = set()
    paths = []
    for chunk in re.split(f"({WORD})", _REFERENCES.sub(" ", _STATUS_NOTE.sub("", text))):
        if chunk == " ":
            continue
        if path := file_named_by(chunk):
            if chunk.startswith("("):
                clauses.add(len(spelled))
            paths.append(path)
            spelled.append(word_for_file(path))
            if chunk.endswith((".", ":")):
                clauses.add(len(spelled))
            continue
        for token in _TOKEN.finditer(chunk.casefold()):
            if not token["word"]:
                clauses.add(len(spelled))
            elif token["word"] not in vocabulary.ARTICLES or (chunk == "A" and spelled):
                spelled.append(token["word"])
    spelled = spelled or [text.strip()]
    words = tuple(map(_stem, spelled))
    return Wording(words, tuple(spelled), frozenset(clauses), tuple(paths), frozenset(words))


def words_of(text: str) -> tuple[str, ...]:
    """Returns the words that two texts share if they read the same."""
    return wording_of(text).spelled


@lru_cache(maxsize=1 << 12)
def words_of_heading(heading: str) -> tuple[str, ...]:
    """Returns a heading's words, without the numbers that change when a section is added."""
    return words_of(_HEADING_LABELS.sub(" ", heading))


def word_for_file(path: str) -> str:
    """Returns the word that stands for a file, whichever folder it is in."""
    return _ANY_FOLDER + posixpath.basename(path).casefold()


def _stem(word: str) -> str:
    return word if word.startswith(_ANY_FOLDER) else _ENDING.sub("", word)


def compare(old_text: str, new_text: str) -> int:
    """Returns how far two texts agree, whichever folders their files are in."""
    level = _compare_stems(old_text, new_text)
    return SIMILAR if level == SAME and _swaps_a_near_word(old_text, new_text) else level


def _swaps_a_near_word(old_text: str, new_text: str) -> bool:
    """Tells whether words of one stem differ, as "bill" and "billing", or two names in code.

    A plural is no difference, and nor is the form of the verb that comes first.
    """
    old_names, new_names = (set(_NAME_IN_CODE.findall(text)) for text in (old_text, new_text))
    if old_names - new_names and new_names - old_names:
        return words_of(old_text) != words_of(new_text)
    old, new = set(words_of(old_text)[1:]), set(words_of(new_text)[1:])
    added = {_stem(word): word for word in new - old}
    pairs = [
        sorted((word, added[_stem(word)]), key=len) for word in old - new if _stem(word) in added
    ]
    return any(longer not in (f"{shorter}s", f"{shorter}es") for shorter, longer in pairs)


def _compare_stems(old_text: str, new_text: str) -> int:
    old, new = wording_of(old_text), wording_of(new_text)
    if old.words == new.words or _only_typos_differ(old, new):
        return SAME
    shorter, longer = sorted((old, new), key=lambda wording: len(wording.words))
    if _only_adds_a_remark(shorter, longer):
        return SAME
    if _contradict(old, new):
        return DIFFERENT
    has_same_files = bool(old.paths) and _file_names(old) == _file_names(new)
    if _only_adds_detail(shorter, longer, has_same_files):
        return SAME
    if is_subsequence(shorter.words, longer.words):
        return SIMILAR
    if overlap(old_text, new_text) < 0.5:
        return DIFFERENT
    return SIMILAR if has_same_files else ALIKE


def only_look_alike(old_text: str, new_text: str) -> bool:
    """Tells whether two texts share most words, and yet are probably other work."""
    return overlap(old_text, new_text) >= 0.5 and compare(old_text, new_text) < SIMILAR


def overlap(first: str, second: str) -> float:
    """Returns the share of their words that two texts have in common, from 0 to 1."""
    ours, theirs = wording_of(first).distinct, wording_of(second).distinct
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def is_generic(text: str) -> bool:
    """Tells whether a text could stand under any heading, as "Write unit tests" could."""
    return set(wording_of(text).spelled) <= vocabulary.ROUTINE | vocabulary.CONNECTORS


def subject_of(text: str) -> set[str]:
    """Returns the stems that say what a text is about. "Add the model and its tests" has none."""
    wording = wording_of(text)
    files = {word_for_file(path) for path in wording.paths if not has_a_telling_name(path)}
    return {_stem(word) for word in wording.spelled if _names_a_subject(word)} - files


def _names_a_subject(word: str) -> bool:
    if word in vocabulary.ROUTINE or word in vocabulary.CONNECTORS:
        return False
    return word not in vocabulary.PARTS and word.removesuffix("s") not in vocabulary.PARTS


def has_a_telling_name(path: str) -> bool:
    """Tells whether a file's name says what it is about. Any folder may have a `page.tsx`."""
    name, _ = posixpath.splitext(posixpath.basename(path))
    return _names_a_subject(name.casefold().strip("_"))


def is_other_topic(old: str, new: str, titles: Sequence[str]) -> bool:
    """Tells whether tasks that read the same may be other work under a new heading.

    They are not if they name their own files, or the topic that the old heading gave them.
    """
    was, now = _topic_of(old), _topic_of(new)
    if was <= now or now <= was or compare(old, new) == SAME:
        return False
    if any(has_a_telling_name(path) for title in titles for path in wording_of(title).paths):
        return False
    subjects = {word for title in titles for word in subject_of(title)}
    if subjects & (was - now):
        return False
    only_looks_alike = bool(was & now)  # As "User model" and "Order model".
    return only_looks_alike or len(subjects) < _FEWEST_SUBJECTS


def _topic_of(heading: str) -> set[str]:
    """Returns the stems that say what a heading's tasks are about. "Next up" has none."""
    words = [word for word in words_of_heading(heading) if word]
    if all(word in vocabulary.SCHEDULE or _has_a_number({word}) for word in words):
        return set()
    return set(map(_stem, words))


def are_opposed(first: set[str], second: set[str]) -> bool:
    """Tells whether the words that only one side has turn the meaning round."""
    ours, theirs = first - second, second - first
    if (ours | theirs) & vocabulary.NEGATIONS:
        return True
    if any(ours & one and theirs & other for one, other in vocabulary.OPPOSITES):
        return True
    if _has_a_number(ours) and _has_a_number(theirs):
        return True
    return _has_a_negated_word(ours, theirs) or _has_a_negated_word(theirs, ours)


def _has_a_number(words: set[str]) -> bool:
    return any(char.isdigit() for word in words for char in word)


def _has_a_negated_word(words: set[str], others: set[str]) -> bool:
    return any(prefix + other in words for other in others for prefix in vocabulary.NEGATING)


def _contradict(old: Wording, new: Wording) -> bool:
    old_files, new_files = _file_names(old), _file_names(new)
    if old_files - new_files and new_files - old_files:
        return True
    if old.words != new.words and sorted(old.words) == sorted(new.words):
        return bool(vocabulary.DIRECTIONS.intersection(old.spelled))  # From A to B, or B to A.
    return are_opposed(set(old.spelled), set(new.spelled))


def _file_names(wording: Wording) -> set[str]:
    return {word for word in wording.words if word.startswith(_ANY_FOLDER)}


def _only_adds_a_remark(shorter: Wording, longer: Wording) -> bool:
    """Tells whether a clause was added at the end, which does not begin by denying the rest."""
    end = len(shorter.words)
    if longer.words[:end] != shorter.words or not _starts_a_clause(longer, end):
        return False
    return not _takes_it_back(longer, end)


def _takes_it_back(wording: Wording, clause: int) -> bool:
    """Tells whether a clause denies or undoes the words before it, as "(not needed)" does."""
    opening = wording.spelled[clause : clause + 2]
    if not (vocabulary.NEGATIONS | vocabulary.UNDOING).isdisjoint(opening):
        return True
    is_a_second_task = opening[0] in ("and", "then")
    return is_a_second_task and are_opposed(set(wording.spelled[:clause]), set(opening[1:]))


def _only_adds_detail(shorter: Wording, longer: Wording, has_same_files: bool) -> bool:
    """Tells "Add fares, with tests" from "Add fare tests", given "Add fares"."""
    if not is_subsequence(shorter.words, longer.words) or shorter.words[0] != longer.words[0]:
        return False
    at = 0
    for word in shorter.words:
        found = longer.words.index(word, at)
        if found > at and not _is_detail(longer, range(at, found), has_same_files):
            return False
        at = found + 1
    if at == len(longer.words):
        return True
    return _starts_a_clause(longer, at) and not _takes_it_back(longer, at)


def _is_detail(wording: Wording, added: range, has_same_files: bool) -> bool:
    """Tells whether words in the middle are an aside, or the files show that the work stays."""
    words = {wording.spelled[at] for at in added}
    if words <= vocabulary.FILLERS:
        return True
    is_an_aside = added.start in wording.clauses
    if not has_same_files and not is_an_aside:
        return False
    return _starts_a_clause(wording, added.start) or words.isdisjoint(vocabulary.OTHER_WORK)


def _starts_a_clause(wording: Wording, at: int) -> bool:
    return at in wording.clauses or wording.spelled[at] in vocabulary.CONNECTORS


def _only_typos_differ(old: Wording, new: Wording) -> bool:
    if len(old.words) != len(new.words):
        return False
    places = [at for at, word in enumerate(old.words) if word != new.words[at]]
    return len(places) <= 2 and all(_is_typo(old.spelled[at], new.spelled[at]) for at in places)


def _is_typo(first: str, second: str) -> bool:
    """Tells whether one word is a slip of the other.

    One wrong letter often makes another word, as in "cart" and "card", so few slips count.
    """
    shorter, longer = sorted((first, second), key=len)
    if not (first + second).isalpha() or len(shorter) < 4 or first[0] != second[0]:
        return False
    if {first, second} <= vocabulary.NO_TYPOS:
        return False
    at = len(posixpath.commonprefix([shorter, longer]))
    if len(shorter) == len(longer):
        is_swap = shorter[at : at + 2] == longer[at : at + 2][::-1]
        if is_swap and shorter[at + 2 :] == longer[at + 2 :]:
            return True
        is_other_vowel = {shorter[at], longer[at]} <= vocabulary.VOWELS
        return is_other_vowel and len(shorter) >= 7 and shorter[at + 1 :] == longer[at + 1 :]
    if shorter[at:] != longer[at + 1 :]:
        return False
    if longer[at] == longer[at - 1]:
        return True
    return len(longer) >= (6 if longer[at] in vocabulary.VOWELS else 9)
