"""A scratch project whose command runs with its tests recorded."""

import os
import re
import subprocess

from continuity_hooks.adapters.runners.summaries import plain_lines
from continuity_hooks.stamp.suite import Suite, run_suite


class Folder:
    def __init__(self, path):
        self.path = path
        self.output = ""

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)
        return self

    def record(self, command, **variables):
        output = bytearray()
        suite = Suite(command, str(self.path), os.environ | variables)
        run = run_suite(suite, 300, output.extend)
        self.output = output.decode()
        assert run, self.output
        return run

    def record_and_compare(self, command):
        """Records a command, and checks that a plain run ends and reads the same, times apart."""
        plain = subprocess.run(
            command,
            shell=True,
            cwd=self.path,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        run = self.record(command)
        assert run.status == plain.returncode
        ours, theirs = steady_lines(self.output), steady_lines(plain.stdout)
        assert ours == theirs, set(ours) ^ set(theirs)
        return run


def steady_lines(output):
    """Returns the lines in order of their text, without stack frames, times and other numbers."""
    numbers = r" ?\(?[\d.]+ ?m?s\)?|\d+"
    lines = [re.sub(numbers, "", line).strip() for line in plain_lines(output.encode())]
    varies = ("at ", "Duration", "Time:", "Compiling", "FAIL\n")
    return sorted(line for line in lines if line and not f"{line}\n".startswith(varies))


def rows(run):
    """Returns each test as `FILE::NAME[PARAMETERS] OUTCOME`, sorted."""
    return sorted(f"{case.label}{case.parameters} {case.outcome}" for case in run.tests)
