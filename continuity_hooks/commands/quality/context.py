"""`continuity context`"""

import secrets
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.history import versions_elsewhere
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.wording import slug
from continuity_hooks.commands import edits
from continuity_hooks.context.identity import checked_name, session_id
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.quality import CONTEXT_FOLDER, context
from continuity_hooks.protocols.quality.model import SCORE, describe, load_quality
from continuity_hooks.protocols.quality.resume import FRESH, status_of
from continuity_hooks.status.readers import reader_of

MOST_FILES_LISTED = 50
_FLAGS = {
    "objective": "Objectives",
    "action": "Actions Taken",
    "decision": "Decisions",
    "next": "Next Steps",
}


def configure(parser: ArgumentParser) -> None:
    save = edits.Actions(parser).add(
        "save", "write this session's context for the next one", _save, "DESCRIPTION"
    )
    for flag, section in _FLAGS.items():
        edits.add_list(save, f"--{flag}", f"an entry under {section}")
    save.add_argument(
        "--session",
        metavar="ID",
        default="",
        help="a later save with this id adds to the same file",
    )


run = edits.run_action


def _save(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    change = proposal.change
    project = change.before
    today = edits.today()
    session = checked_name(options.session, "--session")
    if not session:
        session = session_id(change.actor) or secrets.token_hex(6)
    topic = slug(options.description) or "work"
    path = _own_path(repo, project, f"{today}-{topic}", session)

    dirty = [name for name in uncommitted_paths(repo) if not change.is_bookkeeping(name)]
    sections = {section: getattr(options, flag) for flag, section in _FLAGS.items()}
    sections["Files Modified"] = dirty[:MOST_FILES_LISTED]
    fields = {"Date": today, "Session ID": session}
    quality = project.load(load_quality)
    if quality and SCORE in quality.members:
        fields["Quality"] = describe(quality.values)
        status = status_of(quality.values, reader_of(repo, project, change.config, ""))
        if status != FRESH:
            fields["Quality"] += f" ({status})"
    data = context.saved(path, project.tree.read(path), options.description, fields, sections)

    latest = context.latest_path(project)
    proposal = proposal.with_files({**_only_copy(repo, project, today), path: data, latest: data})
    subject = f"Save the context of {options.description}"
    return proposal._replace(subject=subject, unlinked=frozenset([latest]))


def _own_path(repo: Repository, project: Project, stem: str, session: str | None) -> str:
    """Returns the first numbered path that no other session has, in any worktree or branch."""
    folder = project.layout[CONTEXT_FOLDER]
    path = f"{folder}/{stem}-session.md"
    number = 1
    while not all(context.is_of(data, session) for data in versions_elsewhere(repo, project, path)):
        number += 1
        path = f"{folder}/{stem}-{number}-session.md"
    return path


def _only_copy(repo: Repository, project: Project, today: str) -> dict[str, bytes]:
    """Returns a file that keeps `LATEST_SESSION.md`, if its session is saved nowhere else."""
    data = context.unsaved_latest(project)
    if not data:
        return {}
    return {_own_path(repo, project, f"{today}-earlier", None): data}
