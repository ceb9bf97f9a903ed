"""What `blocker`, `pattern` and `decision` have in common, in either flow."""

from collections.abc import Mapping

from continuity_hooks.actions.history import next_record_id
from continuity_hooks.actions.inbox import new_entry, with_entries
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.core.anchors import Anchor
from continuity_hooks.core.applied_entries import applied
from continuity_hooks.core.entries import entry_path, short_name_of, waiting_entries
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records import entries as record_entries
from continuity_hooks.protocols.progress.records.entries import ADDING, FOLLOWING, short_id_of
from continuity_hooks.protocols.progress.records.model import Record, records_of
from continuity_hooks.protocols.progress.records.writer import add_records, find_record, new_record


def with_new_record(
    repo: Repository,
    proposal: Proposal,
    kind: str,
    title: str,
    fields: Mapping[str, str],
    task: Anchor | None = None,
) -> Proposal:
    """Returns the proposal with a new record: in its file, or as an entry in the inbox.

    `task` is the slice that it is about, for an entry to follow through plan edits.
    """
    project = proposal.change.before
    today = edits.today()
    if proposal.change.config.has_pull_requests:
        taken = [short_name_of(record.short_id) for record in records_of(applied(project), kind)]
        fields = {record_entries.TITLE: title, **fields}
        entry = new_entry(proposal, ADDING[kind], today, fields, task, taken)
        record_id = short_id_of(kind, entry)
        proposal = with_entries(proposal, [entry])
    else:
        record_id = next_record_id(repo, project, kind)
        record = new_record(kind, record_id, title, fields, today)
        proposal = proposal.with_files(add_records(project, kind, [record]))
    return proposal.with_subject(f"Record {record_id}").saying(record_id)


def record_named(proposal: Proposal, kind: str, typed: str) -> Record:
    """Returns the record with a typed id, counting waiting entries in the pull-request flow."""
    project = proposal.change.before
    if proposal.change.config.has_pull_requests:
        project = applied(project)
    return find_record(project, kind, typed)


def with_follow_up(proposal: Proposal, record: Record, fields: Mapping[str, str]) -> Proposal:
    """Returns the proposal with an entry that resolves, applies or reviews a record."""
    fields = {record_entries.RECORD_ID: record.id, **fields}
    entry = new_entry(proposal, FOLLOWING[record.kind], edits.today(), fields)
    return with_entries(with_entries_of(proposal, record), [entry])


def with_entries_of(proposal: Proposal, record: Record) -> Proposal:
    """Returns the proposal with a record's waiting entries among the paths to commit."""
    paths = []
    for entry in proposal.change.before.load(waiting_entries):
        is_adding = entry.kind == ADDING[record.kind]
        adds_it = is_adding and short_id_of(record.kind, entry) == record.id
        if adds_it or entry.fields.get(record_entries.RECORD_ID) == record.id:
            paths.append(entry_path(entry.id))
    return proposal.touching(*paths)
