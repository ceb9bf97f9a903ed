"""The test runners whose tests we can name, with no change to the user's command.

A runner is one module and one line in a table here. Its module writes one report for each process
of the runner, and `reports.py` gives the format.
"""

# Hooks in `preloads/`, which run in the user's Python: the module whose import calls for each.
PYTHON_RUNNERS = {
    "_pytest.config": "pytest_hook.py",
    "unittest.runner": "unittest_hook.py",
}

# Hooks in `preloads/`, which run in the user's Node. Each is asked about every process.
NODE_RUNNERS = (
    "jest.cjs",
    "vitest.cjs",
    "mocha.cjs",
    "node_test.cjs",
)

# Programs that take no preload. A stand-in on PATH hands `PROGRAM test` to the function.
PROGRAM_RUNNERS = {
    "go": "adapters.runners.go:run_tests",
    "cargo": "adapters.runners.cargo:run_tests",
}
