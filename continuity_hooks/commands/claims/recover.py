"""`continuity recover`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from continuity_hooks.actions.claim.recovery import hand_over, recover
from continuity_hooks.actions.claim.worktrees import folder_meant
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.commands import edits
from continuity_hooks.commands.claims import claim, release
from continuity_hooks.context.identity import checked_name
from continuity_hooks.git.repository import Repository


def configure(parser: ArgumentParser) -> None:
    release.configure(parser)
    parser.add_argument("--to", metavar="NAME", type=edits.words, help="hand the claim to them")
    parser.add_argument(
        "--worktree", metavar="DIR", type=edits.words, help="with --to: make it, with the work"
    )


def run(options: Namespace) -> int:
    if options.worktree and not options.to:
        raise CannotCheck("--worktree is for a successor", "add: --to NAME")
    if options.to and not options.address and not options.branch:
        raise CannotCheck("name the TASK to hand over", "see: continuity status")
    if options.to and options.branch:
        raise CannotCheck("--to hands over one TASK, and takes no --branch")
    edits.carry_out(partial(_recover, options=options))
    claim.set_up(options.worktree)
    return 0


def _recover(repo: Repository, options: Namespace) -> Outcome:
    if options.to:
        folder = folder_meant(repo, options.worktree) if options.worktree else None
        return hand_over(repo, options.address, checked_name(options.to, "--to"), folder)
    return recover(repo, release.request_in(options))
