"""`continuity tidy`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.claim.branch_store import fetch_claims_if_possible
from continuity_hooks.actions.tidy import Tidying
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--diff", action="store_true", help="show what it would do, and do nothing")


def run(options: Namespace) -> int:
    with open_repository() as repo, repo.progress_lock():
        notes = fetch_claims_if_possible(repo)
        lines = Tidying(repo, is_dry_run=options.diff).run()
        show(next(lines, "nothing to tidy"))
        for line in lines:  # One by one, so that a later failure hides no way back.
            show(line)
    for line in notes:
        show(line)
    return 0
