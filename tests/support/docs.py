"""Reads the manual, and runs the commands in it."""

import os
import re
import shlex
import sys

from support.paths import ROOT

FILE_TO_SAVE = re.compile(r"Save\s+this\s+as\s+`(\S+)`:\n\n```\w+\n(.*?)```", re.DOTALL)


def doc(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def as_a_command(file_to_save):
    path, text = file_to_save.groups()
    # In octal, `#` and line ends cannot be taken for the guide's comments and steps.
    escaped = "".join(f"\\{byte:03o}" for byte in text.encode())
    return f"```sh\nprintf '{escaped}' > {shlex.quote(path)}\n```"


def follow_guide(repo, text):
    """Runs the `sh` blocks of a page. A line marked `# refused` must fail; any other must pass."""
    text = FILE_TO_SAVE.sub(as_a_command, text)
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
