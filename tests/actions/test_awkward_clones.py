"""The pull-request flow in clones and on branches that are not the usual ones."""

import pytest

from continuity_hooks.core import entries

from support.paths import CONFIG
from support.pull_requests import CLAIMS_BRANCH, push

TRESPASS = "error write-to-foreign-claim part1.ts"


@pytest.mark.slow
def test_a_clone_of_one_branch_finds_claims_on_a_remote_of_any_name(forge):
    push(forge.worker(1, hooks=False))
    clone = forge.clone(None, "--single-branch", "--branch", "part-1", "--origin", "forge")
    clone.git("fetch", "-q")
    clone.write("src/other.ts", "code\n")
    clone.git("add", "-A")
    assert "error write-outside-claim other.ts" in clone.findings()
    clone.continuity("claim", "2.2.2", "--files", "src/part2.ts", status=1)  # Another clone's.
    clone.git("switch", "-qc", "part-2")
    clone.continuity("claim", "2.2.2", "--files", "src/part2.ts")
    assert "part-2" in forge.server.git("log", "-1", "--format=%s", "continuity/claims").stdout


def test_a_range_parses_each_entry_once(forge, monkeypatch):
    worker = forge.worker(1, hooks=False)
    for number in range(3):
        worker.continuity("note", "2.1", f"Note {number}", "--commit")
    parsed = []
    parse = entries.read_stored
    monkeypatch.setattr(entries, "read_stored", lambda data: parsed.append(data) or parse(data))
    entries.read_entry.cache_clear()
    worker.findings("--range", "origin/main..HEAD")
    assert len(parsed) == 3


def staged(repo, path):
    repo.append(path)
    repo.git("add", "-A")
    return repo.findings()


def test_a_clone_that_has_run_no_verb_notices_that_the_claims_were_deleted(forge):
    forge.worker(1, hooks=False)
    second = forge.clone("second")
    forge.server.git("branch", "-D", CLAIMS_BRANCH)
    second.git("fetch", "-q", "--prune")
    refusal = second.continuity("claim", "2.2.1", "--files", "src/part1.ts", status=1)
    assert "was deleted" in refusal.output


@pytest.mark.slow
def test_a_branch_cut_from_an_ignored_one_is_as_free_as_its_request(forge):
    forge.lead_lands(lambda lead: lead.append(CONFIG, 'ignore_branches = ["release/*"]\n'))
    forge.worker(1, hooks=False)
    person = forge.clone("release/1", hooks=False)
    person.write("VERSION", "1\n")
    person.commit()
    person.git("switch", "-qc", "backport")
    assert staged(person, "src/part1.ts") == []
    person.commit()
    assert person.findings("--range", "release/1..backport") == []
    assert person.findings("--range", "origin/main..backport") == [TRESPASS]  # A request into main.

    person.git("switch", "-qc", "feature", "origin/main")
    assert staged(person, "src/part1.ts") == [TRESPASS]
    person.git("reset", "-q", "--hard", "release/1")
    person.continuity("claim", "2.2.2", "--files", "src/part2.ts")
    assert staged(person, "src/part1.ts") == [TRESPASS]


@pytest.mark.slow
def test_a_waiver_outlasts_a_rebase_and_does_not_pass_to_a_new_branch_of_the_name(forge):
    waived = [TRESPASS.replace("error", "warning")]
    forge.worker(1, hooks=False)
    rule = "write-to-foreign-claim"
    forge.lead.continuity("waive", rule, "src/part1.ts", "--branch", "bump", "--reason", "Safe")
    bot = forge.clone("bump", hooks=False)
    bot.write("notes.txt", "older work\n")
    bot.commit(env={"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z"})
    forge.lead_lands(lambda lead: lead.write("src/part1.ts", "the lead's\n"))
    bot.git("pull", "-q", "--rebase", "origin", "main")
    assert staged(bot, "src/part1.ts") == waived
    bot.commit()
    push(bot)
    assert forge.judge("bump") == waived
    forge.merge("bump")
    forge.server.git("branch", "-D", "bump")

    bot = forge.clone("bump", hooks=False)
    assert staged(bot, "src/part1.ts") == [TRESPASS]
    bot.commit()
    push(bot)
    assert forge.judge("bump") == [TRESPASS]
