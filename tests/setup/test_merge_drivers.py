"""What the protocols declare of their merge drivers agrees with what git is told to run."""

import re

import pytest

from continuity_hooks import cli
from continuity_hooks.setup import merge_drivers


@pytest.mark.parametrize("name", merge_drivers.names())
def test_the_command_in_gits_config_exists_and_takes_its_arguments(name, capsys):
    line = dict(merge_drivers.settings())[f"merge.{name}.driver"]
    command, *arguments = re.search(r"-m continuity_hooks (.*?);", line)[1].split()
    assert cli.main([command]) == 2
    usage = re.search(rf"usage: continuity {command} (.*)", capsys.readouterr().err)
    assert usage and len(usage[1].split()) == len(arguments)
