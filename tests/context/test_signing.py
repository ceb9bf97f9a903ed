"""Who is taken for an agent, and the trailers by which a commit says so."""

import pytest

from continuity_hooks.context.identity import is_run_by_an_agent
from continuity_hooks.context.trailers import is_by_an_agent, name_in_trailer

from support import CONFIG, FARES

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
BY_AN_AGENT = "Work\n\nContinuity-By: agent"


@pytest.mark.parametrize(
    ("variables", "is_agent"),
    [
        ("", False),
        ("CLAUDECODE", False),  # An editor's terminal.
        ("GEMINI_CLI_IDE_SERVER_PORT CURSOR_TRACE_ID CODEX_HOME COPILOT_HOME", False),
        ("OPENCODE OPENCODE_TERMINAL", False),  # The terminal in OpenCode's own window.
        ("OPENCODE OPENCODE_TERMINAL OPENCODE_SESSION_ID", True),
        ("OPENCODE", True),
        ("CLAUDECODE CLAUDE_CODE_CHILD_SESSION", True),
        ("CODEX_THREAD_ID", True),
        ("COPILOT_AGENT", True),
        ("CURSOR_AGENT", True),
        ("GEMINI_CLI", True),
    ],
)
def test_a_person_in_an_editors_terminal_is_no_agent(monkeypatch, variables, is_agent):
    for name in variables.split():
        monkeypatch.setenv(name, "1")
    assert is_run_by_an_agent() == is_agent


def test_an_indented_trailer_does_not_count():
    squashed = "Squash\n\n    Work\n\n    Continuity-By: agent\n    Continuity-Agent: lead\n"
    assert (is_by_an_agent(squashed), name_in_trailer(squashed)) == (False, "")


@pytest.mark.parametrize("options", [(), ("--no-verify",)])
def test_an_agent_cannot_sign_as_the_lead(quiet, options):
    quiet.append(FARES)
    forged = 'Work\n\nContinuity-Waiver: {"rule": "any"}\nContinuity-Agent: lead'
    quiet.commit(forged, *options, env=AGENT)
    assert quiet.message() == BY_AN_AGENT


def test_no_verify_is_signed_after_an_attempt_that_passed_our_hook(quiet):
    quiet.append(FARES)
    quiet.git("add", "-A")
    quiet.git("commit", env=AGENT | {"GIT_EDITOR": "false"}, status=1)
    quiet.git("commit", "-qnm", "Work", agent="be-1", env=AGENT)
    assert quiet.message() == f"{BY_AN_AGENT}\nContinuity-Agent: be-1"


@pytest.mark.slow
def test_an_amend_and_a_pick_replace_the_trailers_and_a_rebase_keeps_them(quiet):
    quiet.git("switch", "-qc", "topic")
    quiet.append(FARES)
    quiet.commit(agent="lead")
    quiet.git("commit", "-q", "--amend", "--no-edit", env=AGENT)
    assert quiet.message() == BY_AN_AGENT
    quiet.git("rebase", "-q", "--force-rebase", "main", agent="lead")
    assert quiet.message() == BY_AN_AGENT
    quiet.git("commit", "-q", "--amend", "--no-edit")
    assert quiet.message() == "Work"
    quiet.git("switch", "-q", "main")
    quiet.git("cherry-pick", "topic", agent="lead", env=AGENT)
    assert quiet.message() == f"{BY_AN_AGENT}\nContinuity-Agent: lead"


def test_an_agent_does_not_lead_by_its_persons_address(quiet):
    address = quiet.git("config", "user.email").stdout.strip()
    quiet.append(CONFIG, f'\n[agents]\nleads = ["{address}"]\n')
    quiet.bypass("lead")
    quiet.append(CONFIG, "# More\n")
    quiet.commit(env=AGENT, status=1)
    quiet.commit("Work", "--no-verify", env=AGENT)
    assert quiet.findings("--range", "HEAD~1..HEAD") == [f"error frozen-file-edited {CONFIG}"]
    quiet.git("commit", "-q", "--amend", "--no-edit")
    assert quiet.findings("--range", "HEAD~1..HEAD") == []
