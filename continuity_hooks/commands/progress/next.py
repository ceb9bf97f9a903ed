"""`continuity next`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.changes.other_worktrees import all_live_claims
from continuity_hooks.changes.working import working_change
from continuity_hooks.claims.live import unreadable_claims
from continuity_hooks.core.branch_claims import unreadable
from continuity_hooks.editing.proposal import require_readable
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports import claims as report
from continuity_hooks.status.claim_status import dispatchable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        change = working_change(repo)
        require_readable(change.before)
        if problems := unreadable_claims(change):  # Any task may be the one that it holds.
            raise unreadable(problems[0])
        ready = dispatchable(change, all_live_claims(repo, change))
    if options.format == "json":
        report.show_next_as_json(ready)
    else:
        report.show_next(ready)
    return 0
