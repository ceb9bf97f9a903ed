"""Runs the test command on what is checked out, and holds each recorded pass to that run."""

from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_run
from continuity_hooks.core.change import Diff
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import RESULT, entry_path, waiting_ticks
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.runs import Run, is_a_pass, result_of
from continuity_hooks.engine.config import config_of, open_project, usable_config
from continuity_hooks.engine.judge import at_level_of, judge_change
from continuity_hooks.formats.frontmatter import NONE, Frontmatter
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import (
    baseline_of,
    command_of,
    counts_only,
    load_snapshot,
)
from continuity_hooks.stamp.freshness import digest_of, working_subject
from continuity_hooks.stamp.suite import Sink, why_no_pass
from continuity_hooks.stamp.verification import Job, keep_run, run_verification

RULE = "baseline-not-repeatable"


class Rerun(NamedTuple):
    """A run of the working tree."""

    run: Run
    result: str  # It starts with `exit 0` only for a pass.
    is_of_head: bool  # It speaks for HEAD's content, and is stored as its run.

    @property
    def has_passed(self) -> bool:
        return is_a_pass(self.result)


def run_again(repo: Repository, echo: Sink, is_a_job: bool) -> Rerun | None:
    """Runs the command, whatever is on record. Returns None if there is no command.

    In a job, the run is HEAD's even if the job's earlier steps have written into the checkout.
    """
    disk = DiskTree(repo)
    config = config_of(disk)
    front = open_project(disk).load(load_snapshot)
    proofs = Proofs(repo, command_of(front) or baseline_of(front).command)
    if proofs.command in ("", NONE):
        return None
    subject = working_subject(repo, config, front)
    assert subject.on_disk
    job = Job(proofs, config, subject.staged, subject.on_disk, repo.environment_for_commands())
    echo(f"running: {proofs.command}\n".encode(errors="replace"))
    run = run_verification(repo, job, None, echo).run
    assert run, "it has no time limit"
    head = content_digest(repo.tree(repo.head), config, repo.algorithm)
    if is_a_job:
        keep_run(repo, job._replace(content=subject.on_disk._replace(digest=head)), run)
    is_of_head = is_a_job or (subject.digest == head and find_run(proofs, head) == run)
    doubt = why_no_pass(proofs.command, run)
    return Rerun(run, f"no pass: {doubt}" if doubt else result_of(run), is_of_head)


def judge_claimed_pass(
    repo: Repository, base: str | None, tip: str | None, rerun: Rerun
) -> list[Finding]:
    """Returns a finding if `tip`, or the disk, records a pass that the run does not repeat."""
    if rerun.has_passed:
        return []
    tree = repo.tree(tip) if tip else DiskTree(repo)
    config = config_of(tree)
    policy = usable_config(repo.tree(base)) or config
    after = open_project(tree, config.layout)
    front = after.load(load_snapshot)
    if tip:
        digest = content_digest(repo.tree(tip), config, repo.algorithm)
    else:
        digest = working_subject(repo, config, front).digest
    earlier = open_project(repo.tree(base), config.layout).load(load_snapshot)
    if _claims_a_pass(repo, config, digest, front, earlier):
        change = anonymous_change(Diff(after, after), policy, rerun=rerun.result)
        findings = [finding for finding in judge_change(change) if finding.rule == RULE]
    else:
        findings = at_level_of(RULE, _passes_in_entries(after, digest, rerun.result), policy)
    if tip and tip != repo.head:
        advice = "this run was on the trial merge; merge the target branch, then: continuity verify"
        findings = [finding._replace(help=advice) for finding in findings]
    return findings


def _claims_a_pass(
    repo: Repository, config: Config, digest: str, front: Frontmatter, earlier: Frontmatter
) -> bool:
    """Tells whether the baseline claims a pass that is new, or that names this very content."""
    baseline = baseline_of(front)
    is_new = baseline != baseline_of(earlier)
    is_claimed = is_new or digest_of(repo, baseline, config) == digest
    return is_claimed and baseline.exit_status == 0


def _passes_in_entries(project: Project, digest: str, result: str) -> Iterator[Finding]:
    """Yields a finding for each `done` entry that records a pass of this content."""
    for tick in waiting_ticks(project):
        claimed = counts_only(tick.fields.get(RESULT, ""))
        if tick.fields.get("content") == digest and is_a_pass(claimed):
            now = shorten(result, 200)
            message = f"this `done` entry says `{shorten(claimed)}`, and a run now gives `{now}`"
            advice = "mend the code or the tests, then: continuity verify"
            yield Finding(entry_path(tick.id), None, message, advice)
