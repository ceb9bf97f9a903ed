"""The real OpenSpec command makes a change, counts its boxes and archives it."""

import os

import pytest
from real.real_clients import NODE_VERSION
from real.tools import from_conda_forge, from_npm

from support import Repo
from support.task_lists import adopt

PACKAGE = "@fission-ai/openspec@1.13.2"
LIST = "openspec/changes/add-fines/tasks.md"
TASKS = """\
## 1. Fines

- [X] 1.1 Count the late days
  * [ x] 1.1.1 Leave holidays out
  * [~] 1.1.2 Leave weekends out
- [ ] 1.2 Charge for them in src/fines.py
1. [] Tell the readers
- [-] Print a receipt
- [WIP] A note
- [x](https://example.invalid)

> - [ ] A quotation
"""
SAMPLES = "\n```\n- [ ] In a fence\n```\n\n<!--\n- [x] In a comment\n-->\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    node = from_conda_forge("nodejs", NODE_VERSION)
    for folder in (node, from_npm(PACKAGE, node)):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("OPENSPEC_TELEMETRY", "0")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("OPENSPEC_NO_UPDATE_CHECK", "1")
    repo = Repo.create(tmp_path / "library")
    repo.write("test.sh", "true\n")
    repo.run("openspec", "init", "--tools", "none")
    repo.commit("Start")
    adopt(repo)
    repo.run("openspec", "new", "change", "add-fines")
    repo.write(LIST, TASKS)
    repo.commit("Plan")
    return repo


def its_counts(repo):
    changes = repo.run("openspec", "list", "--json").json["changes"]
    return {change["name"]: (change["completedTasks"], change["totalTasks"]) for change in changes}


def our_counts(repo):
    return {entry["name"]: (entry["done"], entry["total"]) for entry in repo.resume()["lists"]}


def test_a_change_is_made_ticked_and_archived(repo):
    assert our_counts(repo) == its_counts(repo) == {"add-fines": (2, 6)}
    repo.continuity("claim", "add-fines:1.2", agent="ann")
    repo.write("src/fines.py", "")
    repo.commit(agent="ann")
    repo.continuity("done", agent="ann")
    assert our_counts(repo) == its_counts(repo) == {"add-fines": (3, 6)}

    repo.run("openspec", "archive", "add-fines", "--yes", "--skip-specs")
    assert "only a lead may archive open" in repo.commit("Archive", agent="ann", status=1).output
    assert "warning" not in repo.commit("Archive", agent="lead").output
    assert our_counts(repo) == its_counts(repo) == {}
    assert repo.resume()["claims"] == []


def test_only_openspec_counts_boxes_in_fences_and_comments(repo):
    repo.append(LIST, SAMPLES)
    assert our_counts(repo) == {"add-fines": (2, 6)}
    assert its_counts(repo) == {"add-fines": (3, 8)}
