"""Checkpoints hold the working tree, and saving one touches nothing."""

import pytest

from support import CONFIG, FARES, FORM, TICKETS, Repo, race


def names(repo):
    return [
        entry["name"]
        for entry in repo.continuity("checkpoint", "list", "--format", "json").json["checkpoints"]
    ]


def fork(repo, name):
    other = Repo(repo.path.with_name("fork"))
    repo.continuity("checkpoint", "fork", name, str(other.path))
    return other


@pytest.mark.parametrize(
    "oddity", ["--refresh", "--split-index", "--assume-unchanged", "--skip-worktree"]
)
def test_a_fork_has_the_work_and_the_mode(repo, oddity):
    repo.git("update-index", oddity, FARES)
    repo.continuity("mode", "plan", "--feature", "fares")
    for path in (FARES, TICKETS, "new/-odd\nname.txt", "secret.log"):
        repo.append(path)
    repo.write(".gitignore", "*.log\n")
    repo.git("add", TICKETS)
    (repo.path / FORM).unlink()
    before = repo.files()
    repo.continuity("checkpoint", "save", "idea", "--note", "Half\nway")
    assert before.items() <= repo.files().items()
    shown = repo.continuity("checkpoint", "show", "idea", "--format", "json").json
    assert (shown["mode"], shown["note"], shown["head"]) == ("plan", "Half\nway", repo.id())
    assert shown["files"] == [".gitignore", "new/-odd\nname.txt", TICKETS, FARES, FORM]
    other = fork(repo, "idea")
    assert all(other.read(path) == repo.read(path) for path in shown["files"][:-1])
    assert not (other.path / FORM).exists() and not (other.path / "secret.log").exists()
    assert other.id() == repo.id() and all(line[0] in " ?" for line in other.status())
    assert other.resume()["mode"]["feature"] == "fares" and other.findings() == []
    repo.git("fsck", "--strict")


def test_a_name_is_never_overwritten(plain):
    results = race([(plain, ["checkpoint", "save", "one", "--note", str(n)]) for n in range(3)])
    assert [result.status for result in results].count(0) == 1
    assert "already" in plain.continuity("checkpoint", "save", "one", status=1).stderr
    plain.continuity("checkpoint", "save", "a..b", status=2)
    plain.continuity("checkpoint", "show", "two", status=2)
    plain.continuity("checkpoint", "fork", "one", "src", status=1)
    plain.continuity("checkpoint", "drop", "one")
    assert names(plain) == []


def test_only_unnamed_ones_are_pruned(plain):
    plain.append(CONFIG, "[checkpoints]\nkeep = 3\n")
    plain.continuity("checkpoint", "save", "first")
    other = plain.worktree("other")
    theirs, saved = other.continuity("checkpoint", "save").stdout.split()[1].rstrip(";"), []
    for _ in range(5):
        plain.append(FARES)
        saved += {
            plain.continuity("checkpoint", "save").stdout.split()[1].rstrip(";") for _ in range(2)
        }
    assert names(plain) == [*saved[:1:-1], theirs, "first"]


def test_one_can_be_saved_before_the_first_commit_and_in_a_conflict(tmp_path, plain):
    new = Repo.create(tmp_path / "new")
    new.write("a.txt", "a")
    new.continuity("checkpoint", "save", "start")
    assert fork(new, "start").read("a.txt") == "a" and new.status() == ["?? a.txt"]
    other = plain.worktree("other")
    for side in (plain, other):
        side.write(FARES, side.path.name)
        side.bypass()
    plain.git("merge", "other", status=1)
    plain.continuity("checkpoint", "save", "clash")
    assert "<<<<<<<" in plain.show(
        FARES, "refs/continuity/checkpoints/clash"
    ) and plain.status() == [f"UU {FARES}"]


@pytest.mark.quick
def test_recover_saves_the_dead_agents_work(repo):
    worker = repo.worktree("agent/be-1")
    worker.append(TICKETS, "// unsaved\n")
    worker.write("draft.ts", "draft")
    assert "recover-1-2-1-be-1" in repo.continuity("recover", "1.2.BE", agent="lead").stdout
    repo.git("worktree", "remove", "--force", worker.path)
    repo.git("gc", "-q", "--prune=now")
    other = fork(repo, "recover-1-2-1-be-1")
    assert other.read("draft.ts") == "draft" and other.read(TICKETS).endswith("// unsaved\n")


def test_recover_saves_work_in_a_shared_checkout(repo):
    repo.append(FORM)
    repo.continuity("recover", "1.2.FE", agent="lead")
    assert repo.show(FORM, "refs/continuity/checkpoints/recover-1-2-2-fe-1") == repo.read(FORM)
