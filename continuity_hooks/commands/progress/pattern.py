"""`continuity pattern`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.commands.progress.records import record_named, with_follow_up, with_new_record
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records.model import PATTERN
from continuity_hooks.protocols.progress.records.writer import (
    apply_patterns,
    confidence_after,
    confidence_text,
)


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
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


run = edits.run_action


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    fields = {
        "Type": options.type,
        "Context": options.context,
        "Pattern": options.pattern,
        "Source": options.source,
    }
    return with_new_record(repo, proposal, PATTERN, options.title, fields)


def _apply(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    record = record_named(proposal, PATTERN, options.id)
    new = confidence_after(project, record, 1)
    if proposal.change.config.has_pull_requests:
        proposal = with_follow_up(proposal, record, {})
    else:
        proposal = proposal.with_files(apply_patterns(project, {record: 1}))
    proposal = proposal.with_subject(f"Apply {record.id}")
    return proposal.saying(f"{record.id}: {confidence_text(new.millionths, new.uses)}")
