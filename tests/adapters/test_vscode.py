"""Copilot in VS Code, by the events that its documents describe."""

import pytest

from support import FORM, TICKETS

PATCH = "*** Begin Patch\n*** Delete File: package.json\n*** End Patch\n"
TWO_FILES = [{"filePath": path, "oldString": "a", "newString": "b"} for path in (TICKETS, FORM)]


def reply_to(repo, settings, name, **fields):
    said = repo.event(name, settings, agent="be-1", timestamp="2027-01-02T10:00:00Z", **fields)
    return said.json["hookSpecificOutput"] if said.stdout else {}


@pytest.mark.parametrize("settings", ["copilot", "claude"])
@pytest.mark.parametrize(
    ("tool", "given", "reason"),
    [
        ("create_file", {"filePath": "package.json", "content": ""}, "frozen-file-edited"),
        ("insert_edit_into_file", {"filePath": FORM, "code": ""}, "write-to-foreign-claim"),
        ("multi_replace_string_in_file", {"replacements": TWO_FILES}, "write-to-foreign-claim"),
        ("editFiles", {"files": [TICKETS, "package.json"]}, "frozen-file-edited"),
        ("apply_patch", {"input": PATCH}, "frozen-file-edited"),
        ("run_in_terminal", {"command": "git commit -n"}, "would skip the hooks"),
        ("send_to_terminal", {"id": "1", "command": "git commit -n"}, "would skip the hooks"),
    ],
)
def test_its_tools_are_refused_in_its_own_words(plain, settings, tool, given, reason):
    reply = reply_to(plain, settings, "PreToolUse", tool_name=tool, tool_input=given)
    assert reply["permissionDecision"] == "deny" and reason in reply["permissionDecisionReason"]


def test_a_path_may_be_a_uri_and_honest_calls_pass(plain):
    def call(tool, path):
        given = {"filePath": (plain.path / path).as_uri()}
        return reply_to(plain, "copilot", "PreToolUse", tool_name=tool, tool_input=given)

    assert call("replace_string_in_file", FORM)["permissionDecision"] == "deny"
    assert call("replace_string_in_file", "pages/[sku].ts") == {}
    assert call("read_file", FORM) == {}


def test_it_is_briefed_once_and_sent_back(plain):
    plain.continuity("install", "--agent", "copilot", "--agent", "claude")
    assert reply_to(plain, "claude", "SessionStart") == {}
    assert "be-1 holds" in reply_to(plain, "copilot", "SessionStart")["additionalContext"]
    plain.append(TICKETS)
    assert reply_to(plain, "copilot", "Stop")["decision"] == "block"
