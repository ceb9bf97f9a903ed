"""The claims that an agent has open, and what it is told when it stops."""

import time
from contextlib import suppress

from continuity_hooks.base import storage
from continuity_hooks.base.errors import Failure
from continuity_hooks.base.lazy import load
from continuity_hooks.base.wording import quote
from continuity_hooks.claims.live import binding_claims, is_own, unreadable_claims
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.protocol_parts import Ending
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.status.readers import reader_of
from continuity_hooks.status.stop_report import load_session
from continuity_hooks.tasks.claimed import still_locks
from continuity_hooks.tasks.outline import located
from continuity_hooks.tasks.sources import claims_in

_REMINDED = "reminded.json"
_MOST_REMEMBERED = 200
_MOST_CLAIMS = 5


def open_claims(repo: Repository, change: Change) -> list[Claim]:
    """Returns the agent's own unfinished claims, from the disk and the integration branch."""
    project = change.before.with_tree(DiskTree(repo))
    on_disk = claims_in(project)
    at_head = claims_in(change.before)
    live = binding_claims(change)
    here = [claim for claim in on_disk if _is_among(claim, live) or not _is_among(claim, at_head)]
    elsewhere = [claim for claim in live if not _is_among(claim, [*at_head, *on_disk])]
    if not change.actor.name:
        return []
    own = [claim for claim in (*here, *elsewhere) if is_own(claim, change)]
    return [located(claim, project) for claim in own if still_locks(claim, project)]


def _is_among(claim: Claim, claims: list[Claim]) -> bool:
    return any(claim.grants & other.grants for other in claims)


def reminder(repo: Repository, change: Change, session_key: str) -> str:
    """Returns what a stopping agent has left open, and notes that it was told.

    Returns "" if nothing is open, or this agent has been told in this session.
    """
    key = f"{session_key} {change.actor.name}"
    told = storage.read_record(repo.own_path(_REMINDED))
    if key in told:
        return ""
    lines = [_still_held(claim, change) for claim in open_claims(repo, change)[:_MOST_CLAIMS]]
    if change.actor.name:
        problems = unreadable_claims(change)[:_MOST_CLAIMS]
        lines += [f"A claim may be open that cannot be read: {problem}." for problem in problems]
    lines += _left_undone(repo, change, session_key)
    if not lines:
        return ""
    remembered = [*told, key][-_MOST_REMEMBERED:]
    storage.write_record(repo.own_path(_REMINDED), dict.fromkeys(remembered, True))
    return " ".join(lines)


def _still_held(claim: Claim, change: Change) -> str:
    # `pause` rewrites a shared file, which would make pull requests conflict.
    hand_over = "session close" if change.config.has_pull_requests else "pause"
    address = quote(claim.address)
    return (
        f"{claim.owner} still holds task {address}. "
        f"If it is finished: continuity done {address}. "
        f"If it is given up: continuity release {address}. "
        f"If it goes on later: continuity {hand_over} --next 'TEXT'."
    )


def _left_undone(repo: Repository, change: Change, session_key: str) -> list[str]:
    """Returns what each protocol that is in use asks of an agent before it stops."""
    project = change.before.with_tree(DiskTree(repo))
    reader = reader_of(repo, project, change.config, change.actor.name)
    ending = _ending(repo, change, session_key)
    if not ending.paths and not change.actor.name:
        return []
    lines = []
    for protocol in PROTOCOLS:
        if protocol.reminder and protocol.has_files(project):
            with suppress(Failure):  # A damaged file costs its own line. `resume` reports it.
                lines.append(load(protocol.reminder)(reader, ending))
    return [line for line in lines if line]


def _ending(repo: Repository, change: Change, session_key: str) -> Ending:
    today = time.strftime("%Y-%m-%d")
    ending = Ending(today, change.before, (), change.actor.role == WORKER)
    start = load_session(repo, session_key).head
    if start == repo.head:
        return ending
    # Most stops follow no commit.
    from continuity_hooks.status.own_commits import commit_before, own_commits, paths_of

    commits = own_commits(repo, change, start)
    if not commits:
        return ending
    earlier = change.before.with_tree(repo.tree(commit_before(repo, commits)))
    return ending._replace(earlier=earlier, paths=sorted(paths_of(repo, commits)))
