"""A commit, the index and the disk are each read as they are, and never one for another."""

import pytest

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import open_repository

from support import FARES, FORM


@pytest.fixture
def opened(plain):
    with open_repository(str(plain.path)) as repository:
        yield repository


def test_three_versions_of_one_file(plain, opened):
    committed = plain.read(FARES).encode()
    plain.write(FARES, "staged\n")
    plain.git("add", FARES)
    plain.write(FARES, "on disk\n")
    assert opened.tree(opened.head).read(FARES) == committed
    assert staged_tree(opened).read(FARES) == b"staged\n"
    assert DiskTree(opened).read(FARES) == b"on disk\n"


def test_what_is_staged_differs_by_additions_removals_and_modes(plain, opened):
    plain.write("new/deep/a file.ts", "new\n")
    plain.git("add", "new")
    plain.git("rm", "-q", FORM)
    plain.git("update-index", "--chmod=+x", FARES)
    staged = staged_tree(opened)
    differences = staged.differences(opened.tree(opened.head))
    assert sorted(differences) == ["new/deep/a file.ts", FARES, FORM]
    assert staged.folders("src") == ["src/api"]


def test_a_folder_outside_a_repository_is_named(home):
    with pytest.raises(CannotCheck) as raised:
        open_repository(str(home))
    assert f"{home} is not a usable git working tree" in raised.value.message
