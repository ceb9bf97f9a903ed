"""`continuity claim`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from continuity_hooks.actions.claim import planner, worktrees
from continuity_hooks.actions.claim.writer import Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.patterns import split_at_commas
from continuity_hooks.commands import edits
from continuity_hooks.context.identity import checked_name
from continuity_hooks.core.tasks import ANY_BRANCH
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import Echo, note


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "address",
        metavar="TASK",
        nargs="?",
        default="",
        help="such as 2.3.1, or 2.3.BE; default: the task that you hold",
    )
    add_terms(parser)
    _add_paths(parser, "--drop", "what it no longer locks")


def _add_paths(parser: ArgumentParser, flag: str, purpose: str) -> None:
    parser.add_argument(flag, metavar="PATH", nargs="+", action="extend", default=[], help=purpose)


def add_terms(parser: ArgumentParser) -> None:
    """Adds the options of a claim, which `next --claim` takes too."""
    edits.add_arguments(parser, None)
    _add_paths(parser, "--files", "what it locks")
    parser.add_argument(
        "--agent",
        metavar="NAME",
        default="",
        help="the owner; default: you if a worker, else the tag",
    )
    parser.add_argument(
        "--branch",
        metavar="NAME",
        default="",
        help="the owner's branch; or its start, as in 'copilot/*'",
    )
    parser.add_argument(
        "--worktree", metavar="DIR", help="commit on the integration branch, and make this worktree"
    )
    parser.add_argument(
        "--push", action="store_true", help="take the claim on the remote's integration branch"
    )


def run(options: Namespace) -> int:
    edits.carry_out(lambda repo: take(repo, options.address, options, options.drop))
    set_up(options.worktree)
    return 0


def set_up(folder: str | None) -> None:
    """Runs the set-up command in a new worktree, if there is one.

    Call it after the claim and outside the lock, since it may take minutes.
    """
    if not folder:
        return
    with open_repository() as repo, Echo(sys.stderr) as echo:
        line = worktrees.set_up(repo, os.path.realpath(folder), echo)
    if line:
        note(line)


def take(
    repo: Repository, address: str, options: Namespace, dropped: Sequence[str] = ()
) -> Outcome:
    """Makes or changes a claim from the options, with a worktree if asked."""
    files = patterns_typed(repo, options.files)
    agent = checked_name(options.agent, "--agent")
    request = Request(address, files, agent, options.branch, patterns_typed(repo, dropped))
    if not (request.address or request.files or request.dropped or request.branch):
        raise CannotCheck("name a TASK, or files to add to your claim", "see: continuity next")
    if request.branch.endswith(ANY_BRANCH) and options.worktree is None:
        worktrees.require_branch_name(repo, f"{request.branch.removesuffix(ANY_BRANCH)}any")
    elif request.branch:
        worktrees.require_branch_name(repo, request.branch)
    if options.worktree == "":
        raise CannotCheck("--worktree needs a folder")
    folder = worktrees.folder_meant(repo, options.worktree) if options.worktree else None
    request = request._replace(folder=folder, commit=options.commit, push=options.push)
    return planner.claim(repo, request)


def patterns_typed(repo: Repository, arguments: Sequence[str]) -> tuple[str, ...]:
    """Returns typed paths as patterns from the project's root, in order and each once."""
    patterns = []
    for typed in arguments:
        patterns += [edits.pattern_from_root(repo, path) for path in _split(typed)]
    return tuple(dict.fromkeys(patterns))


def _split(typed: str) -> list[str]:
    """Splits `a.py,b.py` at its commas, unless a file has that very name."""
    if os.path.lexists(typed):
        return [typed]
    return split_at_commas(typed) or [typed]
