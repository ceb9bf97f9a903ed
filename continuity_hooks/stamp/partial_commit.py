"""Tests a commit that is not all of the working tree, in a scratch copy of what is staged."""

import re
import time

from continuity_hooks.adapters.runners.recording import scripts_of
from continuity_hooks.base.wording import some
from continuity_hooks.context.content import WorkingContent, working_content
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.runs import Run, result_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.stamp.scratch_copy import ScratchCopy, scratch_copy
from continuity_hooks.stamp.suite import Suite, Unisolated, run_suite
from continuity_hooks.stamp.verification import Job, Outcome, keep_run, run_logged

# Tests behind one of these may run in a container or a server that has the checkout's files.
_ELSEWHERE = r"\b(?:docker|podman|kubectl|vagrant|ssh|localhost|playwright|cypress)\b|127\.0\.0\.1"


def verify_in_a_copy(repo: Repository, job: Job, seconds: float) -> Outcome:
    """Runs the command on the job's content, from which the working tree has its `differences`."""
    paths = [difference.path for difference in job.content.differences]
    try:
        outcome = _run_in_a_copy(repo, job, seconds)
    except Unisolated as error:
        doubt = (
            f"the working tree differs from the commit in {some(paths)}, and a copy of the commit "
            f"cannot be tested: {error}; next time stage, stash or ignore that first"
        )
        return Outcome(None, doubt=doubt)
    if outcome.run is None or outcome.doubt:
        return outcome
    return keep_run(repo, job, outcome.run)


def _run_in_a_copy(repo: Repository, job: Job, seconds: float) -> Outcome:
    suite = job.suite(repo)
    # A copy is slower, and its durations must not keep the tests from running in the checkout.
    timings = Proofs(repo, f"in a copy: {suite.command}")
    _refuse_hopeless(job, suite, timings, seconds)
    deadline = time.monotonic() + seconds
    with scratch_copy(repo, suite, job.say) as copy:
        outcome = run_logged(repo, job, copy.moved(suite), deadline - time.monotonic(), len, timings)
        run = outcome.run
        if run is None:
            raise Unisolated(f"it does not fit in {seconds:g} s (commit_seconds)")
        if not run.runners and re.search(_ELSEWHERE, scripts_of(suite.command, suite.folder)):
            raise Unisolated("the command may test the checkout, through a container or a server")
        if run.has_failed and not _is_real_failure(repo, job, copy, run, deadline):
            raise Unisolated("the tests fail there, and the copy itself may be the cause")
    return outcome


def _refuse_hopeless(job: Job, suite: Suite, timings: Proofs, seconds: float) -> None:
    if not suite.records_tests:  # The preload is what sees a way back into the checkout.
        raise Unisolated("verify.record_tests is false")
    if not all(difference.mode for difference in job.content.differences):
        raise Unisolated("that is another repository")
    if re.search(_ELSEWHERE, suite.command):
        raise Unisolated("the command may test the checkout, through a container or a server")
    if timings.is_too_slow(seconds, job.content.digest):
        raise Unisolated(f"it does not fit in {seconds:g} s (commit_seconds)")


def _is_real_failure(
    repo: Repository, job: Job, copy: ScratchCopy, run: Run, deadline: float
) -> bool:
    """Tells whether a failure is the commit's own, and not for want of something in the copy.

    It is if the checkout fails in the same way, or if the copy does as the checkout does once it
    has the rest of the working tree.
    """
    suite = job.suite(repo)
    job.say("the staged files fail on their own; trying them with the rest of the working tree")
    on_disk = working_content(repo, job.staged, job.config)
    in_checkout = _result_in_checkout(job, suite, on_disk, deadline)
    if in_checkout == result_of(run):
        return True
    copy.add_working_files(difference.path for difference in on_disk.differences)
    return in_checkout is not None and in_checkout == _result(copy.moved(suite), deadline)


def _result_in_checkout(
    job: Job, suite: Suite, on_disk: WorkingContent, deadline: float
) -> str | None:
    known = job.proofs.find(on_disk.digest)
    return known.result if known else _result(suite, deadline)


def _result(suite: Suite, deadline: float) -> str | None:
    run = run_suite(suite, deadline - time.monotonic(), len)
    return run and result_of(run)
