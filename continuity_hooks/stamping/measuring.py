"""Runs the quality commands, and keeps their result only if it speaks for the content."""

import os
import tempfile
import time

from continuity_hooks.base import posix
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS
from continuity_hooks.protocols.quality.model import Values
from continuity_hooks.protocols.quality.tool_reports import (
    Unusable,
    combine,
    read_report,
    require_no_lost_tests,
)
from continuity_hooks.stamping.verification import Job, Tail, last_line
from continuity_hooks.stamping.watching import Watch

REPORT_VARIABLE = "CONTINUITY_REPORT"
MAX_REPORT_BYTES = 128 * 2**20


class Unmeasured(Refused):
    """No value of this run may be used."""


def measure(repo: Repository, job: Job, seconds: float | None, earlier: Values) -> dict[str, Any]:
    """`earlier` is the last measurement, which says how many tests there should be."""
    watch = Watch(repo, job.config, job.staged, job.content)
    started = time.monotonic()
    reports = []
    for domain, command in job.config[QUALITY_COMMANDS]:
        left = None if seconds is None else started + seconds - time.monotonic()
        report = _run(repo, job, domain, command, left)
        if report is None:
            job.proofs.record_duration(time.monotonic() - started)
            raise Unmeasured(
                f"{domain} was stopped after {seconds:g} s (commit_seconds); "
                "run: continuity quality measure"
            )
        reports.append(report)
    job.proofs.record_duration(time.monotonic() - started)
    doubt = watch.disturbance(job.proofs).doubt
    if doubt:
        raise Unmeasured(doubt)
    try:
        require_no_lost_tests(reports, earlier)
        values = combine(reports)
    except Unusable as error:
        raise Unmeasured(str(error)) from None
    job.proofs.store_measurement(job.content.digest, values)
    return values


def _run(
    repo: Repository, job: Job, domain: str, command: str, seconds: float | None
) -> Values | None:
    """None if time ran out. The report's file is new in every run, so an old one is never read."""
    errors = Tail()
    with tempfile.TemporaryDirectory(prefix="continuity-") as folder:
        report = os.path.join(folder, "report")
        output = os.path.join(folder, "output")
        environment = {**job.environment, REPORT_VARIABLE: report}
        script = f"exec >{quote(output)}\n{command}"
        status = posix.run_shell(script, repo.root, environment, seconds, errors.add)
        if status is None:
            return None
        uses_report_file = REPORT_VARIABLE in command or os.path.exists(report)
        data = _read(report if uses_report_file else output)
        try:
            return read_report(domain, data, status)
        except Unusable as error:
            said = errors.last_line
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
