"""`scripts/test --quick` leaves no part of the package out."""

import subprocess
import sys

from support import LAYERS, PACKAGE, ROOT


def test_each_layer_and_protocol_has_a_folder_with_a_quick_test():
    command = [sys.executable, "-m", "pytest", "--quick", "--collect-only", "-q"]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert listing.returncode == 0, listing.stdout
    tests = [line for line in listing.stdout.splitlines() if "::" in line]
    protocols = [path.parent.name for path in PACKAGE.glob("protocols/*/__init__.py")]
    for folder in [*LAYERS, *(f"protocols/{name}" for name in protocols)]:
        assert any(test.startswith(f"tests/{folder}/") for test in tests), folder
