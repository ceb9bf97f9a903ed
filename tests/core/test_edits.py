"""Edits change only their own bytes."""

from continuity_hooks.core.model import Edit, apply_edits


def test_each_position_is_one_in_the_original():
    edits = [Edit("a.md", 9, 12, b"2"), Edit("a.md", 0, 3, b"the first")]
    assert apply_edits(b"one\r\n\xff + two\r\n", edits) == b"the first\r\n\xff + 2\r\n"


def test_insertions_at_one_place_keep_their_order():
    edits = [Edit("a.md", 1, 1, b"z"), Edit("a.md", 1, 1, b"a")]
    assert apply_edits(b"[]", edits) == b"[za]"


def test_an_insertion_goes_before_a_replacement_that_starts_there():
    edits = [Edit("a.md", 0, 3, b"new"), Edit("a.md", 0, 0, b"# ")]
    assert apply_edits(b"old\n", edits) == b"# new\n"
