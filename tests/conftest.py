import os
import shutil
import signal
from pathlib import Path

import pytest

from support import BE_CLAIM, BE_REVOKED, FE_CLAIM, FE_FREE, PHASE, ROOT, Repo
from support.pull_requests import Forge, make_server
from support.task_lists import adopt, project_with_lists

GIT_CONFIG = """\
[user]
name = Tester
email = tester@example.invalid
[maintenance]
auto = false
[advice]
detachedHead = false
sparseIndexExpanded = false
"""
FORGES_AND_AGENTS = (
    *("GITHUB_", "GITLAB_", "GITEA_", "CI_"),
    *("AI_AGENT", "CLAUDE", "CODEX", "COPILOT", "CURSOR", "GEMINI", "OPENCODE"),
)
SETTINGS = ("SKIP", "EDITOR", "VISUAL", "NO_COLOR")
REAL_HOME = Path.home()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run a minute's worth, from every layer")
    parser.addoption(
        "--thorough", action="store_true", help="also run the long versions of the safety tests"
    )
    parser.addoption(
        "--real",
        action="store_true",
        help="run only the tests against real forges, clients and hook managers",
    )


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would each process that a test interrupts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    chosen = [item for item in items if is_real(item) == config.option.real]
    if not config.option.thorough:
        chosen = [item for item in chosen if not item.get_closest_marker("thorough")]
    if config.option.quick:
        chosen = [item for item in chosen if is_quick(item)]
    kept = set(chosen)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = chosen


def is_real(item):
    return bool(item.get_closest_marker("real")) or item.path.is_relative_to(ROOT / "tests/real")


def is_quick(item):
    """Tells whether a test is marked `quick`, or is cheap: not `slow`, and with no repository."""
    if item.get_closest_marker("quick"):
        return True
    needs_a_repository = any(name.endswith("template") for name in item.fixturenames)
    return not item.get_closest_marker("slow") and not needs_a_repository


def seal(patch, home):
    """No test sees the user's git settings or identity. pip keeps its own, to reach its index."""
    (home / ".gitconfig").write_text(GIT_CONFIG)
    for name in list(os.environ):
        if (
            name.startswith(("GIT_", "CONTINUITY_", "PRE_COMMIT", "XDG_", *FORGES_AND_AGENTS))
            or name in SETTINGS
        ):
            patch.delenv(name)
    for config in (REAL_HOME / ".config/pip/pip.conf", REAL_HOME / ".pip/pip.conf"):
        if config.exists() and "PIP_CONFIG_FILE" not in os.environ:
            patch.setenv("PIP_CONFIG_FILE", str(config))
    patch.setenv("HOME", str(home))
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("GIT_CEILING_DIRECTORIES", str(home.parent))


@pytest.fixture(scope="session", autouse=True)
def sealed_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        seal(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    seal(monkeypatch, folder)
    return folder


@pytest.fixture(scope="session")
def template(sealed_session, tmp_path_factory):
    repo = Repo.create(
        tmp_path_factory.mktemp("template") / "repo", "--template=", fixture="project"
    )
    for folder in ("hooks", "info"):  # Without git's sample hooks, which every test would copy.
        (repo.path / ".git" / folder).mkdir()
    repo.continuity("check")  # Fills the parse cache, as any earlier commit would have.
    return repo.path


@pytest.fixture(scope="session")
def installed_template(template, tmp_path_factory):
    repo = Repo.copy_of(template, tmp_path_factory.mktemp("installed"))
    repo.continuity("install")
    return repo.path


@pytest.fixture
def plain(template, tmp_path):
    """The fixture project, committed on main, with no hooks."""
    return Repo.copy_of(template, tmp_path)


@pytest.fixture
def repo(installed_template, tmp_path):
    """The same with native hooks."""
    return Repo.copy_of(installed_template, tmp_path)


@pytest.fixture
def quiet(repo):
    """The same with no claim live."""
    repo.replace(PHASE, BE_CLAIM, BE_REVOKED)
    repo.replace(PHASE, FE_CLAIM, FE_FREE)
    repo.commit("Start", "--amend", "--no-verify")
    return repo


@pytest.fixture(scope="session")
def published(sealed_session, tmp_path_factory):
    """This project as it is on disk, in a repository of its own, to install from."""
    repo = Repo.create(tmp_path_factory.mktemp("published") / "continuity-hooks")
    for name in ("continuity_hooks", "hooks"):
        shutil.copytree(ROOT / name, repo.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, repo.path)
    repo.commit("Publish")
    return repo


@pytest.fixture(scope="session")
def server_template(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    return make_server(Repo.copy_of(template, folder), folder / "server.git")


@pytest.fixture
def forge(server_template, tmp_path):
    """The pull-request flow, on a bare repository."""
    return Forge(server_template, tmp_path)


@pytest.fixture(scope="session")
def lists_template(sealed_session, tmp_path_factory):
    return adopt(project_with_lists(tmp_path_factory.mktemp("lists") / "repo"), "--no-install").path


@pytest.fixture
def lists(lists_template, tmp_path):
    """A project with a task list of each tool, adopted, and with no hooks."""
    return Repo.copy_of(lists_template, tmp_path)
