"""How a pull request is judged: by its branch's claims, with guests and stacked work."""

import pytest

from support import CONFIG, PHASE2
from support.pull_requests import live_claims, push

EARLIER = {"GIT_AUTHOR_DATE": "2026-01-01T00:00:00Z"}
LATER = {"GIT_AUTHOR_DATE": "2099-01-01T00:00:00Z"}


def work(repo, path, **options):
    repo.append(path)
    repo.commit(**options)


def errors(findings):
    return [finding for finding in findings if finding.startswith("error")]


@pytest.mark.slow
def test_requests_merge_in_any_order_and_style_and_their_claims_end(forge):
    styles = {3: "merge", 1: "squash", 2: "rebase"}
    for number in sorted(styles):
        worker = forge.worker(number)
        work(worker, f"src/part{number}.ts")
        worker.continuity("done", "--commit")
        push(worker)
    assert len(live_claims(forge.lead)) == 3
    for number, style in styles.items():
        assert forge.judge(f"part-{number}") == []
        forge.merge(f"part-{number}", style)
    assert live_claims(forge.lead) == []
    assert forge.lead.findings("--range", f"{forge.start}..HEAD") == []


@pytest.mark.quick
def test_widening_a_claim_turns_its_request_green(forge):
    worker = forge.worker(1, hooks=False)
    work(worker, "src/extra.ts")
    push(worker)
    assert forge.judge("part-1") == ["error write-outside-claim extra.ts"]
    worker.continuity("claim", "--files", "src/extra.ts")
    assert forge.judge("part-1") == []


def test_a_side_branch_takes_no_write_out_of_a_claim(forge):
    worker = forge.worker(1, hooks=False)
    worker.git("switch", "-qc", "side")
    work(worker, "package.json")
    worker.git("switch", "-q", "part-1")
    worker.git("merge", "-q", "--no-ff", "--no-edit", "side")
    push(worker)
    assert forge.judge("part-1") == ["error frozen-file-edited package.json"]


def test_a_guests_write_is_an_error_only_while_a_claim_was_and_is_live(forge):
    worker = forge.worker(1, hooks=False)
    for branch, date in (("early", EARLIER), ("late", {})):
        guest = forge.clone(branch, hooks=False)
        guest.append("package.json")
        work(guest, "src/part1.ts", env=date)
        push(guest)
    assert forge.judge("early") == []
    assert forge.judge("late") == ["error write-to-foreign-claim part1.ts"]
    worker.continuity("release", "2.2.1")
    assert forge.judge("late") == []


def test_a_guest_may_neither_change_the_config_nor_finish_a_claimed_task(forge):
    forge.worker(1, hooks=False)
    guest = forge.clone("guest", hooks=False)
    guest.append(CONFIG, "# Mine\n")
    guest.replace(PHASE2, "[ ] Crew", "[x] Crew")
    guest.commit()
    push(guest)
    assert errors(forge.judge("guest")) == [
        "error foreign-task-edited phase-02.md",
        "error frozen-file-edited .continuity.toml",
    ]
    forge.merge("guest")
    assert errors(forge.lead.findings("--range", "HEAD^..HEAD")) == []


def test_work_after_a_release_warns_and_its_tick_is_an_error(forge):
    worker = forge.worker(1)
    work(worker, "src/part1.ts")
    forge.lead.continuity("recover", "2.2.1")
    work(worker, "src/part1.ts", env=LATER)
    push(worker)
    assert forge.judge("part-1") == ["warning write-outside-claim part1.ts"]
    worker.continuity("done", "--commit")
    push(worker)
    assert len(errors(forge.judge("part-1"))) == 1


def test_a_stacked_request_carries_finished_work_even_after_that_has_landed(forge):
    base = forge.worker(1)
    work(base, "src/part1.ts")
    push(base)
    top = forge.clone(hooks=False)
    top.git("switch", "-qc", "top", "origin/part-1")
    top.continuity("claim", "2.2.2", "--files", "src/top.ts")
    work(top, "src/top.ts")
    push(top)
    assert forge.judge("top") == ["error write-to-foreign-claim part1.ts"]

    base.continuity("done", "--commit")
    push(base)
    top.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "part-1")
    top.continuity("claim", "--files", "src/part1.ts")
    top.continuity("claim", "--drop", "src/part1.ts")
    push(top)
    assert forge.judge("top") == []
    forge.merge("part-1")
    forge.worker(3, hooks=False)
    assert forge.judge("top") == []
    forge.merge("top")


def test_order_is_judged_on_the_claimants_own_branch(forge):
    tasks = "  - [ ] `QA` RED: scan tests\n  - [ ] `BE` Scan"
    forge.lead_lands(lambda lead: lead.replace(PHASE2, "  - [ ] `BE` Scan", tasks))
    claim = ("claim", "2.1.BE", "--files", "src/scan.ts")
    builder = forge.clone("build", hooks=False)
    assert "error[tdd-order]" in builder.continuity(*claim, status=1).output
    tester = forge.clone("red", hooks=False)
    tester.continuity("claim", "2.1.QA", "--files", "tests/scan.ts")
    work(tester, "tests/scan.ts")
    tester.continuity("done", "--commit")
    push(tester)
    builder.git("pull", "-q", "--ff-only", "origin", "red")
    builder.continuity(*claim)
    work(builder, "src/scan.ts")
    push(builder)
    assert forge.judge("build") == []
