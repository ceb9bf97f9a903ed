"""Files past the limits, lines that would take a parser for ever, and names that are not tame."""

import os
import re
import sys
import time

import pytest

from support import CONFIG, FARES, PHASE, QUALITY, REGISTRY, SESSION, STATE, TEAM, TEAM_DECISIONS
from targets import FILES, TARGETS

ALL_TARGETS = {name: entry for group in TARGETS.values() for name, entry in group.items()}
CAPPED = ("sh", "-c", 'ulimit -v 400000; exec "$@"', "sh", sys.executable, "-m", "continuity_hooks")
LARGE = [PHASE, STATE, CONFIG, QUALITY, REGISTRY, SESSION, "ops/leases.toml", "ops/MEMORY.md"]


@pytest.mark.parametrize("path", LARGE)
def test_a_file_of_a_gigabyte_is_refused_under_a_memory_cap(plain, path):
    plain.use("team").write(path, FILES.get(path, b""))
    os.truncate(plain.path / path, 2**30)
    reader = ("resume",) if path == "ops/MEMORY.md" else ("check", "--all")
    assert re.search(
        rf"(?s){path}.*larger than 16 MB", plain.run(*CAPPED, *reader, status=None).output
    )
    for command in ("fix", "wrap --summary a", "team task set 2 in-progress"):
        plain.run(*CAPPED, *command.split(), agent="web-dev", status=None)
    assert (plain.path / path).stat().st_size == 2**30


def test_a_large_blob_is_refused_and_can_be_repaired(repo):
    start, good = repo.id(), repo.read(PHASE)
    repo.append(PHASE, " " * 2**24)
    assert "larger than 16 MB" in repo.commit(agent="lead", status=1).output
    repo.bypass("lead")
    assert (
        repo.findings("--range", f"{start}..HEAD")[0]
        == "error unreadable-progress-file phase-01.md"
    )
    repo.write(PHASE, good)
    repo.commit(agent="lead")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (PHASE, "".join(" " * depth + "- [ ] a\n" for depth in range(65))),
        (STATE, "---\na: " + "[" * 5000 + "\n---\n"),
        (QUALITY, '{"a": ' + "[" * 65 + "]" * 65 + "}"),
        (CONFIG, "a = " + "[" * 5000),
        (CONFIG, "a." * 100_000 + "a = 1"),
    ],
    ids=["lists", "YAML", "JSON", "TOML arrays", "TOML keys"],
)
def test_nesting_past_64_levels_is_refused(plain, path, text):
    plain.write(path, text)
    assert "deeper than 64 levels" in plain.run(*CAPPED, "check", "--all", status=None).output


def test_yaml_aliases_are_never_expanded(plain):
    laughs = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(30))
    plain.replace(STATE, "wave:", f"l0: &l0 ha\n{laughs}wave:")
    plain.run(*CAPPED, "refresh")
    assert laughs in plain.read(STATE)


@pytest.mark.parametrize(
    ("target", "after", "motif"),
    [
        (PHASE, "1/3 slices", "("),
        (PHASE, "Refunds", "→ ["),
        (PHASE, "Refunds", "→ []("),
        ("phase", "**Status**: ", "0"),
        ("phase", "1/3 slices", "["),
        (".memory/wiki/decisions.md", "considered**:", "."),
        (REGISTRY, "Task ID", "        |"),
        ("text", "src", "\\"),
        ("event", "git", " $(a"),
    ],
)
def test_a_line_of_300_000_characters_ends(target, after, motif):
    """Quadratic time would be many minutes."""
    check, sample = ALL_TARGETS[target]
    assert after.encode() in sample
    check(sample.replace(after.encode(), (after + motif * (300_000 // len(motif))).encode(), 1))


FINDS = [("stamp", b"---\n? \n----")]


@pytest.mark.parametrize(("target", "data"), FINDS)
def test_what_the_fuzzer_found(target, data):
    ALL_TARGETS[target][0](data)


def test_control_characters_never_reach_the_terminal(repo):
    noise = "\x1b]0;x\x07\x9b\u202e"
    repo.use("team").use("quality").continuity("mode", "plan", "--feature", noise)
    repo.continuity("checkpoint", "save", "one", "--note", noise)
    for path, old in (
        (PHASE, "Ticket form"),
        (PHASE, "fe-1"),
        (REGISTRY, "seats"),
        (STATE, "test.sh"),
    ):
        repo.replace(path, old, old + noise * (path != STATE) + "\u202e")
    repo.write(f"a{noise}", "x")
    outputs = [repo.commit(agent="be-1", status=1).output]
    repo.bypass("be-1")
    commands = (
        "resume, claims, next, whoami, audit, mode, doctor, checkpoint show one, "
        "check --range HEAD^.. --format github"
    )
    outputs += [
        repo.continuity(*c.split(), agent="mobile-dev", status=None).output
        for c in commands.split(", ")
    ]
    assert all(line.isprintable() for output in outputs for line in output.split("\n"))
    assert sum("\\x1b" in output for output in outputs) >= 6


@pytest.mark.parametrize(
    "name", ["-rf", "a\nb", "it's $(x) `y`", "*", ":(top)a", "\x1b%s\\n", b"caf\xe9"]
)
def test_the_suggested_command_works_for_any_name(repo, name):
    repo.write(os.fsdecode(name), "x")
    repo.append("src/api/tickets.ts")
    (command,) = re.findall(r"help: (git .*)", repo.commit(agent="be-1", status=1).output)
    repo.run("sh", "-c", command)
    assert repo.git("diff", "--cached", "--name-only").stdout == "src/api/tickets.ts\n"


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (PHASE, "done 1.3"),
        (QUALITY, "quality accept --reason a"),
        (REGISTRY, "team task add bikes --agent web-dev"),
        (f"{TEAM}/agents", "team handoff --status a --next b"),
        (".claude/session-context", "context save a"),
        (".session-state", "mode implement"),
        (".claude", "install --agent claude"),
    ],
)
@pytest.mark.parametrize("outside", ["../outside", ".git/outside"])
def test_no_link_out_of_the_working_tree_is_written_through(plain, path, command, outside):
    plain.use("team").use("quality").continuity("mode", "plan")
    (plain.path / outside).mkdir()
    os.rename(plain.path / path, plain.path / outside / "it")
    os.symlink(plain.path / outside / "it", plain.path / path)
    before = plain.files(outside)
    assert (
        "link out of the repository"
        in plain.continuity(*command.split(), agent="team-lead", status=2).stderr
    )
    assert plain.files(outside) == before and plain.read(FARES)


def test_many_ignored_files_and_logs_are_never_opened(repo):
    """Ignored files and session logs must not slow a commit. Opening the pipe would hang it."""
    for number in range(200):
        repo.write(
            f".memory/pipeline/progress/sessions/2026-01-01-{number}.md", f"# Log {number}\n"
        )
    repo.write(".gitignore", "node_modules/\n")
    repo.bypass("lead")
    os.mkdir(repo.path / "node_modules")
    os.mkfifo(repo.path / "node_modules/blocks-whoever-opens-it")
    repo.append(FARES)
    repo.commit(agent="lead")
    assert repo.baseline_status() == "fresh" and "parse_log" not in repo.read(
        ".git/continuity/cache"
    )


@pytest.mark.slow
def test_two_large_files_are_never_taken_for_each_other(quiet):
    paths = (
        "ops/TEST_RESULTS.md",
        f"ops/archive/{time.strftime('%Y-%m-%d')}/TEST_RESULTS.md",
        TEAM_DECISIONS,
    )
    quiet.use("team")
    for path in paths:
        quiet.write(path, path + " " * 2**24)
    assert "larger than 16 MB" in quiet.continuity("wrap", "--summary", "Done", status=2).stderr
    assert all(quiet.read(path).startswith(path) for path in paths)
    quiet.git("add", TEAM_DECISIONS)
    quiet.git("commit", "-qnm", "Large")
    quiet.append(TEAM_DECISIONS)
    quiet.git("add", TEAM_DECISIONS)
    assert "error write-by-non-owner decisions.md" in quiet.findings(agent="web-dev")


def test_a_closed_output_keeps_the_verdict(plain):
    plain.run(
        "sh",
        "-c",
        '"$@" check >&- && "$@" resume >&-',
        "sh",
        sys.executable,
        "-m",
        "continuity_hooks",
    )
