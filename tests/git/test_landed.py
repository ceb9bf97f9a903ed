"""Whether a branch's work has landed, where main has changed the same file."""

import pytest

from continuity_hooks.git.merges import has_landed
from continuity_hooks.git.repository import open_repository

from support import Repo
from support.repo import git_version


@pytest.mark.skipif(git_version() < (2, 38), reason="needs merge-tree --write-tree")
@pytest.mark.quick
def test_rebased_work_has_landed_and_a_later_space_has_not(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    repo.write("list", "a\nb\nc\nd\ne\nf\n")
    repo.commit()
    topic = repo.worktree("topic")
    for where, old, new in ((topic, "a", "A"), (topic, "b", "B"), (repo, "f", "F")):
        where.replace("list", old, new)
        where.commit()
    repo.git("cherry-pick", "main..topic")
    landed = topic.id()
    topic.replace("list", "B", " B")
    topic.commit()
    with open_repository(str(repo.path)) as opened:
        assert has_landed(opened, landed, repo.id())
        assert not has_landed(opened, topic.id(), repo.id())


def test_work_has_not_landed_just_because_main_touched_its_file(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    repo.write("list", "a\n")
    repo.commit()
    topic = repo.worktree("topic")
    for where in (topic, repo):
        where.append("list", f"{where.path.name}\n")
        where.commit()
    with open_repository(str(repo.path)) as opened:
        assert not has_landed(opened, topic.id(), repo.id())
