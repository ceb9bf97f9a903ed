"""`continuity pause`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from continuity_hooks.actions.proposal import Proposal, require_lead_for_requests
from continuity_hooks.actions.snapshot import observed, with_snapshot
from continuity_hooks.commands import edits
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import LAST_PHASE
from continuity_hooks.reports.terminal import note


def configure(parser: ArgumentParser) -> None:
    edits.add_list(parser, "--next", "replaces the next actions")
    edits.add_list(parser, "--context", "adds to the context")
    parser.add_argument("--goal", metavar="TEXT", default="", help="replaces the active sprint")
    parser.add_argument("--phase", metavar="N", type=_phase, default="", help="0 to 6")
    parser.add_argument("--wave", metavar="N", default="")
    parser.add_argument("--cycle", type=int, choices=range(4), help="of the review, out of 3")
    parser.add_argument("--convergence", choices=("fast", "standard", "deep"), default="")
    parser.add_argument(
        "--issues", metavar="TEXT", default="", help="what the review has outstanding"
    )
    edits.add_arguments(parser, None)


def _phase(text: str) -> str:
    """Returns a phase as it was typed. It may be a name, but not a number that no phase has."""
    is_a_number = text.strip().lstrip("-").isdecimal()
    if is_a_number and text.strip().lstrip("0") not in ("", *map(str, range(LAST_PHASE + 1))):
        raise ArgumentTypeError(f"the phases are 0 to {LAST_PHASE}")
    return text


def run(options: Namespace) -> int:
    def propose(repo: Repository, start: Proposal) -> Proposal:
        require_lead_for_requests(start.change, "pause")
        return with_pause(repo, start, options)._replace(subject="Pause the session")

    return edits.edit(propose, options)


def with_pause(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    """Returns the proposal with the snapshot rewritten from the options, and stamped."""
    cycle = "" if options.cycle is None else f"{options.cycle} of 3"
    pause = observed(repo, proposal.change)._replace(
        phase=options.phase,
        wave=options.wave,
        goal=options.goal,
        context=options.context,
        next_actions=options.next,
        review={
            "Cycle": cycle,
            "Convergence mode": options.convergence,
            "Outstanding issues": options.issues,
        },
    )
    return with_snapshot(repo, proposal, pause, note)
