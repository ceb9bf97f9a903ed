"""`continuity sync`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.inbox import propose_fold, require_ticks_in_commit, with_stamp
from continuity_hooks.actions.proposal import (
    Proposal,
    Rejected,
    checked,
    require_lead_for_shared_files,
)
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import Failure
from continuity_hooks.commands import edits
from continuity_hooks.commands.quality.quality import values_now, with_values
from continuity_hooks.commands.snapshot.verify import verify
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.quality.model import Values
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import show_findings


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
    values = _measure(repo, change)

    def verb(start: Proposal) -> Proposal:
        proposal = propose_fold(repo, start)
        if commit:
            require_ticks_in_commit(repo, proposal)
        if values is not None:
            proposal = _with_measurement(repo, proposal, values)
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


def _measure(repo: Repository, change: Change) -> Values | None:
    if not change.config[MEASURE_ON_COMMIT]:
        return None
    try:
        return values_now(repo, may_reuse=True)
    except Failure as failure:
        note(f"{failure.message}; {failure.help}".removesuffix("; "))
        return None


def _with_measurement(repo: Repository, proposal: Proposal, values: Values) -> Proposal:
    """Returns the proposal with the measurement added.

    A fall in quality is reported and left out, and does not hold the fold up.
    """
    start = Proposal(proposal.change).with_files({})
    try:
        measured, _verdict = checked(with_values(repo, start, values, ""))
    except Rejected as rejection:
        warnings = tuple(finding.as_warning() for finding in rejection.verdict.findings)
        show_findings(rejection.verdict._replace(findings=warnings))
        return proposal.saying("the measurement is not recorded")
    return proposal.with_files(measured.files).touching(*measured.paths)
