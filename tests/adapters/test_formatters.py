"""Beside formatters and hook managers: the stamps go on, and nothing is printed twice."""

import os
import sys

import pytest

from support import STATE, TICKETS

pytestmark = pytest.mark.slow
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: tool, name: tool, entry: sh -c 'sh ~/tool', language: system, pass_filenames: false}
      - id: continuity
        name: continuity
        entry: continuity framework-hook all
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
"""
# As lint-staged does with prettier: it rewrites the staged Markdown, and stages it again.
MARKDOWN_FORMATTER = """\
#!/bin/sh
for file in $(git diff --cached --name-only -- '*.md'); do echo >>"$file"; git add "$file"; done
"""


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def framed(plain, home):
    """Under pre-commit, which runs ~/tool before us."""
    plain.write(home / "tool", "")
    plain.write(".pre-commit-config.yaml", CONFIG)
    plain.bypass("lead")
    plain.run(*PRE_COMMIT, "install")
    return plain


def stop_a_commit(repo, home, tool, *options):
    repo.write(home / "tool", tool)
    repo.append(TICKETS)
    repo.git("commit", "-m", "Work", *options, agent="be-1", status=1)
    repo.write(home / "tool", "")


def commit_only_the_work(repo):
    repo.append(TICKETS)
    repo.git("add", TICKETS)
    repo.git("commit", "-m", "Work", agent="be-1")


@pytest.mark.parametrize("option", ["-a", TICKETS])
def test_the_commit_after_one_that_a_formatter_stopped_is_stamped(framed, home, option):
    stop_a_commit(framed, home, f"echo >>{TICKETS}", option)
    commit_only_the_work(framed)
    assert framed.stamp()["state_head"] == framed.id("HEAD^") and framed.status() == []


def test_the_stamp_of_a_commit_that_a_linter_stopped_is_cleared_up(framed, home):
    stop_a_commit(framed, home, "exit 1", "-a")
    framed.append(STATE, "\nMy own words.\n")
    commit_only_the_work(framed)
    assert framed.read(STATE) == framed.show(STATE) + "\nMy own words.\n"
    framed.git("restore", STATE)
    commit_only_the_work(framed)
    assert framed.stamp()["state_head"] == framed.id("HEAD^") and framed.status() == []


def test_a_shim_and_the_framework_print_a_finding_once_in_each_attempt(framed):
    framed.continuity("install")
    framed.append("package.json")
    for _ in range(2):
        output = framed.commit(agent="be-1", status=1).output
        assert output.count("error[frozen-file-edited]") == 1, output


def test_a_verbs_commit_leaves_a_clean_tree_beside_a_formatter(repo):
    repo.write(".git/hooks.kept/pre-commit", MARKDOWN_FORMATTER, executable=True)
    repo.append(TICKETS)
    repo.git("add", TICKETS)
    repo.continuity("pause", "--next", "Order paper", "--commit", agent="lead")
    assert repo.show(STATE).endswith("\n\n") and repo.status() == [f"M  {TICKETS}"]


@pytest.mark.parametrize("has_manager", [True, False])
def test_a_merge_prints_a_warning_once(repo, has_manager):
    repo.append(".continuity.toml", '\n[rules]\nfrozen-file-edited = "warning"\n')
    repo.bypass("lead")
    if has_manager:
        repo.write(".git/hooks/pre-commit", "#!/bin/sh\ncontinuity hook pre-commit\n")
    repo.git("switch", "-q", "-c", "side")
    repo.append("package.json")
    repo.bypass("be-1")
    repo.git("switch", "-q", "main")
    output = repo.continuity("merge", "side", agent="lead").output
    assert output.count("warning[frozen-file-edited]") == 1, output
