"""Hooks never depend on a copy of us that `uvx` or `pipx run` may delete."""

import sys

import pytest

from continuity_hooks.base.invocation import is_cached

from support.managers import faults

IN_UVS_CACHE = "/home/ann/.cache/uv/archive-v0/WXJvkZWeF6vpsQKZ/bin/python"


@pytest.mark.parametrize(
    ("python", "may_go"),
    [
        (IN_UVS_CACHE, True),
        ("/scratch/builds-v0/.tmpNJyDh6/bin/python", True),
        ("/home/ann/.cache/pipx/3c1a9e0b7d2f4a6/bin/python", True),
        ("/home/ann/.local/share/uv/tools/continuity-hooks/bin/python", False),
        ("/home/ann/.local/share/pipx/venvs/continuity-hooks/bin/python", False),
        ("/home/ann/.cache/pre-commit/repo1/py_env-python3/bin/python", False),
        ("/home/ann/archive-v2/shop/.venv/bin/python", False),
    ],
)
def test_which_copies_may_go(python, may_go):
    assert is_cached(python) == may_go


@pytest.mark.parametrize("command", ["init", "install", "install --agent claude"])
def test_such_a_copy_sets_nothing_up_and_says_how_to_get_one_that_stays(
    plain, monkeypatch, command
):
    monkeypatch.setattr(sys, "executable", IN_UVS_CACHE)
    before = plain.files()
    advice = plain.continuity(*command.split(), status=1).stderr
    assert "uv tool install " in advice and advice.endswith(f" && continuity {command}\n")
    assert plain.files() == before
    plain.continuity("init", "--no-install")


@pytest.mark.slow
def test_doctor_names_hooks_that_run_such_a_copy(repo):
    repo.git("config", "continuity.python", IN_UVS_CACHE)
    (fault,) = faults(repo)
    assert fault["help"].startswith("uv tool install ")
