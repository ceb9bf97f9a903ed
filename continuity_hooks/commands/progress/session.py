"""`continuity session`"""

import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.commands import editing
from continuity_hooks.core.change import WORKER, Actor
from continuity_hooks.editing.history_queries import at_last_log
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import sessions_folder
from continuity_hooks.protocols.progress.session_writer import close_session

# A run of what is left out of a file's name, such as the " & " of "QA & docs".
_UNFIT_FOR_FILE_NAME = re.compile(r"[^\w-]+")


def configure(parser: ArgumentParser) -> None:
    close = editing.Actions(parser).add(
        "close", "write today's log from what changed since the last one", _close
    )
    editing.add_list(close, "--next", "for the next session")
    close.add_argument("--goal", metavar="TEXT", default="", help="what the session set out to do")


run = editing.run_action


def _close(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    today = editing.today()
    path = f"{sessions_folder(project)}/{_log_name(proposal.change.actor, today)}"
    earlier = at_last_log(repo, project)
    files = close_session(earlier, project, path, today, options.goal, options.next)
    return proposal.with_files(files).with_subject(f"Close the session of {today}")


def _log_name(actor: Actor, today: str) -> str:
    """Each worker has its own file, so that logs merge even where no merge driver runs."""
    if actor.role != WORKER:
        return f"{today}.md"
    name = _UNFIT_FOR_FILE_NAME.sub("-", actor.name.lower())
    return f"{today}-{name}.md"
