"""Runs git."""

import os
from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.posix import Child
from continuity_hooks.base.storage import write_private

# Paths are names, never patterns; a read takes no lock; and history is what will be pushed.
GIT = ("git", "--literal-pathspecs", "--no-optional-locks", "--no-replace-objects")
_MOST_CONFLICTS = 127  # `merge-file` exits with their number. Any other status is a failure.
_PATHSPEC_MODES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_LOCATIONS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
)


class Attempt(NamedTuple):
    """How a git command ended."""

    status: int
    output: bytes
    errors: str

    @property
    def succeeded(self) -> bool:
        return self.status == 0

    def complaint(self, most_lines: int = 3) -> str:
        """Returns the start of git's error output, as one line."""
        return " ".join(self.errors.splitlines()[:most_lines])


class Git:
    """A runner of git commands in one folder, with its own environment."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._started: dict[tuple[str, ...], Child] = {}
        self.environment = {
            key: value for key, value in os.environ.items() if key not in _PATHSPEC_MODES
        }
        # Git runs in another folder than we do.
        for key in _LOCATIONS:
            if key in self.environment:
                self.environment[key] = os.path.abspath(self.environment[key])

    def start(self, arguments: Sequence[str], is_quiet: bool = False) -> Child:
        try:
            return Child([*GIT, "-C", self.folder, *arguments], self.environment, is_quiet)
        except FileNotFoundError:
            raise CannotCheck("git is not on PATH") from None

    def start_early(self, *arguments: str) -> None:
        """Starts a read that will be asked for soon, so that git works while Python imports."""
        self._started[arguments] = self.start(arguments)

    def drop_unasked(self) -> None:
        """Abandons the commands that were started early and never asked for."""
        while self._started:
            _, child = self._started.popitem()
            child.abandon()

    def attempt(self, *arguments: str, stdin: bytes = b"") -> Attempt:
        """Runs a command and returns how it ended. A failing status raises nothing."""
        child = self._started.pop(arguments, None)
        if child is None:
            child = self.start(arguments)
        status, output, errors = child.finish(stdin)
        return Attempt(status, output, errors.decode(errors="replace").strip())

    def as_user(self, *arguments: str) -> tuple[int, str]:
        """Runs a command without our own options, and returns its status and its output.

        It is for a command that runs hooks, which must not inherit the options that we read with.
        """
        import subprocess

        environment = self.environment | {"GIT_TERMINAL_PROMPT": "0"}
        with subprocess.Popen(
            ["git", *arguments],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            try:
                output, _ = process.communicate()
            except KeyboardInterrupt:
                process.terminate()  # Asked to end, git removes its locks. Killed, it could not.
                process.wait()
                raise
        return process.returncode, output.decode(errors="replace").strip()

    def to_the_end(self, *arguments: str) -> tuple[int, str]:
        """Runs a command as `as_user` does, but lets it finish even if we are killed.

        It is for a command that needs no terminal and must not be left half done. The command goes
        on even if our whole process group is killed.
        """
        import subprocess
        import tempfile

        with tempfile.TemporaryFile("a+b") as output:  # A pipe would break with us.
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=self.environment | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                process.wait()
            finally:
                process.wait()  # A second Ctrl-C ends this wait too.
            output.seek(0)
            return process.returncode, output.read().decode(errors="replace").strip()

    def run(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> bytes:
        """Returns a command's output. Raises CannotCheck unless it exits 0 or as in `allow`."""
        attempt = self.attempt(*arguments, stdin=stdin)
        if attempt.succeeded or attempt.status in allow:
            return attempt.output
        reason = attempt.complaint() or attempt.status
        raise CannotCheck(f"git {_verb(arguments)} failed: {reason}")

    def line(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> str:
        """Returns a command's output as text, without the last line break."""
        output = self.run(*arguments, stdin=stdin, allow=allow)
        return os.fsdecode(output).removesuffix("\n")

    def fields(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> list[str]:
        """Returns the NUL-terminated fields of a `-z` command's output."""
        output = self.run(*arguments, stdin=stdin, allow=allow)
        return os.fsdecode(output).split("\0")[:-1]


def merge_file(base: bytes, ours: bytes, theirs: bytes, marker_size: str) -> tuple[bytes, bool]:
    """Returns git's own merge of three versions, and whether it is clean."""
    import tempfile

    options = (f"--marker-size={marker_size}", "-L", "ours", "-L", "base", "-L", "theirs")
    with tempfile.TemporaryDirectory() as folder:
        versions = {f"{folder}/ours": ours, f"{folder}/base": base, f"{folder}/theirs": theirs}
        for path, data in versions.items():
            write_private(path, data)
        attempt = Git(os.getcwd()).attempt("merge-file", "--stdout", *options, *versions)
    if not 0 <= attempt.status <= _MOST_CONFLICTS:
        raise CannotCheck(f"git merge-file failed: {attempt.complaint() or attempt.status}")
    return attempt.output, attempt.succeeded


def _verb(arguments: Sequence[str]) -> str:
    """Returns the first word that is neither an option nor the setting after a `-c`."""
    for word in arguments:
        if not word.startswith("-") and "=" not in word:
            return word
    return ""
