"""Reading the command line of the `git commit` that runs a hook."""

import shlex

import pytest

from continuity_hooks.git.this_commit import asks_to_amend


@pytest.mark.parametrize(
    ("command", "is_amend"),
    [
        ("git commit --amend", True),
        ("git -c a.b=c commit -am Work --amend", True),
        ("git commit --amen --no-edit", True),
        ("git commit -m -m --amend", True),
        ("git commit -mm --amend", True),
        ("git commit --message=Work --amend", True),
        ("git commit -m 'Undo it without --amend'", False),
        ("git commit -qam --amend", False),
        ("git commit --mess --amend", False),
        ("git commit -F --amend", False),
        ("git commit -m Work -- --amend", False),
        ("git commit --amend --no-amend", False),
        ("git merge -m --amend side", False),
    ],
)
def test_an_amend_is_told_from_the_word(command, is_amend):
    assert asks_to_amend(shlex.split(command)) == is_amend
