import contextlib
import io
import re
import sys

import pytest

from continuity_hooks.cli import main

from support import CONFIG, Repo, runs


@pytest.mark.quick
def test_help_is_a_command(plain):
    assert plain.continuity("help").stdout == plain.continuity("--help").stdout
    assert "--files" in plain.continuity("help", "claim").stdout
    assert "--reason" in plain.continuity("help", "quality", "accept").stdout
    assert "did you mean `claim`" in plain.continuity("help", "claimm", status=2).stderr


def listed(repo):
    return set(re.findall(r"(?m)^  (\S+) ", repo.continuity("--help").stdout))


def test_help_shows_the_commands_that_this_project_needs(plain, home):
    everyday = listed(Repo(home))
    assert {"init", "review", "verify"} <= everyday and len(everyday) < 10
    assert {"done", "blocker"} <= listed(plain) and not {"quality", "team"} & listed(plain)
    assert "quality" in listed(plain.use("quality"))
    plain.write(CONFIG, "broken")
    assert listed(plain) == everyday


def test_a_program_may_capture_the_output_as_text(plain):
    with contextlib.chdir(plain.path), contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["verify"]) == 0
    assert output.getvalue().count("passed") == 2


def test_main_works_in_a_process_with_many_open_files(plain):
    script = (
        "import os, resource, sys\n"
        "from continuity_hooks.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))\n"
        "held = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]\n"
        "sys.exit(main(['check', '--all']) or main(['verify']))\n"
    )
    plain.run(sys.executable, "-c", script)
    assert runs() == 1
