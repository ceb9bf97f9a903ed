"""`tidy` and a reused worktree keep a way back to all that they take away."""

import re
from pathlib import Path

import pytest

from support import CONFIG, Repo

SETUP = "mkdir -p data out && echo KEY= > .env && touch data/dev.db out/app"


@pytest.fixture
def lead(plain):
    plain.write(".gitignore", ".env\ndata/\nout/\nnode_modules/\n__pycache__/\n*.sqlite\n")
    plain.write("coverage/app.py", "")
    plain.bypass("lead")
    plain.continuity("whoami", "--set", "lead")
    return plain


def worker(lead, *options):
    ann = Repo(lead.path.with_name("ann"))
    task = ("2.1.1", "--files", "work/", "--agent", "ann")
    lead.continuity("claim", *task, "--worktree", str(ann.path), *options)
    ann.write("work/one.txt", "one")
    ann.write("work/dump.json", "dump")
    ann.bypass("ann")
    ann.continuity("done", "--commit")
    return ann


def land(lead, branch="agent/ann"):
    lead.git("merge", "-q", "--squash", branch)
    lead.bypass("lead")


@pytest.mark.quick
def test_what_cannot_be_made_again_for_certain_is_moved_aside(lead):
    lead.append(CONFIG, f'[claims]\nsetup = "{SETUP}"\n')
    lead.bypass("lead")
    lead.continuity("install")
    lead.git("config", "core.hooksPath", "/dev/null")
    ann = worker(lead)
    land(lead)
    for path in (".env", "data/labels.csv", "node_modules/a/patched.js", "__pycache__/a.pyc"):
        ann.write(path, "by hand")
    before = ann.files(), lead.git("for-each-ref").stdout
    assert "would move .env, data, node_modules to" in lead.continuity("tidy", "--diff").stdout
    assert (ann.files(), lead.git("for-each-ref").stdout) == before
    said = lead.continuity("tidy").stdout
    folder = Path(re.search(r"node_modules to (.*), to stay until \d{4}-", said)[1])
    assert not ann.path.exists() and not (folder / "out").exists()
    lead.continuity("uninstall")
    for path in (".env", "data/labels.csv", "node_modules/a/patched.js"):
        assert (folder / path).read_text() == "by hand"
    folder.parent.rename(folder.parent.with_name("2020-01-01"))
    assert "dropped what tidy kept on 2020-01-01" in lead.continuity("tidy").stdout
    assert not list(folder.parent.parent.iterdir())


def test_an_ignored_file_in_a_source_folder_with_a_tools_name_is_work(lead):
    ann = worker(lead)
    land(lead)
    ann.write("coverage/dev.sqlite", "rows")
    assert "may be work: coverage/dev.sqlite" in lead.continuity("tidy").stdout


def test_a_tools_folder_that_ignores_itself_is_no_work(lead):
    ann = worker(lead)
    land(lead)
    for folder in (".pytest_cache", "env"):
        ann.write(f"{folder}/.gitignore", "*\n")
        ann.write(f"{folder}/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")
        ann.write(f"{folder}/v/file", "by a tool")
    ann.write("env/pyvenv.cfg", "")
    said = lead.continuity("tidy").stdout
    assert not ann.path.exists() and "env/v" in said and ".pytest_cache" not in said


def test_commits_that_only_a_branch_or_a_reflog_had_get_a_ref(lead):
    ann = worker(lead, "--branch", "fares")
    tip = ann.id()
    ann.git("switch", "-q", "--detach", "main")
    ann.write("try.txt", "an experiment")
    ann.bypass("ann")
    experiment = ann.id()
    ann.git("switch", "-q", "fares")
    land(lead, "fares")
    refs = re.findall(r"stays until .*: git branch NAME (\S+)", lead.continuity("tidy").stdout)
    assert not ann.path.exists() and sorted(map(lead.id, refs)) == sorted([tip, experiment])


def test_a_commit_that_takes_landed_work_back_is_not_merged(lead):
    ann = worker(lead)
    land(lead)
    ann.git("rm", "-q", "work/dump.json")
    ann.bypass("ann")
    assert "not merged" in lead.continuity("tidy").stdout


def test_only_what_an_agent_had_is_removed(lead):
    ann = worker(lead, "--branch", "fares")
    lead.git("worktree", "remove", ann.path)
    land(lead, "fares")
    develop = lead.worktree("develop")
    develop.write("till.js", "counted")
    develop.bypass()
    lead.git("merge", "-q", "--no-ff", "--no-edit", "develop")
    lead.git("branch", "fix\u3000fares", "develop")
    said = lead.continuity("tidy").stdout
    assert "(develop): no agent had it" in said and "fix\u3000fares" not in said
    assert lead.git("branch", "--list", "fix\u3000fares").stdout
    assert develop.path.exists() and not lead.git("branch", "--list", "fares").stdout


def test_a_reused_worktree_saves_an_ignored_link_where_a_folder_comes(lead):
    ann = worker(lead)
    land(lead)
    (ann.path / ".env").symlink_to(ann.path / "src")
    lead.write(".env/settings", "a template")
    lead.git("add", "-f", ".env")
    lead.bypass("lead")
    lead.continuity("task", "add", "2.1", "More", "--commit")
    said = lead.continuity("claim", "2.1.2", "--files", "b", "--worktree", str(ann.path)).stdout
    assert "git tracks what was ignored there: .env" in said


def test_a_reused_worktree_saves_an_ignored_file_that_is_tracked_now(lead):
    ann = worker(lead)
    land(lead)
    ann.write(".env", "my own")
    lead.write(".env", "a template")
    lead.git("add", "-f", ".env")
    lead.bypass("lead")
    lead.continuity("task", "add", "2.1", "More", "--commit")
    said = lead.continuity("claim", "2.1.2", "--files", "b", "--worktree", str(ann.path)).stdout
    assert ann.read(".env") == "a template"
    ann.continuity(*re.search(r"continuity (checkpoint restore \S+)", said)[1].split(), ".env")
    assert ann.read(".env") == "my own"
