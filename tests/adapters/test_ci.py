"""`check --ci` on a GitHub or GitLab job's clone and variables; its formats and workflows."""

import shutil
from urllib.parse import unquote

import pytest
from ruamel.yaml import YAML

from support import (
    CONFIG,
    FARES,
    PHASE,
    PHASE2,
    STATE,
    TICKETS,
    github_job,
    pull_request,
    runner_clone,
    runs,
)

FROZEN = ["error frozen-file-edited package.json"]
ZEROS = "0" * 40
AS_GITHUB = {"GIT_COMMITTER_EMAIL": "noreply@github.com"}


@pytest.fixture
def branch(plain):
    """be-1's branch bumps a frozen file under a lead's trailer, and main moves on."""
    worker = plain.worktree("agent/be-1")
    worker.append("package.json", " ")
    worker.bypass("lead")
    plain.append(FARES)
    plain.bypass("lead")
    return worker


def gitlab_job(commit, **variables):
    return {"GITLAB_CI": "true", "CI_COMMIT_SHA": commit, "CI_DEFAULT_BRANCH": "main", **variables}


@pytest.mark.quick
def test_every_kind_of_job_judges_the_branch_as_its_owner(plain, branch):
    runner, job = pull_request(plain, "agent/be-1")
    assert runner.findings("--ci", env=job) == FROZEN
    tip, merge = branch.id(), job["GITHUB_SHA"]
    request = {
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "agent/be-1",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    for make in (
        lambda: github_job(
            "pull_request", merge, {}, GITHUB_HEAD_REF="agent/be-1", GITHUB_BASE_REF="main"
        ),
        lambda: github_job(
            "push", tip, {"ref": "refs/heads/agent/be-1", "before": ZEROS, "after": tip}
        ),
        lambda: github_job(
            "push", tip, {"ref": "refs/heads/agent/be-1", "before": "1" * 40, "after": tip}
        ),
        lambda: github_job("workflow_dispatch", tip, {}, GITHUB_REF="refs/heads/agent/be-1"),
        lambda: gitlab_job(tip, CI_COMMIT_BRANCH="agent/be-1", CI_COMMIT_BEFORE_SHA=ZEROS),
        lambda: gitlab_job(tip, **request),
        lambda: gitlab_job(merge, **request, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=tip),
    ):
        assert runner.findings("--ci", env=make()) == FROZEN
    for job in (
        github_job("push", tip, {"ref": "refs/tags/v1"}),
        gitlab_job(tip, CI_COMMIT_TAG="v1"),
    ):
        assert "nothing" in runner.continuity("check", "--ci", env=job).stdout
    assert "neither" in runner.continuity("check", "--ci", status=2).stderr


def test_a_harmless_push_leaves_a_branch_red(plain, branch):
    before = branch.id()
    branch.append("src/api/tickets.ts")
    branch.bypass("be-1")
    runner, _ = pull_request(plain, "agent/be-1")
    job = gitlab_job(branch.id(), CI_COMMIT_BRANCH="agent/be-1", CI_COMMIT_BEFORE_SHA=before)
    assert runner.findings("--ci", env=job) == FROZEN


@pytest.mark.slow
def test_a_branch_pipeline_with_an_open_request_is_the_gate(plain):
    plain.append(CONFIG, "\n[verify]\nrequire_green = true\n")
    plain.bypass("lead")
    side = plain.worktree("fares")
    side.append(FARES)
    side.bypass("lead")
    runner, _ = pull_request(plain, "fares")
    job = gitlab_job(side.id(), CI_COMMIT_BRANCH="fares", CI_COMMIT_BEFORE_SHA=ZEROS)
    assert runner.findings("--ci", env=job) == []
    job["CI_OPEN_MERGE_REQUESTS"] = "team/ferry!1"
    assert runner.findings("--ci", env=job) == ["error baseline-not-green STATE.md"]


def test_a_merge_queue_judges_what_it_merges(plain, branch):
    base = plain.id()
    plain.git(
        "merge",
        "-q",
        "-m",
        "Merge pull request #1 from team/agent/be-1",
        "agent/be-1",
        env=AS_GITHUB,
    )
    group = {"base_ref": "refs/heads/main", "base_sha": base, "head_sha": plain.id()}
    plain.git("branch", f"gh-readonly-queue/main/pr-1-{base}")
    plain.git("reset", "-q", "--hard", base)
    runner = runner_clone(plain, group["head_sha"])
    assert (
        runner.findings(
            "--ci", env=github_job("merge_group", group["head_sha"], {"merge_group": group})
        )
        == FROZEN
    )
    push = {"ref": f"refs/heads/gh-readonly-queue/main/pr-1-{base}", "before": ZEROS}
    assert runner.findings("--ci", env=github_job("push", group["head_sha"], push)) == FROZEN


@pytest.mark.quick
def test_policy_comes_from_the_target(plain, branch):
    branch.append(CONFIG, '[rules]\nfrozen-file-edited = "off"\n')
    branch.bypass("lead")
    before = branch.id()
    branch.append("go.mod")
    branch.bypass()
    runner, job = pull_request(plain, "agent/be-1")
    assert len(runner.findings("--ci", env=job)) == 3
    push = github_job("push", branch.id(), {"ref": "refs/heads/agent/be-1", "before": before})
    on_push = runner.findings("--ci", env=push)
    assert "error frozen-file-edited go.mod" in on_push and len(on_push) == 3


def test_a_forks_main_is_not_the_integration_branch(plain, branch):
    branch.git("commit", "-q", "--amend", "-m", "Work", env=AS_GITHUB)
    runner, job = pull_request(plain, "agent/be-1")
    ends = {"head": {"ref": "main", "sha": branch.id()}, "base": {"ref": "main", "sha": plain.id()}}
    assert (
        runner.findings(
            "--ci", env=github_job("pull_request", job["GITHUB_SHA"], {"pull_request": ends})
        )
        == FROZEN
    )


def test_drift_that_only_the_trial_merge_has(plain):
    plain.append(PHASE2, "\n\n\n- [ ] **Slice 3**: More (S)\n")
    plain.continuity("fix")
    plain.bypass("lead")
    other = plain.worktree("other")
    for side, path in ((plain, "**Slice 2**"), (other, "**Slice 3**")):
        side.replace(PHASE2, f"[ ] {path}", f"[x] {path}")
        side.continuity("fix")
        side.bypass("lead")
    runner, job = pull_request(plain, "other")
    assert "error phase-count-drift phase-02.md" in runner.findings("--ci", env=job)
    assert plain.findings("--range", "main..other") == []


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_a_squash_of_a_clean_branch_stays_green(repo, forge):
    base, worker = repo.id(), repo.worktree("qa")
    worker.continuity("claim", "1.2.QA", "--files", "qa.ts", "--commit", agent="qa-1")
    worker.write("qa.ts", "x")
    worker.continuity("done", "1.2.QA", agent="qa-1")
    worker.commit(agent="qa-1")
    runner, job = pull_request(repo, "qa")
    assert runner.findings("--ci", env=job) == []
    make = ("commit-tree", "qa^{tree}", "-p", base)
    tip = repo.git(
        *make,
        "-m",
        "Tests (#1)\n\nContinuity-Agent: qa-1",
        env=AS_GITHUB if forge == "github" else {},
    ).stdout.strip()
    if forge == "gitlab":
        tip = repo.git(
            *make, "-p", tip, "-m", "Merge branch 'qa' into 'main'\n\nSee merge request a/b!1"
        ).stdout.strip()
    repo.git("update-ref", "refs/heads/main", tip)
    job = gitlab_job(tip, CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=base)
    assert runner_clone(repo, tip).findings("--ci", env=job) == [
        "warning write-outside-claim qa.ts"
    ]


def test_an_agents_noreply_address_is_no_forge(plain):
    plain.append("package.json", " ")
    plain.bypass("be-1", env={"GIT_COMMITTER_EMAIL": "noreply@example.invalid"})
    assert plain.findings("--range", "HEAD^..HEAD") == FROZEN


def test_a_shallow_clone_has_no_verdict(plain, branch):
    runner, job = pull_request(plain, "agent/be-1", "main", "--depth=1")
    assert "git fetch --unshallow" in runner.continuity("check", "--ci", env=job, status=2).stderr


def test_verify_catches_a_pass_that_cannot_be_repeated(quiet):
    other = quiet.worktree("other")
    other.append(FARES)
    other.commit(agent="lead")
    runner, job = pull_request(quiet, "other")
    assert runner.findings("--ci", "--verify", env=job) == [] and runs() == 2
    other.write("red", "")
    other.commit(agent="lead")
    runner, job = pull_request(quiet, "other")
    assert (
        runner.findings("--ci", "--verify", env=job) == [] and runs() == 4
    )  # An honest failure claims nothing.
    other.replace(STATE, "exit 1: 1 failed", "exit 0: 3 passed")
    other.bypass("lead")
    quiet.append(TICKETS)
    quiet.bypass("lead")
    runner, job = pull_request(quiet, "other")
    assert runner.findings("--ci", env=job) == []
    forged = ["error baseline-not-repeatable STATE.md"]
    assert (
        runner.findings("--ci", "--verify", env=job)
        == other.findings("--all", "--verify")
        == forged
    )
    assert (
        "not checked out"
        in quiet.continuity("check", "--range", "main..other", "--verify", status=2).stderr
    )


def test_names_stay_text_in_every_format(plain, home):
    name = "a,b:c%0A\n::error::[x](y) <b>|{0}é.ts"
    plain.write(name, "x")
    plain.replace(PHASE, "1/3", "2/3")
    plain.git("add", "-A")

    def check(format_):
        summary = {"GITHUB_STEP_SUMMARY": str(home / "summary")}
        return plain.continuity("check", "--format", format_, agent="be-1", status=1, env=summary)

    drift, outside, _ = check("github").stdout.splitlines()
    assert drift.startswith(f"::error file={PHASE},line=4,title=phase-count-drift::")
    assert outside.startswith(
        "::error file=a%2Cb%3Ac%250A%0A%3A%3Aerror%3A%3A[x](y) <b>|{0}é.ts,title=write-outside"
    )
    rows = [row for row in (home / "summary").read_text().splitlines() if row.startswith("| error")]
    assert [row.count("|") for row in rows] == [6, 6] and not {"<", "["} & set("".join(rows))
    issues = check("gitlab").json
    assert [
        (i["location"]["path"], i["location"]["lines"]["begin"], i["severity"]) for i in issues
    ] == [
        (PHASE, 4, "major"),
        (name, 1, "major"),
    ]
    assert len({issue["fingerprint"] for issue in issues}) == 2 and issues == check("gitlab").json
    (run,) = check("sarif").json["runs"]
    uri = run["results"][1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert (
        unquote(uri) == name and ":" not in uri and "{{0}}" in run["results"][1]["message"]["text"]
    )
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [
        result["ruleId"] for result in run["results"]
    ]


def test_the_workflows(plain):
    plain.continuity("init", "--ci", "github")
    workflow = YAML().load(plain.read(".github/workflows/continuity.yml"))
    assert workflow["permissions"] == {"contents": "read"} and workflow["on"]["push"][
        "branches"
    ] == ["main"]
    assert workflow["jobs"]["continuity"]["steps"][0]["with"] == {
        "fetch-depth": 0,
        "persist-credentials": False,
    }
    plain.write(".gitlab-ci.yml", "stages: [build]\n")
    assert "include:" in plain.continuity("init", "--ci", "gitlab").stdout
    assert (
        YAML().load(plain.read(".gitlab/continuity.yml"))["continuity"]["variables"]["GIT_DEPTH"]
        == "0"
    )
    assert 'stage: "build"' in plain.read(".gitlab/continuity.yml")
    assert plain.read(".gitlab-ci.yml") == "stages: [build]\n"
    plain.append(".gitlab/continuity.yml", "# Mine\n")
    plain.continuity("init", "--ci", "gitlab")
    assert plain.read(".gitlab/continuity.yml").endswith("# Mine\n")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_actionlint_accepts_the_github_workflow(plain):
    plain.continuity("init", "--ci", "github")
    assert plain.run("actionlint", ".github/workflows/continuity.yml").output == ""
