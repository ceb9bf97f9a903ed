"""`continuity doctor`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.core.model import ERROR
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports.terminal import show, show_json
from continuity_hooks.setup.diagnosis import Result
from continuity_hooks.setup.doctor import diagnose


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        results = list(diagnose(repo))
    if options.format == "json":
        show_json({"checks": [result._asdict() for result in results]})
    else:
        for result in results:
            _show_result(result)
    return int(any(result.status == ERROR for result in results))


def _show_result(result: Result) -> None:
    status = result.status
    show(f"{status:<9}{result.subject}: {result.message}", mark=(status, status))
    if result.help:
        show(f"{'':<9}help: {result.help}")
