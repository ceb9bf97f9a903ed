"""The examples that open the reference pages give the output that the pages show."""

import re
import textwrap

import pytest

from support import INDEX, PHASE, Repo, blocks, doc, follow_guide

pytestmark = pytest.mark.slow


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "mine")
    repo.write("test.sh", "echo run >> ../runs; echo 41 passed\n")
    repo.commit()
    return repo


def run(repo, *lines):
    return follow_guide(repo, "```sh\n" + "\n".join(lines) + "\n```")


def test_the_claim_and_its_rejection(repo):
    page = doc("docs/claims.md")
    repo.write("plan.md", "# Phase 1: Orders\n## Slice 1: Order\n- `BE` Order endpoints\n")
    output = run(
        repo,
        "continuity init && continuity plan plan.md && git add -A && git commit -m Plan",
        "continuity claim 1.1.BE --files src/api.ts --agent be-1 --worktree ../be-1",
        "cd ../be-1 && mkdir src && touch src/api.ts src/ui.ts && git add -A",
        "git commit -m Both  # refused",
        "git commit -m One src/api.ts",
    )
    assert textwrap.indent(blocks(page, "markdown")[0], "  ") in repo.read(PHASE)
    assert blocks(page, "text")[0] in output


def test_drift_and_its_mend(repo):
    page = doc("docs/progress.md")
    index, phase = blocks(page, "markdown")
    repo.write(INDEX, index)
    repo.write(PHASE, phase)
    repo.continuity("init")
    repo.commit()
    repo.write(PHASE, phase.replace("[ ]", "[x]").replace("[/]", "[x]"))
    output = run(
        repo,
        "git add -A",
        "git commit -m Tick  # refused",
        "continuity fix --stage && git commit -m Tick",
    )
    assert blocks(page, "text")[0] in output


def test_a_stamp_goes_stale_and_a_proof_saves_a_run(repo, tmp_path):
    output = follow_guide(repo, doc("docs/stamp.md"))
    assert re.findall(r"(?m)^Baseline: +(\w+)", output) == ["fresh", "stale"]
    # The first commit runs the tests, and so does each `verify`.
    assert (tmp_path / "runs").read_text().split() == ["run"] * 3


def test_the_shortest_hand_over(repo):
    repo.continuity("init", "--verify", "sh test.sh")
    repo.commit()
    lines = blocks(doc("docs/sessions.md"), "text")[0].splitlines()
    commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    shown = {line for line in lines if not line.startswith(("$ ", "..."))}
    assert shown <= set(run(repo, *commands).splitlines())
