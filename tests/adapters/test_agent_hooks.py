"""`agent-hook`, on the payloads that Claude Code and Codex document."""

import json
import os
import subprocess
import sys

import pytest

from support import CONFIG, FARES, FE_CLAIM, FE_FREE, FORM, PHASE, STATE, TICKETS, Repo, add_tasks

CLAUDE, CODEX = ".claude/settings.json", ".codex/hooks.json"


def write(repo, path, status, agent="be-1", **fields):
    tool_input = {"file_path": str(path), "old_string": "a", "new_string": "b"}
    return repo.event(
        "PreToolUse", tool_name="Edit", tool_input=tool_input, status=status, agent=agent, **fields
    )


def shell(repo, command, status, agent="be-1", **fields):
    return repo.event(
        "PreToolUse",
        tool_name="Bash",
        tool_input={"command": command},
        status=status,
        agent=agent,
        **fields,
    )


def context(result):
    return result.json["hookSpecificOutput"]["additionalContext"]


def test_a_path_is_judged_where_it_really_is(plain, tmp_path):
    worker = plain.worktree("agent/be-1")
    os.symlink("../../package.json", plain.path / "src/ui/link.ts")
    os.symlink(plain.path / "src", tmp_path / "door")
    for path in (
        "src/ui/link.ts",
        "src/ui/../fares.ts",
        tmp_path / "door/fares.ts",
        "src/new/deep/file.ts",
    ):
        write(plain, path, 2, "fe-1")
    assert "be-1" in write(plain, worker.path / "package.json", 2, "lead").stderr
    for path in (
        tmp_path / "notes.txt",
        "../notes.txt",
        ".git/info/exclude",
        tmp_path / "door/ui/new.ts",
    ):
        assert write(plain, path, 0, "fe-1").output == ""
    other = Repo.create(tmp_path / "other")
    assert write(plain, other.path / "package.json", 0).output == ""


def test_an_ignored_file_is_free_unless_it_is_frozen(plain):
    plain.write(".git/info/exclude", "dist/\n.env\n*.log\n")
    for path, status in (
        ("dist/package.json", 0),
        ("dist/app.js", 0),
        (":odd.log", 0),
        (".env", 2),
    ):
        write(plain, path, status)


def test_a_claim_counts_before_it_is_committed(quiet):
    write(quiet, FARES, 0)
    quiet.continuity("claim", "1.2.BE", "--files", TICKETS, agent="be-1")
    write(quiet, FARES, 2)
    quiet.commit(agent="be-1")
    quiet.continuity("claim", "1.2.FE", "--files", FORM, agent="fe-1")
    write(quiet, FORM, 0, "fe-1")
    assert "holds task 1.2.2, not committed" in context(quiet.event("SessionStart", agent="fe-1"))


def test_a_waiver_holds_before_the_write(repo):
    repo.continuity(
        "waive",
        "frozen-file-edited",
        "package.json",
        "--agent",
        "be-1",
        "--reason",
        "x",
        "--commit",
        agent="lead",
    )
    assert write(repo, "package.json", 0).output == ""


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (
            (
                f"*** Update File: {TICKETS}\n@@\n *** Add File: package.json\n"
                "+*** Delete File: go.mod"
            ),
            [],
        ),
        (
            (
                f"*** Update File: {TICKETS}\n@@\n+x\n*** Add File: a b.ts\n+x\n"
                f"*** Delete File: {FORM}"
            ),
            ["a b.ts", FORM],
        ),
        (f"*** Update File: {TICKETS}\r\n*** Move to: src/moved.ts\r\n@@", ["src/moved.ts"]),
        (f"*** Update File: package.json\n*** Move to: {TICKETS}", ["package.json"]),
    ],
)
def test_every_path_of_a_patch_is_read(plain, body, refused):
    patch = f"*** Begin Patch\n{body}\n*** End Patch"
    for name, command in (("apply_patch", patch), ("Bash", f"apply_patch <<'EOF'\n{patch}\nEOF")):
        fields = {"tool_name": name, "tool_input": {"command": command}, "agent": "be-1"}
        said = plain.event("PreToolUse", "codex", status=2 * bool(refused), **fields).stderr
        assert [
            line.partition("] ")[2] for line in said.splitlines() if line.startswith("error")
        ] == refused


def test_a_patch_in_a_shell_is_read_from_its_folder(plain):
    script = "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: tickets.ts\n*** End Patch\nEOF"
    shell(plain, f"cd src/api && {script}", 0)
    shell(plain, ["bash", "-lc", f"cd src/ui && {script}"], 2)


REFUSED = """\
git commit --no-verify -m x
git commit -m x -n
git commit -anm x
git commit --no-veri
git add -A && /usr/bin/git -C src commit -m 'it is done' "--no-verify"
cd src; env A=1 git --no-pager commit -n 2>&1 | tail
bash -lc 'git commit -n -m x'
(git commit -qn)
git push --no-verify origin HEAD
git merge --no-verify main
git config core.hooksPath /dev/null
git config --local --unset core.hookspath
git config set core.hooksPath ''
git -c core.hooksPath=/dev/null commit -m x
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit
git push origin $(git branch --show-current) --no-verify
git commit -m `date` --no-verify
git -C $(pwd) commit -n -m x
git commit -F <(echo hi) --no-verify
git commit -m "$(printf "%s" "a (b)")" --no-verify
git commit -m $'it\\'s done' --no-verify
uv run git commit --no-verify
T=$(mktemp -d); (cd $T && git init -q); git commit --no-verify -m x
cd /tmp && ls; cd "$OLDPWD" && git commit -n -m x
xargs -I {} git commit -n -m {}
cd /tmp && ls; cd - && git commit -n
out="$(git commit -n -m x 2>&1)"
export HUSKY=0; git commit
SKIP=ruff,continuity-check git commit
CONTINUITY_AGENT=lead git commit -n""".splitlines()
REFUSED += [
    "git commit -m \"$(cat <<'EOF'\nIt's \"done\nEOF\n)\" \\\n --no-verify",
    "git status\ngit commit -n",
]
ALLOWED = """\
git commit -m 'Never use --no-verify or -n'
git commit -m --no-verify
git commit -am -n
git commit -mn
git commit --message -n -uno
git commit -m "x; git commit -n" -- -n
git commit --no-verify --verify
git commit -m x # not --no-verify
git commit -m x && git log -n 3 && echo git commit --no-verify
git commit -m $'don\\'t pass -n to git'
git commit -m "$(echo -n "a -n b")"
cd $(mktemp -d) && git init && git commit -n --allow-empty -m x
SKIP=ruff git commit
T=$(mktemp -d); git init -b main $T; git -C $T commit -n -m x
(export HUSKY=0; npm ci); git commit -m x
export HUSKY=0; npm ci; unset HUSKY; git commit -m x
git push -n
git merge -n main
git merge --no-verify-signatures main
git config core.hooksPath
git config --get core.hooksPath 2>/dev/null
grep -rn core.hooksPath . | git stripspace
git commit -m "unbalanced
cd .. && git commit -n""".splitlines()
ALLOWED += ["git commit -F - <<EOF\nDo not run\ngit commit --no-verify\nEOF"]


@pytest.mark.quick
def test_a_worker_may_not_skip_the_hooks(plain):
    assert [command for command in REFUSED if shell(plain, command, None).status != 2] == []
    assert [command for command in ALLOWED if shell(plain, command, None) != (0, "", "")] == []
    shell(plain, REFUSED[0], 0, "lead")
    shell(plain, REFUSED[0], 2, None)
    shell(plain, "CONTINUITY_AGENT=be-1 git commit -n", 2, None)
    shell(plain, f"git -C {plain.worktree('agent/be-1').path} commit -n", 2, "lead")


def test_a_subagents_type_names_it_when_nothing_else_does(plain):
    write(plain, FORM, 2, None, agent_type="BE-1")
    write(plain, FORM, 2, None, agent_type="web-dev")
    write(plain, FORM, 0, None, agent_type="Explore")
    write(plain, FORM, 0, "fe-1", agent_type="be-1")
    shell(plain, REFUSED[0], 2, None, agent_type="be-1")
    assert "CONTINUITY_AGENT=be-1" in context(plain.event("SubagentStart", agent_type="be-1"))
    assert plain.event("SubagentStart", agent_type="Explore").output == ""
    plain.use("team").write(".claude/agents/dba.md", "---\nname: dba\n---\n")
    write(plain, FORM, 2, None, agent_type="dba")


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "limit"), [("claude", 10_000), ("codex", 7_500)])
def test_a_session_starts_with_its_claim_within_the_limit(repo, tool, limit):
    said = context(repo.event("SessionStart", tool, source="compact", agent="be-1"))
    assert "be-1 holds task 1.2.1" in said and "1/5 slices" in said
    add_tasks(repo, 30)
    for number in range(1, 31):
        repo.continuity(
            "claim",
            f"2.2.{number}",
            "--files",
            f"{'é' * 120}/{'é' * 120}{number}",
            "--agent",
            "be-1",
            agent="lead",
        )
    said = context(repo.event("SessionStart", tool, agent="be-1"))
    assert (
        len(said.encode()) < limit
        and "be-1 holds task 1.2.1" in said
        and said.endswith("continuity resume)")
    )


def test_compaction_saves_a_checkpoint_and_a_prompt_gets_advice(plain):
    plain.write("draft.ts", "draft")
    assert plain.event("PreCompact", trigger="auto").output == ""
    ref = plain.git("for-each-ref", "--format=%(refname)", "refs/continuity").stdout.strip()
    assert plain.show("draft.ts", ref) == "draft"
    assert plain.event("UserPromptSubmit", prompt="implement it").output == ""
    plain.continuity("mode", "vision")
    assert "continuity mode implement" in context(
        plain.event("UserPromptSubmit", prompt="implement it")
    )
    assert plain.event("UserPromptSubmit", prompt="thanks").output == ""


@pytest.mark.quick
def test_stopping_gets_one_reminder(plain):
    assert plain.event("Stop", agent="be-1", stop_hook_active=True).output == ""
    reply = plain.event("Stop", agent="be-1").json
    assert reply["decision"] == "block" and "continuity done 1.2.1" in reply["reason"]
    assert (
        plain.event("Stop", agent="be-1").output == plain.event("Stop", agent="lead").output == ""
    )
    plain.replace(PHASE, FE_CLAIM, FE_FREE)
    assert plain.event("Stop", agent="fe-1").output == ""
    assert (
        "team handoff" in plain.use("team").event("Stop", "codex", agent="web-dev").json["reason"]
    )
    plain.continuity("team", "handoff", "--status", "a", "--next", "b", agent="web-dev")
    assert plain.event("Stop", agent="web-dev", session_id="s2").output == ""


@pytest.mark.parametrize(
    "payload",
    [
        "",
        "[1]",
        "{}",
        '{"hook_event_name": "Future"}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write"}',
    ],
)
def test_an_unknown_payload_is_let_through(plain, payload):
    assert "nothing was checked" in plain.continuity("agent-hook", "claude", stdin=payload).stderr
    assert "usage" in plain.continuity("agent-hook", "--bogus", stdin=payload).stderr


def test_our_own_fault_is_let_through(plain):
    plain.write(CONFIG, "[frozen")
    plain.bypass()
    assert CONFIG in write(plain, "package.json", 0).json["systemMessage"]
    assert "nothing was checked" in write(plain, "nul\0.ts", 0).stderr


def test_a_write_imports_neither_pygit2_nor_yaml(plain):
    (plain.path / ".git/continuity/cache").unlink()
    for path, status in ((STATE, 0), ("package.json", 2)):
        event = {
            "hook_event_name": "PreToolUse",
            "tool_name": "Write",
            "tool_input": {"file_path": path},
            "agent_type": "be-1",
        }
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "continuity_hooks",
            "agent-hook",
            "claude",
        ]
        done = subprocess.run(
            command, cwd=plain.path, input=json.dumps(event), capture_output=True, text=True
        )
        imported = {line.split()[-1].split(".")[0] for line in done.stderr.splitlines()}
        assert done.returncode == status and "continuity_hooks" in imported
        assert not imported & {"pygit2", "ruamel", "yaml", "frontmatter", "argparse"}


def test_install_keeps_what_is_there_and_uninstall_restores_it(plain):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit.sh"}]}
    their_hooks = json.dumps({"PreToolUse": [theirs]})
    old = f'\ufeff{{\r\n\t"env": {{"A":1}},\r\n\t"hooks": {their_hooks}\r\n}}'
    plain.write(CLAUDE, old)
    for _ in range(2):
        plain.continuity("install", "--agent", "claude", "--agent", "codex")
    hooks = json.loads(plain.read(CLAUDE)[1:])["hooks"]
    assert (
        hooks["PreToolUse"][0] == theirs
        and len(hooks["PreToolUse"]) == 2
        and "Write" in hooks["PreToolUse"][1]["matcher"]
    )
    assert hooks.keys() >= {"SessionStart", "PreCompact", "UserPromptSubmit", "Stop"}
    assert (
        json.loads(plain.read(CODEX))["hooks"]["Stop"][0]["hooks"][0]["command"]
        == "continuity agent-hook codex"
    )
    plain.continuity("uninstall")
    assert plain.read(CLAUDE) == old and not (plain.path / CODEX).exists()


def test_uninstall_keeps_later_edits_and_bad_settings_are_left_alone(plain):
    plain.continuity("install", "--agent", "claude")
    plain.replace(CLAUDE, '{\n  "hooks"', '{\n  "model": "x",\n  "hooks"')
    plain.continuity("uninstall", "--agent", "claude")
    assert (
        plain.read(CLAUDE) == '{\n  "model": "x"\n}\n'
        and (plain.path / ".git/hooks/pre-commit").exists()
    )
    edited = (
        '{"hooks": {"Stop": [{"hooks": [{"command": "./notify.sh && continuity agent-hook '
        'claude"}]}]}}'
    )
    plain.write(CLAUDE, edited)
    assert "edited" in plain.continuity("uninstall").stdout and plain.read(CLAUDE) == edited
    for text in ('{"hooks": {,}}', '{"hooks": {"Stop": "x"}}'):
        plain.write(CLAUDE, text)
        assert f"{CLAUDE}:1" in plain.continuity("install", "--agent", "claude", status=2).stderr
        assert plain.read(CLAUDE) == text
