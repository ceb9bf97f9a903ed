"""Runs the verification command, and keeps the result only if it speaks for the content."""

import re
import time
from collections.abc import Callable, Mapping

from continuity_hooks.base import posix
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.context.content import WorkingContent
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import NONE
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import Baseline
from continuity_hooks.stamp.content_watch import Watch

MAX_RESULT_CHARACTERS = 500
_KEPT_BYTES = 65536
_NOT_RUN = {126: "could not be run", 127: "was not found"}
# Colours and cursor moves (ESC [), titles and links (ESC ]), and the character set's reset.
_TERMINAL_CODES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)"


class Job(NamedTuple):
    """A command to run, and the content and environment to run it in."""

    proofs: Proofs
    config: Config
    staged: GitTree
    content: WorkingContent
    environment: Mapping[str, str]


class Outcome(NamedTuple):
    """The result of a run: its status, and a proof or the reason for having none."""

    status: int | None  # None if it was stopped.
    proof: Baseline | None = None
    doubt: str = ""  # Why there is no proof.
    litter: tuple[str, ...] = ()  # Untracked files that the run left behind.


class Tail:
    """The end of a command's output."""

    def __init__(self, echo: Callable[[bytes], object] = len) -> None:
        self._echo = echo
        self._data = b""

    def add(self, data: bytes) -> None:
        self._echo(data)
        self._data = (self._data + data)[-_KEPT_BYTES:]

    @property
    def last_line(self) -> str:
        return last_line(self._data)


def run_verification(
    repo: Repository, job: Job, seconds: float | None, echo: Callable[[bytes], object] = len
) -> Outcome:
    """Runs the command, and stores a proof if it finished with the content undisturbed."""
    tail = Tail(echo)
    watch = Watch(repo, job.config, job.staged, job.content)
    started = time.monotonic()
    status = posix.run_shell(job.proofs.command, repo.root, job.environment, seconds, tail.add)
    elapsed = time.monotonic() - started
    if status is None:
        job.proofs.record_duration(elapsed)
        return Outcome(None, doubt=f"the command was stopped after {seconds:g} s (commit_seconds)")
    result = f"exit {status}: {tail.last_line}".rstrip()
    if status < 0 or status in _NOT_RUN:
        fate = _NOT_RUN.get(status, "was killed")
        return Outcome(status, doubt=f"the command {fate} ({result})")
    job.proofs.record_duration(elapsed)
    doubt, litter = watch.disturbance(job.proofs)
    if doubt:
        return Outcome(status, doubt=doubt)
    proof = Baseline(job.proofs.command, result, repo.head or NONE, job.content.digest)
    job.proofs.store(proof)
    return Outcome(status, proof, litter=litter)


def last_line(output: bytes) -> str:
    """Returns the last line of output that is not blank, without terminal codes."""
    text = re.sub(_TERMINAL_CODES, "", output.decode(errors="replace"))
    for line in reversed(text.splitlines()):
        if line.strip():
            return line.strip()[:MAX_RESULT_CHARACTERS]
    return ""
