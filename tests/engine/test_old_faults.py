"""A fault that was there already never blocks a commit that leaves its file alone."""

import tomllib

import pytest

from continuity_hooks.engine.protocols import all_rules

from support import CONFIG, FIXTURES, INDEX, PHASE2, TICKETS, Repo


def one_case_for_each_rule():
    chosen = {}
    for file in sorted((FIXTURES / "rules").glob("*.toml")):
        for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]:
            for finding in case.get("expect", []):
                rule = finding.split()[1]
                # The session file is the worktree's present mode, and no part of history.
                if all_rules()[rule].group != "modes":
                    chosen.setdefault(rule, case)
    return chosen


CASES = one_case_for_each_rule()


@pytest.mark.parametrize("rule", CASES)
def test_no_rule_blocks_a_commit_beside_its_old_fault(plain, rule):
    case = CASES[rule]
    if "uses" in case:
        plain.use(case["uses"])
    plain.apply([*case.get("given", []), *case["edits"]])
    if "[rules]" not in plain.read(CONFIG):
        plain.append(CONFIG, f'[rules]\n{rule} = "error"\n')
    plain.bypass("lead")
    # Each of these loads the rules of a protocol, and touches no file that has a fault.
    for path in (TICKETS, ".memory/wiki/other.md", ".claude/session-context/other.txt"):
        plain.append(path)
    plain.append(CONFIG, "# Reviewed\n")
    plain.git("add", "-A")
    assert [found for found in plain.findings(agent="lead") if found.startswith("error")] == []


def finish_the_manifest(repo):
    repo.replace(PHASE2, "[ ] **Slice 2**", "[x] **Slice 2**")
    repo.replace(PHASE2, "0/2", "1/2")
    repo.replace(PHASE2, "not-started", "in-progress")


def test_a_wrong_count_stays_old_when_the_right_one_moves(repo):
    repo.replace(INDEX, "1/5", "4/5")
    repo.replace(INDEX, "0/2", "2/2")
    repo.replace(INDEX, "not-started", "complete")
    repo.bypass("lead")
    start = repo.id()
    finish_the_manifest(repo)
    assert "inherited" in repo.commit(agent="lead").output
    repo.append(INDEX, "\nA remark.\n")
    repo.commit(agent="lead")
    assert not any(
        found.startswith("error") for found in repo.findings("--range", f"{start}..HEAD")
    )
    assert "error index-total-drift index.md" in repo.findings("--all")


@pytest.mark.quick
def test_a_count_that_was_right_is_new_drift_even_in_an_untouched_file(repo):
    finish_the_manifest(repo)
    assert "error[index-total-drift]" in repo.commit(agent="lead", status=1).output


def test_a_whole_history_can_be_pushed_with_a_fault_from_before_the_adoption(plain, tmp_path):
    plain.git("rm", "-q", CONFIG)
    plain.replace(INDEX, "1/5", "4/5")
    plain.commit("Start", "--amend")
    plain.continuity("init")
    plain.commit("Adopt", agent="lead")
    server = Repo.create(tmp_path / "server", "--bare")
    plain.git("push", "-q", server.path, "main")
    assert "error index-total-drift index.md" in plain.findings("--all")


def test_an_old_warning_is_repeated_only_for_a_commit_that_changes_its_file(plain):
    plain.append(PHASE2, "".join(f"  - [ ] Part {number}\n" for number in range(5)))
    plain.continuity("fix", agent="lead")
    plain.commit(agent="lead")
    old = "warning slice-file-granularity phase-02.md"
    plain.write("notes.txt", "More\n")
    plain.git("add", "-A")
    assert old not in plain.findings(agent="lead") and old in plain.findings("--all")
    plain.append(PHASE2, "\n")
    plain.git("add", "-A")
    assert any("slice-file-granularity" in finding for finding in plain.findings(agent="lead"))
