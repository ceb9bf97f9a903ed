"""The tables are lazy, so the type checker cannot see whether an entry has all that is asked."""

import inspect

import pytest

from continuity_hooks.adapters import clients, forges, managers
from continuity_hooks.adapters.forges.model import Forge
from continuity_hooks.adapters.managers.model import Caller, Framework
from continuity_hooks.base.lazy import load

ENTRIES = [
    *((clients.Client, target) for target in clients.CLIENTS.values()),
    *((Forge, target) for target in forges.FORGES.values()),
    *((Caller, target) for target in managers.CALLERS),
    *((Framework, target) for target in managers.FRAMEWORKS),
]


@pytest.mark.parametrize(("protocol", "target"), ENTRIES)
def test_an_entry_satisfies_its_protocol(protocol, target):
    entry = load(target)
    for name in inspect.get_annotations(protocol):
        assert hasattr(entry, name), name
    for name, method in inspect.getmembers(protocol, inspect.isfunction):
        if not name.startswith("_"):
            _self, *parameters = inspect.signature(method).parameters
            assert list(inspect.signature(getattr(entry, name)).parameters) == parameters
