"""The calls that only POSIX systems have."""

import fcntl
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from continuity_hooks import storage

_POLL_SECONDS = 0.02
# Standard input is a pipe from us. When it closes, even because we were killed, the whole group dies.
_WITH_LIFELINE = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


def run_shell(
    command: str, folder: str, environment: Mapping[str, str], seconds: float | None, sink: Callable[[bytes], None]
) -> int | None:
    """The command's exit status, or None if time ran out. No process of its group outlives the call."""
    deadline = None if seconds is None else time.monotonic() + seconds
    parent = os.getppid()
    with subprocess.Popen(
        ["/bin/sh", "-c", _WITH_LIFELINE, "sh", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        output = process.stdout.fileno()
        try:
            while process.poll() is None:
                if deadline is not None and time.monotonic() > deadline:
                    return None
                if deadline is not None and os.getppid() != parent:
                    raise KeyboardInterrupt  # The commit that wanted this run is gone.
                if _pump(output, _POLL_SECONDS, sink) is False:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        for _ in range(64):  # What is left in the pipe; bounded, as a daemon may still be writing.
            if not _pump(output, 0, sink):
                break
        return process.returncode


def _pump(output: int, seconds: float, sink: Callable[[bytes], None]) -> bool | None:
    """True if there was output, False at its end, None if there is none yet."""
    if not select.select([output], [], [], seconds)[0]:
        return None
    data = os.read(output, 65536)
    sink(data)
    return bool(data)


@contextmanager
def flocked(path: str) -> Iterator[None]:
    """For the commit path, where importing filelock would add a third to the time of a commit."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def ancestors(most: int = 5) -> Iterator[list[str]]:
    """The command lines of our parent, its parent, and so on."""
    pid = os.getppid()
    for _ in range(most):
        if pid <= 1:
            return
        if status := storage.read_file(f"/proc/{pid}/stat"):
            yield os.fsdecode(storage.read_file(f"/proc/{pid}/cmdline") or b"").split("\0")
            pid = int(status.rpartition(b")")[2].split()[1])
        else:
            listing = subprocess.run(["/bin/ps", "-o", "ppid=,args=", "-p", str(pid)], capture_output=True).stdout
            parent, *arguments = os.fsdecode(listing).split() or ["0"]
            yield arguments
            pid = int(parent)


def is_in_our_job(pid: int) -> bool:
    """Whether a process is our parent, or was started by the same command as we were."""
    try:
        return pid == os.getppid() or os.getpgid(pid) == os.getpgrp()
    except (OSError, OverflowError):
        return False
