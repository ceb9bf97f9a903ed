"""Honest work that passed its hook passes the push, and advice works when it is followed."""

import re
import shlex

import pytest

from support import CONFIG, FORM, Repo
from support.task_lists import KIT, adopt, project_with_lists, tick

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
REQUEST = ("--range", "main..HEAD")


@pytest.fixture(scope="module")
def adopted(sealed_session, tmp_path_factory):
    repo = project_with_lists(tmp_path_factory.mktemp("honest") / "repo")
    return adopt(repo, "--flow", "pull-request", "--no-install").path


@pytest.fixture
def lists(adopted, tmp_path):
    return Repo.copy_of(adopted, tmp_path)


def follow(repo, output, verb, **how):
    """Runs the advised command with this verb, as it was printed."""
    command = re.search(rf"continuity ({verb} .*)", output)[1]
    repo.continuity(*shlex.split(command), **how)


@pytest.mark.quick
def test_a_spec_that_was_written_before_the_claim_needs_none(lists):
    lists.git("switch", "-qc", "005-holds")
    for path in ("specs/005-holds/spec.md", "specs/005-holds/contracts/holds.graphql"):
        lists.write(path, "Holds\n")
    lists.commit("Specify")
    lists.write("specs/005-holds/tasks.md", "- [ ] T001 Hold a book in src/hold.py\n")
    lists.write("CLAUDE.md", "Python\n")
    lists.write("src/notes.py", "")
    lists.commit("Plan")
    lists.continuity("claim", "004-loans:T004")
    said = lists.continuity("claim", "005-holds:T001").output
    assert lists.findings(*REQUEST) == ["error write-outside-claim notes.py"]
    follow(lists, said, "claim")
    assert lists.findings(*REQUEST) == []


def test_a_spec_that_is_changed_after_the_claim_needs_one(lists):
    lists.git("switch", "-qc", "lend")
    lists.continuity("claim", "004-loans:T004")
    lists.write("specs/004-loans/spec.md", "Less\n")
    lists.commit("Ask for less", "--date=2099-01-01T00:00:00")
    assert lists.findings(*REQUEST) == ["error write-outside-claim spec.md"]


@pytest.mark.parametrize("flow", ["direct", "pull-request"])
def test_claims_on_main_do_not_hold_a_hotfix(request, flow):
    if flow == "direct":
        repo, claimed = request.getfixturevalue("plain"), FORM
    else:
        repo, claimed = request.getfixturevalue("lists"), "src/lend.py"
        repo.git("switch", "-qc", "lend")
        repo.continuity("claim", "004-loans:T002")
    assert "ignore_branches" not in re.sub("#.*", "", repo.read(CONFIG))
    repo.git("switch", "-qc", "release/1", "main")
    repo.write("VERSION", "1\n")
    repo.commit()
    repo.git("switch", "-qc", "mend")
    repo.write(claimed, "mended\n")
    repo.write("src/other.ts", "")
    repo.git("add", "-A")
    assert repo.findings() == [] and repo.findings(env=AGENT) == []
    repo.commit()
    assert repo.findings("--range", "release/1..HEAD") == []
    held = ["error write-to-foreign-claim lend.py"] if flow == "pull-request" else []
    assert repo.findings(*REQUEST) == held  # That is a request into main.


@pytest.mark.parametrize(
    ("start", "cut", "is_held"),
    [
        ("release/1", "switch -qc mend", False),
        ("main", "switch -qc mend release/1", False),
        ("main", "switch -qc mend", True),
        ("release/1", "switch -qc mend main", True),
    ],
)
def test_a_hotfix_is_known_where_the_release_has_no_commits_of_its_own(plain, start, cut, is_held):
    plain.git("branch", "release/1")
    plain.git("switch", "-q", start)
    plain.git(*cut.split())
    plain.write("src/other.ts", "")
    plain.git("add", "-A")
    assert bool(plain.findings(env=AGENT)) == is_held
    plain.commit("Mend", "--no-verify", env=AGENT)
    assert bool(plain.findings(*REQUEST)) == is_held
    plain.git("branch", "--set-upstream-to", "release/1")
    assert plain.findings(*REQUEST) == []


@pytest.mark.parametrize(("agent", "is_refused"), [("be-1", True), (None, False)])
def test_the_name_of_a_release_branch_is_no_way_into_main_for_an_agent(plain, agent, is_refused):
    start = plain.id()
    plain.git("switch", "-qc", "release/1")
    plain.write(FORM, "mended\n")
    plain.bypass(agent) if agent else plain.commit()
    plain.git("switch", "-q", "main")
    plain.git("merge", "-q", "--no-ff", "--no-edit", "release/1")
    expected = ["error write-to-foreign-claim form.ts"] * is_refused
    assert plain.findings("--range", f"{start}..main") == expected


def test_a_plan_edit_that_is_taken_back_is_not_warned_of(lists):
    lists.git("switch", "-qc", "lend")
    lists.continuity("claim", "004-loans:T002")
    planned = lists.read(KIT)
    lists.replace(KIT, "- [ ] T004", "- [ ] T009 Paint the shelves\n- [ ] T004")
    lists.commit()
    assert lists.findings(*REQUEST) == ["warning planned-by-hand tasks.md"]
    lists.write(KIT, planned)
    lists.commit()
    assert lists.findings(*REQUEST) == []


def test_each_piece_of_advice_has_a_line_of_its_own_and_works(lists):
    lists.git("switch", "-qc", "lend")
    lists.continuity("claim", "004-loans:T002")
    lists.write("src/renew.py", "")
    lists.continuity("claim", "--files", "src/renew.py")
    tick(lists, KIT, "T004")
    lists.git("add", "-A")
    refusal = lists.continuity("check", status=1).output
    [undo, waive, *_] = re.findall(r"help: (.*)", refusal)
    assert "continuity" not in undo and ";" not in waive
    follow(lists.worktree("leading"), waive, "waive", agent="lead")
    assert not [finding for finding in lists.findings() if finding.startswith("error")]
