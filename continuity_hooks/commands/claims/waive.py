"""`continuity waive`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.commands import editing
from continuity_hooks.editing import waiving
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository


def configure(parser: ArgumentParser) -> None:
    rules = waiving.waivable_rules()
    parser.add_argument("rule", metavar="RULE", choices=rules, help=f"one of: {', '.join(rules)}")
    parser.add_argument("path", metavar="PATH", help="a path or a pattern")
    parser.add_argument(
        "--agent", metavar="NAME", required=True, help="who is excepted, until their claim ends"
    )
    parser.add_argument(
        "--reason", metavar="TEXT", required=True, help="shown with every commit that uses it"
    )
    editing.add_arguments(parser, None)


def run(options: Namespace) -> int:
    reason = options.reason.strip()
    if not reason:
        raise CannotCheck("--reason is empty")

    def verb(repo: Repository, start: Proposal) -> Proposal:
        claims = waiving.claims_to_waive_for(start.change, options.agent)
        path = editing.pattern_from_root(repo, options.path)
        return waiving.propose_waiver(repo, start, claims, options.rule, path, reason)

    return editing.edit(verb, options)
