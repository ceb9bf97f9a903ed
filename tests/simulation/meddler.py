"""Runs `continuity`, and a shell command just before its Nth event of one kind.

    python meddler.py KIND N SHELL-COMMAND ARGUMENT...

Counting instead of timing lets a seed bring the same moment back.
"""

import os
import sys

from continuity_hooks.__main__ import run


def _changes_a_file(event, _arguments):
    return event in ("os.rename", "os.remove")


def _starts_a_program(event, _arguments):
    return event in ("os.posix_spawn", "subprocess.Popen")


def _replaces_a_text(event, arguments):
    """The shell command finds the file's name in $FILE."""
    if event != "os.rename":
        return False
    _draft, target, *_ = arguments
    os.environ["FILE"] = target
    return target.endswith(".md") and os.path.exists(target)


KINDS = {"file": _changes_a_file, "program": _starts_a_program, "text": _replaces_a_text}


def meddle_at(kind, number, command):
    seen = []

    def count(event, arguments):
        if KINDS[kind](event, arguments):
            seen.append(event)
            if len(seen) == number:
                os.system(command)

    sys.addaudithook(count)


if __name__ == "__main__":
    _, kind, number, command, *arguments = sys.argv
    meddle_at(kind, int(number), command)
    sys.argv[1:] = arguments
    run()
