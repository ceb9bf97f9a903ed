"""A title is found again among its siblings, and never guessed."""

import pytest

from continuity_hooks.tasks.titles import follow_title

CASES = {
    "others are inserted": (["Read", "*Save"], ["Plan", "Read", "Check", "*Save"]),
    "others are removed": (["Read", "*Save", "Draw"], ["*Save"]),
    "they are reordered": (["*Read", "Save"], ["Save", "*Read"]),
    "a word changes": (["*BE Route planner", "FE Map"], ["*BE Crossing planner", "FE Map"]),
    "words are added": (["*Fares", "Cabins"], ["*Fares for children and groups", "Cabins"]),
    "it is reworded and moved": (["*Route planner", "Map"], ["Map", "Tides", "*Route planning"]),
    "twins keep their order": (["Test", "*Test"], ["Plan", "Test", "*Test"]),
    "a twin comes elsewhere": (["Read", "Save", "*Test"], ["Read", "Test", "Save", "*Test"]),
    "a twin goes elsewhere": (["Read", "Test", "Save", "*Test"], ["Read", "Save", "*Test"]),
    "it is removed": (["Read", "*Save"], ["Read"]),
    "it is replaced": (["*Route planner"], ["Card payments"]),
    "a title that was there is no rewording": (["*Fare table", "Fare tables"], ["Fare tables"]),
    "another number is another task": (["Part 1", "*Part 2"], ["Part 1", "Part 6"]),
    "it is split in two": (["*Fare table"], ["Fare table A", "Fare table B"]),
    "two are merged": (["*Fare table A", "Fare table B"], ["Fare table"]),
    "one of two twins in a row goes": (["*Test", "Test"], ["Test"]),
}


def starred(titles):
    marked = [at for at, title in enumerate(titles) if title.startswith("*")]
    return marked[0] if marked else None


@pytest.mark.parametrize(("old", "new"), CASES.values(), ids=CASES)
def test_the_starred_title_is_followed(old, new):
    plain_old, plain_new = ([title.lstrip("*") for title in side] for side in (old, new))
    assert follow_title(plain_old, starred(old), plain_new) == starred(new)
