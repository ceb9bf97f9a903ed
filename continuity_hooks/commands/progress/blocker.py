"""`continuity blocker`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.list_tasks import subject_of_record
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.commands.progress.records import (
    record_named,
    with_entries_of,
    with_follow_up,
    with_new_record,
)
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records.entries import RESOLUTION
from continuity_hooks.protocols.progress.records.model import BLOCKER
from continuity_hooks.protocols.progress.records.session_log import name_of
from continuity_hooks.protocols.progress.records.writer import Resolution, resolve_blockers
from continuity_hooks.tasks.outline import Outline


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    add = actions.add("add", "record what stops some work", _add, "TITLE", impact="", needs="")
    add.add_argument(
        "--task",
        "--slice",
        metavar="ITEM",
        type=edits.words,
        required=True,
        help="a list's task or story, or a slice such as 2.4",
    )
    actions.add(
        "resolve",
        "move a blocker to the resolved ones",
        _resolve,
        "ID",
        resolution="how it was settled",
    )


run = edits.run_action


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    item = subject_of_record(project, options.task)
    fields = {"Slice": name_of(item), "Impact": options.impact, "Needs": options.needs}
    # Only a slice's entry needs one, and making it reads the whole plan.
    is_entry = proposal.change.config.has_pull_requests and item.is_group
    anchor = project.load(Outline).anchor_of(item) if is_entry else None
    return with_new_record(repo, proposal, BLOCKER, options.title, fields, anchor)


def _resolve(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    record = record_named(proposal, BLOCKER, options.id)
    proposal = proposal.with_subject(f"Resolve {record.id}")
    if record.is_resolved:
        return with_entries_of(proposal, record).saying(f"{record.id} is resolved already")
    if proposal.change.config.has_pull_requests:
        proposal = with_follow_up(proposal, record, {RESOLUTION: options.resolution})
    else:
        resolution = Resolution(options.resolution, edits.today())
        files = resolve_blockers(proposal.change.before, {record: resolution})
        proposal = proposal.with_files(files)
    return proposal.saying(f"{record.id} is resolved")
