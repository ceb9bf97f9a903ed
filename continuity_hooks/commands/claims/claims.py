"""`continuity claims`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import require_readable
from continuity_hooks.claims.live import require_readable_claims, unreadable_claims
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports import claims as report
from continuity_hooks.status.claim_status import standings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        change = working_change(repo)
        require_readable(change.before)
        found = standings(repo, change, all_live_claims(repo, change))
        stale_seconds = change.config.stale_seconds
    if options.format == "text":
        report.show_claims(found, stale_seconds, unreadable_claims(change))
    require_readable_claims(change)  # A program must not take the list for complete.
    if options.format == "json":
        report.show_claims_as_json(found, stale_seconds)
    return 0
