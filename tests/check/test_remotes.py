"""Across machines: `pre-push`, the server's hook, and `claim --push`."""

import pytest

from support import CONFIG, FARES, FORM, PHASE, PHASE2, STATE, TICKETS, Repo, add_tasks, race, runs


@pytest.fixture
def server(plain, tmp_path):
    add_tasks(plain, 6)
    bare = Repo(tmp_path / "server.git")
    plain.git("clone", "-q", "--bare", ".", bare.path)
    plain.git("remote", "add", "origin", bare.path)
    plain.git("fetch", "-q")
    return bare


def clone(server, name, *options):
    repo = Repo(server.path.with_name(name))
    server.git("clone", "-q", *options, ".", repo.path)
    return repo


@pytest.mark.slow
@pytest.mark.quick
def test_pre_push_catches_what_dodged_the_commit_hook(plain, server, home):
    plain.write(".git/hooks/pre-push", "#!/bin/sh\ncat >>~/refs\n", executable=True)
    plain.continuity("install")
    plain.git("switch", "-q", "-c", "agent/be-1")
    plain.append(TICKETS)
    plain.commit()
    assert plain.git("push", "-q", "origin", "HEAD").output == ""
    assert "refs/heads/agent/be-1" in (home / "refs").read_text()

    other = plain.worktree("other", "main")
    other.append("package.json")
    other.commit(agent="lead")
    plain.git("cherry-pick", "other")
    assert "error[frozen-file-edited]" in plain.git("push", "origin", "HEAD", status=1).output
    plain.git("tag", "kept")
    plain.git("push", "-q", "origin", "kept", ":agent/be-1")


@pytest.mark.slow
def test_three_agents_a_slow_suite_and_one_bypass(plain, server):
    plain.replace(STATE, "sh test.sh", "sh test.sh; sleep 600")
    plain.continuity("claim", "2.2.1", "--files", FARES, "--branch", "third", agent="lead")
    plain.bypass("lead")
    plain.git("push", "-q", "origin", "main")
    server.continuity("install", "--server")
    for branch, agent, path in (
        ("agent/be-1", "be-1", TICKETS),
        ("ui", "fe-1", FORM),
        ("third", "T1", "package.json"),
    ):
        machine = clone(server, agent)
        machine.continuity("install")
        machine.git("switch", "-q", "-c", branch)
        machine.append(path)
        is_bypass = path == "package.json"
        machine.commit("Work", *["--no-verify"] * is_bypass, agent=agent)
        pushed = machine.git("push", "-q", "--no-verify", "origin", branch, status=int(is_bypass))
        assert ("error[frozen-file-edited] package.json" in pushed.output) == is_bypass
    assert "third" not in server.git("branch").stdout and runs() == 0
    assert server.git("fsck", "--no-dangling").output == ""


def test_the_server_goes_by_its_integration_branchs_policy(plain, server):
    server.continuity("install", "--server")
    worker = clone(server, "worker")
    plain.append(CONFIG, "[frozen]\nextend = ['pages/']\n[rules]\nfrozen-file-claimed = 'off'\n")
    plain.bypass("lead")
    plain.git("push", "-q", "origin", "main")
    worker.git("switch", "-q", "-c", "agent/be-1")
    worker.write("pages/[sku].ts", "x")
    worker.commit()
    assert "error[frozen-file-edited]" in worker.git("push", "origin", "HEAD", status=1).output
    worker.write(CONFIG, 'integration_branch = "agent/be-1"\n[agents]\nleads = ["be-1"]\n')
    worker.bypass("be-1")
    assert ".continuity.toml" in worker.git("push", "origin", "HEAD", status=1).output


def test_a_first_push_may_bring_a_claim_and_its_branch_together(plain, tmp_path):
    empty = Repo.create(tmp_path / "empty.git", "--bare")
    assert "--server" in empty.continuity("install", status=1).stderr
    assert "bare repository" in plain.continuity("install", "--server", status=1).stderr
    before = empty.files()
    empty.continuity("install", "--server")
    worker = plain.worktree("agent/be-1")
    plain.continuity("claim", "1.2.1", "--files", FARES, "--commit", agent="lead")
    worker.append(FARES)
    worker.commit()
    plain.git("merge", "-q", "--no-edit", plain.worktree("empty-handed").id())
    plain.git("push", "-q", empty.path, "agent/be-1", "main")
    assert empty.findings("--range", "main..agent/be-1") == []
    empty.continuity("uninstall")
    assert {path: file for path, file in empty.files().items() if path in before} == before


@pytest.mark.slow
@pytest.mark.parametrize("is_one_file", [True, False])
def test_clones_race_through_the_server(server, is_one_file):
    server.continuity("install", "--server")
    clones = [clone(server, f"clone{n}") for n in range(1, 5)]
    results = race(
        (repo, ["claim", f"2.2.{n}", "--files", "prize.ts" if is_one_file else f"{n}.ts", "--push"])
        for n, repo in enumerate(clones, 1)
    )
    winners = [repo for repo, result in zip(clones, results, strict=True) if not result.status]
    assert len(winners) == server.show(PHASE2).count("[!]") == (1 if is_one_file else 4)
    assert all("prize.ts is taken" in result.output for result in results if result.status)
    assert all(
        repo.status() == [] and ("[!]" in repo.read(PHASE2)) == (repo in winners) for repo in clones
    )


def test_a_pushed_claim_binds_at_once_on_a_branch(server):
    worker = clone(server, "worker", "--origin", "hub")
    worker.continuity("install")
    worker.git("switch", "-q", "-c", "work")
    worker.continuity("claim", "2.2.1", "--files", "one.ts", "--push", agent="w")
    assert "- branch: work" in server.show(PHASE2)
    worker.write("one.ts", "x")
    worker.commit(agent="w")
    assert worker.findings("--range", "hub/main..work") == []


def test_a_newer_upstream_decides_on_the_integration_branch_too(plain, server):
    lead = clone(server, "lead")
    lead.continuity("recover", "1.2.FE", "--commit", agent="lead")
    lead.git("push", "-q")
    plain.append(FORM)
    plain.git("add", "-A")
    assert plain.findings(agent="fe-1") == []
    plain.git("fetch", "-q")
    assert plain.findings(agent="fe-1") == ["error write-outside-claim form.ts"]


def test_a_refused_or_impossible_push_claims_nothing(plain, server):
    claim, text = ("claim", "2.2.1", "--files", "x", "--push"), plain.read(PHASE)
    server.write(
        "hooks/pre-receive",
        "#!/bin/sh\necho ask >>~/asked; echo protected; exit 1\n",
        executable=True,
    )
    assert "protected" in plain.continuity(*claim, status=1).stderr
    assert (server.path.parent / "home/asked").read_text() == "ask\n"
    plain.git("remote", "remove", "origin")
    assert "could not fetch" in plain.continuity(*claim, status=2).stderr
    assert plain.read(PHASE) == text and plain.status() == []


@pytest.mark.parametrize("year", [2001, 2091])
def test_when_main_and_its_upstream_have_diverged_both_count(plain, server, year):
    worker = plain.worktree("ui")
    clone(server, "far").continuity("claim", "2.2.1", "--files", "far.ts", "--push")
    plain.continuity("recover", "1.2.FE", agent="lead")
    plain.commit(env={"GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00Z"})
    plain.git("fetch", "-q")
    assert (
        "far.ts is taken"
        in plain.continuity("claim", "2.2.2", "--files", "far.ts", status=1).stderr
    )
    for place in (plain, worker):
        assert sorted(claim["owner"] for claim in place.resume()["claims"]) == ["T1", "be-1"]
