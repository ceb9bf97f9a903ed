"""Runs the verification command, and keeps the result only if it speaks for the content."""

import time
from collections.abc import Callable, Mapping

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.context.content import WorkingContent
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import store_run
from continuity_hooks.core.config import Config
from continuity_hooks.core.runs import Run, result_of
from continuity_hooks.formats.frontmatter import NONE
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import Baseline
from continuity_hooks.stamp.content_watch import Watch
from continuity_hooks.stamp.failures import log_path, note_log_of
from continuity_hooks.stamp.suite import (
    RUN_ALL,
    Sink,
    Suite,
    Tail,
    last_line,
    logging_to,
    run_suite,
    why_no_pass,
    why_not_run,
)


class Job(NamedTuple):
    """A command to run, and the content and environment to run it in."""

    proofs: Proofs
    config: Config
    staged: GitTree
    content: WorkingContent
    environment: Mapping[str, str]
    say: Callable[[str], object] = len

    def suite(self, repo: Repository) -> Suite:
        environment = {**self.environment, **RUN_ALL}
        return Suite(self.proofs.command, repo.root, environment, self.config.record_tests)

    def say_waiting(self, command: str, seconds: float | None) -> None:
        limit = f", for up to {seconds:.0f} s (commit_seconds)" if seconds else ""
        self.say(f"waiting for `{shorten(command)}`{limit}")


class Outcome(NamedTuple):
    """A run, and its proof or the reason for having none."""

    run: Run | None  # None if it was stopped.
    proof: Baseline | None = None
    doubt: str = ""  # Why there is no proof.
    litter: tuple[str, ...] = ()  # Untracked files that the run left behind.
    needs_second_run: bool = False


def run_verification(
    repo: Repository, job: Job, seconds: float | None, echo: Sink = len
) -> Outcome:
    """Runs the command, and stores a proof if it finished with the content undisturbed."""
    watch = Watch(repo, job.config, job.staged, job.content)
    started = time.monotonic()
    outcome = run_logged(repo, job, job.suite(repo), seconds, echo)
    if outcome.doubt:
        return outcome
    job.proofs.record_duration(time.monotonic() - started, job.content.digest)
    if outcome.run is None:
        stopped = f"the command was stopped after {job.config.commit_seconds:g} s (commit_seconds)"
        return Outcome(None, doubt=f"{stopped}; run: continuity verify")
    doubt, litter, needs_second_run = watch.disturbance(job.proofs)
    if doubt:
        return outcome._replace(doubt=doubt, needs_second_run=needs_second_run)
    return keep_run(repo, job, outcome.run)._replace(litter=litter)


def run_within(repo: Repository, job: Job, seconds: float) -> Outcome:
    """Verifies within a time limit, and runs again if that would settle a doubt and fits."""
    started = time.monotonic()
    outcome = run_verification(repo, job, seconds)
    elapsed = time.monotonic() - started
    if outcome.needs_second_run and elapsed < seconds / 2:
        return run_verification(repo, job, seconds)
    return outcome


def run_logged(
    repo: Repository, job: Job, suite: Suite, seconds: float | None, echo: Sink = len
) -> Outcome:
    """Runs a suite, and keeps its log. The outcome has no proof yet."""
    tail = Tail(echo)
    note_log_of(repo, job.content.digest)
    with logging_to(log_path(repo), tail.add) as log:
        run = run_suite(suite, seconds, log, lambda: job.say_waiting(job.proofs.command, seconds))
    if run and (reason := why_not_run(run)):
        return Outcome(run, doubt=f"{reason}: {shorten(last_line(tail.data), 200)}".rstrip(": "))
    return Outcome(run)


def keep_run(repo: Repository, job: Job, run: Run) -> Outcome:
    """Stores a run that speaks for the job's content, and its proof if it passed or failed."""
    proofs, digest = job.proofs, job.content.digest
    store_run(repo, proofs, digest, run)
    if doubt := why_no_pass(proofs.command, run):
        proofs.forget(digest)
        return Outcome(run, doubt=doubt)
    proof = Baseline(proofs.command, result_of(run), repo.head or NONE, digest)
    proofs.store(proof)
    return Outcome(run, proof)
