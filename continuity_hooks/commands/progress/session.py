"""`continuity session`"""

import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.history import at_last_log
from continuity_hooks.actions.inbox import new_entry, with_entries
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.commands import edits
from continuity_hooks.core.applied_entries import applied
from continuity_hooks.core.change import WORKER, Actor, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records.entries import SESSION_KIND, log_fields
from continuity_hooks.protocols.progress.records.model import sessions_folder
from continuity_hooks.protocols.progress.records.session_log import (
    append_sessions,
    render_session,
    session_sections,
)
from continuity_hooks.protocols.task_lists.ticks import ticks_in_lists

# A run of what is left out of a file's name, such as the " & " of "QA & docs".
_UNFIT_FOR_FILE_NAME = re.compile(r"[^\w-]+")
_LONGEST_NAME = 60


def configure(parser: ArgumentParser) -> None:
    close = edits.Actions(parser).add(
        "close", "write today's log from what changed since the last one", _close
    )
    edits.add_list(close, "--next", "for the next session")
    close.add_argument("--goal", metavar="TEXT", default="", help="what the session set out to do")


run = edits.run_action


def _close(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    today = edits.today()
    name = _log_name(proposal.change.actor, today)
    earlier = applied(at_last_log(repo, project))
    ticked = _own_ticks(proposal.change, earlier)
    sections = session_sections(earlier, applied(project), options.goal, options.next, ticked)
    proposal = proposal.with_subject(f"Close the session of {today}")
    if proposal.change.config.has_pull_requests:
        entry = new_entry(proposal, SESSION_KIND, today, log_fields(name, sections))
        return with_entries(proposal, [entry])
    path = f"{sessions_folder(project)}/{name}"
    return proposal.with_files(append_sessions(project, path, [render_session(today, sections)]))


def _own_ticks(change: Change, earlier: Project) -> list[Item]:
    """Returns the lists' ticks since `earlier`, without those that a worker's branch came with."""
    now = applied(change.before)
    ticked = ticks_in_lists(earlier, now)
    is_on_own_branch = change.actor.role == WORKER and change.branch != change.integration_branch
    if not is_on_own_branch or change.upstream is None:
        return ticked
    since_the_fork = set(ticks_in_lists(applied(change.upstream.fork), now))
    return [item for item in ticked if item in since_the_fork]


def _log_name(actor: Actor, today: str) -> str:
    """Returns the file name of today's log.

    Each worker has its own file, so that logs merge even where no merge driver runs.
    """
    if actor.role != WORKER:
        return f"{today}.md"
    name = _UNFIT_FOR_FILE_NAME.sub("-", actor.name.lower())
    return f"{today}-{name[:_LONGEST_NAME]}.md"
