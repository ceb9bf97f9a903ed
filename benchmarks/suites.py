"""Generated projects whose commits run many tests."""

import sys
from pathlib import Path

from harness import Action
from projects import CONTINUITY, STATE, Project

_IN_A_FILE = 50
PYTEST = ("python", "-m", "pytest", "-q")


class SuiteProject(Project):
    """An agent with no name works alone, so each run is compared with the one before it."""

    def __init__(self, root: Path, tests: int, uses_pytest: bool) -> None:
        """Without pytest the command only copies a report, so all of a commit's time is ours."""
        super().__init__(root, files=200, claims=0)
        self._tests = tests
        if uses_pytest:
            self._write_tests()
        else:
            self._write_report()
        self.write(".gitignore", "__pycache__/\n")
        command = " ".join(PYTEST) if uses_pytest else 'cp report.xml "$CONTINUITY_TEST_REPORTS"'
        self.run(CONTINUITY, "init", "--verify", command)
        self.commit_all()
        self.environment["CLAUDE_CODE_SESSION_ID"] = "benchmark"

    def bare_suite(self) -> Action:
        return self.action(*PYTEST)

    def require_counts(self) -> None:
        self.require_stamp()
        if f"exit 0: {self._tests} passed" not in self.run("git", "show", f"HEAD:{STATE}"):
            sys.exit(f"the last commit in {self.root} ran no tests, so its times mean nothing")

    def _write_tests(self) -> None:
        source = "".join(f"def test_{n}():\n    assert {n} + 1\n" for n in range(_IN_A_FILE))
        for number in range(self._tests // _IN_A_FILE):
            self.write(f"tests/test_part{number}.py", source)

    def _write_report(self) -> None:
        cases = [
            f'<testcase file="tests/test_part{n // _IN_A_FILE}.py" name="test_{n}"/>\n'
            for n in range(self._tests)
        ]
        self.write("report.xml", f"<testsuite>\n{''.join(cases)}</testsuite>\n")
