"""`continuity fix`"""

import difflib
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache, partial

from continuity_hooks.actions.history import versions_elsewhere
from continuity_hooks.actions.own_edits import note_writes
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.storage import starts_again
from continuity_hooks.context.working_tree import working_change, working_state
from continuity_hooks.core.model import Verdict
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.protocol_parts import Mending
from continuity_hooks.engine.config import open_project
from continuity_hooks.engine.judge import judge_state
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.git import refs
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import Entry
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_findings
from continuity_hooks.stamp.writer import stage_bytes


class _Rewrite(NamedTuple):
    path: str
    old: bytes
    new: bytes
    report: list[str]
    staged: Entry | None = None  # None for the working file.

    @property
    def label(self) -> str:
        return " (staged)" if self.staged else ""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="show the changes and write nothing")
    parser.add_argument(
        "--stage", action="store_true", help="also mend the staged files, from the staged boxes"
    )


def run(options: Namespace) -> int:
    with open_repository() as repo:
        # Planned before the lock is taken, so that a refusal leaves not even the lock's file.
        rewrites = _plan(repo, options.stage, tidy=True)
        unwritten = []
        if not rewrites:
            show("nothing to mend")
        elif options.diff:
            unwritten = rewrites
            for rewrite in rewrites:
                _show_diff(rewrite)
        else:
            mend_drift(repo, options.stage, tidy=True)
        return _show_what_is_left(repo, unwritten)


@starts_again
def mend_drift(repo: Repository, stage: bool, tidy: bool = False) -> None:
    """Mends the derived values, and with `tidy` all else that the protocols can."""
    with repo.progress_lock(), repo.snapshot_lock():
        for rewrite in _plan(repo, stage, tidy):
            if rewrite.staged:
                stage_bytes(repo, rewrite.path, rewrite.staged.mode, rewrite.new)
            else:
                repo.write_working(rewrite.path, rewrite.new, replacing=rewrite.old)
                note_writes(repo, {rewrite.path: rewrite.old}, {rewrite.path: rewrite.new})
            for line in rewrite.report:
                show(line + rewrite.label)


def _plan(repo: Repository, stage: bool, tidy: bool) -> list[_Rewrite]:
    state = working_state(repo)
    mending = Mending(
        state=state,
        is_tidying=tidy,
        change=cache(lambda: working_change(repo)),
        versions=partial(versions_elsewhere, repo, state.project),
        integrated=partial(_integrated, repo, state.integration_branch),
        now=time.time(),
        today=time.strftime("%Y-%m-%d"),
    )
    if repo.merge_heads and repo.branch == state.integration_branch:
        mending = mending._replace(before_merge=state.project.with_tree(repo.tree(repo.head)))
    rewrites = []
    for rewrite in _rewrites(mending):
        # A file that a sparse checkout leaves out can be mended in the index alone.
        if repo.read_working(rewrite.path) is not None:
            rewrites.append(rewrite)
    if stage:
        tree = staged_tree(repo)
        staged_state = state._replace(project=open_project(tree, state.project.layout))
        for rewrite in _rewrites(mending._replace(state=staged_state)):
            rewrites.append(rewrite._replace(staged=tree.entry(rewrite.path)))
    return rewrites


def _integrated(repo: Repository, branch: str, path: str) -> bytes:
    tip = refs.branch_tip(repo, branch)
    return repo.tree(tip.commit if tip else None).read(path) or b""


def _rewrites(mending: Mending) -> Iterator[_Rewrite]:
    project = mending.state.project
    for protocol in PROTOCOLS:
        if not protocol.mends or not protocol.has_files(project):
            continue
        for mend in load(protocol.mends)(mending):
            old = project.tree.read(mend.path) or b""
            yield _Rewrite(mend.path, old, mend.data, mend.report)


def _show_diff(rewrite: _Rewrite) -> None:
    lines = difflib.unified_diff(
        rewrite.old.decode("utf-8-sig").splitlines(),
        rewrite.new.decode("utf-8-sig").splitlines(),
        fromfile=f"a/{rewrite.path}{rewrite.label}",
        tofile=f"b/{rewrite.path}",
        lineterm="",
    )
    for line in lines:
        show(line.expandtabs())


def _show_what_is_left(repo: Repository, unwritten: list[_Rewrite]) -> int:
    state = working_state(repo)
    files = {rewrite.path: rewrite.new for rewrite in unwritten if not rewrite.staged}
    mended = state.project.with_tree(ProposedTree(state.project.tree, files))
    findings = judge_state(state._replace(project=mended))
    left = Verdict(tuple(finding for finding in findings if finding.is_error))
    show_findings(left)
    return 1 if left.failed else 0
