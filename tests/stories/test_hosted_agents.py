"""Agents that may push only their own branch, or have no network, from the task to the merge."""

import json
import shlex

import pytest

from support.pull_requests import CLAIMS_BRANCH

AGENT = {"COPILOT_AGENT_SESSION_ID": "s1"}
ONLY_OWN_BRANCH = '#!/bin/sh\n[ -z "$COPILOT_AGENT_SESSION_ID" ] || echo "$1" | grep -q /copilot/\n'


@pytest.fixture
def hosting(forge):
    forge.server.write("hooks/update", ONLY_OWN_BRANCH, executable=True)
    return forge


def claim_in_advance(forge, number):
    files = ("--files", f"src/part{number}.ts")
    forge.lead.continuity("claim", f"2.2.{number}", *files, "--branch", "copilot/*")


def advised(result, after):
    return shlex.split(result.output.rpartition(after)[2].splitlines()[0])[1:]


@pytest.mark.quick
def test_a_claim_in_advance_follows_each_agent_to_its_branch(hosting):
    for number in (1, 2):
        claim_in_advance(hosting, number)
    agent = hosting.clone("copilot/crew-list")
    agent.write("src/part1.ts", "crew\n")
    refused = agent.commit(env=AGENT, status=1)
    agent.continuity(*advised(refused, "take it up: "), env=AGENT)
    agent.commit(env=AGENT)
    agent.write("src/part2.ts", "cargo\n")
    assert "write-to-foreign-claim" in agent.commit(env=AGENT, status=1).output
    agent.git("reset", "-q", "--hard")
    agent.continuity("done", "--commit", env=AGENT)
    agent.git("push", "-q", "origin", "HEAD", env=AGENT)
    assert hosting.judge("copilot/crew-list") == []

    agent.git("push", "-q", "--no-verify", "origin", "HEAD:main", env={"MERGING": "1"})
    lead = hosting.lead
    assert "2.2.1" not in lead.continuity("claims").stdout
    assert "2.2.2" in lead.continuity("claims").stdout
    claim_in_advance(hosting, 3)  # This files the ended claim away.
    lead.continuity("sync", "--commit")
    assert lead.findings("--range", f"{hosting.start}..HEAD") == []


def test_ci_keeps_it_to_the_claim_and_notices_a_release(hosting):
    claim_in_advance(hosting, 1)
    agent = hosting.clone("copilot/crew-list")
    agent.continuity("claim", "2.2.1", env=AGENT)
    agent.write("src/other.ts", "")
    agent.commit("Work", "--no-verify", env=AGENT)
    agent.git("push", "-q", "--no-verify", "origin", "HEAD")
    assert hosting.judge("copilot/crew-list") == ["error write-outside-claim other.ts"]

    hosting.lead.continuity("release", "2.2.1")
    agent.git("fetch", "-q")
    agent.write("src/part1.ts", "crew\n")
    assert "write-outside-claim" in agent.commit(env=AGENT, status=1).output


@pytest.mark.slow
def test_a_lead_sees_the_agents_branch_and_hands_its_commits_over(hosting):
    lead = hosting.lead
    claim_in_advance(hosting, 1)
    assert "is gone" not in lead.continuity("claims").stdout
    agent = hosting.clone("copilot/crew-list")
    agent.continuity("claim", "2.2.1", env=AGENT)
    agent.write("src/part1.ts", "crew\n")
    agent.commit(env=AGENT)
    agent.git("push", "-q", "origin", "HEAD", env=AGENT)
    watcher = hosting.clone(hooks=False)
    assert "branch: copilot/crew-list" in watcher.continuity("claims").stdout

    lead.continuity("recover", "2.2.1", "--to", "cy")
    assert lead.id("agent/cy") == agent.id()
    agent.continuity("done", "--commit", env=AGENT)  # It has not heard of that.
    agent.git("push", "-q", "--no-verify", "origin", "HEAD")
    assert any(line.startswith("error") for line in hosting.judge("copilot/crew-list"))


def test_it_is_for_no_other_branch_and_binds_nobody_else(hosting):
    claim_in_advance(hosting, 1)
    hosting.clone("mine").continuity("claim", "2.2.1", status=1)
    other = hosting.clone("copilot/typo")
    other.write("src/typo.ts", "")
    other.commit(env=AGENT)


def test_a_refused_push_gives_the_leads_command(hosting):
    agent = hosting.clone("copilot/crew-list")
    refused = agent.continuity("claim", "2.2.1", "--files", "src/part1.ts", env=AGENT, status=2)
    hosting.lead.continuity(*advised(refused, "a lead has run: "))
    agent.git("fetch", "-q")
    agent.write("src/part1.ts", "crew\n")
    agent.commit(env=AGENT)
    assert "Continuity-Agent: copilot/crew-list" in agent.message()
    refused = agent.continuity("claim", "--files", "src/extra.ts", env=AGENT, status=2)
    assert "src/extra.ts" in hosting.lead.continuity(*advised(refused, "a lead has run: ")).stdout


def test_a_claim_that_it_cannot_widen_gives_the_leads_command(hosting):
    claim_in_advance(hosting, 1)
    agent = hosting.clone("copilot/crew-list")
    agent.continuity("claim", "2.2.1", env=AGENT)
    refused = agent.continuity("claim", "--files", "src/extra.ts", env=AGENT, status=1)
    hosting.lead.continuity(*advised(refused, "a lead has run: "))
    agent.git("fetch", "-q")
    for path in ("src/part1.ts", "src/extra.ts"):
        agent.write(path, "crew\n")
    agent.commit(env=AGENT)


def test_with_no_network_it_takes_a_claim_up_and_finishes(hosting):
    claim_in_advance(hosting, 1)
    agent = hosting.clone("copilot/crew-list")
    agent.git("remote", "set-url", "origin", "../out-of-reach")
    sandbox = {"CODEX_THREAD_ID": "1", "CODEX_SANDBOX_NETWORK_DISABLED": "1"}
    refused = agent.continuity("claim", "2.2.2", "--files", "b.ts", env=sandbox, status=2)
    assert "network_access=true" in refused.output
    taken = agent.continuity("claim", "2.2.1", "--files", "src/part1.ts", "b.ts", env=sandbox)
    assert "continuity claim 2.2.1 --files b.ts" in taken.output
    agent.write("src/part1.ts", "crew\n")
    agent.commit(env=sandbox)
    agent.continuity("done", "--commit", env=sandbox)


def test_claims_are_signed_as_the_user_signs_and_start_no_deployment(forge, home):
    lead = forge.lead
    lead.write("apps/web/vercel.json", "{}\n")
    lead.commit()
    lead.git("push", "-q", "origin", "main", env={"MERGING": "1"})
    signer = "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho sealed\n"
    lead.write(home / "gpg", signer, executable=True)
    lead.git("config", "gpg.program", home / "gpg")
    lead.git("config", "commit.gpgSign", "yes")
    claim_in_advance(forge, 1)
    assert "gpgsig sealed" in forge.server.git("cat-file", "commit", CLAIMS_BRANCH).stdout
    for path in ("vercel.json", "apps/web/vercel.json"):
        assert json.loads(forge.server.show(path, CLAIMS_BRANCH)) == {
            "git": {"deploymentEnabled": False}
        }
