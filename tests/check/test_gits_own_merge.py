"""What git merged unaided is not the committer's, and what the committer added to it is."""

import pytest

from support import TICKETS, Repo

LOCK = "yarn.lock"
FROZEN = [f"error frozen-file-edited {LOCK}"]
SIGNED = ("-m", "Merge\n\nContinuity-Agent: be-1")


def lock(first="a", middle="m", last="z"):
    return f"{first}\n1\n2\n3\n4\n{middle}\n5\n6\n7\n8\n{last}\n"


def diverge(repo, ours, theirs):
    """Leaves `topic` checked out. Both sides' edits of the lock file are a lead's."""
    repo.write(LOCK, lock())
    repo.bypass("lead")
    repo.git("branch", "topic")
    repo.write(LOCK, theirs)
    repo.bypass("lead")
    repo.git("switch", "-q", "topic")
    repo.write(LOCK, ours)
    repo.bypass("lead")


@pytest.mark.parametrize(
    ("option", "ours"),
    [("-Xours", "ours"), ("-Xtheirs", "ours"), ("-Xignore-space-change", "m  ")],
)
def test_a_strategy_option_writes_nothing(plain, option, ours):
    diverge(plain, lock("A", ours), lock(middle="theirs", last="Z"))
    plain.git("merge", "-q", option, *SIGNED, "main")
    assert plain.findings("--range", "main..topic") == []
    plain.replace(LOCK, "3\n", "")
    plain.git("commit", "-qa", "--amend", "--no-edit")
    assert plain.findings("--range", "main..topic") == FROZEN


def test_a_driver_that_the_judge_lacks_writes_nothing(plain):
    plain.append(".gitattributes", f"{LOCK} merge=again\n")
    diverge(plain, lock("A"), lock(last="Z"))
    plain.git("-c", "merge.again.driver=echo made again >%A", "merge", "-q", *SIGNED, "main")
    assert plain.read(LOCK) == "made again\n"
    assert plain.findings("--range", "main..topic") == []


@pytest.mark.parametrize(("setting", "folder"), [("true", "new"), ("false", "old")])
def test_a_file_may_follow_its_renamed_folder_or_stay_but_not_vanish(plain, setting, folder):
    plain.write("old/first.txt", "first\n")
    plain.bypass("lead")
    plain.git("branch", "topic")
    plain.git("mv", "old", "new")
    plain.bypass("lead")
    plain.git("switch", "-q", "topic")
    plain.write("old/second.txt", "second\n")
    plain.bypass("lead")
    plain.git("-c", f"merge.directoryRenames={setting}", "merge", "-q", *SIGNED, "main")
    assert plain.findings("--range", "main..topic") == []
    plain.git("rm", "-q", f"{folder}/second.txt")
    plain.git("commit", "-q", "--amend", "--no-edit")
    assert plain.findings("--range", "main..topic") == ["error write-outside-claim second.txt"]


@pytest.mark.parametrize(
    "command",
    [("update-index", "--split-index"), ("sparse-checkout", "set", "--sparse-index", "ops")],
)
def test_a_merge_is_judged_whatever_the_index(plain, command):
    diverge(plain, lock("A"), lock(last="Z"))
    plain.git("merge", "-q", *SIGNED, "main")
    plain.git(*command)
    assert plain.findings("--range", "main..topic") == []


def test_dropping_the_other_side_is_refused_by_the_hook_as_by_the_range(repo):
    worker = repo.worktree("agent/be-1")
    worker.append(TICKETS)
    worker.bypass()
    repo.append(LOCK)
    repo.bypass("lead")
    assert LOCK in worker.git("merge", "-s", "ours", "--no-edit", "main", status=1).output
    worker.bypass()
    assert worker.findings("--range", "main..HEAD") == FROZEN


def test_another_projects_files_are_the_writes_of_whoever_merges_them(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.write("tides.ts", "x\n")
    library.commit()
    worker = repo.worktree("agent/be-1")
    worker.git("fetch", "-q", library.path, "main")
    merge = ("merge", "--allow-unrelated-histories", "--no-edit", "FETCH_HEAD")
    assert "error[write-outside-claim] tides.ts" in worker.git(*merge, status=1).output
    worker.bypass()
    assert worker.findings("--range", "main..HEAD") == ["error write-outside-claim tides.ts"]
