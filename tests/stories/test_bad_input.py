"""Bad input gets one clear message with its place: no traceback, no pass, nothing written."""

import pytest

from support import CONFIG, FARES, INDEX, PHASE2, STATE, Repo

BROKEN_CONFIGS = {
    b"version = \n": ".continuity.toml:1: it is not valid TOML",
    b"[agents]\nleeds = []\n": (
        ".continuity.toml:2: unknown key `agents.leeds` (did you mean `leads`?)"
    ),
    b"[rules]\nbroken-links = 'off'\n": "unknown rule `broken-links` (did you mean `broken-link`?)",
    b"\n[state]\nrefresh = 'sometimes'\n": (
        '.continuity.toml:3: `state.refresh` must be "always" or'
    ),
    b"[frozen]\nextend = 'a'\n": "`frozen.extend` must be a list",
    b"require_green = true\n": "it belongs under [verify]",
    b"[verify]\ncommit_seconds = true\n": "`verify.commit_seconds` must be 0 to",
    b"[paths]\nstate = '../x.md'\n": "`paths.state` must be a path inside the repository",
    b"version = 2\n": "`version` must be 1",
    b"# \xff\n": ".continuity.toml:1: it is not UTF-8",
}


@pytest.mark.parametrize("text", BROKEN_CONFIGS)
def test_a_broken_config_is_named(plain, text):
    plain.write(CONFIG, text)
    result = plain.continuity("check", "--all", status=2)
    assert BROKEN_CONFIGS[text] in result.stderr and len(result.output.splitlines()) == 1


@pytest.mark.quick
def test_a_broken_config_stops_every_command_before_it_writes(repo):
    repo.write(CONFIG, "[agents]\nleeds = []\n")
    repo.replace(INDEX, "1/5", "2/5")
    repo.bypass()
    repo.append(FARES)
    repo.git("add", "-A")
    before = repo.files()
    for command in (
        "check",
        "check --range HEAD^..HEAD",
        "fix --stage",
        "verify",
        "refresh",
        "init",
        "resume",
    ):
        assert ".continuity.toml:2" in repo.continuity(*command.split(), status=2).output
    assert repo.files() == before
    assert ".continuity.toml:2" in repo.commit(agent="lead", status=1).output


def test_a_commit_that_repairs_the_config_passes(repo):
    good = repo.read(CONFIG)
    repo.write(CONFIG, "version = ")
    repo.bypass()
    repo.write(CONFIG, "\ufeff" + good.replace("\n", "\r\n"))
    repo.commit()
    assert repo.findings("--range", "HEAD^..HEAD") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# Phase\n\xe9\n", ":2: it is not UTF-8"),
        ("- [ ] **Slice 1**".encode("utf-16-le"), ":1: it is not UTF-8"),
        (b"x" * (16 * 2**20 + 1), ":1: it is larger than 16 MB"),
        (
            b"".join(b"  " * depth + b"- [ ] a\n" for depth in range(70)),
            ":65: its lists nest deeper than 64",
        ),
    ],
    ids=["latin-1", "utf-16", "too large", "too deep"],
)
def test_fix_writes_nothing_beside_an_unreadable_file(plain, content, cause):
    plain.write(PHASE2, content)
    plain.replace(INDEX, "1/3", "2/3")
    before = plain.files()
    assert PHASE2 + cause in plain.continuity("fix", status=1).stderr
    assert plain.files() == before
    assert "error unreadable-progress-file phase-02.md" in plain.findings("--all")


def test_a_folder_in_a_files_place(plain):
    (plain.path / STATE).unlink()
    (plain.path / STATE).mkdir()
    assert f"{STATE}: Is a directory" in plain.continuity("check", "--all", status=2).stderr


@pytest.mark.parametrize("command", ["refresh", "verify", "init"])
def test_a_malformed_snapshot_is_not_written(plain, command):
    plain.replace(STATE, "wave: none", "wave: 1\nwave: 2")
    before = plain.files()
    assert (
        f"{STATE}:5: the frontmatter repeats the key `wave`"
        in plain.continuity(command, status=2).stderr
    )
    assert plain.files() == before


@pytest.mark.parametrize(
    "text",
    ["", "HEAD", "..", "mian..HEAD", "HEAD..nope", "HEAD..--all", "HEAD..HEAD^{tree}", "a\n..b"],
)
def test_a_bad_range(plain, text):
    result = plain.continuity("check", f"--range={text}", status=2)
    assert "range" in result.stderr and result.stdout == ""


def test_bad_usage(plain, home):
    assert "not a usable git working tree" in Repo(home).continuity("check", status=2).stderr
    assert (
        "did you mean `claim-widened`" in plain.continuity("explain", "claim-wide", status=2).stderr
    )
    assert "needs --range" in plain.continuity("check", "--branch", "x", status=2).stderr
    assert "invalid choice" in plain.continuity("chek", status=2).stderr
    assert "not an empty folder" in plain.continuity("demo", ".", status=1).stderr
