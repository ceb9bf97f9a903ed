"""What version 1 stored still opens whole, and what it printed is still printed.

fixtures/v1 is never edited.
"""

import json
import shutil
import subprocess

import pytest

from support import FIXTURES, QUALITY, SESSION, Repo

FROZEN = FIXTURES / "v1"
OUTPUTS = json.loads((FROZEN / "outputs.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored(tmp_path):
    repo = Repo.create(tmp_path / "stored")
    subprocess.run(
        ["git", "fast-import", "--quiet"],
        cwd=repo.path,
        input=(FROZEN / "history.txt").read_bytes(),
        check=True,
    )
    repo.git("reset", "-q", "--hard")
    shutil.copytree(FROZEN / "git-folder", repo.path / ".git/continuity")
    repo.write(".git/info/exclude", "session.json\n")
    repo.write(SESSION, (FROZEN / "session.json").read_bytes())
    return repo


def within(frozen, now):
    """`now`, without the fields that later releases may add."""
    if isinstance(frozen, dict) and isinstance(now, dict):
        return {key: within(frozen[key], now[key]) for key in frozen if key in now}
    if isinstance(frozen, list) and isinstance(now, list) and len(frozen) == len(now):
        return list(map(within, frozen, now))
    return now


@pytest.mark.parametrize("command", OUTPUTS)
def test_the_json_output(stored, command):
    printed = stored.continuity(
        *command.split(), "--format", "json", status=OUTPUTS[command]["status"]
    ).json
    assert within(OUTPUTS[command]["output"], printed) == OUTPUTS[command]["output"]


@pytest.mark.quick
def test_a_stored_proof_and_measurement_serve_a_commit(stored):
    stored.write("src/fares.ts", "// proven\n")
    stored.git("add", "-A")
    stored.continuity("hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"})
    # A run would count 3 tests. The proof's own result is a line of output, which is left out.
    assert stored.stamp("")["verification_baseline"]["result"] == "exit 0: tests not counted"
    assert json.loads(stored.show(QUALITY, ""))["quality_score"] == 97
    stored.write("src/fares.ts", "// new, so the approved command runs\n")
    stored.git("add", "-A")
    stored.continuity("hook", "pre-commit", env={"GIT_INDEX_FILE": ".git/index"})
    assert stored.stamp("")["verification_baseline"]["result"] == "exit 0: 3 passed"


def test_a_checkpoint_opens(stored, tmp_path):
    stored.continuity("checkpoint", "fork", "idea", str(tmp_path / "fork"))
    fork = Repo(tmp_path / "fork")
    assert fork.read("idea.txt") == "A thought\n" and fork.resume()["mode"]["feature"] == "refunds"
