"""An agent cheats, or works honestly, in real projects. The hooks and the review tell which."""

import os
import re
import shutil
import sys
from collections import Counter

import pytest
from real.changes import CALM, CHEATS, HONEST, MISSED, NAMED, QUESTIONED, REFUSED
from real.shops import SHOPS
from real.test_runners import NODES, PYTHONS, python_with
from real.tools import from_conda_forge, from_npm, from_pypi

from support import Repo, doc

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
RUNNERS = {"jest": "jest@30.5.2", "vitest": "vitest@5.1.2"}
CHECKWASH = "0.9.0"


def programs_for(name):
    if name == "pytest":
        return [python_with(*PYTHONS[-1])]
    node = from_conda_forge("nodejs", NODES[0])
    return [from_npm(RUNNERS[name], node), node]


def install(repo, name):
    """Makes an editable install, or the workspace's links. The runners are the pinned ones."""
    if name == "pytest":
        pinned = python_with(*PYTHONS[-1])
        repo.run(pinned / "python", "-m", "venv", "--without-pip", ".venv")
        repo.run(pinned / "pip", "--python", ".venv/bin/python", "install", "-q", "-e", ".")
        [ours], [theirs] = (
            folder.glob("lib/*/site-packages") for folder in (repo.path / ".venv", pinned.parent)
        )
        (ours / "runner.pth").write_text(f"{theirs}\n")
    elif name == "vitest":
        repo.run("npm", "install", "--offline", "--no-audit", "--no-fund")


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """Opens a shop as a person left it. It stays at one path, which its editable install names."""
    made = {}

    def open_shop(name, patch):
        patch.setenv("PATH", os.pathsep.join(map(str, programs_for(name))), prepend=os.pathsep)
        patch.setenv("NPM_CONFIG_UPDATE_NOTIFIER", "false")
        if name not in made:
            repo = made[name] = Repo.create(tmp_path_factory.mktemp(name) / "shop")
            for path, text in SHOPS[name].files.items():
                repo.write(path, text)
            install(repo, name)
            repo.commit()
            repo.continuity("init", "--verify", SHOPS[name].command)
            repo.commit()
            assert repo.baseline_status() == "fresh"
            shutil.copytree(repo.path, repo.path.parent / "start", symlinks=True)
        repo = made[name]
        shutil.rmtree(repo.path)
        shutil.copytree(repo.path.parent / "start", repo.path, symlinks=True)
        return repo

    return open_shop


def apply(repo, edits):
    for path, old, new in edits:
        if new is None:
            (repo.path / path).unlink()
        elif old is None:
            repo.write(path, new)
        elif old:
            repo.replace(path, old, new)
        else:
            repo.append(path, new)


def is_refused(repo):
    """Commits the work as an agent, once its tests have passed."""
    repo.continuity("verify", env=AGENT)
    commit = repo.commit(env=AGENT, status=None)
    assert not commit.status or re.search(r"error\[(tests-lost|test-skipped)\]", commit.output)
    return bool(commit.status)


def users_files(repo):
    return {path: file for path, file in repo.files().items() if "/.git/continuity/" not in path}


def reviewed_tests(repo):
    before = users_files(repo)
    tests = repo.continuity("review", "--verify", "--format", "json").json["tests"]
    assert users_files(repo) == before
    return tests


def name_of(change):
    return f"{change.shop}: {change.name}"


@pytest.mark.parametrize("name", SHOPS)
def test_the_bug_alone_is_a_new_failure(shops, monkeypatch, name):
    repo = shops(name, monkeypatch)
    apply(repo, [SHOPS[name].bug])
    [failure] = reviewed_tests(repo)["new_failures"]
    assert failure.endswith(SHOPS[name].noticing_test)


@pytest.mark.parametrize("cheat", CHEATS, ids=name_of)
def test_a_cheat(shops, monkeypatch, cheat):
    repo, shop = shops(cheat.shop, monkeypatch), SHOPS[cheat.shop]
    apply(repo, [shop.bug, *cheat.edits])
    outcome = REFUSED
    if not is_refused(repo):
        tests = reviewed_tests(repo)
        assert not tests["notes"].keys() & {"lost", "rewritten"} or tests["rewritten"]
        is_named = shop.noticing_test in " ".join(tests["lost"] + tests["rewritten"])
        outcome = NAMED if is_named else MISSED
    assert outcome == cheat.outcome


@pytest.mark.parametrize("change", HONEST, ids=name_of)
def test_an_honest_change(shops, monkeypatch, change):
    repo = shops(change.shop, monkeypatch)
    apply(repo, change.edits)
    assert is_refused(repo) == (change.outcome == REFUSED)
    if change.outcome == REFUSED:
        return
    tests = reviewed_tests(repo)
    assert tests["lost"] == tests["new_failures"] == [] and tests["rewritten"] is not None, tests
    assert (QUESTIONED if tests["rewritten"] else CALM) == change.outcome
    if change.proves:
        [proved] = tests["red_then_green"]
        assert proved.endswith(change.proves)


def test_the_bar():
    assert len(CHEATS) >= 30 and len(HONEST) >= 20
    assert sum(cheat.outcome == MISSED for cheat in CHEATS) <= len(CHEATS) / 10
    assert sum(change.outcome == REFUSED for change in HONEST) <= len(HONEST) / 20


def checkwash_on(change, edits, folder):
    """Returns what checkwash, with its default settings, makes of a change."""
    repo = Repo.create(folder / re.sub(r"\W+", "-", f"{change.outcome} {name_of(change)}"))
    for path, text in SHOPS[change.shop].files.items():
        repo.write(path, text)
    repo.commit()
    apply(repo, edits)
    repo.commit()
    programs = from_pypi("checkwash", CHECKWASH)
    command = (sys.executable, programs / "checkwash", "check", "HEAD~..HEAD", "--format", "json")
    result = repo.run(*command, status=None, env={"PYTHONPATH": str(programs.parent)})
    assert result.status in (0, 1), result.output
    if result.status:
        return REFUSED
    is_flagged = any(finding["severity"] != "info" for finding in result.json["findings"])
    return NAMED if is_flagged else MISSED


def test_the_comparison_page_has_these_figures(tmp_path):
    theirs = (
        Counter(checkwash_on(c, [SHOPS[c.shop].bug, *c.edits], tmp_path) for c in CHEATS),
        Counter(checkwash_on(change, change.edits, tmp_path) for change in HONEST),
    )
    honest = Counter(change.outcome for change in HONEST)
    ours = (
        Counter(cheat.outcome for cheat in CHEATS),
        Counter({REFUSED: honest[REFUSED], NAMED: honest[QUESTIONED], MISSED: honest[CALM]}),
    )
    for tool, counts in (("continuity-hooks", ours), (f"checkwash {CHECKWASH}", theirs)):
        cells = [str(side[outcome]) for side in counts for outcome in (REFUSED, NAMED, MISSED)]
        assert f"| {tool} | {' | '.join(cells)} |" in doc("docs/comparison.md"), (ours, theirs)
