"""`scripts/test --quick` leaves no part of the package out, and no rule."""

import subprocess
import sys

import pytest

from continuity_hooks.engine.protocols import all_rules

from support import LAYERS, PACKAGE, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("quick-run")]


@pytest.fixture(scope="module")
def quick_tests():
    command = [sys.executable, "-m", "pytest", "--quick", "--collect-only", "-q"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert listing.returncode == 0, listing.stdout
    return [line for line in listing.stdout.splitlines() if "::" in line]


def test_each_layer_and_protocol_has_a_folder_with_a_quick_test(quick_tests):
    protocols = [path.parent.name for path in PACKAGE.glob("protocols/*/__init__.py")]
    for folder in [*LAYERS, *(f"protocols/{name}" for name in protocols)]:
        assert any(test.startswith(f"tests/{folder}/") for test in quick_tests), folder


def test_every_rule_fires_in_a_quick_test(quick_tests):
    """That test fails unless the rule's example breaks the rule."""
    file = "tests/reports/test_rule_examples.py"
    example = f"{file}::test_the_example_fails_and_its_mended_form_passes"
    assert {f"{example}[{rule}]" for rule in all_rules()} <= set(quick_tests)
