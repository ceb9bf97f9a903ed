"""The one answer to "is this the same task?", for claims, entries, merges and re-plans.

`Listing.describe` notes what a task says and what stands around it, in a size that does not depend
on the list. `Listing.find` looks for that description in another version of the list.
"""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.anchors import Step
from continuity_hooks.tasks import vocabulary
from continuity_hooks.tasks.wording import (
    ALIKE,
    SAME,
    SIMILAR,
    are_opposed,
    compare,
    has_a_telling_name,
    is_generic,
    is_other_topic,
    overlap,
    subject_of,
    word_for_file,
    wording_of,
    words_of,
    words_of_heading,
)

TOP = -1  # The parent of a task that has none.
_MOST_CANDIDATES = 12  # That one task is compared with, for each of its rarest words.
_RAREST_WORDS = 3
_MOST_RIVALS = 4
_MOST_CHILDREN = 6
_MOST_GUESSES = 50  # At a successor, for each word.
_LEAST_RESEMBLANCE = 0.3
_CLEAR_LEAD = 0.15  # By how much the best overlap must beat the next.

Words = tuple[str, ...]
Family = tuple[int, Words]  # A parent, and the words of a heading.


class Node(NamedTuple):
    """A task, in whichever format it is written."""

    text: str  # All of it, however it is wrapped.
    parent: int = TOP  # Its place in the same list, which is an earlier one.
    id: str = ""
    heading: str = ""
    files: tuple[str, ...] = ()  # With those that the notes under it name.


class Match(NamedTuple):
    at: int
    is_sure: bool  # A tick follows only a sure match. A claim follows any.


class Listing:
    """One version of a list or of a phase. Each question costs the same however long it is."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = [
            node._replace(files=node.files or wording_of(node.text).paths) for node in nodes
        ]
        self._by_words: dict[Words, list[int]] = {}
        self._families: dict[Family, list[int]] = {}
        self._twins: dict[tuple[Family, Words], list[int]] = {}
        self._children: dict[int, list[int]] = {}
        self._place: list[int] = []  # Of each task in its family.
        self._rank: list[int] = []  # Of each task among its twins.
        for at, node in enumerate(nodes):
            family, words = self._family_of(at), words_of(node.text)
            self._place.append(_append(self._families.setdefault(family, []), at))
            self._rank.append(_append(self._twins.setdefault((family, words), []), at))
            self._by_words.setdefault(words, []).append(at)
            self._children.setdefault(node.parent, []).append(at)

    def reading(self, text: str) -> list[int]:
        """Returns the tasks that have these very words."""
        return self._by_words.get(words_of(text), [])

    def describe(self, at: int, with_rivals: bool = True) -> Step:
        """Returns what a task is known by. Its rivals are the siblings that look most like it."""
        node, family = self.nodes[at], self._family_of(at)
        place = self._place[at]
        near = self._families[family][max(place - 1, 0) : place + 2]
        closest = self._closest(node.text, family) if with_rivals else []
        rivals = [other for other in closest if other not in near]
        shown = sorted([*near, *rivals[:_MOST_RIVALS]])
        children = self._children.get(at, [])[:_MOST_CHILDREN]
        return Step(
            titles=tuple(self.nodes[other].text for other in shown),
            chosen=shown.index(at),
            heading=self._above(at),
            id=node.id,
            files=node.files,
            twins=len(self._twins[family, words_of(node.text)]),
            rank=self._rank[at],
            children=tuple(self.nodes[child].text for child in children),
            is_unique=len(self.reading(node.text)) == 1,
        )

    def find(self, step: Step, parent: Match | None) -> Match | None:
        """Returns the task that a step describes. `parent` is what was found for the step above."""
        home = self._home(step, parent.at) if parent else None
        match = self._in_family(step, home) if home else None
        if match and parent and parent.is_sure:
            is_in_doubt = parent.at == TOP and self._has_another_topic(step, match.at, step.titles)
            return match._replace(is_sure=False) if is_in_doubt else match
        if step.is_unique and len(self.reading(step.text)) == 1:
            [at] = self.reading(step.text)
            if is_generic(step.text):
                return match._replace(is_sure=False) if match else None
            has_left = home is not None and match is None
            return Match(at, self._is_known_anywhere(step, at, has_left, home is not None))
        return match._replace(is_sure=False) if match else None

    def _is_known_anywhere(self, step: Step, at: int, has_left: bool, has_home: bool) -> bool:
        """Tells whether the only task with a step's words is its task, whatever is above it."""
        if not self._names_same_files(step, at):
            return False
        keeps_its_topic = not self._has_another_topic(step, at, (step.text,))
        if has_left:  # Its old place is still there, so it was moved.
            return keeps_its_topic or bool(subject_of(step.text))
        if not keeps_its_topic:
            return False
        old, new = words_of_heading(step.heading or ""), words_of_heading(self._above(at))
        if set(old) & set(new) and are_opposed(set(old), set(new)):
            return False  # Its place went to a look-alike, as "Enable cards" to "Disable cards".
        wording = wording_of(step.text)
        return has_home or bool(wording.paths) or len(wording.words) > 3

    def _has_another_topic(self, step: Step, at: int, titles: Sequence[str]) -> bool:
        """Tells whether a step's heading or parent has changed, so that its task may be another."""
        if step.heading is None or step.heading == self._above(at):
            return False
        return is_other_topic(step.heading, self._above(at), list(filter(self.reading, titles)))

    def _above(self, at: int) -> str:
        node = self.nodes[at]
        return node.heading if node.parent == TOP else self.nodes[node.parent].text

    def likely_successor(self, step: Step, free: set[int]) -> int | None:
        """Returns a guess among the free tasks, for a person to confirm."""
        words = [*wording_of(step.text).distinct, *map(word_for_file, step.files)]
        candidates = {
            at for word in words for at in self._by_word.get(word, [])[:_MOST_GUESSES]
        } & free
        scores = {at: self._resemblance(step, at) for at in sorted(candidates)}
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best is not None and scores[best] >= _LEAST_RESEMBLANCE else None

    def _resemblance(self, step: Step, at: int) -> float:
        node = self.nodes[at]
        score = overlap(step.text, node.text)
        if set(map(word_for_file, step.files)) & set(map(word_for_file, node.files)):
            score += 0.5
        if step.id and step.id == node.id:
            score += 0.05
        if step.heading and step.heading == self._above(at):
            score += 0.05
        return score

    def _family_of(self, at: int) -> Family:
        node = self.nodes[at]
        return node.parent, words_of_heading(node.heading if node.parent == TOP else "")

    def _home(self, step: Step, parent: int) -> Family | None:
        """Returns the family that a step's task was in, even if its heading has been renamed."""
        heading = step.heading if parent == TOP else ""
        family = (parent, words_of_heading(heading or ""))
        if family in self._families or parent != TOP:
            return family
        telling = [title for title in step.titles if not is_generic(title)]
        found = [self.reading(title) for title in telling]
        homes = Counter(self._family_of(ats[0]) for ats in found if len(ats) == 1)
        for home, count in homes.most_common(1):
            is_opposed = are_opposed(set(family[1]), set(home[1]))
            if home[0] == TOP and 2 * count > len(telling) and not is_opposed:
                return home
        return self._under_reworded_heading(step.heading or "")

    def _under_reworded_heading(self, heading: str) -> Family | None:
        words = words_of_heading(heading)
        candidates = self._headings.get(words[0], [])
        if len(candidates) > _MOST_CANDIDATES:
            return None
        alike = [new for new in candidates if compare(" ".join(words), " ".join(new)) >= SIMILAR]
        return (TOP, alike[0]) if len(alike) == 1 else None

    def _in_family(self, step: Step, family: Family) -> Match | None:
        """Returns a step's task among its old siblings, with the same words or reworded."""
        twins = self._twins.get((family, words_of(step.text)))
        if twins:
            match = self._among_twins(step, twins)
        elif step.is_unique and self.reading(step.text):
            return None  # It was moved, so what took its place is another task.
        else:
            match = self._reworded(step, family)
            if match is None or not match.is_sure:
                match = self._by_its_children(step, family) or match
                if match and match.is_sure:
                    return match
        if match and not self._names_same_files(step, match.at):
            return match._replace(is_sure=False) if step.twins == 1 else None
        return match

    def _among_twins(self, step: Step, twins: list[int]) -> Match | None:
        """Tells apart tasks that read the same, by their files, neighbours, ids and order."""
        if step.twins == len(twins) == 1:
            return Match(twins[0], True)
        nearby = twins[max(step.rank - _MOST_CANDIDATES, 0) : step.rank + _MOST_CANDIDATES]
        scores = {at: self._support(step, at, len(twins)) for at in nearby}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if not ranked or (len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]]):
            return None
        best = ranked[0]
        if len(twins) == step.twins or self._has_own_files(step, best):
            return Match(best, True)
        words = words_of(step.text)
        old_neighbours = _neighbours_in(step)
        pairs = zip(old_neighbours, self._neighbours(best), strict=True)
        has_a_neighbour = any(old == new and old not in (None, words) for old, new in pairs)
        if len(twins) > step.twins:
            return Match(best, has_a_neighbour)
        return Match(best, True) if has_a_neighbour and words not in old_neighbours else None

    def _support(self, step: Step, at: int, twins: int) -> int:
        """Returns how much speaks for one twin. Files weigh most, and an id little."""
        node = self.nodes[at]
        score = 0
        if step.files and step.files == node.files:
            score += 20
        elif step.files and _is_nested_move(step.files, node.files):
            score += 10
        for old, new in zip(_neighbours_in(step), self._neighbours(at), strict=True):
            if old == new:
                score += 1 if old is None else 3
        if step.id and step.id == node.id:
            score += 2
        if twins == step.twins and self._rank[at] == step.rank:
            score += 4
        return score

    def _has_own_files(self, step: Step, at: int) -> bool:
        """Tells whether a task's files alone set it apart from its twins."""
        is_repeated = step.titles.count(step.text) > 1
        return bool(step.files) and step.files == self.nodes[at].files and not is_repeated

    def _neighbours(self, at: int) -> list[Words | None]:
        siblings = self._families[self._family_of(at)]
        places = (self._place[at] - 1, self._place[at] + 1)
        return [
            words_of(self.nodes[siblings[place]].text) if 0 <= place < len(siblings) else None
            for place in places
        ]

    def _reworded(self, step: Step, family: Family) -> Match | None:
        """Returns the new task that rewords a step's, if each is the other's best match."""
        if step.twins > 1:
            return None
        known = set(map(words_of, step.titles))
        added = [at for at in self._closest(step.text, family) if self._words(at) not in known]
        best = _clear_best(step.text, [self.nodes[at].text for at in added])
        if best is None:
            return None
        node = self.nodes[added[best]]
        gone = [title for title in step.titles if (family, words_of(title)) not in self._twins]
        origin = _clear_best(node.text, gone)
        if origin is None or gone[origin] != step.text:
            return None
        level = compare(step.text, node.text)
        if level == ALIKE and node.id:
            return None  # Tools that number their tasks write many that differ in one word.
        if level < SAME and self._shares_its_files(added[best]):
            return None
        return Match(added[best], level == SAME)

    def _shares_its_files(self, at: int) -> bool:
        paths = wording_of(self.nodes[at].text).paths
        return bool(paths) and all(len(self._by_word[word_for_file(path)]) > 1 for path in paths)

    def _by_its_children(self, step: Step, family: Family) -> Match | None:
        """Returns the group with a new title that has most of a step's tasks under it."""
        telling = [text for text in step.children if not is_generic(text)]
        found = [self.reading(text) for text in telling]
        parents = Counter(self.nodes[ats[0]].parent for ats in found if len(ats) == 1)
        for at, count in parents.most_common(1):
            if at == TOP or 2 * count <= len(telling) or self._family_of(at) != family:
                return None
            if self._words(at) in map(words_of, step.titles):
                return None
            title = self.nodes[at].text
            if are_opposed(set(words_of(step.text)), set(words_of(title))):
                return Match(at, False)
            is_whole = count == len(telling)
            return Match(at, is_whole and not is_other_topic(step.text, title, telling))
        return None

    def _names_same_files(self, step: Step, at: int) -> bool:
        """Tells whether a task's files are a step's, or those after a move of their folder."""
        node = self.nodes[at]
        old, new = wording_of(step.text).paths, wording_of(node.text).paths
        if not old or not new:
            old, new = step.files, node.files
        kept = [path for path in old if word_for_file(path) in map(word_for_file, new)]
        if not old or not new:
            return True
        return bool(kept) and all(path in new or self._has_moved(path, new, step) for path in kept)

    def _has_moved(self, path: str, new_paths: Iterable[str], step: Step) -> bool:
        namesakes = [new for new in new_paths if word_for_file(new) == word_for_file(path)]
        return any(self._is_one_file(path, new, step) for new in namesakes)

    def _is_one_file(self, path: str, new_path: str, step: Step) -> bool:
        """Tells whether two paths with one name are a file before and after a move."""
        old, new = _folders_of(path), _folders_of(new_path)
        is_gone = not any(self._folder_counts[name] for name in old - new)
        if is_gone and all(self._folder_counts[name] > 1 for name in new - old):
            return True  # Its folder was renamed throughout the list.
        if old.isdisjoint(vocabulary.TEST_FOLDERS) != new.isdisjoint(vocabulary.TEST_FOLDERS):
            return False
        if old and new and (path.endswith(f"/{new_path}") or new_path.endswith(f"/{path}")):
            return True
        if not has_a_telling_name(path):
            return old ^ new <= vocabulary.LAYOUT
        name, _ = posixpath.splitext(posixpath.basename(path))
        is_its_subject = wording_of(name).distinct <= wording_of(step.text).distinct
        return old <= new or new <= old or (is_its_subject and not are_opposed(old, new))

    def _closest(self, text: str, family: Family) -> list[int]:
        """Returns the tasks of a family that share a rare word with a text, the closest first."""
        candidates = set(self._families.get(family, ())[:_MOST_CANDIDATES])
        holders = [
            self._by_family_word.get((family, word)) for word in dict.fromkeys(words_of(text))
        ]
        for ats in sorted(filter(None, holders), key=len)[:_RAREST_WORDS]:
            candidates.update(ats[:_MOST_CANDIDATES])
        return sorted(candidates, key=lambda at: (-overlap(text, self.nodes[at].text), at))

    def _words(self, at: int) -> Words:
        return words_of(self.nodes[at].text)

    @cached_property
    def _by_family_word(self) -> dict[tuple[Family, str], list[int]]:
        holders: dict[tuple[Family, str], list[int]] = {}
        for family, members in self._families.items():
            for at in members:
                for word in set(self._words(at)):
                    holders.setdefault((family, word), []).append(at)
        return holders

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        holders: dict[str, list[int]] = {}
        for at, node in enumerate(self.nodes):
            for word in {*wording_of(node.text).distinct, *map(word_for_file, node.files)}:
                holders.setdefault(word, []).append(at)
        return holders

    @cached_property
    def _headings(self) -> dict[str, list[Words]]:
        """Returns the words of each heading, by the first of them."""
        headings: dict[str, list[Words]] = {}
        for parent, words in self._families:
            if parent == TOP:
                headings.setdefault(words[0], []).append(words)
        return headings

    @cached_property
    def _folder_counts(self) -> Counter[str]:
        """Counts the tasks that name each folder."""
        counts: Counter[str] = Counter()
        for node in self.nodes:
            paths = (*node.files, *wording_of(node.text).paths)
            counts.update({name for path in paths for name in _folders_of(path)})
        return counts


def pair_up(old: Listing, new: Listing) -> dict[int, Match]:
    """Returns where each old task is in the new list. No two get the same one."""
    if old.nodes == new.nodes:
        return {at: Match(at, True) for at in range(len(old.nodes))}
    found = {TOP: Match(TOP, True)}
    for at, node in enumerate(old.nodes):
        is_plain = len(old.reading(node.text)) == len(new.reading(node.text)) == 1
        step = old.describe(at, with_rivals=not is_plain)
        if match := new.find(step, found.get(node.parent)):
            found[at] = match
    del found[TOP]
    takers = Counter(found.values())
    return {
        at: match
        for at, match in found.items()
        if takers[match] == 1 and (match.is_sure or Match(match.at, True) not in takers)
    }


def _append(places: list[int], at: int) -> int:
    places.append(at)
    return len(places) - 1


def _neighbours_in(step: Step) -> list[Words | None]:
    places = (step.chosen - 1, step.chosen + 1)
    return [words_of(step.titles[at]) if 0 <= at < len(step.titles) else None for at in places]


def _clear_best(text: str, others: Sequence[str]) -> int | None:
    """Returns the place of the one text that is most like this one. None if that is a guess."""
    scores = [(compare(text, other), overlap(text, other), at) for at, other in enumerate(others)]
    ranked = sorted((score for score in scores if score[0] >= ALIKE), reverse=True)
    if not ranked:
        return None
    level, share, at = ranked[0]
    rivals = [score for score in ranked[1:2] if score[0] == level]
    if rivals and (level == SAME or share - rivals[0][1] < _CLEAR_LEAD):
        return None
    return at


def _folders_of(path: str) -> set[str]:
    return set(posixpath.dirname(path).split("/")) - {""}


def _is_nested_move(old: Sequence[str], new: Sequence[str]) -> bool:
    """Tells whether each path only gained or lost folders, as `src/a` to `backend/src/a`."""
    pairs = zip(map(_folders_of, old), map(_folders_of, new), strict=False)
    is_nested = all(one <= other or other <= one for one, other in pairs)
    return is_nested and list(map(word_for_file, old)) == list(map(word_for_file, new))
