"""`continuity session`"""

import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.core.change import WORKER
from continuity_hooks.editing.history_queries import at_last_log
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import sessions_folder
from continuity_hooks.protocols.progress.session_writer import close_session


def configure(parser: ArgumentParser) -> None:
    close = editing.Actions(parser).add(
        "close", "write today's log from what changed since the last one", _close
    )
    editing.add_list(close, "--next", "for the next session")
    close.add_argument("--goal", metavar="TEXT", default="", help="what the session set out to do")


run = editing.run_action


def _close(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project, actor, today = proposal.change.before, proposal.change.actor, editing.today()
    # Each worker has its own file, so that logs merge even where no merge driver runs.
    suffix = "-" + re.sub(r"[^\w-]+", "-", actor.name.lower()) if actor.role == WORKER else ""
    path = f"{sessions_folder(project)}/{today}{suffix}.md"
    files = close_session(
        at_last_log(repo, project), project, path, today, options.goal, options.next
    )
    return proposal.with_files(files)._replace(subject=f"Close the session of {today}")
