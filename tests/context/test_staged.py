"""However a change gets into a commit, the hook sees it."""

import shlex

import pytest

from support import CONFIG, FARES, FORM, INDEX, PHASE, PHASE2, STATE, TICKETS, Repo, git_version


def edit(repo):
    repo.append("package.json")


WAYS_IN = {
    "commit -a": (edit, ["-a"]),
    "by path": (edit, ["--", "package.json"]),
    "deleted": (lambda repo: repo.git("rm", "-q", "package.json"), []),
    "renamed into the claim": (lambda repo: repo.git("mv", "package.json", "src/ui/notes.txt"), []),
    "made executable": (lambda repo: repo.git("update-index", "--chmod=+x", "package.json"), []),
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.quick
def test_a_frozen_file_is_rejected_and_leaves_no_stamp(repo, way):
    change, options = WAYS_IN[way]
    change(repo)
    before = repo.status()
    result = repo.git("commit", "-m", "Work", *options, agent="fe-1", status=1)
    assert "error[frozen-file-edited] package.json" in result.output
    assert repo.status() == before


@pytest.mark.quick
def test_only_what_is_staged_is_judged(repo):
    repo.append(TICKETS)
    repo.git("add", TICKETS)
    repo.append("package.json")
    repo.replace(INDEX, "1/5", "4/5")
    repo.git("commit", "-m", "Work", agent="be-1")
    assert repo.status() == [f" M {INDEX}", " M package.json"]


def sparse(repo):
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "src")
    assert not (repo.path / STATE).exists()


def intent_to_add(repo):
    repo.write("Cargo.toml", "")
    repo.git("add", "--intent-to-add", "Cargo.toml")


KINDS = {
    "split index": ([], lambda repo: repo.git("update-index", "--split-index")),
    "sparse index": ([], sparse),
    "intent to add": ([], intent_to_add),
    "sha256": (["--object-format=sha256"], None),
    "reftable": (["--ref-format=reftable"], None),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_repository_gives_the_same_verdicts(tmp_path, kind):
    if kind == "reftable" and git_version() < (2, 45):
        pytest.skip("reftable needs git 2.45 or later on PATH")
    options, prepare = KINDS[kind]
    repo = Repo.create(tmp_path / "repo", *options, fixture="project")
    repo.continuity("install")
    if prepare:
        prepare(repo)
    start, untouched = repo.id(), repo.status()

    repo.append(FORM)
    assert (
        "write-to-foreign-claim"
        in repo.git("commit", "-m", "No", FORM, agent="be-1", status=1).output
    )
    repo.git("add", FORM)
    repo.git("commit", "-m", "Yes", agent="fe-1")
    assert repo.stamp()["state_head"] == start
    assert repo.git("diff", "--name-only", start, "HEAD").stdout.split() == [STATE, FORM]
    assert repo.status() == untouched
    assert repo.findings("--all") == []
    assert len(repo.resume()["claims"]) == 2

    repo.git(
        "rm", "-q", "--cached", "--ignore-unmatch", "Cargo.toml"
    )  # Git will not merge past such an entry.
    repo.git("switch", "-q", "-c", "agent/be-1", start)
    repo.append(FARES)
    repo.git("commit", "--no-verify", "-m", "Bypass", FARES)
    repo.git("merge", "-q", "--no-edit", "main")
    assert repo.findings("--range", "main..HEAD") == ["error write-outside-claim fares.ts"]
    assert repo.git("fsck", "--strict", "--no-dangling").output == ""


def test_an_old_fault_is_one_line_and_a_worse_one_blocks(repo):
    repo.replace(PHASE2, "0/2", "1/2")
    repo.replace(INDEX, "20%", "90%")
    repo.bypass()
    repo.replace(PHASE2, "# Phase 2", "A new line moves the fault down.\n\n# Phase 2")
    output = repo.commit().output
    assert output.splitlines() == [
        "warning: 2 inherited findings (index-total-drift, "
        "phase-count-drift); see: continuity check --all"
    ]
    assert repo.findings("--all") == [
        "error index-total-drift index.md",
        "error phase-count-drift phase-02.md",
    ]
    repo.replace(PHASE2, "1/2", "2/2")
    assert "error[phase-count-drift]" in repo.commit(status=1).output


def test_a_rejection_names_the_claim_and_a_command_that_takes_out_that_path_alone(repo):
    for name in ("pages/[st].ts", "-odd 'name'\n.ts"):
        repo.write(name, "x")
    repo.write("pages/s.ts", "x")
    repo.git("add", "-A")
    findings = repo.continuity(
        "check", "--format", "json", agent="be-1", status=1, folder="src"
    ).json["findings"]
    assert (
        f"be-1 holds task 1.2.1 (main:{PHASE}:11): {TICKETS}, pages/[sku].ts"
        == findings[0]["message"]
    )
    assert list(findings[0]) == ["rule", "severity", "path", "line", "message", "help", "commit"]
    for finding in findings[:2]:
        repo.run(*shlex.split(finding["help"].partition(", or ")[0]))
    assert repo.git("diff", "--cached", "--name-only").stdout == "pages/s.ts\n"


def test_control_characters_do_not_reach_the_terminal(repo):
    repo.write("evil\x1b[2J.ts", "x")
    output = repo.commit(agent="be-1", status=1).output
    assert "\x1b" not in output and "evil\\x1b[2J.ts" in output


def test_a_rule_without_its_input_is_listed(repo):
    repo.replace(PHASE, "[ ] Pick", "[x] Pick")
    repo.git("add", "-A")
    skipped = repo.continuity("check", "--format", "json").json["skipped"]
    assert [entry["rule"] for entry in skipped] == [
        "claim-widened",
        "foreign-task-edited",
        "slice-closed-by-worker",
        "stale-claim",
    ]


@pytest.mark.quick
def test_a_damaged_cache_changes_no_verdict(repo):
    cache = repo.path / ".git/continuity/cache"
    assert b"src/ui/**" in cache.read_bytes()
    cache.write_bytes(cache.read_bytes().replace(b"src/ui/**", b"src/**/**"))
    repo.append(FARES)
    repo.git("add", "-A")
    assert repo.findings(agent="fe-1") == ["error write-outside-claim fares.ts"]


def test_the_protocols_can_move_in_one_commit(repo):
    repo.git("mv", ".memory/pipeline/progress", "plan")
    repo.git("mv", STATE, "NOW.md")
    repo.append(CONFIG, '[paths]\nprogress = "plan"\nstate = "NOW.md"\n')
    repo.commit(agent="lead")
    assert repo.id("HEAD^") in repo.show("NOW.md")
    repo.append(FORM)
    assert "main:plan/phases/phase-01.md:16" in repo.commit(agent="be-1", status=1).output
