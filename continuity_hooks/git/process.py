"""Runs git."""

import os
from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.posix import Child

# Paths are names, never patterns; a read takes no lock; and history is what will be pushed.
GIT = ("git", "--literal-pathspecs", "--no-optional-locks", "--no-replace-objects")
_PATHSPEC_MODES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_LOCATIONS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
)


class Git:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._started: dict[tuple[str, ...], Child] = {}
        self.environment = {
            key: value for key, value in os.environ.items() if key not in _PATHSPEC_MODES
        }
        for key in self.environment.keys() & _LOCATIONS:
            self.environment[key] = os.path.abspath(self.environment[key])

    def start(self, arguments: Sequence[str], is_quiet: bool = False) -> Child:
        try:
            return Child([*GIT, "-C", self.folder, *arguments], self.environment, is_quiet)
        except FileNotFoundError:
            raise CannotCheck("git is not on PATH") from None

    def start_early(self, *arguments: str) -> None:
        """For a read that will be asked for soon, so that git works while Python imports."""
        self._started[arguments] = self.start(arguments)

    def drop_unasked(self) -> None:
        while self._started:
            self._started.popitem()[1].abandon()

    def attempt(self, *arguments: str, stdin: bytes = b"") -> tuple[int, bytes, str]:
        status, output, errors = (
            self._started.pop(arguments, None) or self.start(arguments)
        ).finish(stdin)
        return status, output, errors.decode(errors="replace").strip()

    def as_user(self, *arguments: str) -> tuple[int, str]:
        """For a command that runs hooks: they must not inherit the options that we read with."""
        import subprocess

        environment = self.environment | {"GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return done.returncode, done.stdout.decode(errors="replace").strip()

    def run(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> bytes:
        """The output of a command that must exit 0, or with a status in `allow`."""
        status, output, errors = self.attempt(*arguments, stdin=stdin)
        if status and status not in allow:
            verb = next(word for word in arguments if word[0] != "-" and "=" not in word)
            raise CannotCheck(f"git {verb} failed: {' '.join(errors.splitlines()[:3]) or status}")
        return output

    def line(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, allow=allow)).removesuffix("\n")

    def fields(self, *arguments: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> list[str]:
        """The NUL-terminated fields of a `-z` command."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, allow=allow)).split("\0")[:-1]


def merge_file(base: str, ours: str, theirs: str, marker_size: str) -> bool:
    """Git's own merge of three files, into ours. True if it is clean."""
    options = (f"--marker-size={marker_size}", "-L", "ours", "-L", "base", "-L", "theirs")
    return not Git(os.getcwd()).attempt("merge-file", *options, ours, base, theirs)[0]
