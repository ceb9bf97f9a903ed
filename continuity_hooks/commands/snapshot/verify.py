"""`continuity verify`"""

import sys
from argparse import Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import TextIO
from continuity_hooks.commands.snapshot.refresh import working_snapshot
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of
from continuity_hooks.reports.terminal import Echo, note, show
from continuity_hooks.stamp.baseline import HOW_TO_SET_COMMAND, litter_note
from continuity_hooks.stamp.failures import failure_lines
from continuity_hooks.stamp.verification import Job, run_verification


def run(options: Namespace) -> int:
    with open_repository() as repo:
        return verify(repo, sys.stdout)


def verify(repo: Repository, stream: TextIO, is_asked_for: bool = True) -> int:
    """Runs the verification command, and returns 0 if it proves a pass. Asking approves it."""
    subject = working_snapshot(repo)
    proofs = Proofs(repo, command_of(subject.front))
    if not proofs.command:
        path = subject.config.layout[STATE_FILE]
        raise CannotCheck(f"{path} sets no {COMMAND}", HOW_TO_SET_COMMAND)
    assert subject.on_disk
    if not is_asked_for:
        proofs.require_approval("continuity verify")
    proofs.approve()
    show(f"running: {proofs.command}", stream)
    environment = repo.environment_for_commands()
    job = Job(proofs, subject.config, subject.staged, subject.on_disk, environment)
    with Echo(stream) as echo:
        outcome = run_verification(repo, job, None, echo)
    if outcome.proof is None:
        note(f"not verified: {outcome.doubt}")
        return 1
    if outcome.litter:
        note(litter_note(outcome.litter))
    if outcome.proof.exit_status:
        show(f"failing, {outcome.proof.result}", stream)
        for line in failure_lines(repo, subject.config, outcome.proof):
            show(f"  {line}", stream)
        return 1
    show(f"verified, {outcome.proof.result}", stream)
    return 0
