"""`continuity waive`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from continuity_hooks.actions.claim import waive, worktrees
from continuity_hooks.actions.claim.writer import Exemption, Request
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.commands import edits
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    rules = waive.waivable_rules()
    parser.add_argument("rule", metavar="RULE", choices=rules, help=f"one of: {', '.join(rules)}")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a path or a pattern")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--agent", metavar="NAME", help="who is excepted, until their claim ends")
    who.add_argument(
        "--branch",
        metavar="NAME",
        help="or whoever is on this branch, while it lasts; with neither, the next commit here",
    )
    parser.add_argument(
        "--reason", metavar="TEXT", required=True, help="shown with every commit that uses it"
    )
    edits.add_arguments(parser, None)


def run(options: Namespace) -> int:
    if not options.reason.strip():
        raise CannotCheck("--reason is empty")
    if options.agent is not None or options.branch is not None:
        return edits.carry_out(partial(_waive, options=options))
    if options.commit:
        raise CannotCheck("a waiver for one commit writes no file", "leave out --commit")
    with open_repository() as repo:
        show(waive.waive_once(repo, _exemption(repo, options)))
    return 0


def _exemption(repo: Repository, options: Namespace) -> Exemption:
    paths = list(dict.fromkeys(edits.pattern_from_root(repo, path) for path in options.paths))
    return Exemption(options.rule, paths, options.reason.strip())


def _waive(repo: Repository, options: Namespace) -> Outcome:
    if options.branch is not None:
        worktrees.require_branch_name(repo, options.branch)
    request = Request(agent=options.agent or "", branch=options.branch or "", commit=options.commit)
    return waive.waive(repo, request, _exemption(repo, options))
