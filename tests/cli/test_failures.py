"""Whatever goes wrong in a command ends in a message and a status that is no pass."""

import pytest

from continuity_hooks import cli
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.commands import parser


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (Refused("not now", "try later"), 1, "try later"),
        (CannotCheck("no history"), 2, "no history"),
        (PermissionError(13, "Permission denied", "a.md"), 2, "a.md"),
        (KeyboardInterrupt(), 2, "interrupted"),
        (KeyError("oops"), 2, "internal fault: KeyError"),
    ],
)
def test_a_failure_becomes_a_message(monkeypatch, capsys, error, status, message):
    def failing_command(arguments):
        raise error

    monkeypatch.setattr(parser, "run", failing_command)
    assert cli.main(["resume"]) == status
    printed = capsys.readouterr().err
    assert message in printed and "Traceback" not in printed
