"""What `blocker`, `pattern` and `decision` have in common."""

from collections.abc import Mapping

from continuity_hooks.commands import editing
from continuity_hooks.editing.history_queries import next_record_id
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal_writer import add_record


def with_new_record(
    repo: Repository, proposal: Proposal, kind: str, title: str, fields: Mapping[str, str]
) -> Proposal:
    project = proposal.change.before
    record_id = next_record_id(repo, project, kind)
    files = add_record(project, kind, record_id, title, fields, editing.today())
    return proposal.with_files(files).with_subject(f"Record {record_id}").saying(record_id)
