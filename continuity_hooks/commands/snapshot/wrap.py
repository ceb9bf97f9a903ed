"""`continuity wrap`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.commands import editing
from continuity_hooks.commands.snapshot import pause
from continuity_hooks.commands.snapshot.verify import verify
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.formats.writing import inline
from continuity_hooks.git import activity
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.progress.journal import log_paths
from continuity_hooks.protocols.snapshot import wrapping
from continuity_hooks.protocols.snapshot.ledgers import CHANGELOG, beside_state
from continuity_hooks.protocols.snapshot.model import load_snapshot


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--summary", metavar="TEXT", required=True, type=editing.words, help="for the changelog"
    )
    editing.add_list(parser, "--note", "for the memory")
    pause.configure(parser)


def run(options: Namespace) -> int:
    with open_repository() as repo:  # Outside the lock, since a suite may take minutes.
        if verify(repo, sys.stdout):
            raise Refused("the verification did not pass, so nothing was changed")
    return editing.edit(lambda repo, start: _wrap(repo, start, options), options)


def _wrap(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project, today = proposal.change.before, editing.today()
    logs = [project.tree.read(path) or b"" for path in log_paths(project)[-5:]]
    messages = activity.messages_since_last_entry(repo, beside_state(project, CHANGELOG))
    rulings = wrapping.new_rulings(
        project, [*logs, messages, *(inline(text).encode() for text in options.context)]
    )
    tasks, finished = wrapping.with_finished_tasks_moved(project)
    archive = wrapping.archived(project, today)
    # The memory goes first: once the changelog has a ruling, a second run no longer sees it as new.
    proposal = proposal.with_files(
        {
            **wrapping.with_memory_notes(
                project, [*(options.note or [options.summary]), *rulings], today
            ),
            **wrapping.with_changelog_entry(project, options.summary, rulings, today),
            **tasks,
            **archive,
        }
    )
    proposal = pause.with_pause(
        repo, proposal.saying(f"Sprint summary, {today}: {options.summary}", *rulings), options
    )
    front = proposal.change.after.load(load_snapshot)
    done, total, blocked = (front.text(key, "tasks") for key in ("done", "total", "blocked"))
    proposal = proposal.saying(f"tasks: {done} of {total} done, {blocked} blocked")
    if finished:
        proposal = proposal.saying(f"moved to Done: {some(finished)}")
    return proposal._replace(subject="Wrap the sprint")
