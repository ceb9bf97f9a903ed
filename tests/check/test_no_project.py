"""Where there is no project, nothing reads as clean."""

import json

import pytest

from support import INDEX, Repo

SCOPES = [("check",), ("check", "--all"), ("check", "--range", "HEAD~1..HEAD"), ("audit",)]


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "repo")
    for name in ("a", "b"):
        repo.write(f"{name}.txt", "x\n")
        repo.commit()
    return repo


@pytest.mark.quick
def test_every_scope_says_so_and_points_to_a_project_in_a_subfolder(repo):
    for scope in SCOPES:
        said = repo.continuity(*scope).stdout
        assert "nothing was checked" in said and "0 errors" not in said
        assert (
            "no project was found" in repo.continuity(*scope, "--format", "json").json["unchecked"]
        )
    repo.write(f"apps/my shop/{INDEX}", "# Progress\n")
    repo.commit()
    for scope in SCOPES:
        assert "cd 'apps/my shop' && continuity init" in repo.continuity(*scope).stdout


def test_a_project_that_is_not_staged_yet_is_not_called_missing(repo):
    repo.write(INDEX, "# Progress\n")
    assert "not staged yet" in repo.continuity("check").stdout
    assert "checked the working tree" in repo.continuity("check", "--all").stdout


def test_no_report_for_a_forge_reads_as_clean(repo):
    def report(form):
        return repo.continuity("check", "--format", form).stdout

    assert report("github").startswith("::warning::nothing was checked")
    assert "nothing was checked" in json.loads(report("gitlab"))[0]["description"]
    (run,) = json.loads(report("sarif"))["runs"][0]["invocations"]
    assert not run["executionSuccessful"]
    assert "nothing was checked" in run["toolExecutionNotifications"][0]["message"]["text"]
    assert "no project" in repo.continuity("review", "--format", "json").json["unchecked"]
