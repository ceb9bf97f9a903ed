"""The verbs on claims give one answer, whether the claim is in the plan or on the claims branch."""

import pytest

from support import CONFIG, PHASE2
from support.pull_requests import live_claims
from support.task_lists import adopt, project_with_lists

MORE_TASKS = """\
  - [ ] Stow the cargo
    - [ ] Lash the crates
  - [x] Paint the hull
  - [!] Hire a pilot
"""


@pytest.fixture(params=["in the plan", "on the claims branch"])
def crew(request, forge):
    """A clone on main. ann holds 2.2.6 with a.ts and b.ts, and cy holds 2.2.2 with c.ts."""
    repo = forge.clone(hooks=False)
    repo.append(PHASE2, MORE_TASKS)
    if request.param == "in the plan":
        repo.replace(CONFIG, 'flow = "pull-request"', 'flow = "direct"')
    repo.continuity("fix", agent="lead")
    repo.commit("Plan", agent="lead")
    repo.git("push", "-q", env={"MERGING": "1"})
    run(repo, "lead", "claim 2.2.6 --files a.ts b.ts --agent ann --branch ann")
    run(repo, "lead", "claim 2.2.2 --files c.ts --agent cy --branch cy")
    return repo


def run(repo, agent, command, status=0):
    return repo.continuity(*command.split(), "--commit", agent=agent, status=status).output


def held(repo):
    return {claim["task"]: (claim["owner"], claim["files"]) for claim in live_claims(repo)}


BO = "--agent bo --branch bo"
REFUSALS = {
    "lead": [
        (f"claim 2.2 --files x.ts {BO}", 1, "is a slice"),
        (f"claim 2.2.8 --files x.ts {BO}", 1, "is blocked"),
        (f"claim 2.2.6.1 --files x.ts {BO}", 1, "inside another claim: ann holds"),
        (f"claim 2.2.1 --files a.ts {BO}", 1, "a.ts is taken: ann holds"),
        (f"claim 2.2.1 --files *.ts {BO}", 1, "run them in turn"),
        (f"claim 2.2.1 --files CHANGES.md {BO}", 1, "nobody can lock it"),
        (f"claim 2.2.1 --files package.json {BO}", 1, "frozen-file-claimed"),
        (f"claim 2.2.1 {BO}", 2, "needs its files"),
        (f"claim 2.2.99 --files x.ts {BO}", 2, "there is no item 2.2.99"),
        ("claim 2.2.1 --files x.ts --agent bo --branch ann", 1, "the branch ann is ann's"),
        ("claim 2.2.1 --files x.ts --agent bo --branch main", 1, "branch"),
        ("claim 2.2.2 --branch ann", 1, "the branch ann is ann's"),
        ("claim 2.2.2 --files a.ts", 1, "a.ts is taken: ann holds"),
        ("claim 2.2.6 --files x.ts --agent bo", 1, "is taken: ann holds"),
        ("claim 2.2.1 --drop x.ts", 1, "nothing can be dropped"),
        ("claim 2.2.6 --drop x.ts", 1, "x.ts is not in the claim"),
        ("claim 2.2.6 --drop a.ts b.ts", 1, "needs at least one file"),
        ("release", 2, "name a TASK"),
        ("release 2.2.1", 1, "is not claimed"),
        ("recover 2.2.1", 1, "is not claimed"),
        ("recover 2.2.1 --to bo", 1, "is not claimed"),
        ("recover 2.2.6 --to ann", 1, "ann holds 2.2.6 already"),
        ("recover 2.2.6 --to lead", 1, "a lead's name"),
        ("waive frozen-file-edited package.json --agent bo --reason Why", 1, "holds no claim"),
        ("waive frozen-file-edited package.json --branch main --reason Why", 1, "never end"),
        ("done 2.2.6", 1, "open items"),
    ],
    "bo": [
        ("claim 2.2.7 --files x.ts", 1, "only a lead reopens a task"),
        ("claim 2.2.6 --files x.ts", 1, "is taken: ann holds"),
        ("claim 2.2.6 --drop a.ts", 1, "is taken: ann holds"),
        ("claim 2.2.1 --files ui/**", 1, "claim-widened"),
        ("claim 2.2.1 --files x.ts --agent di", 1, "a worker claims only for itself"),
        ("claim --files x.ts", 1, "bo holds no claim"),
        ("release 2.2.6", 1, "only its owner or a lead may end it"),
        ("recover 2.2.6", 1, "only its owner or a lead may end it"),
        ("recover 2.2.6 --to bo", 1, "only a lead may hand a claim over"),
        ("waive frozen-file-edited package.json --agent ann --reason Why", 1, "only a lead"),
        ("done 2.2.2", 1, "foreign-task-edited"),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("agent", REFUSALS)
def test_a_refusal_is_the_same_in_either_store_and_writes_nothing(crew, agent):
    if agent != "lead":
        crew.git("switch", "-qc", agent)
    before = crew.git("for-each-ref").stdout
    for command, status, cause in REFUSALS[agent]:
        assert cause in run(crew, agent, command, status), command
        assert crew.status() == [] and crew.git("for-each-ref").stdout == before, command


@pytest.mark.slow
@pytest.mark.quick
def test_a_claim_has_the_same_life_in_either_store(crew):
    run(crew, "lead", "claim 2.2.1 --files a.ts --agent ann --branch ann")  # Her own may overlap.
    run(crew, "lead", "claim 2.2.6 --files d.ts CHANGES.md --drop b.ts")
    run(crew, "lead", "release 2.2.2")
    assert held(crew) == {"2.2.1": ("ann", ["a.ts"]), "2.2.6": ("ann", ["a.ts", "d.ts"])}
    run(crew, "lead", "recover 2.2.1")
    run(crew, "lead", "recover 2.2.6 --to bo")
    assert held(crew) == {"2.2.6": ("bo", ["a.ts", "d.ts"])}


@pytest.mark.slow
def test_a_lead_who_is_known_by_address_hands_a_claim_over(crew):
    crew.git("config", "user.email", "kim@example.invalid")
    crew.replace(CONFIG, "[agents]\n", '[agents]\nleads = ["lead", "kim@example.invalid"]\n')
    crew.commit("Name a lead", agent="lead")
    crew.git("push", "-q", env={"MERGING": "1"})
    crew.continuity(
        "recover", "2.2.6", "--to", "bo", env={"GIT_AUTHOR_EMAIL": "kim@example.invalid"}
    )
    assert held(crew)["2.2.6"] == ("bo", ["a.ts", "b.ts"])


@pytest.mark.slow
def test_claims_on_a_list_that_have_no_branch_are_handed_over_and_recovered(tmp_path):
    repo = adopt(project_with_lists(tmp_path / "lists"))
    run(repo, "lead", "claim 004-loans:T002 --agent ann")
    run(repo, "lead", "claim 004-loans:T003 --agent cy")
    run(repo, "lead", "recover 004-loans:T002 --to bo")
    assert held(repo)["004-loans:T002"] == ("bo", ["src/lend.py"])
    assert "a successor runs: continuity claim 004-loans:T003" in run(
        repo, "lead", "recover 004-loans:T003"
    )


@pytest.mark.slow
def test_recover_never_advises_an_address_that_is_now_another_tasks(forge):
    forge.worker(1, hooks=False)
    lead = forge.lead
    lead.replace(PHASE2, "  - [ ] Crew list\n", "")
    said = lead.continuity("recover", "--branch", "part-1").output
    assert "continuity claim TASK --files src/part1.ts" in said and "claim 2.2.1" not in said
