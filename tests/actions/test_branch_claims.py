"""`claim`, `release`, `recover` and `waive` on the claims branch."""

import pytest

from support import CONFIG, PHASE2, Repo, race
from support.pull_requests import CLAIMS_BRANCH, live_claims, push


def holders(repo):
    return sorted((claim["task"], claim["owner"], claim["branch"]) for claim in live_claims(repo))


def test_a_claim_is_one_commit_on_its_own_branch_and_changes_no_file(forge):
    worker = forge.clone("fares")
    worker.continuity("claim", "2.2.1", "--files", "src/a.ts", "--commit", "--push")
    assert worker.status() == [] and worker.id() == forge.start == forge.server.id("main")
    log = forge.server.git("log", "--format=%s", CLAIMS_BRANCH).stdout
    assert log == "[skip ci] Claim 2.2.1 for fares\n"
    assert holders(forge.lead) == [("2.2.1", "fares", "fares")]
    worker.continuity("claim", "2.2.1", "--files", "src/a.ts")
    assert forge.server.git("log", "--format=%s", CLAIMS_BRANCH).stdout == log


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("2.2.1 --files src/b.ts", "is taken"),
        ("2.2.2 --files src/part1.ts", "is taken"),
        ("2.2.2 --files package.json", "frozen-file-claimed"),
        ("2.2.2 --files src/ui/", "single files"),
        ("2.2.2 --files CHANGES.md", "nobody can lock it"),
        ("2.2 --files src/b.ts", "is a slice"),
        ("2.2.2 --files src/b.ts --agent lead", "a lead's name"),
        ("2.2.2 --files src/b.ts --branch other", "only a lead"),
        ("2.2.1 --branch mine", "is taken"),
        ("--files src/b.ts", "holds no claim"),
    ],
)
def test_what_a_worker_may_not_claim(forge, arguments, cause):
    forge.worker(1, hooks=False)
    tip = forge.server.id(CLAIMS_BRANCH)
    worker = forge.clone("mine", hooks=False)
    assert cause in worker.continuity("claim", *arguments.split(), status=1).output
    assert forge.server.id(CLAIMS_BRANCH) == tip


def test_a_claim_needs_a_branch_of_its_own(forge):
    forge.worker(1, hooks=False)
    worker, claim = forge.clone(hooks=False), ("claim", "2.2.2", "--files", "src/b.ts")
    assert "git switch -c" in worker.continuity(*claim, status=1).output
    worker.git("switch", "-q", "--detach")
    assert "detached" in worker.continuity(*claim, status=1).output
    worker.git("switch", "-qc", "part-1")
    assert "another clone" in worker.continuity(*claim, status=1).output
    worker.git("switch", "-qc", "lead")
    assert "a lead's name" in worker.continuity(*claim, status=1).output


def test_a_leads_claim_is_for_someone_else(forge, tmp_path):
    lead = forge.lead
    lead.append("src/fares.ts")
    lead.commit("Not pushed")
    lead.continuity("claim", "2.2.1", "--files", "src/one/", "--worktree", str(tmp_path / "one"))
    lead.continuity("claim", "2.1.BE", "--files", "src/two.ts")
    lead.continuity("claim", "2.2.3", "--files", "src/three.ts", "--branch", "lead")
    assert holders(lead) == [
        ("2.1.1", "BE", "agent/be"),
        ("2.2.1", "task-2-2-1", "agent/task-2-2-1"),
        ("2.2.3", "task-2-2-3", "lead"),
    ]
    worker = Repo(tmp_path / "one")
    assert worker.id() == forge.start
    assert "a worker" in worker.continuity("whoami", agent="lead").stdout


@pytest.mark.slow
def test_racing_clones_have_one_winner_and_free_tasks_all_succeed(forge):
    clones = [forge.clone(f"part-{number}", hooks=False) for number in range(1, 6)]

    def claims(file):
        return [
            (clone, ("claim", f"2.2.{number}", "--files", file.format(number)))
            for number, clone in enumerate(clones, 1)
        ]

    assert sorted(result.status for result in race(claims("src/hot.ts"))) == [0, 1, 1, 1, 1]
    assert [result.status for result in race(claims("src/own{}.ts"))] == [0] * 5
    assert len(live_claims(forge.lead)) == 5


@pytest.mark.quick
def test_a_worker_widens_and_narrows_its_own_claim(forge):
    worker = forge.worker(1)
    worker.write("src/more.ts", "x")
    assert "continuity claim --files src/more.ts" in worker.commit(status=1).output
    worker.continuity("claim", "--files", "src/more.ts")
    worker.commit()
    worker.continuity("claim", "--drop", "src/more.ts")
    assert live_claims(worker)[0]["files"] == ["src/part1.ts"]
    assert "at least one" in worker.continuity("claim", "--drop", "src/part1.ts", status=1).output
    forge.clone("next", hooks=False).continuity("claim", "2.2.2", "--files", "src/more.ts")
    push(worker)
    assert forge.judge("part-1") == []


def test_without_self_service_only_a_lead_widens(forge):
    forge.lead_lands(lambda lead: lead.replace(CONFIG, "self_service = true", ""))
    worker = forge.worker(1, hooks=False)
    refusal = worker.continuity("claim", "--files", "src/more.ts", status=1).output
    command = refusal.partition("a lead runs: continuity ")[2].splitlines()[0]
    forge.lead.continuity(*command.split())
    assert live_claims(forge.lead)[0]["files"] == ["src/part1.ts", "src/more.ts"]


def test_a_claim_moves_to_a_renamed_branch_or_a_new_owner(forge):
    worker = forge.worker(1)
    worker.write("src/part1.ts", "x")
    worker.commit()
    worker.git("branch", "-m", "renamed")
    worker.continuity("claim", "2.2.1", "--branch", "renamed")
    push(worker)
    assert forge.judge("renamed") == []
    forge.lead.continuity("claim", "2.2.1", "--branch", "takeover", "--agent", "human")
    worker.git("push", "-q", "--no-verify", "origin", "HEAD:takeover")
    assert holders(forge.lead) == [("2.2.1", "human", "takeover")]
    assert forge.judge("takeover") == []
    assert forge.judge("renamed") == ["error write-to-foreign-claim part1.ts"]


@pytest.mark.parametrize("verb", ["release", "recover"])
def test_an_ended_claim_frees_the_task_and_revokes_the_worker(forge, verb):
    worker = forge.worker(1)
    stranger = forge.clone("stranger", hooks=False)
    assert "only its owner" in stranger.continuity(verb, "2.2.1", status=1).output
    lead = forge.lead
    lead.continuity(verb, "--branch", "part-1")
    assert "already" in lead.continuity(verb, "2.2.1").stdout
    assert "no live claim" in lead.continuity(verb, "2.2.2", status=1).output
    worker.git("fetch", "-q")
    worker.write("src/part1.ts", "x")
    assert "no longer live" in worker.commit(status=1).output
    stranger.continuity("claim", "2.2.1", "--files", "src/part1.ts")


def test_a_branchs_name_can_be_used_again(forge):
    forge.worker(1, hooks=False).continuity("release", "2.2.1")
    forge.lead_lands(lambda lead: lead.append("src/fares.ts"))
    assert "unidentified" in forge.clone("part-1", hooks=False).continuity("whoami").stdout


@pytest.mark.quick
def test_a_claim_follows_its_task_through_plan_edits(forge):
    forge.worker(2, hooks=False)

    def edit(lead):
        lead.replace(PHASE2, "  - [ ] Crew list\n", "  - [ ] Survey\n  - [ ] Crew list\n")
        lead.replace(PHASE2, "Cargo weights", "Cargo weights in tonnes")
        lead.replace(PHASE2, "Manifest (S)", "Sailing manifest (M)")

    forge.lead_lands(edit)
    lead = forge.lead
    assert holders(lead) == [("2.2.3", "part-2", "part-2")]
    lead.git("switch", "-qc", "drop")
    lead.replace(PHASE2, "  - [ ] Cargo weights in tonnes\n", "")
    assert "error[claimed-task-lost]" in lead.commit(status=1).output
    lead.bypass("lead")
    push(lead)
    assert forge.judge("drop") == ["error claimed-task-lost phase-02.md"]
    forge.merge("drop")
    lead = forge.lead
    assert lead.findings("--range", "HEAD^..HEAD") == ["warning claimed-task-lost phase-02.md"]
    lead.continuity("release", "--branch", "part-2")
    assert live_claims(lead) == []


def test_a_tick_on_main_ends_a_claim_and_no_revert_revives_it(forge):
    forge.worker(1, hooks=False)
    forge.lead_lands(lambda lead: lead.replace(PHASE2, "[ ] Crew", "[x] Crew"))
    forge.lead_lands(lambda lead: lead.replace(PHASE2, "[x] Crew", "[ ] Crew"))
    assert live_claims(forge.clone(hooks=False)) == []
    forge.clone("again", hooks=False).continuity("claim", "2.2.1", "--files", "src/part1.ts")
    assert holders(forge.lead) == [("2.2.1", "again", "again")]
    assert len(forge.server.git("ls-tree", f"{CLAIMS_BRANCH}:claims").stdout.splitlines()) == 1


@pytest.mark.parametrize("fault", ["unreachable", "forbidden"])
def test_a_remote_that_cannot_be_written_changes_nothing(forge, fault):
    worker = forge.worker(1, hooks=False)
    if fault == "unreachable":
        worker.git("remote", "set-url", "origin", worker.path / "gone")
    else:
        forge.server.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n", executable=True)
    before = live_claims(worker)
    assert "nothing changed" in worker.continuity("claim", "--files", "a.ts", status=2).output
    assert [claim["files"] for claim in live_claims(worker)] == [before[0]["files"]]


@pytest.mark.parametrize("fault", ["deleted", "rewritten"])
def test_a_lost_claims_branch_is_refused_until_the_printed_push_restores_it(forge, fault):
    forge.worker(1, hooks=False)
    first = forge.server.id(CLAIMS_BRANCH)
    worker = forge.worker(2, hooks=False)
    ref = f"refs/heads/{CLAIMS_BRANCH}"
    forge.server.git("update-ref", *(["-d", ref] if fault == "deleted" else [ref, first]))
    worker.git("fetch", "-q", "--prune")
    assert len(live_claims(worker)) == 2
    refusal = worker.continuity("claim", "--files", "a.ts", status=1).output
    assert fault in refusal
    worker.run(*refusal.partition("to restore it: ")[2].splitlines()[0].split())
    worker.continuity("claim", "--files", "a.ts")
    assert len(live_claims(forge.lead)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "damaged"), ('{"version": 1}', "damaged"), ('{"version": 2}', "newer")],
)
def test_an_unreadable_claim_is_named_and_a_lead_can_remove_it(forge, text, cause):
    worker = forge.worker(1)
    vandal = forge.clone(hooks=False)
    vandal.git("switch", "-q", CLAIMS_BRANCH)
    vandal.write("claims/odd.json", text)
    vandal.commit()
    push(vandal)
    worker.git("fetch", "-q")
    worker.write("src/part1.ts", "x")
    for refusal in (worker.commit(status=1), worker.continuity("claim", "--files", "a", status=2)):
        assert "claims/odd.json" in refusal.output and cause in refusal.output
    forge.lead.continuity("release", "claims/odd.json")
    worker.git("fetch", "-q")
    worker.commit()


def test_with_no_upstream_all_is_local(forge):
    alone = forge.clone("solo")
    alone.git("remote", "remove", "origin")
    alone.continuity("claim", "2.2.1", "--files", "src/a.ts")
    assert alone.id(CLAIMS_BRANCH) and holders(alone) == [("2.2.1", "solo", "solo")]
    alone.write("src/b.ts", "x")
    assert "write-outside-claim" in alone.commit(status=1).output


def test_claims_wait_for_the_adoption_to_be_merged(plain):
    plain.git("switch", "-qc", "adopt")
    plain.append(CONFIG, 'flow = "pull-request"\n')
    refusal = plain.continuity("claim", "2.1.1", "--files", "a.ts", agent="lead", status=1)
    assert "once the request that sets that up is merged" in refusal.output


def test_a_claim_says_what_the_branch_has_written_already(forge):
    worker = forge.clone("late")
    worker.write("src/early.ts", "x")
    worker.commit()
    said = worker.continuity("claim", "2.2.1", "--files", "src/a.ts").stdout
    assert "continuity claim --files src/early.ts" in said


def test_a_waiver_for_a_branch_ends_with_it(forge):
    forge.worker(1, hooks=False)
    bot = forge.clone("bump")
    bot.write("src/part1.ts", "x")
    refusal = bot.commit(status=1).output
    command = "waive write-to-foreign-claim src/part1.ts --branch bump --reason"
    assert f"continuity {command}" in refusal and "git fetch" in refusal
    bot.bypass()
    push(bot)
    assert "only a lead" in bot.continuity(*command.split(), "Mine", status=1).output
    forge.lead.continuity(*command.split(), "Urgent")
    assert forge.judge("bump") == ["warning write-to-foreign-claim part1.ts"]
    bot.git("push", "-q", "origin", ":bump")
    forge.worker(2, hooks=False)
    push(bot)
    assert forge.judge("bump") == ["error write-to-foreign-claim part1.ts"]


def test_a_waiver_for_an_agent_takes_several_paths(forge):
    worker = forge.worker(1)
    waive = ("waive", "frozen-file-edited", "package.json", "go.mod", "--reason", "Needed")
    forge.lead.continuity(*waive, "--agent", "part-1")
    worker.git("fetch", "-q")
    worker.append("package.json")
    worker.write("go.mod", "x")
    assert worker.commit().output.count("waived for part-1 by lead: Needed") == 2
    other = forge.worker(2)
    other.write("go.mod", "x")
    assert "frozen-file-edited" in other.commit(status=1).output
