"""Session modes: the table, the session file, and intents."""

import json

import pytest

from support import FARES, SESSION

MODES = ("vision", "guardrails", "plan", "implement", "brainstorm", "whiteboard")
# Rows are where a session is, and columns are MODES.
TABLE = {
    None: "yyy-yy",
    "vision": "yy--yy",
    "guardrails": "yyy-yy",
    "plan": "yyyyyy",
    "implement": "--yyyy",
    "brainstorm": "yyyyyy",
    "whiteboard": "yyyyyy",
}


def session(repo):
    return json.loads(repo.read(SESSION))


def mode(repo):
    return repo.continuity("mode", "--format", "json").json["mode"]


@pytest.mark.parametrize("origin", TABLE)
def test_all_42_pairs(plain, origin):
    for step in ("whiteboard", origin or "done"):
        plain.continuity("mode", step)
    start = plain.read(SESSION)
    for target, mark in zip(MODES, TABLE[origin], strict=True):
        plain.write(SESSION, start)
        result = plain.continuity(
            "mode", target, *["--reason", "Stuck"] * (target != origin), status=int(mark == "-")
        )
        assert (plain.read(SESSION) == start) == (mark == "-" or target == origin)
        if mark == "-":
            valid = {name for name, ok in zip(MODES, TABLE[origin], strict=True) if ok == "y"} - {
                origin
            }
            assert (
                set(result.stderr.split("valid from here: ")[1].split("\n")[0].split(", ")) == valid
            )
            route = result.stderr.split("route: ")[1].strip().split(" && ")
            assert len(route) == 2
            for command in route:
                plain.continuity(*command.split()[1:])
        assert mode(plain) == target and plain.findings("--all") == []
        handoff = [{"type": origin, "handed_off_to": target}] if origin else []
        plain.write(SESSION, json.dumps({"current_session": {"type": target}, "history": handoff}))
        assert plain.findings() == ["error invalid-transition session.json"] * (mark == "-")


@pytest.mark.quick
def test_a_handoff_is_announced_and_recorded(plain):
    plain.continuity(
        "mode", "PLAN", "--feature", "refunds", "--tracking-file", "../docs/plan.md", folder="src"
    )
    said = plain.continuity("mode", "implement").stdout
    assert "plan -> implement" in said and "docs/plan.md" in said and "feature: refunds" in said
    state = session(plain)
    assert state["current_session"]["feature"] == "refunds" and state["branch"] == "main"
    assert [(e["type"], e["output"], e["handed_off_to"]) for e in state["history"]] == [
        ("plan", "docs/plan.md", "implement")
    ]
    assert plain.status() == [] and plain.resume()["mode"]["mode"] == "implement"
    assert "Mode:         implement, refunds" in plain.continuity("resume").stdout
    assert "--reason" in plain.continuity("mode", "plan", status=1).stderr


def test_pause_and_done_keep_the_history(plain):
    for step in ("plan", "implement", "pause"):
        plain.continuity("mode", step)
    assert mode(plain) is None and "implement is paused" in plain.continuity("mode").stdout
    plain.continuity("mode", "implement")
    assert plain.findings() == []
    for step in ("pause", "done"):
        plain.continuity("mode", step)
    plain.continuity("mode", "implement", status=1)
    assert [entry["type"] for entry in session(plain)["history"]] == [
        "plan",
        "implement",
        "implement",
    ]


def test_each_worktree_has_its_own_mode(plain):
    plain.continuity("mode", "plan")
    other = plain.worktree("other")
    assert mode(other) is None
    other.write(SESSION, plain.read(SESSION))
    assert mode(other) is None and "another worktree" in other.continuity("mode").stderr
    other.continuity("mode", "vision")
    assert (mode(plain), mode(other)) == ("plan", "vision")


@pytest.mark.parametrize(
    "text",
    [
        '{"current',
        "",
        "[]",
        '{"current_session": {"type": "party"}}',
        '{"history": 1}',
        "[" * 10**5,
    ],
)
def test_a_corrupt_file_is_kept_aside(repo, text):
    for number in (1, 2):
        repo.write(SESSION, text)
        assert len(repo.resume()["problems"]) == 1
        repo.continuity("mode", "implement", status=1)
        assert repo.read(SESSION) == text
        repo.continuity("mode", "plan")
        assert repo.read(f"{SESSION}.corrupt-{number}") == text and mode(repo) == "plan"
    assert repo.status() == []


def test_unknown_keys_and_a_bom_are_kept(plain):
    plain.write(
        SESSION,
        '\ufeff{\r\n\t"mine": 1.50,\r\n\t"current_session": {"type": "plan", "mood": "calm"}\r\n}',
    )
    plain.continuity("mode", "implement")
    text = plain.read(SESSION)
    assert (
        text.startswith('\ufeff{\r\n\t"mine": 1.50,')
        and '"calm"' in text
        and "\n" not in text.replace("\r\n", "")
    )


def test_an_unknown_mode_changes_nothing(plain):
    assert "did you mean `implement`" in plain.continuity("mode", "implment", status=2).stderr
    assert not (plain.path / SESSION).parent.exists()


@pytest.mark.parametrize(
    ("now", "text", "intent", "warning"),
    [
        ("implement", "implement the file explorer", "implement", ""),
        ("plan", "How to implement refunds?", "plan", ""),
        ("plan", "switch to implement and compare the fares", "implement", ""),
        ("plan", "/whiteboard configure it", "whiteboard", ""),
        ("plan", "wb: which framework?", "whiteboard", ""),
        ("plan", "Let’s  discuss fares", "brainstorm", ""),
        ("plan", "go to plan.md and fix this bug", "implement", ""),
        ("plan", "done", "done", ""),
        ("plan", "the tests are done", None, ""),
        ("implement", "which framework is best?", "vision", "earlier stage"),
        ("implement", "should we reconsider the queue?", None, "reopens a decision"),
        ("plan", "can we also sell snacks", None, "widens the scope"),
        ("vision", "can we also sell snacks", None, ""),
    ],
)
def test_detect_only_advises(plain, now, text, intent, warning):
    for step in ("whiteboard", now):
        plain.continuity("mode", step)
    before = plain.read(SESSION)
    advice = plain.continuity("mode", "detect", text, "--format", "json").json
    assert advice["intent"] == intent
    assert [warning in line for line in advice["warnings"]] == [True] * bool(warning)
    assert ("which is meant" in plain.continuity("mode", "detect", text).stdout) == (intent is None)
    assert plain.read(SESSION) == before


def test_session_state_is_refused_where_no_protocol_is_in_use(repo):
    repo.git("switch", "-q", "--orphan", "bare")
    repo.write(SESSION, "{}")
    assert "error[session-state-committed]" in repo.commit(status=1).output


def test_a_range_says_that_it_cannot_see_the_mode(repo):
    repo.continuity("init", "--with", "modes")
    repo.append(FARES)
    repo.commit(agent="lead")
    skipped = repo.continuity("check", "--range", "HEAD^..HEAD", "--format", "json").json["skipped"]
    assert {"invalid-transition", "code-outside-implement"} <= {entry["rule"] for entry in skipped}
    assert repo.resume()["mode"]["next"] == [
        "vision",
        "guardrails",
        "plan",
        "brainstorm",
        "whiteboard",
    ]
