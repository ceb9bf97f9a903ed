"""`continuity blocker`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.commands.progress.recording import with_new_record
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.addresses import find_slice
from continuity_hooks.protocols.progress.journal import BLOCKER
from continuity_hooks.protocols.progress.journal_writer import find_record, resolve_blocker
from continuity_hooks.protocols.progress.session_writer import name_of


def configure(parser: ArgumentParser) -> None:
    actions = editing.Actions(parser)
    actions.add(
        "add",
        "record what stops a slice",
        _add,
        "TITLE",
        slice="its address, such as 2.4",
        impact="",
        needs="",
    )
    actions.add(
        "resolve",
        "move a blocker to the resolved ones",
        _resolve,
        "ID",
        resolution="how it was settled",
    )


run = editing.run_action


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    fields = {
        "Slice": name_of(find_slice(proposal.change.before, options.slice)),
        "Impact": options.impact,
        "Needs": options.needs,
    }
    return with_new_record(repo, proposal, BLOCKER, options.title, fields)


def _resolve(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    record = find_record(project, BLOCKER, options.id)
    if record.is_resolved:
        return proposal.saying(f"{record.id} is resolved already")
    files = resolve_blocker(project, record, options.resolution, editing.today())
    proposal = proposal.with_files(files)
    return proposal.with_subject(f"Resolve {record.id}").saying(f"{record.id} is resolved")
