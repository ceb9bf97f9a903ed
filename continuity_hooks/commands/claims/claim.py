"""`continuity claim`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.identity import checked_name
from continuity_hooks.changes.other_worktrees import all_live_claims
from continuity_hooks.changes.working import working_change
from continuity_hooks.claims.live import grants_of, held_claims
from continuity_hooks.commands import editing
from continuity_hooks.core.change import WORKER
from continuity_hooks.editing import new_worktree
from continuity_hooks.editing.claiming import Request, owner_for, propose_claim
from continuity_hooks.editing.integration import commit_on_integration, push_to_integration
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.transaction import Outcome, run_verb
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.addresses import claim_on, find_place


def configure(parser: ArgumentParser) -> None:
    editing.add_arguments(parser, "TASK")
    parser.add_argument(
        "--files", metavar="PATH", nargs="+", action="extend", required=True, help="what it locks"
    )
    parser.add_argument(
        "--agent",
        metavar="NAME",
        default="",
        help="the owner; default: you if a worker, else the tag",
    )
    parser.add_argument(
        "--branch", metavar="NAME", default="", help="the branch on which commits are the owner's"
    )
    parser.add_argument(
        "--worktree", metavar="DIR", help="commit on the integration branch, and make this worktree"
    )
    parser.add_argument(
        "--push", action="store_true", help="take the claim on the remote's integration branch"
    )


def run(options: Namespace) -> int:
    return editing.carry_out(lambda repo: _claim(repo, options))


def _claim(repo: Repository, options: Namespace) -> Outcome:
    files = tuple(
        dict.fromkeys(
            editing.pattern_from_root(repo, path)
            for typed in options.files
            for path in _split(typed)
        )
    )
    request = Request(
        options.address, files, checked_name(options.agent, "--agent"), options.branch
    )
    if request.branch:
        new_worktree.require_branch_name(repo, request.branch)
    if options.worktree == "":
        raise CannotCheck("--worktree needs a folder")
    if options.push or options.worktree is not None:
        return _on_integration(
            repo, request, options.worktree and os.path.realpath(options.worktree), options.push
        )
    return run_verb(
        repo,
        lambda start: propose_claim(start, request, all_live_claims(repo, start.change)),
        options.commit,
    )


def _split(typed: str) -> list[str]:
    """`a.py,b.py` is two files, as it is in a `files:` line, unless one has that very name."""
    return (
        [typed]
        if os.path.lexists(typed)
        else [part.strip() for part in typed.split(",") if part.strip()] or [typed]
    )


def _is_for_oneself(proposal: Proposal, request: Request) -> bool:
    actor = proposal.change.actor
    return actor.role == WORKER and request.agent.casefold() in ("", actor.name.casefold())


def _on_integration(repo: Repository, request: Request, folder: str | None, push: bool) -> Outcome:
    def verb(start: Proposal) -> Proposal:
        asked = request._replace(
            where=f" on {start.change.integration_branch}, where such a claim is made"
        )
        if folder:
            place = find_place(start.change.before, asked.address, asked.where)
            existing, owner = (
                claim_on(place, start.change.before),
                owner_for(asked, place, start.change),
            )
            branch = asked.branch or (
                existing.branch if existing and existing.is_held_by(owner) else ""
            )
            asked = asked._replace(
                branch=branch or new_worktree.unused_branch(repo, owner, place.address)
            )
        elif (
            repo.branch != start.change.branch
            and not asked.branch
            and _is_for_oneself(start, asked)
        ):
            asked = asked._replace(branch=repo.branch)
        there = held_claims(start.change)
        nearby = [
            claim
            for claim in all_live_claims(repo, working_change(repo))
            if not claim.grants <= grants_of(there)
        ]
        proposal = propose_claim(start, asked, [*there, *nearby])
        if folder:
            new_worktree.require_room(repo, folder, asked.branch)
        return proposal

    with repo.progress_lock():
        outcome, tip = (push_to_integration if push else commit_on_integration)(
            repo, working_change(repo), verb
        )
        if not folder:
            return outcome
        project = outcome.proposal.change.after
        claim = claim_on(find_place(project, request.address), project)
        assert claim
        return outcome._replace(
            notes=(
                *outcome.notes,
                new_worktree.make_worktree(repo, folder, claim.branch, tip, claim.owner),
            )
        )
