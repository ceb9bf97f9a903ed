"""`continuity audit`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.check.audit import audit
from continuity_hooks.core.model import has_error
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports import audit as report
from continuity_hooks.reports.meter import Meter


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "range",
        metavar="RANGE",
        nargs="?",
        default="HEAD",
        help="BASE..TIP, or all that a revision has",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo, Meter("commits") as meter:
        found = audit(repo, options.range, meter.update)
    if options.format == "text":
        report.show_text(found)
    else:
        report.show_as_json(found)
    return int(any(has_error(record.findings) for record in found.records))
