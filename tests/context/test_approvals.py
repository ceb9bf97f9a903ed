"""No command that the project's files name runs as a side effect before this clone approves it."""

import pytest

from support import CONFIG, STATE, Repo

CLAIM = ("claim", "2.1.1", "--files", "a.ts", "--agent", "ann", "--worktree", "../ann")


def name_commands(repo, mark):
    command = f"touch {mark}"
    repo.append(CONFIG, f'[claims]\nsetup = "{command}"\n')
    repo.append(CONFIG, f'[quality]\non_commit = true\n[quality.commands]\nlint = "{command} x"\n')
    repo.replace(STATE, "verification_command: ", f"verification_command: {command} y # ")


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "ran"


def test_a_command_that_came_by_a_pull_waits_for_approval(plain, tmp_path, mark):
    plain.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    name_commands(plain, mark)
    plain.bypass("lead")
    clone.git("pull", "-q")
    for verb in (
        ["sync"],
        ["wrap", "--summary", "a"],
        ["quality", "accept", "--reason", "a"],
        CLAIM,
    ):
        said = clone.continuity(*verb, agent="lead", status=None).output
        assert "has not approved" in said and not mark.exists(), verb
        clone.git("reset", "-q", "--hard")
    assert f"new worktrees in this clone: touch {mark}" in clone.continuity("install").stdout
    clone.continuity(*CLAIM, agent="lead")
    assert mark.exists()


@pytest.mark.parametrize("author", ["lead", "be-1", None])
def test_only_a_leads_own_commit_approves(plain, mark, author):
    name_commands(plain, mark)
    plain.bypass(author)
    for verb in (["sync"], CLAIM):
        plain.continuity(*verb, agent="lead")
        plain.git("reset", "-q", "--hard")
        assert mark.exists() == (author == "lead")
        mark.unlink(missing_ok=True)


def test_the_commit_in_which_a_lead_changes_the_command_runs_it(repo, mark):
    repo.replace(STATE, "verification_command: ", f"verification_command: touch {mark} # ")
    repo.commit(agent="lead")
    assert mark.exists()
