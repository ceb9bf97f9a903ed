"""Claims across worktrees: dispatch, races, idle time and recovery."""

import pytest

from support import CONFIG, FARES, PHASE, PHASE2, TICKETS, Repo, add_tasks, race

LONG_AGO = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}


@pytest.mark.parametrize("lead_is", ["on main", "in another worktree", "off main"])
def test_worktree_commits_the_claim_and_binds_the_agent(repo, tmp_path, lead_is):
    lead = repo.worktree("desk") if lead_is == "in another worktree" else repo
    if lead_is == "off main":
        repo.git("switch", "-q", "-c", "desk")
    worker = Repo(tmp_path / "be two")
    for _ in range(2):
        lead.continuity(
            "claim",
            "2.1.BE",
            "--files",
            "scan.ts",
            "--agent",
            "be-2",
            "--worktree",
            str(worker.path),
            agent="lead",
        )
    assert repo.git("log", "--format=%s", "main").stdout.splitlines() == [
        "Claim 2.1.1 for be-2",
        "Start",
    ]
    assert (
        "- branch: agent/be-2" in repo.show(PHASE2, "main") and repo.status() == lead.status() == []
    )
    assert worker.id() == repo.id("main") and repo.findings("--range", "main^..main") == []
    worker.git("switch", "-q", "--detach")
    assert worker.continuity("whoami").stdout.startswith("be-2: a worker")


def test_worktree_refuses_before_it_makes_anything(repo, tmp_path):
    head = repo.id()
    repo.append(PHASE2, "  - [ ] `BE` Not committed\n")
    claim = ("claim", "--files", "x", "--worktree")
    assert (
        "no item 2.2.1 on main"
        in repo.continuity(*claim, str(tmp_path / "w"), "2.2.1", status=2).stderr
    )
    assert "not an empty folder" in repo.continuity(*claim, str(tmp_path), "2.1.1", status=1).stderr
    assert (
        repo.id() == head
        and repo.git("branch").stdout == "* main\n"
        and not (tmp_path / "w").exists()
    )


@pytest.mark.slow
@pytest.mark.parametrize("place", ["one checkout", "worktrees"])
def test_of_eight_racers_for_one_file_one_wins(plain, place):
    add_tasks(plain, 8)
    homes = [plain if place == "one checkout" else plain.worktree(f"w{n}") for n in range(8)]
    results = race(
        (home, ["claim", f"2.2.{n}", "--files", "prize.ts"]) for n, home in enumerate(homes, 1)
    )
    assert sorted(result.status for result in results) == [0] + [1] * 7
    assert sum(home.read(PHASE2).count("prize.ts") for home in set(homes)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--commit"]])
def test_eight_racers_for_their_own_files_all_win(repo, options):
    add_tasks(repo, 8)
    results = race(
        (repo, ["claim", f"2.2.{n}", "--files", f"{n}.ts", *options]) for n in range(1, 9)
    )
    assert [result.status for result in results] == [0] * 8
    assert len(repo.resume()["claims"]) == 10 and bool(repo.status()) != bool(options)


def test_a_siblings_committed_claim_counts_and_its_inherited_one_does_not(plain):
    sibling = plain.worktree("sibling")
    sibling.continuity("claim", "2.1.1", "--files", "scan.ts", "--commit", agent="be-2")
    assert "sibling:" in plain.continuity("claim", "1.2.QA", "--files", "scan.ts", status=1).stderr
    assert "is taken: be-2" in plain.continuity("claim", "2.1.1", "--files", "x", status=1).stderr
    assert (
        "2.1.1" not in plain.continuity("next").stdout
        and "be-2" in plain.continuity("claims").stdout
    )
    plain.continuity("release", "1.2.BE", "--commit")
    plain.continuity("claim", "1.2.QA", "--files", TICKETS)


@pytest.fixture
def dead_agent(repo):
    """be-1 did two subtasks of three long ago, and left an uncommitted edit."""
    repo.replace(
        PHASE, "    - [ ] Issue a ticket\n", "    - [ ] Issue\n    - [ ] Void\n    - [ ] Print\n"
    )
    repo.commit("Start", "--amend", "--no-verify", env=LONG_AGO)
    worker = repo.worktree("agent/be-1")
    for address in ("1.2.1.1", "1.2.1.3"):
        worker.continuity("done", address)
    worker.append(TICKETS, "// committed\n")
    worker.commit(env=LONG_AGO)
    worker.append(TICKETS, "// uncommitted\n")
    return worker


def test_claims_shows_age_progress_and_what_moved_under_it(repo, dead_agent):
    for path in ("package.json", "src/contracts/ticket.ts", FARES):
        repo.append(path)
    repo.commit(agent="lead")
    claim = repo.continuity("claims", "--format", "json").json["claims"][0]
    assert (claim["owner"], claim["stale"], claim["subtasks"]) == (
        "be-1",
        True,
        {"done": 2, "total": 3},
    )
    assert claim["idle_seconds"] > 86400 and claim["changed_since_fork"] == [
        "package.json",
        "src/contracts/ticket.ts",
    ]
    assert "continuity recover 1.2.1" in repo.continuity("claims").stdout
    assert repo.findings("--all") == ["warning stale-claim phase-01.md"] * 2
    dead_agent.commit()
    assert repo.findings("--all") == ["warning stale-claim phase-01.md"]
    repo.append(CONFIG, "[claims]\nstale_hours = 900000\n")
    assert repo.findings("--all") == []


@pytest.mark.slow
def test_recovery_keeps_the_ticks_and_the_work(repo, dead_agent):
    assert (
        "only there can it end"
        in repo.worktree("desk").continuity("recover", "1.2.1", status=1).stderr
    )
    start = repo.id()
    repo.continuity("recover", "1.2.BE", "--commit", agent="lead")
    recovered = "  - [ ] `BE` Ticket endpoints\n    - [x] Issue\n    - [ ] Void\n    - [x] Print\n"
    assert recovered in repo.show(PHASE)
    assert "uncommitted" in dead_agent.read(TICKETS) and dead_agent.status() == [f" M {TICKETS}"]
    assert "error[write-outside-claim]" in dead_agent.commit(status=1).output

    repo.continuity(
        "claim", "1.2.BE", "--files", TICKETS, "--agent", "be-2", "--commit", agent="lead"
    )
    repo.continuity("merge", "agent/be-1", agent="lead")
    assert "// committed" in repo.read(TICKETS) and "owner: be-2\n    - [x] Issue" in repo.read(
        PHASE
    )
    # The slice's QA task is still open.
    assert repo.findings("--range", f"{start}..main") == ["warning tdd-order phase-01.md"]


@pytest.mark.quick
def test_worktree_commits_the_claim_without_the_leads_draft(repo, tmp_path):
    repo.append(PHASE2, "\nA draft.\n")
    repo.continuity(
        "claim", "2.1.1", "--files", "x", "--worktree", str(tmp_path / "w"), agent="lead"
    )
    assert "[!]" in repo.show(PHASE2) and repo.read(PHASE2) == repo.show(PHASE2) + "\nA draft.\n"
    assert repo.status() == [f" M {PHASE2}"]


@pytest.mark.slow
def test_a_successor_with_the_same_name_does_not_let_the_dead_agent_back_in(repo, tmp_path):
    old, new = Repo(tmp_path / "old"), Repo(tmp_path / "new")
    repo.continuity(
        "claim", "2.1.1", "--files", "scan.ts", "--worktree", str(old.path), agent="lead"
    )
    repo.continuity("recover", "2.1.1", "--commit", agent="lead")
    repo.continuity(
        "claim", "2.1.1", "--files", "scan.ts", "--worktree", str(new.path), agent="lead"
    )
    for worker, status in ((old, 1), (new, 0)):
        worker.write("scan.ts", "x")
        worker.commit(status=status)
