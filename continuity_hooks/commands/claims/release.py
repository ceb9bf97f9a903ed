"""`continuity release`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.claim.release import release
from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.commands import edits


def configure(parser: ArgumentParser) -> None:
    edits.add_arguments(parser, None)
    parser.add_argument(
        "address", metavar="TASK", nargs="?", default="", help="such as 2.3.1, or 2.3.BE"
    )
    parser.add_argument(
        "--branch", metavar="NAME", default="", help="in place of TASK: the claims of this branch"
    )


def run(options: Namespace) -> int:
    return edits.carry_out(lambda repo: release(repo, request_in(options)))


def request_in(options: Namespace) -> Request:
    return Request(options.address, branch=options.branch, commit=options.commit)
