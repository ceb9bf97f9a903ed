"""Reads the manual, and runs the commands in it."""

import os
import re
import sys

from support.paths import ROOT


def doc(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def follow_guide(repo, text):
    """Runs the `sh` blocks of a page. A line marked `# refused` must fail; any other must pass."""
    lines = [line for block in blocks(text, "sh") for line in block.splitlines()]
    steps = (
        f"if {line.partition('#')[0]}; then exit 9; fi" if "# refused" in line else line
        for line in lines
        if line
    )
    steps = (
        re.sub(r" +# .*", "", step) for step in steps
    )  # Or the comment would hide the check of its status.
    script = re.sub(r"(?m)(?<!\\)$", " || exit", "\n".join(steps))
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    return repo.run("sh", "-exc", script, env={"PATH": path}).output
