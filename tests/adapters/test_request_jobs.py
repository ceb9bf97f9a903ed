"""CI jobs and the server hook in the pull-request flow: forks, shallow clones and the summary."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from support import CONFIG, Repo, github_job, pull_request, runner_clone
from support.pull_requests import CLAIMS_BRANCH, push

TRACKING = f"refs/remotes/origin/{CLAIMS_BRANCH}"
TRESPASS = ["error write-to-foreign-claim part1.ts"]
GITEA = {"GITEA_ACTIONS": "true", "GITHUB_ACTIONS": "true"}


def send(repo, *paths, agent=None):
    for path in paths:
        repo.write(path, "export {}\n")
    repo.bypass(agent)
    push(repo)
    return repo


@pytest.fixture
def trespass(forge):
    """A guest's branch that writes a claimed file."""
    forge.worker(1, hooks=False)
    send(forge.clone("guest", hooks=False), "src/part1.ts")
    return forge


def narrow_runner(server, commit, *options):
    """A runner that has fetched only the job's commit."""
    runner = Repo.create(server.path.with_name("narrow"))
    runner.git("remote", "add", "origin", server.path.as_uri())
    runner.git("fetch", "-q", *options, "origin", commit)
    runner.git("switch", "-q", "--detach", commit)
    return runner


def fork_of(forge):
    fork = Repo(forge.server.path.with_name("fork.git"))
    forge.server.git("clone", "-q", "--bare", "--template=", ".", fork.path)
    return fork


def send_to(fork, forge, branch, path, agent=None):
    repo = forge.clone(branch, hooks=False)
    repo.git("remote", "set-url", "origin", fork.path.as_uri())
    return send(repo, path, agent=agent).id("HEAD")


def in_gitlab_fork(forge, fork, branch):
    tip = fork.id(branch)
    return runner_clone(fork, tip), {
        "GITLAB_CI": "true",
        "CI_COMMIT_SHA": tip,
        "CI_DEFAULT_BRANCH": "main",
        "CI_PROJECT_ID": "2",
        "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "2",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_PROJECT_URL": forge.server.path.as_uri(),
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }


def from_github_fork(forge, fork, branch):
    tip = fork.id(branch)
    forge.server.git("fetch", "-q", fork.path, f"+{branch}:refs/pull/1/head")
    head = {"ref": branch, "sha": tip, "repo": {"full_name": "guest/ferry"}}
    base = {"ref": "main", "sha": forge.server.id("main"), "repo": {"full_name": "team/ferry"}}
    job = github_job("pull_request", tip, {"pull_request": {"head": head, "base": base}})
    return runner_clone(forge.server, tip), job


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
def test_a_job_fetches_what_its_clone_lacks(trespass, options):
    _, job = pull_request(trespass.server, "guest")
    runner = narrow_runner(trespass.server, job["GITHUB_SHA"], *options)
    assert runner.findings("--ci", env=job) == TRESPASS


def test_a_job_needs_the_remote_only_if_it_lacks_the_claims(trespass):
    runner, job = pull_request(trespass.server, "guest")
    runner.git("remote", "set-url", "origin", runner.path / "gone")
    assert runner.findings("--ci", env=job) == TRESPASS
    runner.git("update-ref", "-d", TRACKING)
    assert "cannot tell" in runner.continuity("check", "--ci", env=job, status=2).stderr


class AsksForALogin(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()


@pytest.fixture
def private_host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), AsksForALogin) as server:
        server.logins = []
        server.url = f"http://127.0.0.1:{server.server_port}/team/ferry"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_before_the_first_claim_a_full_clone_needs_no_login(forge, private_host):
    send(forge.clone("guest", hooks=False), "src/part1.ts")
    runner, job = pull_request(forge.server, "guest")
    assert "skipped" not in runner.continuity("check", "--ci", env=job).stdout
    runner.git("remote", "set-url", "origin", private_host.url)
    assert "no login" in runner.continuity("check", "--ci", env=job).stdout
    shallow, job = pull_request(forge.server, "guest", "main", "--depth=1")
    shallow.git("remote", "set-url", "origin", private_host.url)
    shallow.continuity("check", "--ci", env=job, status=2)


def test_a_job_in_a_fork_goes_by_the_target_projects_claims(forge, private_host):
    forge.worker(2, hooks=False)
    fork = fork_of(forge)
    forge.worker(1, hooks=False)
    send_to(fork, forge, "guest", "src/part1.ts")
    runner, job = in_gitlab_fork(forge, fork, "guest")
    assert runner.findings("--ci", env=job) == TRESPASS

    job |= {"CI_MERGE_REQUEST_PROJECT_URL": private_host.url, "CI_JOB_TOKEN": "scratch"}
    assert "scratch" not in runner.continuity("check", "--ci", env=job, status=2).output
    assert "Basic Z2l0bGFiLWNpLXRva2VuOnNjcmF0Y2g=" in private_host.logins


def test_claims_that_only_a_fork_has_bind_nobody(trespass):
    runner, job = in_gitlab_fork(trespass, fork_of(trespass), "guest")
    assert runner.findings("--ci", env=job) == TRESPASS
    trespass.server.git("update-ref", "-d", f"refs/heads/{CLAIMS_BRANCH}")
    assert runner.findings("--ci", env=job) == []


@pytest.mark.parametrize("forge_job", [in_gitlab_fork, from_github_fork])
@pytest.mark.parametrize(("signer", "expected"), [(None, TRESPASS), ("part-1", [])])
def test_a_forks_branch_is_a_claims_only_if_its_owner_signed(forge, forge_job, signer, expected):
    forge.worker(1, hooks=False)
    fork = fork_of(forge)
    send_to(fork, forge, "part-1", "src/part1.ts", signer)
    runner, job = forge_job(forge, fork, "part-1")
    assert runner.findings("--ci", env=job) == expected


@pytest.mark.quick
def test_a_fork_cannot_name_its_way_out_of_claims(forge):
    forge.lead_lands(lambda lead: lead.append(CONFIG, 'ignore_branches = ["release/*"]\n'))
    forge.worker(1, hooks=False)
    fork = fork_of(forge)
    send_to(fork, forge, "release/1", "src/part1.ts")
    runner, job = from_github_fork(forge, fork, "release/1")
    assert runner.findings("--ci", env=job) == TRESPASS


def test_the_summary_tells_the_claim_and_keeps_users_text_as_text(forge):
    worker = forge.worker(1, hooks=False)
    worker.continuity("claim", "--files", "src/extra.ts")
    worker.git("branch", "-m", "crew")
    worker.continuity("claim", "2.2.1", "--branch", "crew")
    reason = "<b>one</b> | @all [two](x)"
    forge.lead.continuity(
        "waive", "write-outside-claim", "src/old.ts", "--agent", "part-1", "--reason", reason
    )
    send(worker, "src/part1.ts", "src/extra.ts", "src/old.ts", "CHANGES.md")
    runner, job = pull_request(forge.server, "crew")

    log = runner.continuity("check", "--ci", "--format", "gitlab", env=job)
    assert isinstance(json.loads(log.stdout), list)
    assert log.stderr.splitlines()[:2] == [
        f"Waiver: write-outside-claim on src/old.ts, by lead: {reason}",
        "Changed outside the claim: src/old.ts",
    ]
    assert log.stderr[log.stderr.index("Task:") :].splitlines()[:8] == [
        "Task: 2.2.1 Crew list",
        "Owner: part-1, on the branch crew",
        "Moved from: part-1, on the branch part-1",
        "Claimed: src/part1.ts",
        "Widened by: src/extra.ts",
        "Changed: src/extra.ts, src/part1.ts",
        "Verification: none, since this request has no `done` entry for the task",
        "Shared files changed: CHANGES.md",
    ]
    summary = Path.home() / "summary.md"
    job["GITHUB_STEP_SUMMARY"] = str(summary)
    runner.continuity("check", "--ci", "--format", "github", env=job)
    assert "| Widened by | src/extra.ts |" in summary.read_text()
    assert not any(markup in summary.read_text() for markup in ("<b>", "@all", "[two]", "> |"))


@pytest.mark.slow
def test_the_summary_of_stacked_work_gives_each_verification(forge):
    command = "test -e src/part2.ts"
    forge.lead_lands(lambda lead: lead.continuity("init", "--verify", command))
    worker = send(forge.worker(1), "src/part1.ts")
    worker.continuity("done", "--commit")
    push(worker)
    worker.git("switch", "-qc", "part-2")
    worker.continuity("claim", "2.2.2", "--files", "src/part2.ts")
    send(worker, "src/part2.ts").continuity("done", "--commit")
    push(worker)
    for target in ("main", "part-1"):
        runner, job = pull_request(forge.server, "part-2", target)
        own, _, carried = runner.continuity("check", "--ci", env=job).stdout.partition("Stacked on")
        assert "Task: 2.2.2" in own and "Verification: exit 0" in own and command in own
        assert "Crew list" in carried and "outdated by later commits; it was exit 1" in carried


def test_the_gitea_workflow(plain):
    assert "(pull_request)" in plain.continuity("init", "--ci", "gitea", "--no-install").stdout
    workflow = YAML().load(plain.read(".gitea/workflows/continuity.yml"))
    checkout, *_, judge = workflow["jobs"]["continuity"]["steps"]
    assert checkout["with"]["fetch-depth"] == 0
    assert judge["run"] == "continuity check --ci"


@pytest.mark.parametrize(
    ("message", "variables", "level"),
    [
        ("Bump (#1)", GITEA, "warning"),
        ("Bump (#1)\n\nReviewed-on: https://example.invalid/team/ferry/pulls/1", {}, "warning"),
        ("Bump (#1)", {}, "error"),
        ("Bump", GITEA, "error"),
    ],
)
def test_a_gitea_squash_is_the_forges(plain, message, variables, level):
    base = plain.id("HEAD")
    plain.write("package.json", "{}\n")
    plain.commit(message)
    found = plain.findings("--range", f"{base}..main", env=variables)
    assert found == [f"{level} frozen-file-edited package.json"]


@pytest.mark.parametrize("source", ["agent/be-1", "guest/ferry:agent/be-1"])
def test_a_gitea_merge_says_whose_branch_it_was(plain, source):
    base = plain.id("HEAD")
    plain.git("switch", "-qc", "gone")
    plain.write("src/stray.ts", "export {}\n")
    plain.commit()
    plain.git("switch", "-q", "main")
    subject = f"Merge pull request 'It's from x into y' (#1) from {source} into main"
    plain.git("merge", "-q", "--no-ff", "-m", subject, "gone")
    plain.git("branch", "-D", "gone")
    assert plain.findings("--range", f"{base}..main") == ["error write-outside-claim stray.ts"]


@pytest.fixture
def guarded(forge):
    (forge.server.path / "hooks/pre-receive").unlink()
    forge.server.continuity("install", "--server")
    return forge


def with_damaged_claim(forge):
    vandal = forge.clone(CLAIMS_BRANCH + "-copy", hooks=False)
    vandal.git("reset", "-q", "--hard", TRACKING)
    vandal.write("claims/torn.json", "{")
    vandal.commit()
    return vandal


@pytest.mark.slow
def test_the_server_judges_pushes_by_its_claims_branch(guarded):
    send(guarded.worker(1, hooks=False), "src/part1.ts")
    guest = guarded.clone("guest", hooks=False)
    guest.write("src/part1.ts", "export {}\n")
    guest.commit()
    assert "write-to-foreign-claim" in guest.git("push", "origin", "HEAD", status=1).stderr


@pytest.mark.slow
def test_the_server_keeps_the_claims_branch_sound_and_lets_a_lead_repair_it(guarded):
    guarded.worker(1, hooks=False)
    clone = with_damaged_claim(guarded)
    ref = f"refs/heads/{CLAIMS_BRANCH}"
    for source, cause in (("HEAD", "claims/torn.json"), ("+main", "rewritten"), ("", "deleted")):
        assert cause in clone.git("push", "origin", f"{source}:{ref}", status=1).stderr

    guarded.server.git("fetch", "-q", clone.path, f"HEAD:{ref}")  # It got in some other way.
    guarded.lead.continuity("release", "claims/torn.json")
    assert "torn" not in guarded.server.git("ls-tree", "-r", ref).stdout
