"""The frozen samples of the claims branch open, and bind."""

import shutil

import pytest

from continuity_hooks.core.claim_files import read_claim, read_waiver

from support import FIXTURES
from support.pull_requests import CLAIMS_BRANCH, live_claims

SAMPLES = FIXTURES / "v2/claims-branch"


@pytest.fixture
def clone(forge):
    """With no remote, and with a main that is older than the samples."""
    repo = forge.clone(hooks=False)
    repo.git("remote", "remove", "origin")
    repo.commit("Start", "--amend", env={"GIT_COMMITTER_DATE": "2026-01-01T00:00:00Z"})
    repo.git("switch", "-q", "--orphan", CLAIMS_BRANCH)
    shutil.copytree(SAMPLES, repo.path, dirs_exist_ok=True)
    repo.commit()
    repo.git("switch", "-q", "main")
    return repo


def findings_on(repo, branch, *paths):
    repo.git("reset", "-q", "--hard")
    repo.git("switch", "-qc", branch, "main")
    for path in paths:
        repo.append(path, "\n")
    repo.git("add", "-A")
    return repo.findings()


@pytest.mark.quick
def test_the_samples_open_and_bind(clone):
    assert {claim["task"]: (claim["owner"], claim["files"]) for claim in live_claims(clone)} == {
        "2.2.1": ("part-1", ["src/part1.ts"]),
        "2.2.2": ("successor", ["src/part2.ts", "src/wider.ts"]),
    }
    assert findings_on(clone, "part-1", "src/part1.ts", "package.json", "src/wider.ts") == [
        "error write-to-foreign-claim wider.ts",
        "warning frozen-file-edited package.json",
    ]
    assert findings_on(clone, "taken-over", "src/wider.ts", "src/dropped.ts") == [
        "error write-outside-claim dropped.ts"
    ]
    assert findings_on(clone, "hotfix", "src/part1.ts", "src/part2.ts") == [
        "error write-to-foreign-claim part2.ts",
        "warning write-to-foreign-claim part1.ts",
    ]
    assert findings_on(clone, "part-3", "src/part3.ts", "tsconfig.json") == [
        "error frozen-file-edited tsconfig.json",
        "error write-outside-claim part3.ts",
    ]


def test_a_waiver_for_a_branch_opens_with_and_without_its_base():
    waivers = [read_waiver(path.read_bytes()) for path in SAMPLES.glob("waivers/*.json")]
    bases = {waiver.branch: waiver.base[:8] for waiver in waivers if waiver.branch}
    assert bases == {"hotfix": "", "bump": "97e023e0"}


def test_an_ended_claim_keeps_its_waiver():
    [path] = SAMPLES.glob("ended/*/*/*.json")
    claim = read_claim(path.read_bytes())
    assert claim.is_given_up
    assert [(waiver.agent, waiver.path) for waiver in claim.waivers] == [
        ("part-3", "tsconfig.json")
    ]


def test_a_claim_in_advance_opens_and_follows_its_owner(clone):
    clone.git("switch", "-q", CLAIMS_BRANCH)
    shutil.copytree(FIXTURES / "v3/in-advance", clone.path, dirs_exist_ok=True)
    clone.commit()
    clone.git("switch", "-qc", "copilot/deck", "main")
    clone.continuity("claim", "2.2.4")
    assert findings_on(clone, "copilot/again", "src/part4.ts", "src/stray.ts") == [
        "error write-outside-claim stray.ts"
    ]
