"""The jobs that `init --ci` writes, and the server hook, as each forge needs them."""

import json
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from continuity_hooks.adapters.forges import jobs

from support import Repo

ON_GITHUB, ON_GITEA = ".github/workflows/continuity.yml", ".gitea/workflows/continuity.yml"


def source_in(repo):
    steps = YAML().load(repo.read(ON_GITHUB))["jobs"]["continuity"]["steps"]
    [source] = [step["env"]["CONTINUITY_SOURCE"] for step in steps if "pipx" in step.get("run", "")]
    return source


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A clone of this project, from whose path this copy was installed."""
    repo = Repo.create(tmp_path / "our checkout", fixture="project")
    repo.git("remote", "add", "origin", "https://example.invalid/continuity-hooks.git")
    record = json.dumps({"url": repo.path.as_uri(), "dir_info": {}})
    installed = SimpleNamespace(read_text=lambda name: record)
    monkeypatch.setattr(jobs.metadata, "distribution", lambda name: installed)
    return repo


def test_a_copy_from_a_path_is_installed_from_where_it_was_cloned(plain, checkout):
    checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
    plain.continuity("init", "--ci", "github")
    assert source_in(plain) == f"git+https://example.invalid/continuity-hooks.git@{checkout.id()}"


def test_an_unpublished_copy_leaves_a_place_in_the_file_that_forks_get_too(plain, checkout):
    assert f"In {ON_GITHUB}, set" in plain.continuity("init", "--ci", "github").output
    assert source_in(plain) == "${{ vars.CONTINUITY_SOURCE || '' }}"


@pytest.mark.parametrize(("forge", "path"), [("github", ON_GITHUB), ("gitea", ON_GITEA)])
def test_the_job_hears_of_a_new_base(plain, forge, path):
    plain.continuity("init", "--ci", forge)
    types = YAML().load(plain.read(path))["on"]["pull_request"]["types"]
    assert {"opened", "synchronize", "reopened", "edited"} <= set(types)


@pytest.mark.parametrize(
    ("folders", "written"), [([".github"], ON_GITHUB), ([".github", ".gitea"], ON_GITEA)]
)
def test_on_gitea_the_job_joins_the_workflows_that_run(plain, folders, written):
    for folder in folders:
        plain.write(f"{folder}/workflows/tests.yml", "on: push\n")
    plain.bypass("lead")
    plain.continuity("init", "--ci", "gitea")
    assert list(plain.path.glob(".*/workflows/continuity.yml")) == [plain.path / written]


def test_the_server_hook_where_a_bare_repository_must_be_named(plain, home):
    plain.git("clone", "-q", "--bare", ".", "../server.git")
    plain.append(home / ".gitconfig", "[safe]\nbareRepository = explicit\n")
    Repo(plain.path.with_name("server.git")).continuity("install", "--server")
    plain.append("package.json")
    plain.bypass("be-1")
    assert "frozen-file-edited" in plain.git("push", "../server.git", "main", status=1).output
