"""`continuity resume`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.context.proofs import quality_proofs
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS
from continuity_hooks.reports import resume as report
from continuity_hooks.stamp.freshness import FRESH
from continuity_hooks.status.summary import Summary, summarise


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verify", action="store_true", help="first run the tests and measure quality, where stale"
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
        if options.verify and _needs_measuring(repo, summary):
            status = _measure(repo) or status
            summary = summarise(repo)
    if options.format == "json":
        report.show_as_json(summary)
    else:
        report.show_text(summary)
    return 2 if summary.has_broken_config else status


def _needs_measuring(repo: Repository, summary: Summary) -> bool:
    section = summary.sections.get("quality")
    if section is None or section.fields["status"] == FRESH or summary.has_broken_config:
        return False
    return bool(working_state(repo).config[QUALITY_COMMANDS])


def _measure(repo: Repository) -> int:
    """Approves and runs the quality commands, and returns 1 if they gave no measurement."""
    from continuity_hooks.commands.quality.quality import values_if_possible

    quality_proofs(repo, working_state(repo).config).approve()
    return int(values_if_possible(repo) is None)
