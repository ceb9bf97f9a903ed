"""Says which tests a failing baseline has, which of them are new, and where the log is."""

import os

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.context.base_run import Content
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.lost_tests import RunAgainstBase, parents_of_commit
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.runs import find_run
from continuity_hooks.core.config import Config
from continuity_hooks.core.runs import Case, Run
from continuity_hooks.engine.config import open_project
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import Baseline

_MOST_SHOWN = 8


class Failure(NamedTuple):
    name: str  # Without parameters, which can hold secrets.
    is_new: bool | None  # None if there is no earlier run to go by.


def failures_of(repo: Repository, config: Config, baseline: Baseline) -> list[Failure] | None:
    """Returns a baseline's failures, new ones first. None if this clone lacks their names."""
    proofs = Proofs(repo, baseline.command)
    run = find_run(proofs, baseline.content)
    if run is None or run.tests is None:
        return None
    if not run.failures:
        return []
    new = new_failures(repo, config, run)
    failures: dict[str, bool | None] = {}
    for case in run.failures:
        is_new = None if new is None else case in new
        failures[case.label] = failures.get(case.label) or is_new
    return sorted(map(Failure._make, failures.items()), key=lambda failure: not failure.is_new)


def new_failures(repo: Repository, config: Config, run: Run) -> list[Case] | None:
    """Returns the failures of a run made here that the present committer answers for.

    Returns None if there is no telling, because the base may have had failures of its own.
    """
    change = empty_change(repo, open_project(repo.tree(repo.head), config.layout), config)
    content = Content(repo, staged_tree(repo, allow_conflicts=True))
    against = RunAgainstBase(repo, change, parents_of_commit(repo), content, run)
    counts = against.base.counts
    if against.is_estimate and (counts is None or counts.failed):
        return None
    return against.new_failures()


def failure_lines(repo: Repository, config: Config, baseline: Baseline) -> list[str]:
    """Returns the lines that follow the news that a baseline is failing."""
    failures = failures_of(repo, config, baseline) or []
    labels = {True: "new failure", False: "old failure", None: "failed"}
    lines = [f"{labels[is_new]}: {shorten(name, 200)}" for name, is_new in failures[:_MOST_SHOWN]]
    if len(failures) > _MOST_SHOWN:
        lines.append(f"and {len(failures) - _MOST_SHOWN} more: continuity resume --format json")
    if logged_content(repo) == baseline.content:
        return [*lines, f"the output is in {shown_log_path(repo)}"]
    return [*lines, "to see the output, run: continuity verify"]


def log_path(repo: Repository) -> str:
    """Returns where the output of this worktree's last run is kept."""
    return repo.own_path("last-run.log")


def shown_log_path(repo: Repository) -> str:
    """Returns the log's path from the project's root, or in full if it lies outside."""
    return os.path.abspath(log_path(repo)).removeprefix(f"{repo.root}/")


def note_log_of(repo: Repository, digest: str) -> None:
    """Records which content the log is about."""
    storage.write_record(_log_note_path(repo), {"version": 1, "content": digest})


def logged_content(repo: Repository) -> str:
    """Returns the digest of the content that this worktree's last run was on, or ""."""
    return str(storage.read_record(_log_note_path(repo)).get("content", ""))


def _log_note_path(repo: Repository) -> str:
    return repo.own_path("last-run.json")
