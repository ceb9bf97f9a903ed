"""Which files the test command runs as scripts."""

import json

import pytest

from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import open_project
from continuity_hooks.protocols.snapshot import scripts

from support import STATE

FILES = {"run.py": b"import pytest; pytest.main()", "test.js": b"test('adds', () => {})"}


class NoFiles:
    def read(self, path):
        return None

    def parse(self, path, parser):
        return None


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sh test.sh", "test.sh"),
        ("bash -euo pipefail ./ci/run.sh --fast", "ci/run.sh"),
        ("CI=1 timeout 60 scripts/test -q", "scripts/test"),
        ("cd web && ./check.sh; sh '../my tests.sh'", "my tests.sh,web/check.sh"),
        ("sh -c 'sh inner.sh'", "inner.sh"),
        ("uv run python -X dev run.py", "run.py"),
        ("node test.js", ""),
        ("python -m pytest run.py", ""),
        ("pytest tests/test_fares.py", ""),
        ("make -f build.mk test && npm test", ""),
    ],
)
def test_a_script_is_told_from_a_file_of_tests(command, expected):
    state = f"---\nverification_command: {json.dumps(command)}\n---\n".encode()
    project = open_project(ProposedTree(NoFiles(), {**FILES, STATE: state}))
    assert ",".join(sorted(scripts.test_scripts(project))) == expected
