"""`continuity note`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.inbox import new_entry, with_entries
from continuity_hooks.actions.list_tasks import subject_of_record
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.core.entries import NOTE_KIND, NOTE_TEXT
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.notes import add_notes
from continuity_hooks.protocols.task_lists.writer import ListEditor
from continuity_hooks.tasks.outline import Outline


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("item", metavar="ITEM", help="a list's task, or a slice such as 2.3")
    parser.add_argument("text", metavar="TEXT", type=edits.words)
    edits.add_arguments(parser, None)


def run(options: Namespace) -> int:
    def verb(repo: Repository, proposal: Proposal) -> Proposal:
        project = proposal.change.before
        item = subject_of_record(project, options.item).boxes[0]
        proposal = proposal.with_subject(f"Add a note to {item}")
        if not proposal.change.config.has_pull_requests:
            if item.stands_alone:
                return proposal.with_edits(
                    [ListEditor(project, item.path).note(item, options.text)]
                )
            return proposal.with_files(add_notes(project, [(item, options.text)]))
        fields = {NOTE_TEXT: options.text}
        anchor = project.load(Outline).anchor_of(item)
        entry = new_entry(proposal, NOTE_KIND, edits.today(), fields, anchor)
        return with_entries(proposal, [entry])

    return edits.edit(verb, options)
