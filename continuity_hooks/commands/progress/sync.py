"""`continuity sync`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.inbox import propose_fold, require_ticks_in_commit, with_stamp
from continuity_hooks.actions.proposal import (
    Proposal,
    require_lead_for_shared_files,
)
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import Failure
from continuity_hooks.commands import edits
from continuity_hooks.commands.quality.quality import values_if_possible, with_checked_values
from continuity_hooks.commands.snapshot.verify import verify
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.reports.terminal import note


def configure(parser: ArgumentParser) -> None:
    edits.add_arguments(parser, None)


def run(options: Namespace) -> int:
    return edits.carry_out(lambda repo: _sync(repo, options.commit))


def _sync(repo: Repository, commit: bool) -> Outcome:
    change = working_change(repo)
    advice = "your entries count as they are; the lead folds them in"
    require_lead_for_shared_files(change, "sync", advice)
    # Outside the lock, since these may take minutes.
    _verify(repo, change)
    values = values_if_possible(repo) if change.config[MEASURE_ON_COMMIT] else None

    def verb(start: Proposal) -> Proposal:
        proposal = propose_fold(repo, start)
        if commit:
            require_ticks_in_commit(repo, proposal)
        if values is not None:
            proposal = with_checked_values(repo, proposal, values, may_refuse=False)
        return with_stamp(repo, proposal, note)

    return run_verb(repo, verb, commit)


def _verify(repo: Repository, change: Change) -> None:
    """Runs the verification, if one is set. A failure stops nothing: the stamp records it."""
    if not command_of(change.before.load(load_snapshot)):
        return
    try:
        verify(repo, sys.stdout, is_asked_for=False)
    except Failure as failure:
        note(f"not verified: {failure.message}; {failure.help}".removesuffix("; "))
