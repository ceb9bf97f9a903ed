"""`continuity fix`"""

import difflib
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from continuity_hooks.base.errors import Refused
from continuity_hooks.changes.working import working_change, working_state
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.model import ERROR, Project, Verdict, apply_edits
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import open_project
from continuity_hooks.engine.judge import is_off, judge_state
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.progress.flag_rules import leftover_files_block
from continuity_hooks.protocols.progress.operations import remove_leftover_blocks
from continuity_hooks.protocols.progress.rollup import drift_to_mend
from continuity_hooks.protocols.progress.spec_rules import unreadable_tracker
from continuity_hooks.protocols.progress.structure_rules import unreadable_progress_file
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledger_rules import lease_snapshot_drift, task_count_drift
from continuity_hooks.protocols.snapshot.ledgers import load_ledger, load_todos
from continuity_hooks.protocols.snapshot.pausing import with_leases, with_task_counts
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_findings
from continuity_hooks.stamping.writer import stage_bytes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="show the changes and write nothing")
    parser.add_argument(
        "--stage", action="store_true", help="also mend the staged files, from the staged boxes"
    )


def run(options: Namespace) -> int:
    with open_repository() as repo:
        mends = _mends(
            repo, options.stage
        )  # Before the lock, so that a refusal leaves not even its file.
        for mend in mends if options.diff else ():
            _show_diff(mend)
        if not mends:
            show("nothing to mend")
        elif not options.diff:
            mend_drift(repo, options.stage, tidy=True)
        return _show_what_is_left(repo, mends if options.diff else [])


class _Mend(NamedTuple):
    path: str
    staged: Entry | None  # None for the working file.
    old: bytes
    new: bytes
    report: list[str]

    @property
    def label(self) -> str:
        return " (staged)" if self.staged else ""


def mend_drift(repo: Repository, stage: bool, tidy: bool = False) -> None:
    """With `tidy`, leftover `files:` blocks and the team memory are mended too."""
    with repo.progress_lock(), repo.snapshot_lock():
        for mend in _mends(repo, stage, tidy):
            if mend.staged:
                stage_bytes(repo, mend.path, mend.staged.mode, mend.new)
            else:
                repo.write_working(mend.path, mend.new)
            for line in mend.report:
                show(line + mend.label)


def _mends(repo: Repository, stage: bool, tidy: bool = True) -> list[_Mend]:
    state = working_state(repo)
    has_team = tidy and state.project.tree.is_folder(state.project.layout[TEAM_FOLDER])
    change = working_change(repo) if has_team else None
    # A file that a sparse checkout leaves out can be mended in the index alone.
    mends = [
        mend for mend in _plan(state, tidy, change) if repo.read_working(mend.path) is not None
    ]
    if stage:
        tree = staged_tree(repo)
        plan = _plan(state._replace(project=open_project(tree, state.project.layout)), tidy, change)
        mends += [mend._replace(staged=tree.entry(mend.path)) for mend in plan]
    return mends


def _plan(state: State, tidy: bool, change: Change | None) -> Iterator[_Mend]:
    project = state.project
    for finding in (*unreadable_progress_file(state), *unreadable_tracker(state)):
        raise Refused(
            f"nothing was mended: {finding.path}:{finding.line}: {finding.message}", finding.help
        )
    drifts = drift_to_mend(project, state.config)
    is_tidying = tidy and not is_off("leftover-files-block", state.config)
    leftovers = list(leftover_files_block(state)) if is_tidying else []
    for path in dict.fromkeys(
        [*(drift.edit.path for drift in drifts), *(finding.path for finding in leftovers)]
    ):
        own, lines = (
            [d for d in drifts if d.edit.path == path],
            [f.line or 0 for f in leftovers if f.path == path],
        )
        edits = [
            *(drift.edit for drift in own),
            *(remove_leftover_blocks(project, path, lines) if lines else ()),
        ]
        report = [
            *map(str, own),
            *(f"{path}:{line}: removed a leftover `files:` block" for line in lines),
        ]
        old = project.tree.read(path) or b""
        yield _Mend(path, None, old, apply_edits(old, edits), report)
    yield from _plan_snapshot(state)
    if change:
        yield from _plan_team(state, change)


def _plan_team(state: State, change: Change) -> Iterator[_Mend]:
    """Only the files that the committer may write, or the mend could not be committed."""
    from continuity_hooks.protocols.team.mending import mends

    for rule, path, new in mends(state.project, change, time.strftime("%Y-%m-%d")):
        if not is_off(rule, state.config):
            yield _Mend(
                path, None, state.project.tree.read(path) or b"", new, [f"{path}: mended {rule}"]
            )


def _plan_snapshot(state: State) -> Iterator[_Mend]:
    project = state.project
    path, todos, ledger = (
        project.layout[STATE_FILE],
        project.load(load_todos),
        project.load(load_ledger),
    )
    checks = {"task-count-drift": task_count_drift, "lease-snapshot-drift": lease_snapshot_drift}
    wanted = (rule for rule in checks if not is_off(rule, state.config))
    drifted = {
        rule for rule in wanted if any(finding.path == path for finding in checks[rule](state))
    }
    old = new = project.tree.read(path) or b""
    if todos is not None and "task-count-drift" in drifted:
        new = with_task_counts(path, new, todos)
    if ledger and "lease-snapshot-drift" in drifted:
        new = with_leases(path, new, ledger, time.time())
    if new != old:
        yield _Mend(path, None, old, new, [f"{path}: mended {rule}" for rule in sorted(drifted)])


def _show_diff(mend: _Mend) -> None:
    old, new = (data.decode("utf-8-sig").splitlines() for data in (mend.old, mend.new))
    for line in difflib.unified_diff(
        old, new, f"a/{mend.path}{mend.label}", f"b/{mend.path}", lineterm=""
    ):
        show(line.expandtabs())


def _show_what_is_left(repo: Repository, mends: list[_Mend]) -> int:
    state = working_state(repo)
    mended = ProposedTree(
        state.project.tree, {mend.path: mend.new for mend in mends if not mend.staged}
    )
    findings = judge_state(state._replace(project=Project(mended, state.project.layout)))
    left = Verdict(tuple(finding for finding in findings if finding.severity == ERROR))
    show_findings(left)
    return int(left.failed)
