"""Runs the verification command, and keeps the result only if it speaks for the content."""

import re
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from continuity_hooks.base import posix
from continuity_hooks.base.wording import some
from continuity_hooks.changes.content import WorkingContent, content_digest, differing_content
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import NONE
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference, working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import Baseline
from continuity_hooks.stamping.proofs import Proofs

MAX_RESULT_CHARACTERS = 500
_KEPT_BYTES = 65536
_NOT_RUN = {126: "could not be run", 127: "was not found"}
# Colours and cursor moves (ESC [), titles and links (ESC ]), and the character set's reset.
_TERMINAL_CODES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)"


class Job(NamedTuple):
    proofs: Proofs
    config: Config
    staged: GitTree
    content: WorkingContent
    environment: Mapping[str, str]


class Outcome(NamedTuple):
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
    tail = Tail(echo)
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
    doubt, litter = disturbance(repo, job)
    if doubt:
        return Outcome(status, doubt=doubt)
    proof = Baseline(job.proofs.command, result, repo.head or NONE, job.content.digest)
    job.proofs.store(proof)
    return Outcome(status, proof, litter=litter)


def disturbance(repo: Repository, job: Job) -> tuple[str, tuple[str, ...]]:
    """Why a run does not speak for the content, if so; and the untracked files that it left."""
    if not job.content.digest:
        nested = [difference.path for difference in job.content.differences if not difference.mode]
        return f"{some(nested)} holds another repository's files; commit or ignore them", ()
    known = {difference.path for difference in job.content.differences}
    # The command, or someone else, may have staged or switched.
    staged = staged_tree(repo, allow_conflicts=True)
    now = differing_content(repo, staged, job.config)
    edits = [difference for difference in now if difference.tracked or difference.path in known]
    if _is_same_content(repo, job, staged, edits):
        return "", tuple(difference.path for difference in now if difference not in edits)
    changed = {edit.path for edit in edits} ^ known
    changed.update(job.staged.differences(staged))
    # If the same files differ as before, one of them was edited again.
    return f"files changed while the command ran: {some(sorted(changed or known))}", ()


def _is_same_content(repo: Repository, job: Job, staged: GitTree, edits: list[Difference]) -> bool:
    if not all(edit.mode for edit in edits):
        return False
    on_disk = staged.with_changes(working_entries(repo, edits))
    return content_digest(on_disk, job.config, repo.algorithm) == job.content.digest


def last_line(output: bytes) -> str:
    text = re.sub(_TERMINAL_CODES, "", output.decode(errors="replace"))
    for line in reversed(text.splitlines()):
        if line.strip():
            return line.strip()[:MAX_RESULT_CHARACTERS]
    return ""
