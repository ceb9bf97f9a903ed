"""`continuity whoami`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks import storage
from continuity_hooks.config import Config
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import open_repository
from continuity_hooks.judging.identity import BOUND_NAME_FILE, bind_name, checked_name
from continuity_hooks.judging.policy import project_of, required_config, usable_config
from continuity_hooks.judging.staged import standing
from continuity_hooks.model import LEAD, WORKER, Change
from continuity_hooks.protocols.progress.ledger import held_claims, released_here
from continuity_hooks.protocols.progress.model import Claim
from continuity_hooks.protocols.progress.write_rules import holding
from continuity_hooks.reports.terminal import note, show


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--set", metavar="NAME", help="bind a name to this worktree")
    action.add_argument("--unset", action="store_true", help="forget this worktree's name")


def run(options: Namespace) -> int:
    name = checked_name(options.set or "", "the name")
    if options.set is not None and not name:
        raise CannotCheck("the name is empty", "to forget the name: continuity whoami --unset")
    with open_repository() as repo:
        head = repo.tree(repo.head)
        config = usable_config(head) or required_config(DiskTree(repo)) or Config()
        if name:
            bind_name(repo, name)
        elif options.unset:
            storage.remove_file(repo.own_path(BOUND_NAME_FILE))
        change = standing(repo, project_of(head, config.layout), config)
        actor = change.actor
        if name and name.casefold() != actor.name.casefold():
            note(f"{name} is bound to this worktree, but {actor.source} comes first")
        show(f"{actor.name or 'unnamed'}: a {actor.role}, by {actor.source}" if actor.source else "unidentified")
        for line in _rights(change):
            show(line)
    return 0


def _rights(change: Change) -> list[str]:
    actor, live = change.actor, held_claims(change)
    if actor.role == LEAD:
        return ["may write: anything, with a warning for a file in another's claim"]
    if actor.role == WORKER:
        if mine := [claim for claim in live if claim.is_held_by(actor.name)]:
            return ["may write: bookkeeping, and the claimed files that are not frozen", *_listed(mine)]
        if actor.revoked or live:
            reason = "the claim was revoked" if actor.revoked else "other agents hold claims and this one holds none"
            return [f"may write: bookkeeping only, because {reason}"]
        return ["may write: any file that is not frozen, while no claim is live"]
    advice = "to be named: continuity whoami --set NAME, or set CONTINUITY_AGENT"
    binding = [claim for claim in live if claim not in released_here(change)]
    if not binding:
        exception = " but what is always frozen" if change.config.frozen_always else ""
        return [f"may write: anything{exception}, while no claim is live", advice]
    scope = (
        "any file outside these claims" if change.config.unidentified == "guest" else "bookkeeping, and claimed files"
    )
    return [f"may write: {scope}", *_listed(binding), advice]


def _listed(claims: list[Claim]) -> list[str]:
    return [f"  {holding(claim, most=len(claim.files))}" for claim in claims]
