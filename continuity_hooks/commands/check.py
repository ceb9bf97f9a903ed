"""`continuity check`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.repository import open_repository
from continuity_hooks.judging.scopes import judge
from continuity_hooks.reports import verdict as report


def configure(parser: ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--all", action="store_true", help="judge the files on disk, old faults included")
    mode.add_argument("--range", metavar="BASE..TIP", help="judge these commits one by one")
    parser.add_argument("--branch", metavar="NAME", help="the branch that the range was made on")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    if options.branch is not None and options.range is None:
        raise CannotCheck("--branch needs --range")
    with open_repository(allow_bare=options.range is not None) as repo:
        verdict = judge(repo, options.all, options.range, options.branch)
        repo.cache.save()
    if options.format == "text":
        report.show_text(verdict)
    else:
        report.show_as_json(verdict)
        if options.range:
            report.show_scope(verdict)
    return int(verdict.failed)
