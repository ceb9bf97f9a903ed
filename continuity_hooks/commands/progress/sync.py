"""`continuity sync`"""

import sys
import time
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.inbox import propose_fold, require_ticks_in_commit, with_stamp
from continuity_hooks.actions.proposal import Proposal, require_lead_for_shared_files
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import Failure
from continuity_hooks.commands import edits
from continuity_hooks.commands.quality.quality import values_if_possible, with_checked_values
from continuity_hooks.commands.snapshot.verify import verify
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.upkeep import date_edits, overdue_status_edits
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
        proposal = _with_statuses(propose_fold(repo, start))
        if commit:
            require_ticks_in_commit(repo, proposal)
        if values is not None:
            proposal = with_checked_values(repo, proposal, values, may_refuse=False)
        return with_stamp(repo, proposal, note)

    return run_verb(repo, verb, commit)


def _with_statuses(proposal: Proposal) -> Proposal:
    """Returns the proposal with the statuses and the date that merged branches left alone."""
    change = proposal.change
    if not change.config.has_pull_requests and change.branch != change.integration_branch:
        return proposal
    proposal = proposal.with_edits(list(overdue_status_edits(change.after)))
    after = proposal.change.after
    progress = after.load(load_progress)
    if not any(sheet.path in proposal.files for sheet in progress.sheets):
        return proposal
    today = time.strftime("%Y-%m-%d")
    return proposal.with_edits(list(date_edits(after, progress.index_path, today)))


def _verify(repo: Repository, change: Change) -> None:
    """Runs the verification, if one is set. A failure stops nothing: the stamp records it."""
    if not command_of(change.before.load(load_snapshot)):
        return
    try:
        verify(repo, sys.stdout, is_asked_for=False)
    except Failure as failure:
        note(f"not verified: {failure.message}; {failure.help}".removesuffix("; "))
