"""`continuity fix`"""

import difflib
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from typing import NamedTuple

from continuity_hooks import engine
from continuity_hooks.errors import Refused
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.judging.policy import project_of
from continuity_hooks.judging.working import working_state
from continuity_hooks.model import ERROR, OFF, State, Verdict, apply_edits
from continuity_hooks.protocols.progress.rollup import Drift, find_drift
from continuity_hooks.protocols.progress.structure_rules import unreadable_progress_file
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_findings
from continuity_hooks.rules import RULES
from continuity_hooks.stamping.writer import stage_bytes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="show the changes and write nothing")
    parser.add_argument("--stage", action="store_true", help="also mend the staged files, from the staged boxes")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        _mends(repo, options.stage)  # A refusal leaves nothing behind, not even the lock's file.
        with nullcontext() if options.diff else repo.progress_lock():
            mends = _mends(repo, options.stage)
            for mend in mends:
                if options.diff:
                    _show_diff(mend)
                else:
                    _write(repo, mend)
        if not mends:
            show("nothing to mend")
        return _show_what_is_left(repo)


class _Mend(NamedTuple):
    path: str
    staged: Entry | None  # None for the working file.
    old: bytes
    drifts: list[Drift]

    @property
    def new(self) -> bytes:
        return apply_edits(self.old, [drift.edit for drift in self.drifts])

    @property
    def label(self) -> str:
        return " (staged)" if self.staged else ""


def _mends(repo: Repository, stage: bool) -> list[_Mend]:
    state = working_state(repo)
    # A file that a sparse checkout leaves out can be mended in the index alone.
    plan = {path: drifts for path, drifts in _plan(state).items() if repo.read_working(path) is not None}
    mends = [_Mend(path, None, state.project.tree.read(path) or b"", drifts) for path, drifts in plan.items()]
    if stage:
        tree = staged_tree(repo)
        plan = _plan(state._replace(project=project_of(tree, state.project.layout)))
        mends += [_Mend(path, tree.entry(path), tree.read(path) or b"", drifts) for path, drifts in plan.items()]
    return mends


def _plan(state: State) -> dict[str, list[Drift]]:
    for finding in unreadable_progress_file(state):
        raise Refused(f"nothing was mended: {finding.path}:{finding.line}: {finding.message}", finding.help)
    plan: dict[str, list[Drift]] = {}
    for drift in state.project.load(find_drift):
        if engine.level_of(drift.rule, state.config) != OFF:
            plan.setdefault(drift.edit.path, []).append(drift)
    return plan


def _write(repo: Repository, mend: _Mend) -> None:
    if mend.staged:
        stage_bytes(repo, mend.path, mend.staged.mode, mend.new)
    else:
        repo.write_working(mend.path, mend.new)
    for drift in mend.drifts:
        show(f"{mend.path}:{drift.line}{mend.label}: {drift.subject}: {drift.found} -> {drift.expected}")


def _show_diff(mend: _Mend) -> None:
    old, new = (data.decode("utf-8-sig").splitlines() for data in (mend.old, mend.new))
    for line in difflib.unified_diff(old, new, f"a/{mend.path}{mend.label}", f"b/{mend.path}", lineterm=""):
        show(line.expandtabs())


def _show_what_is_left(repo: Repository) -> int:
    findings = engine.judge_state(working_state(repo))
    left = Verdict(tuple(f for f in findings if f.severity == ERROR and not RULES[f.rule].fixable))
    show_findings(left)
    return int(left.failed)
