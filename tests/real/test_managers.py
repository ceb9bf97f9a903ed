"""Each real hook manager, in a config that is in use, with the lines that we print."""

import json
import os
import shutil
import sys

import pytest
from real.real_clients import NODE_VERSION
from real.tools import from_conda_forge, from_npm, from_pypi

from support import CONFIG, STATE, TICKETS, Repo, blocks, doc
from support.managers import (
    adopt,
    assert_guards_a_worktree,
    assert_judges_pushes,
    assert_refuses_and_stamps,
    faults,
    follow_install,
    project_with,
)

GIT_VERSION = "2.56.0"
PREK_VERSION = "0.6.1"
UV_VERSION = "0.13.15"  # prek installs Python hooks with it.
FORMATTER = 'for file; do sed -i "s/   */ /" "$file"; done\n'


@pytest.fixture
def use(monkeypatch):
    def use(*folders):
        for folder in folders:
            monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    use(os.path.dirname(sys.executable))
    return use


@pytest.fixture
def use_npm(use):
    def use_npm(*packages):
        node = from_conda_forge("nodejs", NODE_VERSION)
        use(node, *(from_npm(package, node) for package in packages))

    return use_npm


@pytest.fixture
def project(plain):
    """In a folder whose name has a space."""
    repo = Repo(plain.path.rename(plain.path.with_name("my work")))
    repo.write("format.sh", FORMATTER)
    return repo


def assert_all_is_guarded(repo):
    assert_refuses_and_stamps(repo)
    assert faults(repo) == []
    assert_guards_a_worktree(repo)
    assert_judges_pushes(repo)


def commit_unformatted(repo):
    repo.append(TICKETS, "let     a\n")
    output = repo.commit(agent="be-1").output
    assert repo.show(TICKETS).endswith("let a\n")
    return output


def test_husky_with_lint_staged(project, use_npm):
    use_npm("husky@9.1.7", "lint-staged@15.5.2")
    project.run("husky")
    project.write(".lintstagedrc.json", '{"src/**": "sh format.sh"}\n')
    project.write(".husky/pre-commit", "lint-staged --quiet\n")
    project.write(".husky/pre-push", "cat >/dev/null\n")
    follow_install(project)
    project.continuity("install")
    project.commit(agent="lead")
    output = commit_unformatted(project)
    assert project.baseline_status() == "fresh", output
    assert_all_is_guarded(project)

    project.write(".lintstagedrc.json", '{"{src,ops}/**": "sh format.sh"}\n')
    project.commit(agent="lead")
    project.append(STATE, "Wide   apart.\n")
    project.git("add", STATE)
    project.continuity("pause", "--next", "Order paper", "--commit", agent="lead")
    assert "Wide apart." in project.show(STATE) and project.status() == []

    project.write(".husky/pre-commit", "continuity hook pre-commit\nlint-staged --quiet\n")
    project.commit(agent="lead")
    assert "lint-staged" in faults(project)[0]["message"]
    assert "stamp is stale" in commit_unformatted(project)
    project.continuity("verify")
    assert project.baseline_status() == "fresh"


@pytest.mark.parametrize("version", ["1.13.6", "2.3.3"])
def test_lefthook(project, use_npm, version):
    use_npm(f"lefthook@{version}")
    command = '{run: "sh format.sh {staged_files}", glob: "src/*", stage_fixed: true}'
    project.write("lefthook.yml", f"pre-commit:\n  commands:\n    tidy: {command}\n")
    project.run("lefthook", "install")
    assert "then run: lefthook install" in follow_install(project)
    project.run("lefthook", "install")
    staging = project.continuity("install").stdout.partition("end that command with:")[2]
    project.replace("lefthook.yml", "{staged_files}", "{staged_files}" + staging.rstrip())
    project.commit(agent="lead")
    output = commit_unformatted(project)
    assert project.baseline_status() == "fresh", output
    assert_all_is_guarded(project)


@pytest.mark.xdist_group("prek")
@pytest.mark.parametrize("has_new_git", [False, True])
def test_prek_with_the_readmes_config(project, published, use, has_new_git, monkeypatch):
    """With a new git, prek registers itself in git's config and writes no hook."""
    use(from_pypi("prek", PREK_VERSION), from_pypi("uv", UV_VERSION))
    if has_new_git:
        use(from_conda_forge("git", GIT_VERSION))
    monkeypatch.setenv("PREK_HOME", str(published.path.with_name("prek")))
    config = blocks(doc("README.md"), "yaml")[0].replace("COMMIT", published.id())
    config = config.replace("/path/to/continuity-hooks", published.path.as_uri())
    project.write(".pre-commit-config.yaml", config)
    project.run("prek", "install")
    project.commit(agent="lead")
    assert project.read(".git/continuity/committer") == ""  # The shim took it, without Python.
    assert_all_is_guarded(project)


def test_prek_before_and_after_native_hooks(project, use):
    use(from_pypi("prek", PREK_VERSION))
    own = "{id: own, name: own, entry: sh -c 'touch ~/own', language: system}"
    project.write(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{own}]}}]\n")
    project.bypass("lead")
    project.run("prek", "install")
    project.continuity("install")
    project.run("prek", "install")
    assert_all_is_guarded(project)
    assert os.path.exists(os.path.expanduser("~/own"))


def test_hooks_in_gits_config(project, use, home):
    use(from_conda_forge("git", GIT_VERSION))
    project.bypass("lead")
    for name, scope, command in (
        ("theirs", "--global", "echo ran >>~/theirs"),
        ("ours", "--local", "continuity hook pre-commit"),
    ):
        project.git("config", scope, f"hook.{name}.event", "pre-commit")
        project.git("config", scope, f"hook.{name}.command", command)
    project.continuity("install")
    assert not (project.path / ".git/hooks/pre-commit").exists()
    assert faults(project) == [] and not (home / "theirs").exists()
    assert_all_is_guarded(project)
    assert (home / "theirs").exists()
    project.git("config", "hook.ours.enabled", "false")
    (fault,) = faults(project)
    project.run("sh", "-c", fault["help"])
    assert faults(project) == []


PRETTIER = "prettier@3.6.2"
# As far from prettier's defaults as a project may be.
STYLE = {"singleQuote": True, "useTabs": True, "proseWrap": "always", "printWidth": 60}
AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


def formatted_project(folder, files):
    """Its test command fails on any file that prettier would change."""
    own = {
        "package.json": json.dumps({"scripts": {"test": "prettier --check . && node --test"}}),
        "fares.test.js": "require('node:test')('adds', () => {});\n",
        ".prettierrc": json.dumps(STYLE),
        "TODO.md": "- [ ] Price a ticket\n",
        "CLAUDE.md": "# Rules\n",
        "opencode.json": "{}\n",
    }
    repo = project_with(folder, own | files)
    repo.run("prettier", "--write", ".")
    repo.commit("Format")
    return repo


def assert_init_is_the_whole_set_up(repo, install):
    """`install` is the manager's command, which a package's `prepare` script runs in each clone."""
    repo.run(*install)
    start = repo.id()
    adopt(repo)
    assert repo.status() == [] and repo.baseline_status() == "fresh" and faults(repo) == []
    repo.continuity("init")
    assert repo.status() == []

    repo.write("fares.js", "let     a\n")
    repo.commit(env=AGENT)
    assert repo.show("fares.js") == "let a;\n" and repo.baseline_status() == "fresh"
    assert repo.message().count("Continuity-By: agent") == 1
    repo.run("prettier", "--check", ".")
    repo.append(CONFIG, "# Mine\n")
    assert "frozen-file-edited" in repo.commit(env=AGENT, status=1).output
    repo.git("reset", "-q", "--hard")

    assert_only_a_person_commits_without_us(repo, install)
    repo.continuity("uninstall")
    places = (".husky", ".lefthook", "lefthook*")
    assert repo.git("diff", start, "--", *places).stdout == ""
    repo.commit()


def assert_only_a_person_commits_without_us(repo, install):
    theirs = Repo(repo.path.with_name("theirs"))
    repo.git("clone", "-q", ".", theirs.path)
    folders = [one for one in os.get_exec_path() if not shutil.which("continuity", path=one)]
    env = {"PATH": os.pathsep.join(folders)}
    theirs.run(*install, env=env)
    theirs.write("more.js", "let b;\n")
    assert "not installed" in theirs.commit(env=env | AGENT, status=1).output
    assert "nothing was checked" in theirs.commit(env=env).output


@pytest.mark.parametrize(
    ("version", "install", "script"),
    [
        ("9.1.7", ["husky"], "lint-staged --quiet\n"),
        ("9.1.7", ["husky"], "cd . && exec lint-staged --quiet"),
        (
            "8.0.3",
            ["husky", "install"],
            '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\nlint-staged --quiet\nexit 0\n',
        ),
    ],
)
def test_init_with_husky_lint_staged_and_prettier(tmp_path, use_npm, version, install, script):
    use_npm(f"husky@{version}", "lint-staged@15.5.2", PRETTIER)
    files = {".husky/pre-commit": script, ".lintstagedrc.json": '{"*": "prettier --write -u"}'}
    assert_init_is_the_whole_set_up(formatted_project(tmp_path, files), install)


@pytest.mark.parametrize("version", ["1.13.6", "2.3.3"])
def test_init_with_lefthook_and_prettier(tmp_path, use_npm, version):
    use_npm(f"lefthook@{version}", PRETTIER)
    run = "prettier --write -u {staged_files} && git add {staged_files}"
    files = {"lefthook.yml": f"pre-commit:\n  commands:\n    tidy:\n      run: {run}\n"}
    assert_init_is_the_whole_set_up(formatted_project(tmp_path, files), ["lefthook", "install"])


@pytest.mark.parametrize(
    ("package", "script"),
    [
        ("jest@29.7.0", "jest --watchAll"),
        ("jest@29.7.0", "jest --watch"),
        ("vitest@3.2.4", "vitest --globals"),
    ],
)
def test_init_makes_a_watching_script_run_once(tmp_path, use_npm, package, script):
    use_npm(package)
    files = {"package.json": json.dumps({"scripts": {"test": script}})}
    files["a.test.js"] = "test('adds', () => {});\n"
    repo = project_with(tmp_path, files | {".gitignore": "node_modules/\n"})
    adopt(repo)
    assert repo.baseline_status() == "fresh"
