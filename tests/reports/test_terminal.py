"""Colour, progress bars and help."""

import contextlib
import os
import pty
import shlex
import subprocess
import sys

from continuity_hooks import __version__
from continuity_hooks.commands.catalogue import COMMANDS, GROUPS
from continuity_hooks.commands.parser import parser_for

from support import Repo


def on_a_terminal(repo, *arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"} | variables
    command = [sys.executable, "-m", "continuity_hooks", *arguments]
    with subprocess.Popen(command, cwd=repo.path, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        output = b""
        with contextlib.suppress(OSError):
            while data := os.read(ours, 4096):
                output += data
    os.close(ours)
    return output.decode()


def test_colour_is_for_terminals_that_want_it(plain):
    plain.write("\x1b[31m.ts", "x")
    plain.git("add", "-A")
    assert "\x1b[1;31merror[write-outside-claim]\x1b[0m \\x1b[31m.ts" in on_a_terminal(
        plain, "check"
    )
    for output in (
        on_a_terminal(plain, "check", NO_COLOR="1"),
        on_a_terminal(plain, "check", TERM="dumb"),
        plain.continuity("check", status=1).output,
    ):
        assert "error[write-outside-claim]" in output and "\x1b" not in output


def test_progress_bars(plain):
    assert "[████░░░░░░░░░░░░░░░░]" in on_a_terminal(plain, "resume")
    assert "[####----------------]" in plain.continuity("resume").stdout
    assert "] 1/1 commits\r" in on_a_terminal(plain, "audit")


def test_help_is_grouped_and_every_example_parses(home):
    here = Repo(home)
    text = here.continuity("help", "--all").stdout
    assert all(f"\n{title}:\n" in text for title in GROUPS) and all(
        f"\n  {verb} " in text for verb in COMMANDS
    )
    for verb, command in COMMANDS.items():
        example = command.example
        parser_for(verb).parse_args(shlex.split(example))
        assert f"continuity {verb} {example}".strip() in here.continuity(verb, "--help").stdout
    assert here.continuity("--version").stdout == f"continuity-hooks {__version__}\n"
    assert "did you mean `check`" in here.continuity("chekc", status=2).stderr
