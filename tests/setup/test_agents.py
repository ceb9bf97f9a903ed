"""`install --agent`, `uninstall` and `doctor`, for each coding agent."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import contextmanager, nullcontext

import pytest

from continuity_hooks.adapters.clients import CLIENTS, client_named
from continuity_hooks.claims.frozen import Frozen
from continuity_hooks.engine.config import DEFAULT_CONFIG

from support import CONFIG, FARES, FIXTURES

HEADING = "## Working with continuity-hooks"
OWN_TEXT = "# Our rules\n\nBe brief.\n"
CLAUDE, GEMINI = ".claude/settings.json", ".gemini/settings.json"
PLUG_IN = ".opencode/plugins/continuity.js"
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md")


@pytest.fixture(autouse=True)
def continuity_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def install(repo, *names, **options):
    return repo.continuity("install", *(f"--agent={name}" for name in names), **options)


def faults(repo, **options):
    """What `doctor` holds against the agents."""
    checks = repo.continuity("doctor", "--format", "json", status=None, **options).json["checks"]
    about_agents = [check for check in checks if check["subject"] in (*CLIENTS, "other")]
    return [check["message"] for check in about_agents if check["status"] != "ok"]


@pytest.fixture
def quick_doctor(monkeypatch):
    """Without the probes of git's hooks, which take most of its time."""
    monkeypatch.setattr("continuity_hooks.setup.doctor.diagnose_hooks", lambda *_: ())


def test_every_agent_is_installed_again_and_taken_out(plain, quick_doctor):
    install(plain, *CLIENTS, "other")
    assert faults(plain) == []
    plain.bypass("lead")
    assert "wrote" not in install(plain, *CLIENTS, "other").stdout and plain.status() == []
    plain.continuity("uninstall")
    plain.git("add", "-A")
    assert plain.git("diff", "--cached", "--name-only", "HEAD^").stdout == ""


def test_each_clients_settings_are_frozen():
    assert all(client_named(name).settings_path in Frozen(DEFAULT_CONFIG) for name in CLIENTS)


@pytest.mark.parametrize(
    ("name", "present", "taught"),
    [
        ("claude", [], "CLAUDE.md"),
        ("claude", ["AGENTS.md"], "AGENTS.md"),
        ("claude", ["src/AGENTS.md"], "AGENTS.md"),
        ("claude", ["AGENTS.md", "CLAUDE.md"], "CLAUDE.md"),
        ("claude", [".claude/CLAUDE.md"], ".claude/CLAUDE.md"),
        ("opencode", ["CLAUDE.md"], "CLAUDE.md"),
        ("opencode", ["AGENTS.md", "CLAUDE.md"], "AGENTS.md"),
        ("copilot", ["GEMINI.md"], "GEMINI.md"),
        ("cursor", ["CLAUDE.md"], "CLAUDE.md"),
        ("gemini", ["AGENTS.md"], "GEMINI.md"),
        ("codex", [], "AGENTS.md"),
    ],
)
def test_the_block_goes_where_the_client_reads(plain, name, present, taught):
    for path in present:
        plain.write(path, OWN_TEXT)
    plain.git("add", "-A")
    install(plain, name)
    existing = [path for path in INSTRUCTION_FILES if (plain.path / path).exists()]
    assert [path for path in existing if HEADING in plain.read(path)] == [taught]
    assert set(existing) <= {*present, taught}


@pytest.mark.parametrize("name", ["codex", "other"])
def test_a_new_agents_file_does_not_hide_the_claude_file(plain, name):
    plain.write("CLAUDE.md", OWN_TEXT)
    assert "linked" in install(plain, name).stdout
    assert plain.read("AGENTS.md").startswith(OWN_TEXT) and HEADING in plain.read("AGENTS.md")
    plain.continuity("uninstall", "--agent", name)
    assert plain.status() == ["?? CLAUDE.md"] and plain.read("CLAUDE.md") == OWN_TEXT


def test_a_shared_block_stays_for_the_other_agent(plain):
    install(plain, "other")
    assert plain.status() == ["?? AGENTS.md"]
    install(plain, "codex")
    plain.continuity("uninstall", "--agent", "codex")
    assert plain.status() == ["?? AGENTS.md"] and plain.read("AGENTS.md").count(HEADING) == 1


@pytest.mark.parametrize(
    "own", [b"a\n", b"no line end", b"\xef\xbb\xbfa\r\nb\r\n", b"caf\xe9\n\n\n", b"\xef\xbb\xbf"]
)
def test_the_users_bytes_are_kept(plain, own):
    file = plain.path / "AGENTS.md"
    file.write_bytes(own)
    install(plain, "other")
    taught = file.read_bytes()
    assert taught.startswith(own) and (b"\r" in own) == taught.endswith(b"\r\n")
    file.write_bytes(taught.replace(b"Claim", b"Grab") + b"Later.\n")
    install(plain, "other")
    assert file.read_bytes() == taught + b"Later.\n"
    file.write_bytes(taught)
    plain.continuity("uninstall", "--agent", "other")
    assert file.read_bytes() == own


def test_a_block_that_has_lost_its_end_is_left_alone(plain):
    install(plain, "other")
    plain.replace("AGENTS.md", "<!-- continuity-hooks: end -->", "My own text.")
    before = plain.read("AGENTS.md")
    assert "AGENTS.md:1" in install(plain, "other", status=2).stderr
    assert plain.read("AGENTS.md") == before


@pytest.mark.parametrize("kind", ["link", "utf-16", "folder"])
def test_a_file_that_cannot_take_the_block_holds_nothing_else_up(plain, tmp_path, kind):
    file, outside = plain.path / "CLAUDE.md", tmp_path / "mine.md"
    outside.write_text(OWN_TEXT)
    if kind == "link":
        file.symlink_to(outside)
    elif kind == "folder":
        file.mkdir()
    else:
        file.write_text(OWN_TEXT, encoding=kind)
    said = install(plain, "claude", "codex", "gemini", status=2).stderr
    assert "CLAUDE.md" in said and "all else is installed" in said
    assert "continuity" in plain.read(".git/hooks/pre-commit") and "continuity" in plain.read(
        GEMINI
    )
    assert list(plain.path.glob(".claude/skills/*/SKILL.md")) and outside.read_text() == OWN_TEXT
    assert not (plain.path / "AGENTS.md").is_symlink()
    plain.continuity("uninstall")
    assert not (plain.path / ".git/hooks/pre-commit").exists()


def taught_commands(repo, values):
    """The block's commands, in order, with their placeholders filled."""
    _, _, block = repo.read("AGENTS.md").partition(HEADING)
    for command in re.findall(r"`((?:continuity|git) [^`]+)`", block):
        yield [values.get(word, word) for word in shlex.split(command)]


@contextmanager
def losing_work(repo):
    """An agent removes a file, which must be back afterwards."""
    repo.write("idea.txt", "idea")
    repo.event("PreToolUse", tool_name="Bash", tool_input={"command": "rm idea.txt"})
    (repo.path / "idea.txt").unlink()
    yield
    assert repo.read("idea.txt") == "idea"
    (repo.path / "idea.txt").unlink()


@pytest.mark.quick
def test_the_taught_commands_work(quiet):
    install(quiet, "other")
    quiet.bypass("lead")
    values = {"TASK": "1.2.FE", "ITEM": "1.2.2.1", "PATH...": FARES, "NAME": "fe-1"}
    commands = list(taught_commands(quiet, values))
    for _program, *arguments in commands:
        with losing_work(quiet) if "restore" in arguments else nullcontext():
            quiet.continuity(*arguments)
    assert len(commands) == 8 and quiet.status() == []


@pytest.mark.slow
def test_the_taught_commands_work_with_pull_requests(forge):
    forge.lead_lands(lambda lead: install(lead, "other"))
    worker = forge.clone()
    values = {"TASK": "1.2.1", "ITEM": "1.2.1.1", "PATH...": FARES, "BRANCH": "fares"}
    commands = list(taught_commands(worker, values))
    for program, *arguments in commands:
        run = worker.git if program == "git" else worker.continuity
        with losing_work(worker) if "restore" in arguments else nullcontext():
            run(*arguments)
    assert len(commands) == 9 and worker.status() == []
    worker.git("push", "-q", "origin", "fares")
    assert forge.judge("fares") == []


def test_doctor_notices_a_change_of_flow(plain, quick_doctor):
    install(plain, "codex")
    plain.write(CONFIG, 'flow = "pull-request"\n' + plain.read(CONFIG))
    assert len(faults(plain)) == 2
    install(plain, "codex")
    for path in ("AGENTS.md", ".agents/skills/continuity-hooks/SKILL.md"):
        assert "session close" in plain.read(path) and "continuity pause" not in plain.read(path)
    assert faults(plain) == []


def test_doctor_notices_a_new_file_that_hides_the_block(plain, quick_doctor):
    plain.write("AGENTS.md", OWN_TEXT)
    install(plain, "claude")
    plain.write("CLAUDE.md", OWN_TEXT)
    assert faults(plain) == ["our block in CLAUDE.md is missing or out of date"]
    install(plain, "claude")
    assert faults(plain) == []
    plain.replace("AGENTS.md", "continuity-hooks: end", "")
    assert len(faults(plain)) == 1


def test_a_clients_worktrees_are_ignored_in_every_clone(plain):
    install(plain, "claude", "gemini")
    for folder in (".claude", ".gemini"):
        plain.git("worktree", "add", "-q", "--detach", f"{folder}/worktrees/one")
    plain.bypass("lead")
    tracked = plain.git("ls-files").stdout
    assert "worktrees" not in tracked and ".claude/.gitignore" in tracked


def test_the_settings_of_version_1_are_upgraded_in_place(plain):
    old = (FIXTURES / "v1-installed/claude-settings.json").read_text()
    plain.write(CLAUDE, old.replace('"continuity', '"/opt/bin/continuity').replace("60", "90"))
    codex = (FIXTURES / "v1-installed/codex-hooks.json").read_text()
    plain.write(".codex/hooks.json", codex)
    assert "continuity install --agent claude" in install(plain).stdout
    install(plain, "claude", "codex")
    assert plain.read(".codex/hooks.json") == codex  # So Codex's approvals hold.
    (group,) = json.loads(plain.read(CLAUDE))["hooks"]["PreCompact"]
    command = "/opt/bin/continuity agent-hook claude || true"
    assert group["hooks"] == [{"type": "command", "command": command, "timeout": 90}]
    assert "out of date" not in install(plain).stdout


def test_what_version_2_installed_is_known_as_ours(plain, quick_doctor):
    frozen = FIXTURES / "v2/agents"
    for file in frozen.iterdir():
        path = file.name.removesuffix(".txt").replace("--", "/").replace("dot-", ".")
        (plain.path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, plain.path / path)
    install(plain, *CLIENTS)
    assert faults(plain) == []
    plain.continuity("uninstall")
    left = plain.git("ls-files", "--others").stdout.split()
    assert [path for path in left if json.loads(plain.read(path))] == []


def test_geminis_comments_and_choice_of_file_are_respected(plain, quick_doctor):
    own = '{\n  // Ours\n  "context": {"fileName": ["RULES.md"]}, /* x */\n  "a": "b//c" // é\n}\n'
    plain.write(GEMINI, own)
    install(plain, "gemini")
    assert HEADING in plain.read("RULES.md") and faults(plain) == []
    plain.append(GEMINI, "// Later\n")
    plain.continuity("uninstall", "--agent", "gemini")
    assert plain.read(GEMINI) == own + "// Later\n"
    own = '{"hooks": {"BeforeTool": [/* none */]}}'
    plain.write(GEMINI, own)
    assert "comment" in install(plain, "gemini", status=2).stderr and plain.read(GEMINI) == own


def test_an_edited_plug_in_is_never_lost(plain, quick_doctor):
    install(plain, "opencode")
    plain.replace(PLUG_IN, "\n", "\r\n")
    assert "already" in install(plain, "opencode").stdout
    plain.replace(PLUG_IN, "60000", "9000")
    assert "edited" in install(plain, "opencode", status=2).stderr
    assert faults(plain) == [f"{PLUG_IN} was edited"]
    plain.continuity("uninstall")
    assert "9000" in plain.read(PLUG_IN)


DISABLED = '{"disableAllHooks": true}'
TRUSTED = 'allow_login_shell = false\n[projects."ROOT"]\ntrust_level = "trusted"\n'


@pytest.mark.parametrize(
    ("name", "path", "text", "fault"),
    [
        ("claude", ".claude/settings.local.json", DISABLED, "disableAllHooks"),
        ("claude", "../home/.claude/settings.json", "\ufeff" + DISABLED, "disableAllHooks"),
        ("claude", ".gitignore", ".claude/\n", "git ignores"),
        ("copilot", ".github/copilot/settings.json", "// A\n" + DISABLED, "disableAllHooks"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "[features]"),
        ("codex", ".codex/config.toml", "[features\n", "config.toml"),
        ("codex", "../home/.codex/config.toml", "allow_login_shell = false\n", "does not trust"),
        ("codex", "../home/.codex/config.toml", TRUSTED, "not approved"),
        ("gemini", "../home/" + GEMINI, '{"hooksConfig": {"enabled": false}}', "enabled"),
        ("gemini", "../home/" + GEMINI, '{"hooksConfig": {"disabled": ["continuity"]}}', "disab"),
    ],
)
def test_doctor_finds_what_stops_the_hooks(plain, quick_doctor, name, path, text, fault):
    install(plain, name)
    plain.write(path, text.replace("ROOT", str(plain.path)))
    (found,) = faults(plain)
    assert fault in found


def test_doctor_weighs_claude_codes_settings_as_it_does(plain, quick_doctor, home):
    install(plain, "claude")
    plain.write(home / CLAUDE, DISABLED)
    plain.write(".claude/settings.local.json", '{"disableAllHooks": false}')
    assert faults(plain) == []
    assert "subfolder" in faults(plain, folder="src")[0]
    plain.replace(CLAUDE, "|Write|", "|")
    assert "the tool Write" in faults(plain)[0]


def test_doctor_tries_the_login_shell_that_codex_uses(plain, quick_doctor, home):
    install(plain, "codex")
    (home / ".codex").mkdir()
    plain.write(home / ".profile", "PATH=/nowhere\n")
    assert "login shell" in faults(plain, env={"SHELL": "/bin/sh"})[-1]
    plain.write(home / ".profile", f"PATH={shlex.quote(os.environ['PATH'])}\n")
    assert "login shell" not in faults(plain, env={"SHELL": "/bin/sh"})[-1]
