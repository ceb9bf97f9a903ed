"""`continuity doctor`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.core.model import ERROR
from continuity_hooks.git.repository import open_repository
from continuity_hooks.installing.diagnosis import diagnose
from continuity_hooks.reports.terminal import show, show_json


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        results = list(diagnose(repo))
    if options.format == "json":
        show_json({"checks": [result._asdict() for result in results]})
    for subject, status, message, advice in results if options.format == "text" else ():
        show(f"{status:<9}{subject}: {message}", mark=(status, status))
        if advice:
            show(f"{'':<9}help: {advice}")
    return int(any(result.status == ERROR for result in results))
