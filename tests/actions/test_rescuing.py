"""`recover` saves an agent's uncommitted work wherever it lies, or says that it could not."""

import shutil

import pytest

from support import TICKETS

SAVED = "refs/continuity/checkpoints/recover-1-2-1-be-1"


def recover(repo):
    return repo.continuity("recover", "1.2.BE", agent="lead").stdout


@pytest.mark.parametrize("move", [["--detach"], ["-c", "experiment"]])
def test_the_agent_had_left_its_branch(plain, move):
    tree = plain.worktree("agent/be-1")
    tree.continuity("whoami", "--set", "be-1")
    tree.git("switch", "-q", *move)
    tree.write("scratch.txt", "half done")
    recover(plain)
    assert plain.show("scratch.txt", SAVED) == "half done"


def test_claimed_files_in_a_worktree_that_bears_no_name(plain):
    plain.worktree("agent/be-1")
    plain.worktree("elsewhere").write(TICKETS, "half done")
    recover(plain)
    assert plain.show(TICKETS, SAVED) == "half done"


def test_commits_on_a_detached_head(plain):
    tree = plain.worktree("agent/be-1")
    tree.continuity("whoami", "--set", "be-1")
    tree.git("switch", "-q", "--detach")
    tree.write(TICKETS, "committed")
    tree.commit()
    recover(plain)
    assert plain.id(f"{SAVED}^") == tree.id()


def test_a_worktree_that_was_moved_is_named(plain):
    tree = plain.worktree("agent/be-1")
    shutil.move(tree.path, tree.path.with_name("moved"))
    assert f"could not save what was in {tree.path}" in recover(plain)


def test_work_in_another_clone_is_out_of_reach(plain):
    assert "another clone could not be saved" in recover(plain)
