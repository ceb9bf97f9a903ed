"""What an agent's command destroys can be put back, and putting it back destroys nothing."""

import os

import pytest

from continuity_hooks.adapters.clients.hazards import find_hazards
from continuity_hooks.commands.hooks.agent_hook import _may_destroy
from continuity_hooks.git import unsaved_work

from support import CONFIG, FARES, TICKETS, Repo

LINES = "".join(f"line {number}\n" for number in range(12))


def run(repo, command):
    """Runs a command as a client does: the hook first."""
    reply = repo.event("PreToolUse", tool_name="Bash", tool_input={"command": command})
    repo.run("sh", "-c", command)
    return reply.output


def prompt(repo):
    repo.event("UserPromptSubmit", prompt="Go on")


def restore(repo, *arguments, **options):
    return repo.continuity("checkpoint", "restore", *arguments, **options).output


def saved(repo):
    return repo.continuity("checkpoint", "list", "--format", "json").json["checkpoints"]


@pytest.mark.parametrize(
    "command",
    [
        *("git reset --hard", "git checkout -- .", "git restore .", "git switch -f main"),
        *("git switch --discard-changes x", "git clean -fd", "git stash", "git stash clear"),
        *("git -C a rm -f b", "git worktree remove x", "git merge --abort", "git apply -R p"),
        *("ls && /bin/rm -rf a", "sh -c 'rm a'", "ls | xargs rm", "find . -name x -delete"),
        *(r"find . -exec rm {} \;", r"\rm a", "rsync -a --delete a/ b/", "sudo unlink a"),
        *('rm "$FILE"', "git read-tree -u --reset HEAD", "git checkout-index -af"),
        *("git show HEAD:a > a", "git archive HEAD | tar x", "git diff | patch -Rp1"),
    ],
)
def test_a_destructive_command_is_known(command):
    assert _may_destroy(command) and list(find_hazards(command, "/none"))


@pytest.mark.parametrize(
    "command",
    [
        *("ls", "git status", "git clean -n", "git stash list", "git switch main", "echo rm a"),
        *("git commit -m 'reset the clock'", "git checkout -b new", "mv a b"),
        *("cp a b", "git show HEAD:a 2>&1", "git show HEAD >/dev/null"),
    ],
)
def test_a_harmless_command_is_none(command):
    assert list(find_hazards(command, "/none")) == []


@pytest.mark.quick
def test_wiped_work_comes_back_and_later_work_stays(plain):
    plain.append(FARES, "// mine\n")
    plain.write("notes/idea.sh", "idea", executable=True)
    assert run(plain, "git reset -q --hard && git clean -qfd") == ""
    plain.write("later.txt", "one\n")
    prompt(plain)
    plain.append("later.txt", "two\n")
    plain.append(TICKETS, "// since\n")
    assert "git reset -q --hard" in restore(plain)
    assert plain.read(FARES).endswith("// mine\n") and os.access(
        plain.path / "notes/idea.sh", os.X_OK
    )
    assert plain.read("later.txt") == "one\ntwo\n" and plain.read(TICKETS).endswith("// since\n")
    assert all(line[0] in " ?" for line in plain.status())
    assert "no checkpoint of this worktree" in restore(plain, status=1)
    plain.git("fsck", "--strict")


def test_a_later_edit_of_the_same_file_is_kept_or_can_be_had_again(plain):
    plain.write("list.txt", LINES)
    plain.commit()
    plain.replace("list.txt", "line 0", "lost")
    run(plain, "git checkout -- .")
    plain.replace("list.txt", "line 11", "since")
    restore(plain)
    assert plain.read("list.txt") == LINES.replace("line 0", "lost").replace("line 11", "since")
    run(plain, "git checkout -- .")
    plain.write("list.txt", "rewritten\n")
    restore(plain)
    assert "lost" in plain.read("list.txt")
    restore(plain)
    assert plain.read("list.txt") == "rewritten\n"


def test_work_that_was_committed_is_not_lost(plain):
    plain.write("idea.txt", "idea")
    run(plain, "rm idea.txt")
    plain.write("draft.txt", LINES)
    prompt(plain)
    plain.replace("draft.txt", "line 3", "better")
    plain.commit()
    restore(plain)
    assert plain.status() == ["?? idea.txt"]


def test_what_only_the_index_had_comes_back(plain):
    for path in (FARES, "new.txt"):
        plain.write(path, "staged\n")
    plain.git("add", "-A")
    plain.write(FARES, "working\n")
    (plain.path / "new.txt").unlink()
    run(plain, "git reset -q --hard")
    restore(plain)
    assert (plain.read(FARES), plain.show(FARES, "")) == ("working\n", "staged\n")
    assert plain.read("new.txt") == "staged\n"


@pytest.mark.parametrize(
    "command", ["git clean -qxfd", "rm -rf .env da* node_modules", "git stash -qa; git stash drop"]
)
def test_ignored_files_are_saved_when_they_are_aimed_at(plain, command):
    plain.write(".git/info/exclude", ".env\ndata/\nnode_modules/\n")
    for path in (".env", "data/raw/labels.csv", "node_modules/a/index.js"):
        plain.write(path, "by hand")
    (plain.path / ".env").chmod(0o600)
    prompt(plain)
    run(plain, "git reset -q --hard")
    assert saved(plain) == []
    run(plain, command)
    restore(plain)
    assert plain.read(".env") == plain.read("data/raw/labels.csv") == "by hand"
    assert (plain.path / ".env").stat().st_mode & 0o777 == 0o600
    assert not (plain.path / "node_modules").exists()


@pytest.mark.parametrize(
    "path, command",
    [
        ("build/NOTES.md", "git clean -qxfd"),
        ("private/vendor/terms.txt", "rm -r private"),
        ("node_modules/a/index.js", "rm node_modules/a/index.js"),
        (".env", f"cp {FARES} .env"),
    ],
)
def test_an_ignored_file_that_may_be_hand_written_is_saved(plain, path, command):
    plain.write(".git/info/exclude", ".env\nbuild/\nprivate/\nnode_modules/\n")
    plain.write(path, "by hand")
    plain.write("build/bundle.js", "")
    run(plain, command)
    assert "bundle.js" not in restore(plain) and plain.read(path) == "by hand"


@pytest.mark.parametrize("exclude", ["", "data/\nnotes/\n"])
def test_a_crowd_of_tiny_files_does_not_push_out_a_note(plain, monkeypatch, exclude):
    monkeypatch.setattr(unsaved_work, "MOST_FILES", 5)
    monkeypatch.setattr(unsaved_work, "_MOST_LISTED", 10)
    plain.write(".git/info/exclude", exclude)
    for number in range(12):
        plain.write(f"data/{number}/row.txt", "1")
    plain.write("notes/idea.txt", LINES)
    assert "cannot be undone in full: data/" in run(plain, "git clean -qxfd")
    restore(plain)
    assert plain.read("notes/idea.txt") == LINES


def test_an_ignored_file_that_a_restore_replaces_is_saved_first(plain):
    plain.write(".git/info/exclude", ".env\n")
    plain.write(".env", "KEY=old\n")
    run(plain, "rm .env")
    plain.write(".env", "KEY=new\n")
    restore(plain)
    assert plain.read(".env") == "KEY=old\n"
    restore(plain)
    assert plain.read(".env") == "KEY=new\n"


def test_dropped_stashes_come_back_however_many_they_are(plain):
    plain.append(CONFIG, "[checkpoints]\nkeep = 1\n")
    plain.commit()
    for name in "abc":
        plain.write(f"{name}.txt", name)
        plain.git("stash", "-qu")
    run(plain, "git stash drop -q 'stash@{1}'")
    restore(plain)
    assert plain.status() == ["?? b.txt"]
    run(plain, "git stash clear")
    assert "an older checkpoint has a.txt" in restore(plain)
    restore(plain, "a.txt")
    assert plain.status() == ["?? a.txt", "?? b.txt", "?? c.txt"]


@pytest.mark.parametrize(
    "command", ["git -C ../other clean -qfd", "cd ../other/src && rm ../idea.txt"]
)
def test_the_worktree_that_is_aimed_at_is_saved(plain, command):
    other = plain.worktree("other")
    other.write("idea.txt", "idea")
    run(plain, command)
    restore(plain, status=1)
    restore(other)
    assert other.read("idea.txt") == "idea"


@pytest.mark.parametrize("command", ["git worktree remove --force one", "rm -rf ../trees"])
def test_a_removed_worktree_can_be_opened_again(plain, command):
    other = Repo(plain.path.parent / "trees/one")
    plain.git("worktree", "add", "-q", "--detach", other.path)
    other.write("done.txt", "on no branch")
    other.commit()
    run(plain, command)
    [checkpoint] = saved(plain)
    assert f"checkpoint fork {checkpoint['name']} DIR" in restore(plain, status=1)
    plain.continuity("checkpoint", "fork", checkpoint["name"], "../again")
    assert plain.read("../again/done.txt") == "on no branch"


def test_nothing_is_saved_twice_and_prompts_crowd_out_only_prompts(plain):
    plain.append(CONFIG, "[checkpoints]\nkeep = 2\n")
    plain.commit()
    plain.write("idea.txt", "idea")
    prompt(plain)
    prompt(plain)
    run(plain, "rm idea.txt")
    assert [entry["note"] for entry in saved(plain)] == ["Before: rm idea.txt"]
    for _ in range(4):
        plain.append("log.txt")
        prompt(plain)
    assert len(saved(plain)) == 3
    restore(plain)
    assert plain.read("idea.txt") == "idea"


def test_a_state_that_comes_again_is_the_newest(plain):
    for text in ("one", "two", "one"):
        plain.write("idea.txt", text)
        run(plain, "rm idea.txt")
    restore(plain)
    assert plain.read("idea.txt") == "one" and len(saved(plain)) == 2


def test_a_removed_folder_comes_back_whole_and_paths_limit_it(plain):
    plain.append(FARES)
    plain.write("idea.txt", "idea")
    before = plain.files("src")
    run(plain, "rm -r src idea.txt")
    restore(plain, "../src", folder="ops")
    assert plain.files("src") == before and not (plain.path / "idea.txt").exists()
    assert "is no checkpoint" in restore(plain, "idae.txt", status=2)


def test_a_named_checkpoint_takes_edits_back_but_no_commit_and_no_new_file(plain):
    plain.continuity("checkpoint", "save", "before")
    plain.append(TICKETS)
    plain.commit()
    plain.append(FARES)
    plain.write("new.txt", "new")
    assert f"later work stays in: {TICKETS}" in restore(plain, "before")
    assert plain.status() == ["?? new.txt"]
    restore(plain, "before", TICKETS)
    assert plain.read(TICKETS) == plain.show(TICKETS, "HEAD^")


def test_nothing_is_cleared_out_of_the_way(plain):
    for path in ("a", "b/c", "d"):
        plain.write(path, "old")
    run(plain, "rm -r a b d")
    for path in ("a/new", "b"):
        plain.write(path, "new")
    assert "in the way: a, b/c" in restore(plain, status=1)
    assert [plain.read(path) for path in ("a/new", "b", "d")] == ["new", "new", "old"]


def test_what_is_too_large_is_named_and_the_command_still_runs(plain, monkeypatch):
    monkeypatch.setattr(unsaved_work, "MOST_MEGABYTES", 1)
    plain.write("film.bin", b"\1" * 2**21)
    plain.write("idea.txt", "idea")
    assert run(plain, "rm -f other.txt") == ""
    assert "cannot be undone in full: film.bin" in run(plain, "git clean -qf")
    assert "film.bin" in restore(plain) and plain.status() == ["?? idea.txt"]


def test_a_project_in_a_subfolder_gets_back_what_lies_outside_it(tmp_path):
    top = Repo.create(tmp_path / "top")
    top.write("shop/TODO.md", "- [ ] Fares\n")
    top.continuity("init", "--no-install", folder="shop")
    top.commit()
    top.write("lib/idea.txt", "idea")
    run(Repo(top.path / "shop"), "rm -r ../lib")
    restore(top, "../lib", folder="shop")
    assert top.read("lib/idea.txt") == "idea"


def test_a_repository_that_does_not_use_us_is_left_alone(plain, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.write("secret", "secret")
    run(plain, "rm ../other/secret")
    assert saved(other) == []


@pytest.mark.slow
def test_no_push_publishes_a_checkpoint(repo, tmp_path):
    server = Repo.create(tmp_path / "server", "--bare")
    repo.git("remote", "add", "origin", server.path)
    repo.write("secret", "secret")
    prompt(repo)
    commit = saved(repo)[0]["commit"]
    child = repo.git("commit-tree", "-p", commit, "-m", "On top", "HEAD^{tree}").stdout.strip()
    for what in ("--mirror", f"{commit}:refs/tags/v1", f"{child}:refs/heads/wip"):
        assert "would publish a checkpoint" in repo.git("push", "origin", what, status=1).stderr
    assert server.git("for-each-ref").stdout == ""
    repo.git("push", "--all")
