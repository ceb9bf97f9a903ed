"""`continuity resume`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports import resume as report
from continuity_hooks.stamp.freshness import FRESH
from continuity_hooks.status.summary import summarise


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verify", action="store_true", help="first run the command, unless the baseline is fresh"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    status = 0
    with open_repository() as repo:
        summary = summarise(repo)
        if options.verify and summary.baseline.status != FRESH and not summary.has_broken_config:
            from continuity_hooks.commands.snapshot.verify import verify

            # With no command to run, the summary says how to set one.
            status = verify(repo, sys.stderr) if summary.baseline.command else 2
            summary = summarise(repo)
    if options.format == "json":
        report.show_as_json(summary)
    else:
        report.show_text(summary)
    return 2 if summary.has_broken_config else status
