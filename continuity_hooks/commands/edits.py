"""What the verbs that edit the protocols' files have in common on the command line."""

import os
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from continuity_hooks.actions.proposal import Proposal, Rejected
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base import patterns
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.spelling import as_git_spells
from continuity_hooks.reports.terminal import show
from continuity_hooks.reports.verdict import show_findings

Action = Callable[[Repository, Proposal, Namespace], Proposal]


def add_arguments(parser: ArgumentParser, item: str | None) -> None:
    """Adds `--commit`, and an address that the help calls `item`, if that is given."""
    if item:
        parser.add_argument(
            "address", metavar=item, help="such as 2.3.1, or 2.3.BE where that tag is unique"
        )
    parser.add_argument(
        "--commit", action="store_true", help="commit the files that it changes, and no others"
    )


def add_list(parser: ArgumentParser, flag: str, purpose: str) -> None:
    """Adds a flag that takes text and may be repeated."""
    parser.add_argument(
        flag, metavar="TEXT", action="append", type=words, default=[], help=f"{purpose}; repeatable"
    )


def carry_out(work: Callable[[Repository], Outcome]) -> int:
    """Runs `work` in the repository, and prints its report and findings."""
    with open_repository() as repo:
        try:
            proposal, verdict, notes = work(repo)
        except Rejected as rejection:
            show_findings(rejection.verdict)
            raise
        # Report at once: a verb that dies between its work and its report is run a second time.
        for line in (*proposal.report, *notes):
            show(line)
        show_findings(verdict)
        repo.cache.save()
    return 0


def edit(verb: Callable[[Repository, Proposal], Proposal], options: Namespace) -> int:
    """Runs a verb on the working files, commits if `--commit` is given, and prints the result."""

    def work(repo: Repository) -> Outcome:
        return run_verb(repo, lambda start: verb(repo, start), options.commit)

    return carry_out(work)


class Actions:
    """The subcommands of a command, such as `add` in `blocker add`."""

    def __init__(self, parser: ArgumentParser) -> None:
        self.parsers = parser.add_subparsers(metavar="ACTION", required=True)

    def add(
        self, name: str, purpose: str, verb: Action, /, *positional: str, **flags: str
    ) -> ArgumentParser:
        """Adds a subcommand that takes `--commit`, and whose arguments are required text.

        Each keyword is a flag, and its value is that flag's help.
        """
        parser = self.add_plain(name, purpose, verb, *positional)
        for flag, hint in flags.items():
            parser.add_argument(f"--{flag}", metavar="TEXT", type=words, required=True, help=hint)
        add_arguments(parser, None)
        return parser

    def add_plain(
        self, name: str, purpose: str, verb: Callable[..., object], *positional: str
    ) -> ArgumentParser:
        """Adds a subcommand that has only positional arguments."""
        description = f"{purpose[0].upper()}{purpose[1:]}."
        parser = self.parsers.add_parser(
            name, help=purpose, description=description, allow_abbrev=False
        )
        for metavar in positional:
            parser.add_argument(metavar.lower(), metavar=metavar, type=words)
        parser.set_defaults(verb=verb)
        return parser


def run_action(options: Namespace) -> int:
    """Runs the subcommand that was chosen, as an edit."""
    return edit(lambda repo, start: options.verb(repo, start, options), options)


def words(text: str) -> str:
    """Returns an argument stripped, or raises argparse's error if it is blank."""
    if not any(char.isprintable() and not char.isspace() for char in text):
        raise ArgumentTypeError("it is empty")
    return text.strip()


def positive(text: str) -> int:
    """Returns an argument as a whole number above 0, or raises argparse's error."""
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise ArgumentTypeError("it is not a whole number above 0")
    return int(text)


def today() -> str:
    return time.strftime("%Y-%m-%d")


def pattern_from_root(repo: Repository, typed: str) -> str:
    """Returns a path that was typed in the current folder as a pattern from the root.

    It may go through links, and comes out as git spells it.
    """
    path = _from_root(repo, os.path.join(os.getcwd(), typed))
    if typed.endswith("/"):
        path += "/"
    pattern = patterns.normalise(path) if typed.strip() else None
    if pattern is None or not pattern.isprintable():
        raise CannotCheck(f"{typed!r} {patterns.fault(path)}")
    return as_git_spells(repo, pattern, [repo.tree(repo.head), DiskTree(repo)])


def _from_root(repo: Repository, absolute: str) -> str:
    """Returns the way from the root to a path. It starts with `..` if the path is outside.

    A link in the project stands for itself if it comes last, since git tracks it as a file.
    """
    folder, name = os.path.split(absolute)
    but_last = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    for place in map(Path, (but_last, os.path.realpath(absolute), os.path.normpath(absolute))):
        for start in (*place.parents, place):
            with suppress(OSError):
                if start.samefile(repo.root):
                    return str(place.relative_to(start))
    return ".."
