"""The real pre-commit installs this project from a local git URL and runs its hooks."""

import os
import re
import shutil
import sys

import pytest

from support import FARES, FORM, INDEX, STATE, TICKETS, Repo, blocks, doc, runs

# One worker builds the hooks' environment, once.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("framework")]
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
JSON = ("--format", "json")
FRAMEWORK_CONFIG = ".pre-commit-config.yaml"


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


SEPARATE_IDS = """\
default_install_hook_types: [pre-commit, commit-msg, post-checkout, pre-merge-commit, pre-push]
repos:
  - repo: /path/to/continuity-hooks
    rev: COMMIT
    hooks:
      - id: continuity-check
      - id: continuity-refresh
      - id: continuity-trailer
      - id: continuity-resume
"""


@pytest.fixture
def adopt(published, store, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(store))

    def adopt(repo, config):
        config = config.replace("/path/to/continuity-hooks", published.path.as_uri())
        repo.write(FRAMEWORK_CONFIG, config.replace("COMMIT", published.id()))
        repo.commit()
        repo.run(*PRE_COMMIT, "install", "--install-hooks")
        return repo

    return adopt


@pytest.fixture
def repo(plain, adopt):
    return adopt(plain, SEPARATE_IDS)


@pytest.fixture
def only_pre_commit(monkeypatch):
    folders = [one for one in os.get_exec_path() if not os.path.exists(f"{one}/continuity")]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def test_one_id_guards_stamps_and_sets_up_the_rest(plain, adopt, only_pre_commit):
    repo = adopt(plain, blocks(doc("README.md"), "yaml")[0])
    repo.replace(INDEX, "1/5", "2/5")
    refusal = repo.commit(agent="lead", status=1).output
    repo.run("sh", "-c", re.search(r"help: (\S+continuity fix --stage)", refusal)[1])
    repo.append(TICKETS)
    repo.git("commit", "-m", "Work", TICKETS, agent="be-1")
    assert repo.message() == "Work\n\nContinuity-Agent: be-1"
    assert repo.stamp()["state_head"] == repo.id("HEAD^") and repo.status() == []
    checks = repo.continuity("doctor", *JSON).json["checks"]
    # The fixture's suite gives no names.
    assert [check["subject"] for check in checks if check["status"] != "ok"] == ["tests"]
    assert "Where work stands" in repo.git("switch", "-c", "next").output
    repo.append(TICKETS)
    repo.commit(agent="lead")
    assert repo.read(".git/continuity/committer") == ""  # The shim took it, and started no Python.
    repo.append("package.json")
    repo.bypass("be-1")
    assert "error[frozen-file-edited]" in repo.git("push", ".", "next:pushed", status=1).output


@pytest.mark.parametrize("ids", ["one", "separate"])
def test_a_command_that_came_with_the_clone_runs_and_a_pulled_one_does_not(
    plain, adopt, tmp_path, ids
):
    origin = adopt(
        plain, SEPARATE_IDS if ids == "separate" else blocks(doc("README.md"), "yaml")[0]
    )
    origin.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.run(*PRE_COMMIT, "install")
    clone.append(TICKETS)
    assert "approved for commits in this clone: sh test.sh" in clone.commit().output
    assert clone.baseline_status() == "fresh"
    origin.replace(STATE, "sh test.sh", f"touch {tmp_path}/ran")
    origin.bypass("lead")
    clone.git("fetch", "-q")
    clone.git("reset", "-q", "--hard", "origin/main")
    (clone.path / ".git/continuity/set-up-by-framework.json").unlink(missing_ok=True)  # An upgrade.
    clone.append(TICKETS)
    assert "has not approved" in clone.commit().output
    assert not (tmp_path / "ran").exists()


def test_before_init_the_id_gives_a_command_that_works(tmp_path, adopt, only_pre_commit):
    repo = adopt(Repo.create(tmp_path / "new"), blocks(doc("README.md"), "yaml")[0])
    repo.write("a.txt", "a\n")
    command = re.search(r"run: (.* init .*)", repo.commit().output)[1]
    repo.run("sh", "-c", command.replace("YOUR TEST COMMAND", "true"))
    repo.commit()
    assert repo.baseline_status() == "fresh"


@pytest.mark.parametrize("command", ["install --agent claude", "init --ci github"])
def test_a_later_set_up_step_does_not_have_commits_judged_twice(plain, adopt, command):
    repo = adopt(plain, blocks(doc("README.md"), "yaml")[0])
    repo.append(TICKETS)
    repo.commit(agent="lead")
    repo.continuity(*command.split())
    repo.commit(agent="lead")
    repo.append("package.json")
    refusal = repo.commit(agent="be-1", status=1).output
    assert refusal.count("error[frozen-file-edited]") == 1
    repo.run(*PRE_COMMIT, "uninstall")
    repo.continuity(*command.split())
    assert "error[frozen-file-edited]" in repo.commit(agent="be-1", status=1).output


def test_the_frameworks_copy_says_how_an_agent_gets_the_command(plain, adopt, only_pre_commit):
    repo = adopt(plain, blocks(doc("README.md"), "yaml")[0])
    repo.append(TICKETS)
    program = re.search(r"run: (\S+continuity) uninstall", repo.commit(agent="lead").output)[1]
    assert "pipx install" in repo.run(program, "install", "--agent", "claude").stdout
    assert "pipx install" in repo.run(program, "doctor", status=1).stdout
    repo.run(sys.executable, "-m", "continuity_hooks", "uninstall", "--agent", "claude")
    said = repo.run(sys.executable, "-m", "continuity_hooks", "install", "--agent", "claude").stdout
    assert f"link {os.path.dirname(sys.executable)}/continuity" in said


def test_the_separate_ids_judge_every_branch_of_a_push(repo):
    for branch, path in (("first", TICKETS), ("second", "package.json")):
        repo.git("switch", "-c", branch, "main")
        repo.append(path)
        repo.bypass("be-1")
    refusal = repo.git("push", "-q", ".", "first:a", "second:b", status=1).output
    assert "error[frozen-file-edited]" in refusal


def test_a_commit_is_guarded_stamped_and_named_and_a_checkout_resumes(repo):
    start = repo.id()
    repo.git("rm", "-q", "package.json")
    assert "error[frozen-file-edited] package.json" in repo.commit(agent="be-1", status=1).output
    assert repo.status() == ["D  package.json"] and runs() == 0
    repo.commit(agent="lead")
    assert repo.message() == "Work\n\nContinuity-Agent: lead"
    assert repo.stamp()["state_head"] == start and repo.status() == []
    assert repo.findings("--range", f"{start}..HEAD") == []
    assert "Baseline:     fresh" in repo.git("switch", "-c", "next").output
    repo.append(FARES)
    assert "Baseline:     stale" in repo.git("switch", "main").output
    assert "Baseline" not in repo.git("checkout", "--", FARES).output


@pytest.mark.quick
def test_each_narrow_hook_reports_its_own_rules(repo):
    repo.replace(
        FRAMEWORK_CONFIG,
        "continuity-check",
        "\n      - id: ".join(f"continuity-{n}" for n in NARROW),
    )
    repo.bypass()
    for path in ("package.json", FORM):
        repo.append(path)
    repo.replace(INDEX, "1/5", "2/5")
    reports = repo.commit(agent="be-1", status=1).output.split("- hook id: continuity-")[1:4]
    assert {
        report.split()[0]: re.findall(r"error\[(.*?)\]", report) for report in reports
    } == NARROW


NARROW = {
    "frozen": ["frozen-file-edited"],
    "claims": ["write-to-foreign-claim"],
    "drift": ["index-total-drift"],
}


def test_run_acts_as_each_mode_of_check_and_writes_nothing(repo):
    start = repo.id()
    repo.replace(INDEX, "1/5", "2/5")
    repo.append(FARES)
    repo.bypass("be-1")
    repo.append(FORM)
    repo.git("add", "-A")

    def errors(*options):
        output = repo.run(*PRE_COMMIT, "run", *options, agent="be-1", status=1).output
        return re.findall(r"error\[(.*?)\]", output)

    assert errors() == ["write-to-foreign-claim"]
    assert errors("--all-files") == ["index-total-drift"]
    assert errors("--from-ref", start, "--to-ref", "HEAD") == [
        "index-total-drift",
        "write-outside-claim",
    ]
    assert repo.status() == [f"M  {FORM}"] and runs() == 0


@pytest.mark.parametrize("has_native_hooks", [False, True])
def test_unstaged_edits_beside_the_stamp_survive(repo, has_native_hooks):
    if has_native_hooks:
        assert "pre-commit.legacy" in repo.continuity("install").stdout
    repo.append(TICKETS)
    repo.git("add", TICKETS)
    repo.replace(STATE, "blocked: 1", "blocked: 3")
    repo.append(FORM, "// unstaged\n")
    output = repo.git("commit", "-m", "Work", agent="be-1").output
    assert ("the stamp is already there" if has_native_hooks else "has unstaged edits") in output
    assert (repo.stamp()["state_head"] == repo.id("HEAD^")) == has_native_hooks
    assert repo.status() == [f" M {STATE}", f" M {FORM}"]
    assert "blocked: 3" in repo.read(STATE) and "unstaged" in repo.read(FORM)
    assert repo.message() == "Work\n\nContinuity-Agent: be-1"


def test_a_commit_by_path_is_not_stamped_and_stays_clean(repo):
    repo.append(TICKETS)
    assert "not stamped" in repo.git("commit", "-m", "Work", TICKETS).output
    assert repo.status() == []


def test_the_command_does_not_run_in_the_hooks_own_virtualenv(repo, store):
    repo.replace(STATE, "sh test.sh", "echo $VIRTUAL_ENV $PATH | grep -c py_env-")
    repo.append(FORM, "// unstaged\n")
    repo.git("add", STATE)
    repo.git("commit", "-m", "Work")
    assert repo.stamp()["verification_baseline"]["result"] == "exit 1: tests not counted"
    assert repo.status() == [f" M {FORM}"]


def test_uninstall_leaves_the_frameworks_hooks_as_they_were(repo):
    before = repo.files(".git/hooks")
    repo.continuity("install")
    repo.continuity("uninstall")
    assert repo.files(".git/hooks") == before


def test_a_retry_does_not_keep_the_aborted_commits_stamp(repo):
    repo.git("init", "-q", "junk")  # Another repository, which keeps the tests from running.
    repo.append(TICKETS)
    repo.git("add", TICKETS)
    assert "not verified" in repo.git("commit", "-m", "", status=1).output
    shutil.rmtree(repo.path / "junk")
    repo.git("commit", "-m", "Work")
    assert repo.stamp()["verification_baseline"]["result"] == "exit 0: 3 passed"


def test_a_merge_that_makes_drift_and_a_push_of_a_bypass_are_stopped(repo, tmp_path):
    repo.git("clone", "-q", "--bare", ".", tmp_path / "server.git")
    repo.git("remote", "add", "origin", tmp_path / "server.git")
    repo.git("fetch", "-q")
    other = repo.worktree("other")
    for side, addresses in ((repo, ["2.1.1", "2.1"]), (other, ["2.2"])):
        for address in addresses:
            side.continuity("done", address)
        side.bypass("lead")
    repo.write(
        ".git/info/attributes", "phase-02.md merge=union\n"
    )  # The framework installs no driver.
    assert "error[index-row-drift]" in repo.git("merge", "--no-edit", "other", status=1).output
    other.append("package.json")
    other.bypass("be-1")
    assert "error[frozen-file-edited]" in other.git("push", "origin", "other", status=1).output


def test_doctor_fires_the_frameworks_hooks(repo):
    def faults():
        checks = repo.continuity("doctor", "--format", "json", status=None).json["checks"]
        assert sum(check["message"] == "fires" for check in checks) >= 4
        return {check["subject"] for check in checks if check["status"] != "ok"}

    assert faults() == {"merge driver", "prepare-commit-msg"}
    repo.replace(FRAMEWORK_CONFIG, "      - id: continuity-trailer\n", "")
    assert faults() == {"merge driver", "prepare-commit-msg", "commit-msg"} and runs() == 0


@pytest.mark.parametrize("ids", ["one", "separate"])
def test_a_mirror_push_does_not_publish_a_checkpoint(plain, adopt, tmp_path, ids):
    config = SEPARATE_IDS if ids == "separate" else blocks(doc("README.md"), "yaml")[0]
    repo = adopt(plain, config)
    repo.append(TICKETS)
    repo.commit(agent="lead")
    repo.git("clone", "-q", "--bare", ".", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    repo.git("fetch", "-q")
    repo.write("secret.txt", "key")
    repo.continuity("checkpoint", "save", "idea")
    assert "publish a checkpoint" in repo.git("push", "--mirror", "origin", status=1).output
