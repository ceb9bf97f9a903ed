"""Parses are stored by their full names, so that two protocols cannot collide."""

import subprocess
import sys
from typing import NamedTuple

import pytest

from continuity_hooks.base import records
from continuity_hooks.core import tasks
from continuity_hooks.git.tree import parse_key
from continuity_hooks.protocols.progress import model


@records.storable
class Task(NamedTuple):
    title: str


def parse_tasks(data):
    return ()


def test_records_and_parsers_with_one_name_stay_apart():
    both = (Task("ours"), tasks.Task("1", "2", 3, " ", "theirs", "f"))
    loaded = records.loads(records.dumps(both))
    assert loaded == both and list(map(type, loaded)) == [Task, tasks.Task]
    assert parse_key(parse_tasks, "blob") != parse_key(model.parse_tasks, "blob")


def test_what_could_not_be_told_apart_or_read_back_is_refused():
    with pytest.raises(TypeError):
        parse_key(lambda data: (), "blob")
    with pytest.raises(TypeError):
        records.dumps(([],))


def test_a_record_loads_before_its_module_is_imported():
    text = records.dumps(model.Note(3, "text"))
    program = f"from continuity_hooks.base import records; print(records.loads({text!r}).line)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3\n"
