"""What runs on every commit and before every write loads little, since loading is its main cost."""

import json
import os
import subprocess
import sys

import pytest

from support import FORM, TICKETS

HEAVY = {"pygit2", "ruamel", "yaml", "frontmatter", "pyromark", "argparse"}
HEAVY_IN_THE_STANDARD_LIBRARY = {"subprocess", "dataclasses", "typing"}
# Each module costs about 0.2 ms. Raise a number only for a module that this path cannot do without.
MOST_IN_A_COMMIT = 85
MOST_IN_A_WRITE = 65
# A worker, and an agent with no name, each with a file that it may write.
AGENTS = pytest.mark.parametrize(
    ("variables", "path"), [({"CONTINUITY_AGENT": "be-1"}, TICKETS), ({"AI_AGENT": "any"}, FORM)]
)


@pytest.fixture
def logging_python(plain, home):
    """Stands in for the interpreter, and logs the imports of each run."""
    script = f'#!/bin/sh\nexec "{sys.executable}" -X importtime "$@" 2>>~/imports\n'
    plain.write(home / "python", script, executable=True)
    return str(home / "python")


def take_imports(home):
    log = home / "imports"
    lines = log.read_text().splitlines()
    log.unlink()
    return {line.split()[-1] for line in lines if line.startswith("import time:")}


def assert_light(modules, most):
    packages = {module.partition(".")[0] for module in modules}
    assert not packages & (HEAVY | HEAVY_IN_THE_STANDARD_LIBRARY)
    ours = sorted(module for module in modules if module.startswith("continuity_hooks"))
    assert 0 < len(ours) <= most, "\n".join([f"{len(ours)} modules:", *ours])


@pytest.mark.quick
@AGENTS
def test_a_warm_commit(plain, home, logging_python, monkeypatch, variables, path):
    monkeypatch.setattr(sys, "executable", logging_python)
    plain.continuity("install")
    for _ in range(2):
        plain.append(path)
        plain.continuity("verify")  # With a proof stored, the commit has no command to start.
        plain.commit(env=variables)
        modules = take_imports(home)
    assert plain.stamp()["state_head"] == plain.id("HEAD^")
    assert_light(modules, MOST_IN_A_COMMIT)


@pytest.mark.quick
@AGENTS
def test_a_passing_write(plain, home, logging_python, variables, path):
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": path},
    }
    start = "from continuity_hooks.__main__ import run; run()"
    for _ in range(2):
        done = subprocess.run(
            [logging_python, "-c", start, "agent-hook", "claude"],
            cwd=plain.path,
            env=os.environ | variables,
            input=json.dumps(event).encode(),
            capture_output=True,
        )
        modules = take_imports(home)
    assert (done.returncode, done.stdout) == (0, b"")
    assert_light(modules, MOST_IN_A_WRITE)
