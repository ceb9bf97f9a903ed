import contextlib
import io

from continuity_hooks.cli import main


def test_help_is_a_command(plain):
    assert plain.continuity("help").stdout == plain.continuity("--help").stdout
    assert "--files" in plain.continuity("help", "claim").stdout
    assert "--reason" in plain.continuity("help", "quality", "accept").stdout
    assert "did you mean `claim`" in plain.continuity("help", "claimm", status=2).stderr


def test_a_program_may_capture_the_output_as_text(plain):
    with contextlib.chdir(plain.path), contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["verify"]) == 0
    assert output.getvalue().count("passed") == 2
