"""`claim`, `done`, `release` and `next`, in one checkout."""

import re

import pytest

from support import (
    BE_CLAIM,
    BE_DONE,
    BE_REVOKED,
    FARES,
    INDEX,
    PHASE,
    PHASE2,
    PROGRESS,
    SLICE,
    STATE,
    TICKETS,
    Repo,
)


def test_claim_writes_the_protocols_lines_and_release_takes_them_back(plain):
    before, head = plain.read(PHASE), plain.id()
    plain.continuity(
        "claim",
        "01.2.qa",
        "--files",
        "t.ts",
        "../e2e/[id].ts",
        "--agent",
        "qa-1",
        "--branch",
        "q",
        folder="src",
    )
    lines = (
        "[/] `QA` Ticket tests [!]\n    - files: src/t.ts, e2e/[id].ts\n    - owner: qa-1\n"
        "    - branch: q\n"
    )
    assert plain.read(PHASE) == before.replace("[ ] `QA` Ticket tests\n", lines)
    assert plain.status() == [f" M {PHASE}"] and plain.id() == head
    plain.continuity("release", "1.2.3")
    assert plain.read(PHASE) == before


@pytest.mark.parametrize(
    "resave", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", "  \r\n")]
)
@pytest.mark.parametrize(
    "task",
    ["  - [ ] `BE` Scan", "\t* [ ] `BE` Scan, which\n\t  wraps <!-- why --> → [log](../index.md)"],
)
def test_a_claim_keeps_the_files_form(plain, resave, task):
    plain.write(PHASE2, before := resave(f"1. [ ] **Slice 1**\n2. [ ] **Slice 2**\n{task}\n"))
    plain.continuity("claim", "2.2.1", "--files", "scan.ts")
    assert plain.resume()["claims"][2]["files"] == ["scan.ts"]
    assert plain.read(PHASE2).count("\r") in (0, plain.read(PHASE2).count("\n"))
    plain.continuity("release", "2.2.BE")
    assert plain.read(PHASE2) == before


@pytest.mark.parametrize(
    "name", ["a, b.ts", "__init__.py", "x/**", "`q`.ts", "[!] y.ts", "a<!--b", "[l](k)", "größe"]
)
def test_a_path_or_a_name_stays_text(plain, name):
    plain.write("a, b.ts", "")
    plain.continuity("claim", "2.1.1", "--files", name, "y.ts,z.ts", "--agent", name)
    claims = plain.resume()["claims"]
    assert len(claims) == 3 and (claims[2]["owner"], claims[2]["files"]) == (
        name,
        [name, "y.ts", "z.ts"],
    )
    assert plain.findings("--all") == []


REFUSALS = {
    "another tag's file": (
        f"claim 1.2.QA --files {TICKETS}",
        None,
        1,
        "be-1 holds task 1.2.1.*run them in turn",
    ),
    "the same tag's file": ("claim 2.1.BE --files src/api", None, 1, "be-1 holds.*merge the tasks"),
    "a frozen file": (
        "claim 2.1.1 --files package.json",
        "lead",
        1,
        "frozen-file-claimed.*BOUNDARY",
    ),
    "a task that is taken": ("claim 1.2.1 --files x --agent be-2", "lead", 1, "is taken: be-1"),
    "a subtask of a claim": (
        "claim 1.2.1.1 --files x --agent be-2",
        "lead",
        1,
        "inside another claim",
    ),
    "a worker widening": ("claim 1.2.1 --files x", "be-1", 1, "claim-widened"),
    "nobody widening": ("claim 1.2.1 --files x", None, 1, "only a lead may widen"),
    "a worker's wildcard": ("claim 2.1.1 --files x/**", "be-2", 1, "claim-widened"),
    "a slice": ("claim 1.3 --files x", "lead", 1, "is a slice"),
    "another's branch": ("claim 2.1.1 --files x --branch agent/be-1", "lead", 1, "is be-1's"),
    "the integration branch": ("claim 2.1.1 --files x --branch main", "lead", 1, "malformed-claim"),
    "a path outside": ("claim 2.1.1 --files ../x", "lead", 2, "not a path inside"),
    "a path that would not read back": ("claim 2.1.1 --files a\\b", "lead", 2, "read back"),
    "a bad branch": ("claim 2.1.1 --files x --branch a..b", "lead", 2, "not a valid branch"),
    "a bad task": (
        "claim 1.2.9 --files x",
        "lead",
        2,
        r"no item 1.2.9.*1.2.1  \[/\] BE Ticket.*1.2.6",
    ),
    "a bad slice": ("done 1.7", "lead", 2, r"1.3  \[ \] Slice 3"),
    "no address at all": ("release tickets", "lead", 2, "2.2  "),
    "open children": ("done 1.2.BE", "be-1", 1, r"open items: 1.2.1.1 \(Issue a ticket\)"),
    "another's subtask": ("done 1.2.FE.1", "be-1", 1, "foreign-task-edited"),
    "a worker's slice": ("done 1.3", "be-1", 1, "slice-closed-by-worker"),
    "releasing another's": ("release 1.2.FE", "be-1", 1, "foreign-task-edited"),
    "recovering another's": ("recover 1.2.FE", "be-1", 1, "foreign-task-edited"),
    "releasing no claim": ("release 2.1.1", "lead", 1, "is not claimed"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_says_why_and_writes_nothing(plain, case):
    command, agent, status, expected = REFUSALS[case]
    head = plain.id()
    output = plain.continuity(*command.split(), "--commit", agent=agent, status=status).output
    assert re.search(expected, output, re.DOTALL), output
    assert plain.status() == [] and plain.id() == head


def test_a_tag_that_is_not_unique_lists_its_tasks(plain):
    plain.replace(PHASE, "`QA` Ticket tests", "`BE` Ticket tests")
    assert re.findall(r"\d\.\d\.\d", plain.continuity("done", "1.2.BE", status=2).stderr) == [
        "1.2.1",
        "1.2.3",
    ]


def test_a_lead_widens_with_the_same_command(plain):
    before = plain.read(PHASE)
    for _ in range(2):
        plain.continuity("claim", "1.2.BE", "--files", FARES, agent="lead")
    plain.continuity("claim", "1.2.BE", "--files", "db/**", agent="lead")
    expected = before.replace("[sku].ts", f"[sku].ts, {FARES}").replace(
        "agent/be-1\n", "agent/be-1\n    - files: `db/**`\n"
    )
    assert plain.read(PHASE) == expected
    plain.continuity("release", "1.2.BE")
    assert plain.read(PHASE) == before.replace(BE_CLAIM, BE_REVOKED)


@pytest.mark.quick
def test_done_releases_dates_and_rolls_up(plain):
    before = plain.read(PHASE)
    for address in ("1.2.BE.1", "1.2.BE"):
        plain.continuity("done", address, agent="be-1")
    assert plain.read(PHASE) == before.replace(BE_CLAIM, BE_DONE)
    for address in ("1.2.2.1", "1.2.2", "1.2.3", "1.2.5"):
        plain.continuity("done", address, agent="lead")
    assert "[x] A full sailing" in plain.read(SLICE)
    assert (
        "warning[done-with-open-children]" in plain.continuity("done", "1.2", agent="lead").stdout
    )
    assert re.search(
        r"- \[x\] \*\*Slice 2\*\*: Tickets \(M\) ✅ \d{4}-\d\d-\d\d\n", plain.read(PHASE)
    )
    assert (
        "2/3" in plain.read(PHASE)
        and "2/5 slices (40%)" in plain.read(INDEX)
        and "complete" in plain.read(SLICE)
    )
    files = plain.files(PROGRESS)
    assert "done already" in plain.continuity("done", "1.2", "--commit").stdout
    assert plain.files(PROGRESS) == files and plain.status() == []


def test_done_in_a_lived_in_slice_file(tmp_path):
    repo = Repo.create(tmp_path / "lived-in", fixture="lived-in")
    for address in ("2.4.DB", "2.4.2", "2.4.3"):
        repo.continuity("done", address)
    assert (
        "- [x] `DB` Add the calendar table. [Why](https://example.com/why).\n"
        "- [x] `QA` Cover the reminders. Ask first.\n"
        "- [x] `QA` Cover leap years\n"
        "→ [log](../index.md)\n"
    ) in repo.read(f"{PROGRESS}/slices/phase-02-slice-04.md")


@pytest.mark.quick
def test_commit_takes_those_files_alone(repo):
    repo.append(FARES)
    repo.git("add", FARES)
    repo.append(TICKETS)
    repo.continuity("done", "1.2.BE.1", "--commit", agent="be-1")
    assert repo.git("show", "--name-only", "--format=").stdout.split() == [PHASE, STATE]
    assert repo.message() == "Finish 1.2.1.1 (Issue a ticket)\n\nContinuity-Agent: be-1"
    assert repo.status() == [f" M {TICKETS}", f"M  {FARES}"]


def test_a_commit_that_fails_leaves_the_files_as_they_were(plain):
    plain.write(
        ".git/hooks/pre-commit",
        '#!/bin/sh\necho "no$GIT_LITERAL_PATHSPECS."; exit 1\n',
        executable=True,
    )
    assert "no." in plain.continuity("done", "1.3", "--commit", status=1).stderr
    assert plain.status() == []


@pytest.mark.quick
def test_next_follows_the_order_of_a_slice(plain):
    tasks = ["Contract: schema", "`QA` RED: tests", "`BE` API", "`FE` Page", "`QA` GREEN: pass"]
    plain.replace(
        PHASE2, "  - [ ] `BE` Scan endpoint\n", "".join(f"  - [ ] {task}\n" for task in tasks)
    )
    plain.replace(PHASE, "[/] **Slice 2", "[!] **Slice 2")
    for ready in (["2.1.1"], ["2.1.2"], ["2.1.3", "2.1.4"], ["2.1.5"], []):
        assert [
            task["task"] for task in plain.continuity("next", "--format", "json").json["tasks"]
        ] == ready
        for address in ready:
            assert address in plain.continuity("next").stdout
            plain.continuity("done", address)


def test_prose_that_looks_like_a_claims_lines_is_kept(plain):
    prose = (
        "    - Owner: ask the harbour office\n    - branch: on the ticket type\n"
        "      - paper goes first\n"
    )
    plain.replace(PHASE2, "Scan endpoint\n", "Scan endpoint\n" + prose)
    plain.continuity("claim", "2.1.1", "--files", "scan.ts")
    plain.replace(PHASE2, "files: scan.ts\n", "files: scan.ts\n      - never drop the table\n")
    assert [(c["owner"], c["files"], c["branch"]) for c in plain.resume()["claims"][2:]] == [
        ("BE", ["scan.ts"], None)
    ]
    plain.continuity("done", "2.1.1")
    assert "Scan endpoint\n      - never drop the table\n" + prose in plain.read(PHASE2)


def test_a_subtask_waits_as_its_task_does(plain):
    plain.replace(
        PHASE2, "Scan endpoint\n", "Scan endpoint\n    - [ ] Beep\n  - [ ] `QA` RED: tests\n"
    )
    assert (
        "tdd-order"
        in plain.continuity("claim", "2.1.BE.1", "--files", "x", "--agent", "b", status=1).stdout
    )


@pytest.mark.slow
def test_a_warning_is_shown_once_though_the_hook_of_the_verbs_commit_finds_it_too(repo):
    repo.replace(PHASE2, "`BE` Scan endpoint\n", "`BE` Scan endpoint\n  - [ ] `QA` Scan tests\n")
    claim = ("claim", "2.1.1", "--files", "src/scan.ts", "--commit")
    assert repo.continuity(*claim, agent="lead").output.count("warning[tdd-order]") == 1
