"""A whole slice on a real forge, with main protected and our check required."""

import pytest
from real.gitea import OWNER, PROJECT, running_gitea

from support import BLOCKERS, PHASE
from support.pull_requests import CLAIMS_BRANCH, live_claims

PLAN = """\
# Phase 1: Sailings
## Slice 1: Manifest (L)
- Contract: the manifest's columns
- `QA` RED: failing tests
- `BE` Crew list
- `BE` Cargo weights
- `BE` Passenger names
- `FE` Vehicle deck
- `FE` Customs form
"""
TEST_SCRIPT = 'for test in tests/*.sh; do [ ! -e "$test" ] || sh "$test" || exit; done\n'
AGENTS, PERSON, BOT = "agents", "person", "bot"  # Accounts on the forge.


class Team:
    def __init__(self, gitea):
        self.gitea = gitea
        self.lead = gitea.clone(OWNER)
        self.merged = []
        gitea.add_user(AGENTS, "write")
        gitea.add_user(BOT, "write")
        gitea.add_user(PERSON, "read")

    def worker(self, branch, *clone_options, start="origin/main"):
        repo = self.gitea.clone(AGENTS, *clone_options)
        repo.continuity("install")
        repo.git("switch", "-q", "--no-track", "-c", branch, start)
        return repo

    def lead_on(self, branch):
        self.lead.git("fetch", "-q")
        self.lead.git("switch", "-q", "--no-track", "-c", branch, "origin/main")
        return self.lead

    def send(self, repo, user=AGENTS):
        """Returns the request's number."""
        repo.git("push", "-q", "origin", "HEAD")
        return self.gitea.open_request(repo.git("branch", "--show-current").stdout.strip(), user)

    def land(self, number, style):
        """The job must pass before the merge, and on main after it. Returns the first one's log."""
        job = self.gitea.run_job(number)
        assert job.status == 0, job.output
        before = self.main()
        answer = self.gitea.merge(number, style)
        assert answer.status == 200, answer
        self.merged.append(self.main())
        on_main = self.gitea.run_push_job(before, self.main())
        assert on_main.status == 0, on_main.output
        return job.output

    def main(self):
        commit, _ = self.lead.git("ls-remote", "origin", "refs/heads/main").stdout.split()
        return commit


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with running_gitea(tmp_path) as gitea:
        yield Team(gitea)


def test_a_whole_slice_with_no_conflict_and_no_push_to_main(team):
    start_the_project(team)
    adopt_and_plan(team)
    write_the_contract(team)
    stack_work_on_red_tests(team)
    workers = {number: claim_part(team, number) for number in (2, 3, 4, 5)}
    keep_the_claims_branch(workers[2])
    workers[4] = recover_from_a_death(team, workers[4])
    requests = {number: finish_part(team, worker, number) for number, worker in workers.items()}
    welcome_a_person_from_a_fork(team)
    welcome_a_bot(team)
    for number, style in ((5, "rebase"), (3, "merge"), (4, "squash"), (2, "rebase")):
        assert f"Changed: src/part{number}.sh" in team.land(requests[number], style)
    close_and_sync(team)

    newcomer = team.worker("newcomer")
    assert newcomer.id("origin/main") == team.merged[-1]
    assert "[ ]" not in newcomer.read(PHASE)
    assert newcomer.resume()["progress"]["done"] == 1
    assert all(f"BLK-00{number}" in newcomer.read(BLOCKERS) for number in range(1, 5))
    assert live_claims(newcomer) == []
    assert newcomer.git("ls-files", ".continuity/inbox").stdout == ".continuity/inbox/folded\n"
    assert newcomer.baseline_status() == "fresh"
    assert newcomer.findings("--all") == []


def start_the_project(team):
    lead = team.lead
    lead.git("switch", "-qc", "main")
    lead.write("test.sh", TEST_SCRIPT)
    lead.write("package.json", '{"dependencies": {"tides": "1"}}\n')
    lead.write("README.md", "# Fery\n")
    lead.commit("Start")
    lead.git("push", "-qu", "origin", "main")
    team.gitea.protect()


def adopt_and_plan(team):
    lead = team.lead_on("adopt")
    lead.continuity("init", "--flow", "pull-request", "--ci", "gitea", "--verify", "sh test.sh")
    lead.continuity("whoami", "--set", "lead")
    lead.commit("Adopt continuity-hooks")
    plan = lead.path.with_name("plan.md")
    plan.write_text(PLAN)
    lead.continuity("plan", str(plan), "--commit")
    assert "protected" in lead.git("push", "origin", "HEAD:main", status=1).stderr
    team.land(team.send(lead, OWNER), "merge")


def write_the_contract(team):
    lead = team.lead_on("contract")
    lead.write("src/contracts/manifest.txt", "name, weight\n")
    lead.commit("Add the manifest's contract")
    lead.continuity("done", "1.1.1", "--commit")
    team.land(team.send(lead, OWNER), "squash")


def stack_work_on_red_tests(team):
    tester = team.worker("red")
    tester.continuity("claim", "1.1.2", "--files", "tests/crew.sh")
    tester.write("tests/crew.sh", "test -e src/part1.sh\n")
    tester.commit("Add a failing test")
    tester.continuity("done", "--commit")
    red_request = team.send(tester)
    assert "Verification: exit 1" in team.gitea.run_job(red_request).output

    worker = team.worker("part-1", start="origin/red")
    worker.continuity("claim", "1.1.3", "--files", "src/part1.sh")
    worker.write("src/part1.sh", "crew=1\n")
    worker.commit("List the crew")
    worker.continuity("done", "--commit")
    log = team.land(team.send(worker), "squash")
    assert "Task: 1.1.3" in log and "Stacked on: 1.1.2" in log and "Verification: exit 0" in log
    team.gitea.api("PATCH", f"{PROJECT}/pulls/{red_request}", state="closed")


def claim_part(team, number):
    """One of the workers has a clone of depth 1."""
    options = ["--depth=1"] if number == 5 else []
    worker = team.worker(f"part-{number}", *options)
    worker.continuity("claim", f"1.1.{number + 2}", "--files", f"src/part{number}.sh")
    worker.write(f"src/part{number}.sh", "half=1\n")
    worker.commit(f"Start part {number}")
    return worker


def keep_the_claims_branch(worker):
    for source in ("+HEAD", ""):
        refspec = f"{source}:refs/heads/{CLAIMS_BRANCH}"
        assert "protected" in worker.git("push", "origin", refspec, status=1).stderr


def recover_from_a_death(team, dead):
    dead.git("push", "-q", "origin", "HEAD")
    assert "part-4" in team.lead_on("watching").continuity("recover", "1.1.6").output
    successor = team.worker("part-4-again", start="origin/part-4")
    successor.continuity("claim", "1.1.6", "--files", "src/part4.sh")
    return successor


def finish_part(team, worker, number):
    worker.append(f"src/part{number}.sh", "rest=1\n")
    worker.commit(f"Finish part {number}")
    details = ("--slice", "1.1", "--impact", "Late", "--needs", "Data", "--commit")
    worker.continuity("blocker", "add", f"No sample for part {number}", *details)
    worker.continuity("done", "--commit")
    return team.send(worker)


def welcome_a_person_from_a_fork(team):
    """With no hooks. The first try writes a claimed file, and the forge will not merge it."""
    gitea = team.gitea
    gitea.api("POST", f"{PROJECT}/forks", PERSON)
    person = gitea.clone(PERSON, owner=PERSON)

    def propose(branch, path):
        person.git("switch", "-qc", branch, "origin/main")
        person.write(path, "# Ferry\n")
        person.commit(f"Correct {path}")
        person.git("push", "-q", "origin", "HEAD")
        return gitea.open_request(f"{PERSON}:{branch}", PERSON)

    trespass = propose("stray", "src/part2.sh")
    assert "error[write-to-foreign-claim]" in gitea.run_job(trespass).output
    assert "status checks" in gitea.merge(trespass, "merge").body["message"]
    team.land(propose("typo", "README.md"), "merge")


def welcome_a_bot(team):
    bot = team.gitea.clone(BOT)
    bot.git("switch", "-qc", "bump-tides")
    bot.replace("package.json", '"1"', '"2"')
    bot.commit("Bump tides")
    team.land(team.send(bot, BOT), "squash")


def close_and_sync(team):
    lead = team.lead_on("sync")
    lead.continuity("done", "1.1", "--commit")
    lead.continuity("sync", "--commit")
    team.land(team.send(lead, OWNER), "squash")
