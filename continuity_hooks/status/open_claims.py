"""The claims that an agent has open, and what it is told when it stops."""

import time

from continuity_hooks.adapters.clients.events import Event
from continuity_hooks.base import storage
from continuity_hooks.claims.live import binding_claims
from continuity_hooks.claims.sources import claims_in
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.team import TEAM_FOLDER

_REMINDED = "reminded.json"
_MOST_REMEMBERED = 200


def open_claims(repo: Repository, change: Change) -> list[Claim]:
    """The agent's own, as the files on disk have them, and those that only the integration branch has yet."""
    on_disk = claims_in(Project(DiskTree(repo), change.before.layout))
    at_head, live = claims_in(change.before), binding_claims(change)

    def is_among(claim: Claim, claims: list[Claim]) -> bool:
        return any(claim.grants & other.grants for other in claims)

    here = [claim for claim in on_disk if is_among(claim, live) or not is_among(claim, at_head)]
    elsewhere = [claim for claim in live if not is_among(claim, [*at_head, *on_disk])]
    return [
        claim
        for claim in (*here, *elsewhere)
        if change.actor.name and claim.is_held_by(change.actor.name)
    ]


def reminder(repo: Repository, change: Change, event: Event) -> str:
    """Empty if nothing is open, or this agent has been told in this session."""
    if event.is_continuing:
        return ""
    lines = [
        f"{claim.owner} still holds task {claim.address}. If it is finished: continuity done {claim.address}. "
        f"If it is given up: continuity release {claim.address}. If it goes on later: continuity pause --next 'TEXT'."
        for claim in open_claims(repo, change)[:5]
    ]
    if _lacks_handoff(repo, change):
        lines.append(
            f"{change.actor.name} has no handoff of today: continuity team handoff --status 'TEXT' --next 'TEXT'."
        )
    key = " ".join((event.text("session_id"), event.text("agent_id"), change.actor.name))
    told = storage.read_record(repo.own_path(_REMINDED))
    if not lines or key in told:
        return ""
    storage.write_record(
        repo.own_path(_REMINDED), dict.fromkeys([*told, key][-_MOST_REMEMBERED:], True)
    )
    return " ".join([*lines, "This reminder comes once; stopping now is allowed."])


def _lacks_handoff(repo: Repository, change: Change) -> bool:
    project, agent = Project(DiskTree(repo), change.before.layout), change.actor.name.lower()
    if not agent or not project.tree.is_folder(project.layout[TEAM_FOLDER]):
        return False
    from continuity_hooks.protocols.team.memory import handoff_name, read_memory
    from continuity_hooks.protocols.team.roster import roster_of

    last = read_memory(project, handoff_name(agent)).field("last session")
    return agent in roster_of(project, change.config) and time.strftime("%Y-%m-%d") not in last
