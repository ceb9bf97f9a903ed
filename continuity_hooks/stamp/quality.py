"""Runs the quality commands, and stages their result beside the stamp."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

from continuity_hooks.base import posix
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.storage import starts_again
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.check.staged import judge_staged
from continuity_hooks.context.content import why_partial
from continuity_hooks.context.identity import session_id
from continuity_hooks.context.proofs import Proofs, quality_proofs
from continuity_hooks.context.staged import Staged, read_staged
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Verdict
from continuity_hooks.engine.config import open_project
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.formats.text import newline_of, with_lf
from continuity_hooks.git import index
from continuity_hooks.git.objects import LINK, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_path_commit
from continuity_hooks.protocols.quality import QUALITY_COMMANDS, QUALITY_FILE
from continuity_hooks.protocols.quality.model import (
    ACCEPTED,
    CONTENT,
    Values,
    has_numbers_of,
    parse_quality,
    with_measurement,
    with_values_of,
)
from continuity_hooks.protocols.quality.tool_reports import (
    Unusable,
    combine,
    read_report,
    require_no_lost_tests,
)
from continuity_hooks.stamp.attempt import (
    MEASUREMENT,
    Attempt,
    is_empty_commit,
    record_attempt,
    refuse_empty_commit,
    refuse_late_staging,
    unfinished_attempt,
)
from continuity_hooks.stamp.baseline import (
    Runner,
    content_to_run_on,
    is_on_a_parallel_branch,
    now,
    subject_of,
)
from continuity_hooks.stamp.content_watch import Watch
from continuity_hooks.stamp.suite import Tail, last_line
from continuity_hooks.stamp.verification import Job

REPORT_VARIABLE = "CONTINUITY_REPORT"
MAX_REPORT_BYTES = 128 * 2**20


class Unmeasured(Refused):
    """The error for a run of the quality commands whose values may not be used."""


def measure(repo: Repository, job: Job, seconds: float | None, earlier: Values) -> dict[str, Any]:
    """Runs the quality commands, and stores and returns their values with the content's digest.

    `earlier` is the last measurement, which says how many tests there should be.
    """
    watch = Watch(repo, job.config, job.staged, job.content)
    started = time.monotonic()
    reports = []
    for domain, command in job.config[QUALITY_COMMANDS]:
        left = None if seconds is None else started + seconds - time.monotonic()
        report = _run(repo, job, domain, command, left)
        if report is None:
            job.proofs.record_duration(time.monotonic() - started, job.content.digest)
            raise Unmeasured(
                f"{domain} was stopped after {seconds:g} s (commit_seconds); "
                "run: continuity quality measure"
            )
        reports.append(report)
    job.proofs.record_duration(time.monotonic() - started, job.content.digest)
    doubt = watch.disturbance(job.proofs).doubt
    if doubt:
        raise Unmeasured(doubt)
    try:
        require_no_lost_tests(reports, earlier)
        values = combine(reports)
    except Unusable as error:
        raise Unmeasured(str(error)) from None
    job.proofs.store_measurement(job.content.digest, values)
    return {**values, CONTENT: job.content.digest}


def known_measurement(proofs: Proofs, digest: str) -> Values | None:
    """Returns what `measure` gave for this content in this clone, or None."""
    values = proofs.find_measurement(digest)
    return values and {**values, CONTENT: digest}


def _run(
    repo: Repository, job: Job, domain: str, command: str, seconds: float | None
) -> Values | None:
    """Runs one quality command and returns its report's values, or None if time ran out.

    The report's file is new in every run, so an old one is never read.
    """
    errors = Tail()
    with tempfile.TemporaryDirectory(prefix="continuity-") as folder:
        report = os.path.join(folder, "report")
        output = os.path.join(folder, "output")
        environment = {**job.environment, REPORT_VARIABLE: report}
        script = f"exec >{quote(output)}\n{command}"
        on_wait = partial(job.say_waiting, command, seconds)
        status = posix.run_shell(script, repo.root, environment, seconds, errors.add, on_wait)
        if status is None:
            return None
        uses_report_file = REPORT_VARIABLE in command or os.path.exists(report)
        data = _read(report if uses_report_file else output)
        try:
            return read_report(domain, data, status)
        except Unusable as error:
            said = last_line(errors.data)
            if not said and status > 1:
                said = last_line(_read(output))
            detail = f": {shorten(said, 200)}" if said else ""
            raise Unmeasured(f"{domain} (`{shorten(command)}`) {error}{detail}") from None


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    if os.path.getsize(path) > MAX_REPORT_BYTES:
        raise Unmeasured(f"a command's report is larger than {MAX_REPORT_BYTES // 2**20} MB")
    with open(path, "rb") as file:
        return file.read()


def measure_and_stamp(
    repo: Repository,
    staged: Staged,
    runner: Runner,
    obstacle: Callable[[str], str],
    stamp: Callable[[Staged], Verdict],
) -> Verdict:
    """Measures the commit, stamps it, and stages the measurement if both have passed.

    `stamp` judges the baseline, and stamps the commit if it passes.
    """
    path = staged.change.after.layout[QUALITY_FILE]
    hindrance = obstacle(path)
    if not hindrance:
        staged = _without_leftover(repo, staged)
    entry = staged.tree.file_entry(path)
    measured = _measured_file(repo, staged, runner)
    if entry is None or measured is None:
        return stamp(staged)

    result = Entry(entry.mode, index.store_blob(repo, measured))
    of_quality = _judge(staged, result)
    if of_quality.failed:
        return of_quality
    of_baseline = stamp(staged)
    verdict = Verdict((*of_baseline.findings, *of_quality.findings))
    if of_baseline.failed or is_on_a_parallel_branch(staged.change):
        return verdict
    if hindrance:
        runner.say(f"the measurement is not staged: {hindrance}")
        return verdict
    attempt = Attempt(
        repo.head or "", path, entry.oid, result.oid, is_native=not runner.is_framework
    )
    _stage(repo, attempt, entry.mode, runner)
    return verdict


def _measured_file(repo: Repository, staged: Staged, runner: Runner) -> bytes | None:
    """Returns the staged quality file with this content's values, or None if none are new."""
    path = staged.change.after.layout[QUALITY_FILE]
    entry = staged.tree.file_entry(path)
    data = staged.tree.read(path)
    if is_empty_commit(repo, staged.tree):
        return None
    if entry is None or data is None or entry.mode == LINK or parse_quality(data).problem:
        why = "is not in the commit" if data is None else "is unreadable, or a link"
        runner.say(f"not measured: {path} {why}; run: continuity quality measure")
        return None
    if _only_records_values(repo, staged.change, path):
        return None
    values = _measurement(repo, staged, runner, parse_quality(data).values)
    if isinstance(values, str):
        runner.say(f"not measured: {values}")
        return None
    session = session_id(staged.change.actor) or "none"
    if has_numbers_of(parse_quality(data).values, values):
        return None  # So most commits have no diff in the file.
    return with_measurement(data, values, now(), session)


def _only_records_values(repo: Repository, change: Change, path: str) -> bool:
    """Tells whether the commit changes the quality file and nothing but bookkeeping.

    Its values may be of code that the next commit brings, as after `quality accept --commit`.
    """
    if path not in change.paths or repo.merge_heads:
        return False
    return all(change.is_bookkeeping(changed) for changed in change.paths)


def _measurement(repo: Repository, staged: Staged, runner: Runner, earlier: Values) -> Values | str:
    """Returns the staged content's values, stored or newly measured, or why there are none."""
    subject = subject_of(repo, staged, Frontmatter())
    if not subject.config[QUALITY_COMMANDS]:
        return "the config has no [quality.commands]"
    proofs = quality_proofs(repo, subject.config)
    if known := known_measurement(proofs, subject.digest):
        return known
    content = content_to_run_on(repo, proofs, subject, runner, "continuity quality measure")
    if isinstance(content, str):
        return content
    if content.differences:
        return why_partial(content)
    from continuity_hooks.stamp.verification import Job

    version = index.index_version(repo)
    job = Job(proofs, subject.config, staged.tree, content, runner.environment(), runner.say)
    try:
        values: Values | str = measure(repo, job, subject.config.commit_seconds, earlier)
    except Unmeasured as error:
        values = error.message
    refuse_late_staging(repo, staged.tree, version, "the commands")
    return values


def _judge(staged: Staged, entry: Entry) -> Verdict:
    layout = staged.change.after.layout
    path = layout[QUALITY_FILE]
    after = open_project(staged.tree.with_changes({path: entry}), layout)
    measured = staged._replace(change=staged.change.with_diff(after=after, paths=(path,)))
    if staged.amended:
        measured = measured._replace(amended=staged.amended.with_diff(after=after, paths=(path,)))
    findings = judge_staged(measured).findings
    return Verdict(tuple(finding for finding in findings if finding.path == path))


def _stage(repo: Repository, attempt: Attempt, mode: str, runner: Runner) -> None:
    with repo.snapshot_lock():
        record_attempt(repo, attempt, is_path_commit(), MEASUREMENT)
        if not _carry_over(repo, attempt.path, attempt.original, attempt.stamped):
            runner.say(
                "the commit has the measurement; "
                f"the working {attempt.path} has edits to it, and is untouched"
            )
    index.stage_entry(repo, attempt.path, Entry(mode, attempt.stamped))


def _without_leftover(repo: Repository, staged: Staged) -> Staged:
    """Takes back what an aborted commit staged, which was measured on that commit's content."""
    attempt = unfinished_attempt(repo, staged.tree, MEASUREMENT)
    if attempt is None:
        return staged
    entry = staged.tree.file_entry(attempt.path)
    assert entry
    with repo.snapshot_lock():
        _carry_over(repo, attempt.path, attempt.stamped, attempt.original)
    index.stage_entry(repo, attempt.path, Entry(entry.mode, attempt.original))
    staged = read_staged(repo) or staged
    if is_empty_commit(repo, staged.tree):
        reason = f"{attempt.path} held only the measurement of an aborted commit"
        refuse_empty_commit(repo, reason)
    return staged


@starts_again
def _carry_over(repo: Repository, path: str, old_blob: str, new_blob: str) -> bool:
    """Makes the change from `old_blob` to `new_blob` in the working file too.

    Returns False if that would lose an edit there.
    """
    working = repo.read_working(path)
    old = repo.objects.read(old_blob)
    new = repo.objects.read(new_blob)
    if working is None:
        return True
    if os.path.islink(os.path.join(repo.root, path)):
        return False
    state = parse_quality(working)
    if state.problem:
        return False
    if with_lf(working) == with_lf(old):
        new = with_lf(new).replace(b"\n", newline_of(working))
        repo.write_working(path, new, replacing=working)
        return True
    if state.values.get(ACCEPTED) != parse_quality(old).values.get(ACCEPTED):
        return False
    repo.write_working(path, with_values_of(working, new), replacing=working)
    return True
