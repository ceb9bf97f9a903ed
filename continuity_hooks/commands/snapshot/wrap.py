"""`continuity wrap`"""

import sys
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import Proposal, require_lead_for_requests
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.commands import edits
from continuity_hooks.commands.snapshot import pause
from continuity_hooks.commands.snapshot.verify import verify
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.model import Project
from continuity_hooks.formats.markdown_writer import inline
from continuity_hooks.git import activity
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.progress.records.model import log_paths
from continuity_hooks.protocols.snapshot import wrap
from continuity_hooks.protocols.snapshot.ledgers import CHANGELOG, beside_state
from continuity_hooks.protocols.snapshot.model import load_snapshot

_RECENT_LOGS = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--summary", metavar="TEXT", required=True, type=edits.words, help="for the changelog"
    )
    edits.add_list(parser, "--note", "for the memory")
    pause.configure(parser)


def run(options: Namespace) -> int:
    with open_repository() as repo:  # Outside the lock, since a suite may take minutes.
        require_lead_for_requests(working_change(repo), "wrap")
        if verify(repo, sys.stdout, is_asked_for=False):
            raise Refused("the verification did not pass, so nothing was changed")
    return edits.edit(lambda repo, start: _wrap(repo, start, options), options)


def _wrap(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    today = edits.today()
    rulings = wrap.new_rulings(project, _sprint_texts(repo, project, options.context))
    tasks, finished = wrap.with_finished_tasks_moved(project)
    archive = wrap.archived(project, today)
    notes = options.note or [options.summary]
    memory = wrap.with_memory_notes(project, [*notes, *rulings], today)
    changelog = wrap.with_changelog_entry(project, options.summary, rulings, today)
    # The memory goes first: once the changelog has a ruling, a second run no longer sees it as new.
    proposal = proposal.with_files({**memory, **changelog, **tasks, **archive})
    proposal = proposal.saying(f"Sprint summary, {today}: {options.summary}", *rulings)
    proposal = pause.with_pause(repo, proposal, options)
    proposal = proposal.saying(_task_totals(proposal.change.after))
    if finished:
        proposal = proposal.saying(f"moved to Done: {some(finished)}")
    return proposal._replace(subject="Wrap the sprint")


def _sprint_texts(repo: Repository, project: Project, context: list[str]) -> list[bytes]:
    """Returns the texts that may hold a ruling: logs, commit messages and `--context`."""
    texts = [project.tree.read(path) or b"" for path in log_paths(project)[-_RECENT_LOGS:]]
    texts.append(activity.messages_since_last_entry(repo, beside_state(project, CHANGELOG)))
    texts += [inline(text).encode() for text in context]
    return texts


def _task_totals(project: Project) -> str:
    front = project.load(load_snapshot)
    done = front.text("done", "tasks")
    total = front.text("total", "tasks")
    blocked = front.text("blocked", "tasks")
    return f"tasks: {done} of {total} done, {blocked} blocked"
