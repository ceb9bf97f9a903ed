"""The calls that only POSIX systems have."""

import os
import select
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from continuity_hooks.base import storage

_POLL_SECONDS = 0.02
_SIGPIPE = 13  # Python ignores it, which a child would inherit.
# Standard input is a pipe from us. When it closes, even because we were killed, the whole group dies.
_WITH_LIFELINE = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


class Child:
    """A program behind three pipes. Importing `subprocess` for it would be a tenth of a hook's time."""

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], is_quiet: bool = False
    ) -> None:
        (their_input, input_), (output, their_output) = os.pipe(), os.pipe()
        errors, their_errors = (
            (os.open(os.devnull, os.O_RDWR) for _ in "rw") if is_quiet else os.pipe()
        )
        self.input, self.output, self._errors = (
            os.fdopen(input_, "wb", 0),
            os.fdopen(output, "rb"),
            os.fdopen(errors, "rb"),
        )
        theirs = (their_input, their_output, their_errors)
        try:
            actions = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(theirs)]
            self._pid = os.posix_spawnp(
                arguments[0],
                list(arguments),
                environment,
                file_actions=actions,
                setsigdef=[_SIGPIPE],
            )
        finally:
            for end in theirs:
                os.close(end)

    def abandon(self) -> None:
        """The end of its input, or its next write, ends it."""
        for file in (self.input, self.output, self._errors):
            file.close()
        os.waitpid(self._pid, 0)

    def finish(self, data: bytes = b"") -> tuple[int, bytes, bytes]:
        """Sends the rest of its input, and gives its status, output and errors."""
        files = {file.fileno(): file for file in (self.input, self.output, self._errors)}
        received: dict[int, list[bytes]] = {
            file.fileno(): [] for file in (self.output, self._errors)
        }
        unsent = memoryview(data)
        while files:
            readable, writable, _ = select.select(
                files.keys() & received, files.keys() - received, []
            )
            for end in (*readable, *writable):
                if end in received:
                    received[end].append(os.read(end, 2**16))
                    is_over = not received[end][-1]
                else:
                    try:
                        unsent = unsent[os.write(end, unsent[: select.PIPE_BUF]) :]
                    except BrokenPipeError:
                        unsent = unsent[:0]
                    is_over = not unsent
                if is_over:
                    files.pop(end).close()
        output, errors = map(b"".join, received.values())
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1]), output, errors


def run_shell(
    command: str,
    folder: str,
    environment: Mapping[str, str],
    seconds: float | None,
    sink: Callable[[bytes], None],
) -> int | None:
    """The command's exit status, or None if time ran out. No process of its group outlives the call."""
    import signal
    import subprocess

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
    import fcntl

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
            import subprocess

            listing = subprocess.run(
                ["/bin/ps", "-o", "ppid=,args=", "-p", str(pid)], capture_output=True
            ).stdout
            parent, *arguments = os.fsdecode(listing).split() or ["0"]
            yield arguments
            pid = int(parent)


def is_in_our_job(pid: int) -> bool:
    """Whether a process is our parent, or was started by the same command as we were."""
    try:
        return pid == os.getppid() or os.getpgid(pid) == os.getpgrp()
    except (OSError, OverflowError):
        return False
