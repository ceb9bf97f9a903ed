"""What `doctor` says of the test command: whether it runs, and what its runs leave unguarded."""

from collections.abc import Iterator

from continuity_hooks.adapters.runners.masked_failures import joins_loosely
from continuity_hooks.base.wording import count, shorten, some
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_run
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import ERROR, WARNING, Project
from continuity_hooks.core.runs import Run
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import (
    COMMAND,
    baseline_of,
    command_of,
    load_snapshot,
)
from continuity_hooks.setup.diagnosis import OK, UNPROVEN, Result
from continuity_hooks.stamp.baseline import HOW_TO_SET_COMMAND
from continuity_hooks.stamp.failures import logged_content
from continuity_hooks.stamp.suite import masking_of, why_no_pass

_VERIFICATION = "verification"
_TESTS = "tests"
_VERIFY = "continuity verify"
_WRITE_XML = "have the runner write JUnit XML into the folder $CONTINUITY_TEST_REPORTS"


def diagnose_suite(
    repo: Repository, project: Project, config: Config, granted: set[str]
) -> Iterator[Result]:
    """Yields the lines about the test command. The `granted` commands need no approval."""
    front = project.load(load_snapshot)
    proofs = Proofs(repo, command_of(front))
    shown = f"`{shorten(proofs.command)}`"
    if front.problem:
        problem = f"{project.layout[STATE_FILE]}:{front.problem_line}: {front.problem}"
        yield Result("snapshot", ERROR, problem, "repair it by hand")
        return
    if not proofs.command:
        yield Result(_VERIFICATION, WARNING, f"no {COMMAND} is set", HOW_TO_SET_COMMAND)
        return
    if proofs.command not in granted and not proofs.is_approved:
        problem = f"{shown} is not approved, so no commit runs it"
        yield Result(_VERIFICATION, WARNING, problem, _VERIFY)
    elif config.commit_seconds and proofs.is_too_slow(config.commit_seconds, ""):
        problem = f"{shown} does not fit in commit_seconds, so commits rarely run it"
        advice = f"raise verify.commit_seconds, or before you commit, run: {_VERIFY}"
        yield Result(_VERIFICATION, WARNING, problem, advice)
    else:
        yield Result(_VERIFICATION, OK, f"{shown} is approved")
    run = find_run(proofs, logged_content(repo)) or find_run(proofs, baseline_of(front).content)
    yield from _masking(proofs.command, run)
    if not config.record_tests:
        problem = "verify.record_tests is false, so a lost test shows only in the counts, if any"
        yield Result(_TESTS, UNPROVEN, problem)
    elif run:
        yield _names(proofs.command, run)


def _masking(command: str, run: Run | None) -> Iterator[Result]:
    shown = f"`{shorten(command)}`"
    problem, remedy = masking_of(command)
    if problem and not (run and run.runners):
        problem = f"in {shown}, {problem}, so it earns a pass only if a test runner reports"
        yield Result(_VERIFICATION, WARNING, problem, remedy)
    elif joins_loosely(command):
        problem = f"{shown} joins commands with `;`, so only the last one's failure counts"
        yield Result(_VERIFICATION, WARNING, problem, f"join them with `&&`: {HOW_TO_SET_COMMAND}")


def _names(command: str, run: Run) -> Result:
    if run.tests:
        named = f"{count(len(run.tests), 'test')} of {some(run.runners)}"
        return Result(_TESTS, OK, f"the last run named {named}")
    if doubt := why_no_pass(command, run):
        return Result(_TESTS, WARNING, f"the last run was no pass: {doubt}", _VERIFY)
    if run.runners and run.has_failed:
        return Result(_TESTS, UNPROVEN, "the last run failed before it named any test", _VERIFY)
    if run.counts:
        problem = "runs give counts and no names, so a test that is swapped for another goes unseen"
    else:
        problem = "runs give only an exit status, so a test that is deleted goes unseen"
    return Result(_TESTS, UNPROVEN, problem, _WRITE_XML)
