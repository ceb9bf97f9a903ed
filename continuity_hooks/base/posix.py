"""The calls that only POSIX systems have."""

import os
import select
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple, NoReturn

_TEARDOWN_SECONDS = 3
_POLL_SECONDS = 0.02
_CHUNK_BYTES = 2**16
_MOST_LAST_CHUNKS = 64  # A daemon that a command left behind may never stop writing.
_SIGPIPE = 13  # Python ignores it, which a child would inherit.
_PS = ("/bin/ps", "-ww", "-o", "ppid=", "-o", "ucomm=", "-o", "args=", "-p")
# Standard input is a pipe from us. When it closes, even because we were killed, the group dies.
_WITH_LIFELINE = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


class Child:
    """A child process behind three pipes.

    It spares us importing `subprocess`, which would be a tenth of a hook's time.
    """

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], is_quiet: bool = False
    ) -> None:
        their_input, our_input = os.pipe()
        our_output, their_output = os.pipe()
        if is_quiet:
            our_errors = os.open(os.devnull, os.O_RDWR)
            their_errors = os.open(os.devnull, os.O_RDWR)
        else:
            our_errors, their_errors = os.pipe()
        self.input = os.fdopen(our_input, "wb", buffering=0)
        self.output = os.fdopen(our_output, "rb")
        self._errors = os.fdopen(our_errors, "rb")
        try:
            self._pid = _spawn(arguments, environment, [their_input, their_output, their_errors])
        except OSError:
            self._close()
            raise

    def abandon(self) -> None:
        """Closes the pipes, and waits for the end of input or its next write to end it."""
        self._close()
        os.waitpid(self._pid, 0)

    def _close(self) -> None:
        for file in (self.input, self.output, self._errors):
            file.close()

    def finish(self, data: bytes = b"") -> tuple[int, bytes, bytes]:
        """Sends the rest of the input, and returns the status, the output and the errors."""
        output, errors = self._exchange(data)
        _, wait_status = os.waitpid(self._pid, 0)
        return os.waitstatus_to_exitcode(wait_status), output, errors

    def _exchange(self, data: bytes) -> tuple[bytes, bytes]:
        """Writes the input, and returns the output and the errors.

        It serves whichever pipe is ready, since the program stops at any that is full.
        """
        unsent = memoryview(data)
        received = {file.fileno(): bytearray() for file in (self.output, self._errors)}
        output, errors = received.values()
        open_pipes = {file.fileno(): file for file in (self.input, self.output, self._errors)}
        poll = select.poll()  # `select` fails in a process with over 1,024 open files.
        for pipe in open_pipes:
            poll.register(pipe, select.POLLIN if pipe in received else select.POLLOUT)
        while open_pipes:
            for pipe, _ in poll.poll():
                if pipe in received:
                    has_more = _pass_on(pipe, received[pipe].extend)
                else:
                    unsent = self._send_some(unsent)
                    has_more = bool(unsent)
                if not has_more:
                    poll.unregister(pipe)
                    open_pipes.pop(pipe).close()
        return bytes(output), bytes(errors)

    def _send_some(self, data: memoryview) -> memoryview:
        """Writes no more than a ready pipe takes at once, and returns what is left to send."""
        try:
            sent = os.write(self.input.fileno(), data[: select.PIPE_BUF])
        except BrokenPipeError:
            return memoryview(b"")
        return data[sent:]


def _spawn(arguments: Sequence[str], environment: Mapping[str, str], streams: list[int]) -> int:
    """Starts a program on these three streams, closes them here, and returns its id."""
    program = arguments[0]
    actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
    try:
        return os.posix_spawnp(
            program, list(arguments), environment, file_actions=actions, setsigdef=[_SIGPIPE]
        )
    finally:
        for stream in streams:
            os.close(stream)


def run_shell(
    command: str,
    folder: str,
    environment: Mapping[str, str],
    seconds: float | None,
    sink: Callable[[bytes], None],
    on_wait: Callable[[], object] = tuple,
) -> int | None:
    """Runs a shell command, and returns its exit status, or None if time ran out.

    Its output goes to `sink`. `on_wait` is called once if it takes long enough to notice. No
    process of its group outlives the call.
    """
    import signal
    import subprocess

    deadline = None if seconds is None else time.monotonic() + seconds
    noticed: float | None = time.monotonic() + storage.NOTICEABLE_SECONDS
    parent, shims_caller = os.getppid(), caller_of_shim()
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
                if noticed and time.monotonic() > noticed:
                    noticed = None
                    on_wait()
                if deadline is not None:
                    if time.monotonic() > deadline:
                        return None
                    if os.getppid() != parent or (shims_caller and not is_running(shims_caller)):
                        raise KeyboardInterrupt  # The commit that wanted this run is gone.
                if not _is_ready(output, _POLL_SECONDS):
                    continue
                if not _pass_on(output, sink):
                    # It has closed its output, and may still be running.
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                try:
                    if process.returncode is None:
                        _let_tear_down(process.pid, process.poll, output, sink)
                finally:
                    os.killpg(process.pid, signal.SIGKILL)
        _drain(output, sink)
        return process.returncode


def become(arguments: list[str]) -> NoReturn:
    """Replaces this process with a program, which gets the signals that Python has ignored."""
    import signal

    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(arguments[0], arguments)


def _let_tear_down(
    group: int, reap: Callable[[], object], output: int, sink: Callable[[bytes], None]
) -> None:
    """Sends SIGTERM to a group, and waits a moment. Raises ProcessLookupError once it is gone."""
    import signal

    os.killpg(group, signal.SIGTERM)
    deadline = time.monotonic() + _TEARDOWN_SECONDS
    while time.monotonic() < deadline:
        if _is_ready(output, _POLL_SECONDS) and not _pass_on(output, sink):
            time.sleep(_POLL_SECONDS)
        reap()
        os.killpg(group, 0)


def _is_ready(output: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(output, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def _pass_on(output: int, sink: Callable[[bytes], None]) -> bool:
    """Reads one chunk of output into `sink`. Returns False at the end of the output."""
    chunk = os.read(output, _CHUNK_BYTES)
    sink(chunk)
    return bool(chunk)


def _drain(output: int, sink: Callable[[bytes], None]) -> None:
    """Passes on what is left in the pipe, and waits for no more."""
    for _ in range(_MOST_LAST_CHUNKS):
        if not _is_ready(output, 0):
            return
        if not _pass_on(output, sink):
            return


@contextmanager
def flocked(path: str) -> Iterator[None]:
    """Holds an exclusive `flock` on a file.

    It is for the commit path, where importing filelock would add a third to the time.
    """
    import fcntl

    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


class Process(NamedTuple):
    """A process, as far as this system lets us see it."""

    pid: int
    parent: int = 0
    arguments: tuple[str, ...] = ()  # Empty if they are hidden, as in a sandbox on macOS.
    is_exact: bool = False  # If not, an argument that has spaces comes as several.

    @property
    def program(self) -> str:
        return os.path.basename(self.arguments[0]) if self.arguments else ""


def caller_of_shim() -> int:
    """Returns the id of the process that waits for our shim, or 0 if no shim started us."""
    parent = os.getppid()
    if os.environ.get("CONTINUITY_SHIM_PID") != str(parent):
        return 0
    return int(os.environ.get("CONTINUITY_SHIM_CALLER") or _process(parent).parent)


def ancestors(most: int = 5) -> Iterator[Process]:
    """Yields our parent, its parent, and so on. A hidden one is the last."""
    pid = os.getppid()
    for _ in range(most):
        if pid <= 1:
            return
        process = _process(pid)
        yield process
        pid = process.parent


@cache
def _process(pid: int) -> Process:
    return _process_from_proc(pid) or _process_from_ps(pid) or Process(pid)


def _process_from_proc(pid: int) -> Process | None:
    status = storage.read_file(f"/proc/{pid}/stat")
    if not status:
        return None
    # It reads `PID (NAME) STATE PARENT ...`, and the name may hold anything.
    _, _, after_name = status.rpartition(b")")
    _state, parent, *_ = after_name.split()
    arguments = storage.read_text(f"/proc/{pid}/cmdline").split("\0")
    return Process(pid, int(parent), tuple(arguments), is_exact=True)


def _process_from_ps(pid: int) -> Process | None:
    """Returns what `ps` says of a process, or None if it cannot run.

    It joins the arguments with spaces, so the program's name shows where the first one ends.
    """
    try:
        _, output, _ = Child([*_PS, str(pid)], os.environ).finish()
    except OSError:
        return None
    match os.fsdecode(output).split():
        case [parent, name, *words] if parent.isdecimal():
            names = [os.path.basename(word) for word in words]
            end = names.index(name) + 1 if name in names else 1
            return Process(pid, int(parent), (" ".join(words[:end]), *words[end:]))
    return None


def is_running(pid: int) -> bool:
    """Tells whether a process is alive. One that has ended but is not yet reaped is not."""
    try:
        os.kill(pid, 0)
        status = storage.read_file(f"/proc/{pid}/stat") or b""
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        return True
    _, _, after_name = status.rpartition(b")")
    return not after_name.startswith(b" Z")


def is_in_our_job(pid: int) -> bool:
    """Tells whether a process is our parent, or was started by the same command as we were."""
    try:
        return pid == os.getppid() or os.getpgid(pid) == os.getpgrp()
    except (OSError, OverflowError):
        return False
