"""The lines that two versions share."""

import random

import pytest

from continuity_hooks.formats.line_diff import stretches


@pytest.mark.parametrize("variety", [2, 30, 1000])
def test_the_stretches_cover_both_versions_and_equal_ones_are_equal(variety):
    chance = random.Random(variety)
    old = [str(chance.randrange(variety)) for _ in range(400)]
    new = [line if chance.random() < 0.9 else "other" for line in old[20:]]
    found = list(stretches(old, new))
    assert [at for part in found for at in part.old] == list(range(len(old)))
    assert [at for part in found for at in part.new] == list(range(len(new)))
    assert all(old[part.old[0]] == new[part.new[0]] for part in found if part.is_equal)


def test_blank_lines_pair_reworded_items_only_if_none_was_added():
    old = [line for number in range(300) for line in (f"Zone {number}", "")]
    new = [line and f"{line} for all" for line in old]
    assert all(part.old == part.new for part in stretches(old, new))
    shifted = stretches(old, ["Zone new", "", *new])
    assert sum(part.is_equal for part in shifted) == 1  # The last line.
