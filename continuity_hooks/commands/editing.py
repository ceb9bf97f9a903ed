"""What the verbs that edit the progress tree have in common on the command line."""

import os
from argparse import ArgumentParser
from collections.abc import Callable

from continuity_hooks import patterns
from continuity_hooks.dispatch.proposal import Rejected
from continuity_hooks.dispatch.transaction import Outcome
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_findings


def add_arguments(parser: ArgumentParser, item: str | None) -> None:
    if item:
        parser.add_argument("address", metavar=item, help="such as 2.3.1, or 2.3.BE where that tag is unique")
    parser.add_argument("--commit", action="store_true", help="commit the files that it changes, and no others")


def carry_out(work: Callable[[Repository], Outcome]) -> int:
    with open_repository() as repo:
        try:
            proposal, verdict, notes = work(repo)
        except Rejected as rejection:
            show_findings(rejection.verdict)
            raise
        repo.cache.save()
    for line in (*proposal.report, *notes):
        show(line)
    show_findings(
        verdict._replace(findings=tuple(f for f in verdict.findings if not any(f.message in n for n in notes)))
    )
    return 0


def pattern_from_root(repo: Repository, typed: str) -> str:
    """A path as it was typed, from the current folder."""
    path = os.path.relpath(os.path.join(os.path.realpath(os.getcwd()), typed), os.path.realpath(repo.root))
    pattern = patterns.normalise(path + "/" * typed.endswith("/")) if typed.strip() else None
    if pattern is None or not pattern.isprintable():
        raise CannotCheck(f"{typed!r} is not a path inside the repository that a claim can hold")
    return pattern
