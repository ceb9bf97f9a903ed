"""Makes our own Python see what it would on macOS: no /proc and, in a sandbox, no `ps` either."""

import sys

_START = """\
from continuity_hooks.base import posix
posix._process_from_proc = lambda pid: None
posix._PS = ({ps!r}, *posix._PS[1:])
from continuity_hooks.__main__ import run
run()
"""


def install_without_proc(repo, home, monkeypatch, has_ps):
    """Installs hooks whose checker has no /proc. Each start of `ps` adds a line to ~/ps-runs."""
    ps, python = home / "ps", home / "python"
    repo.write(ps, '#!/bin/sh\necho >>~/ps-runs\nexec /bin/ps "$@"\n', executable=has_ps)
    repo.write(home / "start.py", _START.format(ps=str(ps)))
    script = f'#!/bin/sh\nshift 3\nexec "{sys.executable}" "{home}/start.py" "$@"\n'
    repo.write(python, script, executable=True)
    monkeypatch.setattr(sys, "executable", str(python))
    repo.continuity("install")
    return repo
