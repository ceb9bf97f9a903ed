"""`continuity pattern`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.commands.progress.recording import with_new_record
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import PATTERN
from continuity_hooks.protocols.progress.journal_rules import FIELDS, FIRST_CONFIDENCE
from continuity_hooks.protocols.progress.journal_writer import (
    apply_pattern,
    confidence_text,
    find_record,
)


def configure(parser: ArgumentParser) -> None:
    actions = editing.Actions(parser)
    add = actions.add(
        "add",
        "record what to repeat or avoid",
        _add,
        "TITLE",
        context="when it applies",
        pattern="",
        source="",
    )
    add.add_argument("--type", required=True, choices=("best-practice", "anti-pattern"))
    actions.add("apply", "count one more use, which raises its confidence", _apply, "ID")


run = editing.run_action


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    values = (
        options.type,
        confidence_text(FIRST_CONFIDENCE, 1),
        options.context,
        options.pattern,
        options.source,
    )
    fields = dict(zip(FIELDS[PATTERN], values, strict=True))
    return with_new_record(repo, proposal, PATTERN, options.title, fields)


def _apply(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    record = find_record(project, PATTERN, options.id)
    files, confidence = apply_pattern(project, record)
    proposal = proposal.with_files(files).with_subject(f"Apply {record.id}")
    return proposal.saying(f"{record.id}: {confidence}")
