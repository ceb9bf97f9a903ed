"""`doctor` fires each hook for real, and each remedy that it gives works."""

import os
import sys

import pytest

from support import Repo, runs

HOOKS = [
    *("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-checkout", "pre-merge-commit", "pre-push"),
]
ON_PATH = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}


def checks(repo, **options):
    result = repo.continuity("doctor", "--format", "json", status=None, **options)
    assert result.status == any(check["status"] == "error" for check in result.json["checks"])
    return result.json["checks"]


def faults(repo, **options):
    """The fixture's suite gives no names, which doctor says under "tests"."""
    found = [check for check in checks(repo, **options) if check["subject"] != "tests"]
    return [check for check in found if check["status"] != "ok"]


@pytest.mark.quick
def test_a_healthy_clone_is_proven_and_left_untouched(plain):
    plain.write(".git/hooks/pre-commit", "#!/bin/sh\necho run >>~/runs; exit 1\n", executable=True)
    plain.continuity("install")
    before = plain.files()
    found = checks(plain)
    assert [check["subject"] for check in found if check["message"] == "fires"] == HOOKS
    assert (
        {check["status"] for check in found} == {"ok"} and plain.files() == before and runs() == 0
    )


@pytest.mark.parametrize(
    ("damage", "subject", "cause"),
    [
        ("echo 'echo run >>~/runs' >.git/hooks/pre-commit", "pre-commit", "was replaced"),
        ("rm .git/hooks/pre-push", "pre-push", "not installed"),
        ("chmod -x .git/hooks/commit-msg", "commit-msg", "not executable"),
        ("git config --remove-section merge.continuity-progress", "merge driver", "is missing"),
        ('git config merge.continuity-state.driver "it\'s"', "merge driver", "was replaced"),
        ("sed -i /STATE/d .gitattributes", "merge driver", ".gitattributes"),
        ("rm -r .git/continuity/approved", "verification", "not approved"),
    ],
)
def test_a_fault_and_its_remedy(repo, damage, subject, cause):
    repo.run("sh", "-c", damage)
    (fault,) = faults(repo)
    assert fault["subject"] == subject and cause in fault["message"] and runs() == 0
    repo.run("sh", "-c", fault["help"], env=ON_PATH)
    assert faults(repo) == []


def test_hooks_whose_checker_is_gone_do_not_fire(plain, home, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(home / "gone"))
    plain.continuity("install")
    assert [fault["subject"] for fault in faults(plain) if "gone" in fault["message"]] == [
        *HOOKS,
        *["merge driver"] * 2,
    ]


@pytest.mark.parametrize(
    ("command", "is_joined"),
    [
        ("lint; test", True),
        ("lint\ntest", True),
        ("lint && echo 'a;b';", False),
        ("set -e; lint; test", False),
        ("for a in b; do c; done", False),
    ],
)
def test_a_command_that_hides_failures(plain, command, is_joined):
    plain.continuity("init", "--verify", command, "--no-install")
    assert any("`;`" in fault["message"] for fault in faults(plain)) == is_joined


@pytest.mark.slow
def test_a_shallow_clone_and_a_shared_hooks_folder(plain, tmp_path):
    plain.git("clone", "-q", "--depth=1", plain.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("config", "core.hooksPath", "githooks")
    for hook in HOOKS:
        clone.write(
            f"githooks/{hook}", f'#!/bin/sh\ncontinuity hook {hook} "$@" || exit\n', executable=True
        )
    clone.continuity("install")
    (fault,) = faults(clone, env=ON_PATH)
    assert "shallow" in fault["message"]
    clone.run("sh", "-c", fault["help"])
    assert faults(clone, env=ON_PATH) == []
    clone.replace("githooks/pre-commit", "|| exit", "|| true")
    clone.continuity("install", "--agent", "claude")
    clone.replace(".claude/settings.json", "PreToolUse", "PostToolUse")
    assert [fault["subject"] for fault in faults(clone, env=ON_PATH)] == ["pre-commit", "claude"]
