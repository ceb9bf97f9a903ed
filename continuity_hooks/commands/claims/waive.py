"""`continuity waive`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.commands import editing
from continuity_hooks.core.change import DRIFT, LEAD
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.waiver_file import render_waivers

# The rules on who may do what. A fault in the files is mended, not waived.
_WAIVABLE = [
    name
    for name, rule in all_rules().items()
    if not rule.of_state and rule.group not in (DRIFT, "modes")
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "rule", metavar="RULE", choices=_WAIVABLE, help=f"one of: {', '.join(_WAIVABLE)}"
    )
    parser.add_argument("path", metavar="PATH", help="a path or a pattern")
    parser.add_argument(
        "--agent", metavar="NAME", required=True, help="who is excepted, until their claim ends"
    )
    parser.add_argument(
        "--reason", metavar="TEXT", required=True, help="shown with every commit that uses it"
    )
    editing.add_arguments(parser, None)


def run(options: Namespace) -> int:
    if not options.reason.strip():
        raise CannotCheck("--reason is empty")
    return editing.edit(lambda repo, start: _waive(repo, start, options), options)


def _waive(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    actor, project = proposal.change.actor, proposal.change.before
    if actor.role != LEAD:
        raise Refused(
            f"only a lead may waive a rule, and you are {actor.name or 'unidentified'}",
            "ask the lead",
        )
    path, recorded = store.waivers_path(project.layout), store.waivers(project)
    if recorded.problem:
        raise Refused(f"{path}: {recorded.problem}", "repair it by hand")
    claims = [claim for claim in claims_in(project) if claim.is_held_by(options.agent.strip())]
    if not claims:
        raise Refused(
            f"{options.agent} holds no claim here, and a waiver lasts as long as one",
            "see: continuity claims",
        )
    tasks, titles = (
        tuple(claim.address for claim in claims),
        tuple(claim.task.title for claim in claims),
    )
    subject = (options.rule, editing.pattern_from_root(repo, options.path), claims[0].owner)
    waiver = Waiver(
        *subject, options.reason.strip(), actor.name or repo.author_email(), tasks, titles
    )
    entries = [*(other for other in recorded.entries if other[:3] != subject), waiver]
    summary = f"{waiver.rule} on {waiver.path} for {waiver.agent}"
    proposal = proposal.with_files({path: render_waivers(entries)})._replace(
        subject=f"Waive {summary}"
    )
    return proposal.saying(
        f"waived {summary}, from when this is committed until {', '.join(tasks)} ends"
    )
