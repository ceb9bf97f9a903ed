"""Tests a commit that is not all of the working tree, in a scratch copy of what is staged."""

import time

from continuity_hooks.context.content import why_partial, working_content
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.runs import Run, result_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import working_entries
from continuity_hooks.stamp.content_watch import Watch
from continuity_hooks.stamp.later_builds import LaterBuilds
from continuity_hooks.stamp.scratch_copy import (
    ScratchCopy,
    require_isolable,
    require_run_here,
    scratch_copy,
)
from continuity_hooks.stamp.suite import Unisolated, run_suite, why_not_run
from continuity_hooks.stamp.verification import Job, Outcome, keep_run, run_logged

_TOO_SLOW = "that does not fit in commit_seconds"


def verify_in_a_copy(repo: Repository, job: Job, seconds: float) -> Outcome:
    """Runs the command on the job's content, from which the working tree has its `differences`."""
    try:
        outcome = _run_if_feasible(repo, job, seconds)
    except Unisolated as error:
        doubt = f"{why_partial(job.content)}, and a copy of the commit cannot be tested: {error}"
        return Outcome(None, doubt=f"{doubt}; stage, stash or ignore that before you commit")
    if outcome.run is None or outcome.doubt:
        return outcome
    return keep_run(repo, job, outcome.run)


def _run_if_feasible(repo: Repository, job: Job, seconds: float) -> Outcome:
    require_isolable(job.suite(repo))
    if not all(difference.mode for difference in job.content.differences):
        raise Unisolated("that is another repository")
    # A copy is slower, and its durations must not keep the tests from running in the checkout.
    timings = Proofs(repo, f"in a copy: {job.proofs.command}")
    if timings.is_too_slow(seconds, job.content.digest):
        raise Unisolated(_TOO_SLOW)
    started = time.monotonic()
    try:
        return _run_in_a_copy(repo, job, started + seconds)
    finally:
        timings.record_duration(time.monotonic() - started, job.content.digest)


def _run_in_a_copy(repo: Repository, job: Job, deadline: float) -> Outcome:
    suite = job.suite(repo)
    job.say(f"testing a copy of the commit, since {why_partial(job.content)}")
    builds = LaterBuilds(repo, job.config, job.content.differences)
    with scratch_copy(repo, suite, deadline, left_out=builds) as copy:
        outcome = run_logged(repo, job, copy.moved(suite), deadline - time.monotonic())
        run = outcome.run
        if run is None:
            raise Unisolated(_TOO_SLOW)
        if outcome.doubt:
            return outcome
        require_run_here(suite, run)
        if run.has_failed and not _is_real_failure(repo, job, copy, run, deadline):
            raise Unisolated("the tests fail there, and the copy itself may be the cause")
    return outcome


def _is_real_failure(
    repo: Repository, job: Job, copy: ScratchCopy, run: Run, deadline: float
) -> bool:
    """Tells whether a failure is the commit's own, and not for want of something in the copy.

    It is if the checkout fails in the same way, or if the copy does as the checkout does once it
    has the rest of the working tree.
    """
    job.say("the copy fails; testing the working tree, to tell whether the commit is at fault")
    on_disk = working_content(repo, job.staged, job.config)
    in_checkout = _result_in_checkout(repo, job._replace(content=on_disk), deadline)
    if in_checkout == result_of(run):
        return True
    entries = working_entries(repo, on_disk.differences)
    copy.keep_working_files(entries)
    copy.check_out(job.staged.with_changes(entries))
    completed = run_suite(copy.moved(job.suite(repo)), deadline - time.monotonic(), len)
    return completed is not None and result_of(completed) == in_checkout


def _result_in_checkout(repo: Repository, job: Job, deadline: float) -> str | None:
    """Returns the result for the working tree, from a proof or a run that leaves the log alone."""
    if known := job.proofs.find(job.content.digest):
        return known.result
    watch = Watch(repo, job.config, job.staged, job.content)
    run = run_suite(job.suite(repo), deadline - time.monotonic(), len)
    if run is None or why_not_run(run):
        return None
    if not watch.disturbance(job.proofs).doubt:
        keep_run(repo, job, run)
    return result_of(run)
