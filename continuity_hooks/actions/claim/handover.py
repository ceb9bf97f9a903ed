"""`recover --to`: hands a claim to a successor, with the commits and the uncommitted work."""

from continuity_hooks.actions.claim import rescue, worktrees
from continuity_hooks.actions.claim.in_files import Request
from continuity_hooks.actions.claim.on_branch import claim_on_branch
from continuity_hooks.actions.claim.release import claimed_place
from continuity_hooks.actions.integration_branch import commit_on_integration
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import quote, slug
from continuity_hooks.claims import waivers
from continuity_hooks.claims.additions import is_single_file
from continuity_hooks.claims.live import held_claims, is_same_task
from continuity_hooks.claims.write_rules import how_to_lead
from continuity_hooks.context.identity import VARIABLE
from continuity_hooks.context.other_worktrees import all_live_claims, owners_branch
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import claims_home
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.claim_writer import claim_task
from continuity_hooks.protocols.progress.waiver_file import render_waivers
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in


def hand_over(repo: Repository, address: str, successor: str, folder: str | None) -> Outcome:
    """What was found is noted first: once the claim is the successor's, nothing else tells."""
    with repo.progress_lock():
        change = working_change(repo)
        if not change.config.is_lead(change.actor.name):
            raise Refused("only a lead hands a claim over", how_to_lead(change.config))
        if change.config.is_lead(successor):
            raise Refused(f"{successor} is a lead's name, so it cannot succeed a worker")
        if change.config.has_pull_requests:
            claims_home(repo, change.integration_branch).fetch()
            change = working_change(repo)
        claim = _claim_at(repo, change, address)
        note_path = repo.shared_path(f"hand-over-{slug(claim.address)}-{slug(successor)}.json")
        found = storage.read_record(note_path)
        if not claim.is_held_by(successor):
            found = _find_work(repo, change, claim, successor, folder)
            storage.write_record(note_path, found)
        elif not found:
            raise Refused(f"{successor} holds {claim.address} already", "see: continuity status")
        outcome = _reassign(repo, change, claim, successor, found).noting(*found["notes"])
        if found["branch"] and not repo.resolve(f"refs/heads/{found['branch']}"):
            repo.git.run("branch", "--no-track", found["branch"], found["start"])
        if folder:
            made = worktrees.make_worktree(repo, folder, found["branch"], found["start"], successor)
            outcome = outcome.noting(made, *_furnish(folder, change, claim, successor, found))
        elif found["branch"]:
            outcome = outcome.noting(f"{successor} goes on from the branch {found['branch']}")
        storage.remove_file(note_path)
    return outcome


def _claim_at(repo: Repository, change: Change, address: str) -> Claim:
    item = change.before.load(Outline).find(address)
    for claim in all_live_claims(repo, change):
        if claim.address == item.address:
            return claim
    raise Refused(f"{item} is not claimed", "see: continuity status")


def _find_work(
    repo: Repository, change: Change, claim: Claim, successor: str, folder: str | None
) -> dict[str, Any]:
    old = owners_branch(repo, claim, list_worktrees(repo))
    branch = worktrees.unused_branch(repo, successor, claim.address) if old or folder else ""
    if folder:
        worktrees.require_room(repo, folder, branch)
    if old and change.config.has_pull_requests:  # It may be local, or never pushed.
        repo.git.as_user("fetch", "-q", "--no-tags", refs.remote_of(repo, old).remote, old)
    tips = refs.branch_tips(repo, old) or refs.branch_tips(repo, change.integration_branch)
    start = tips[0].commit
    saved: list[rescue.Saved] = []
    notes = rescue.save_work(repo, claim, saved)
    for work in saved:
        if not work.paths:  # Its worktree may have commits that are on no branch.
            parent = repo.objects.commit(work.commit).parents[0]
            start = parent if repo.merge_base(start, parent) == start else start
    return {"version": 1, "branch": branch, "start": start, "saved": saved, "notes": notes}


def _reassign(
    repo: Repository, change: Change, claim: Claim, owner: str, found: dict[str, Any]
) -> Outcome:
    branch = found["branch"]
    if claim.file:
        request = Request(claim.address, (), owner, branch)
        return claim_on_branch(repo, change.integration_branch, request, None, False)

    def verb(start: Proposal) -> Proposal:
        place, held = claimed_place(start.change, claim.address)
        start = start.saying(f"{owner} holds {place}")
        if held.is_held_by(owner):
            return start
        work = start.change.before.with_tree(repo.tree(found["start"]))
        files = [*held.files, *_added_by_owner(held, work, start.change)]
        edits = claim_task(start.change.before, place, files, owner, branch)
        start = _with_waivers_passed_on(start.with_edits(edits), held, owner)
        return start.with_subject(f"Hand {place} from {held.owner} to {owner}")

    outcome, _tip = commit_on_integration(repo, change, verb)
    return outcome


def _added_by_owner(held: Claim, work: Project, integration: Change) -> list[str]:
    """The files with which the owner widened the claim on its branch, if they are still free."""
    if not integration.config.self_service:
        return []
    project = integration.before
    taken = PathSet([pattern for claim in held_claims(integration) for pattern in claim.files])
    listed = [path for copy in claims_in(work) if is_same_task(copy, held) for path in copy.files]
    return [path for path in listed if is_single_file(path, project.tree) and path not in taken]


def _with_waivers_passed_on(proposal: Proposal, claim: Claim, successor: str) -> Proposal:
    """The commits that were made under them are on the successor's branch now."""
    project = proposal.change.before
    passed_on = [waiver._replace(agent=successor) for waiver in waivers.of_claim(claim, project)]
    if not passed_on:
        return proposal
    entries = list(dict.fromkeys([*waivers.recorded(project), *passed_on]))
    return proposal.with_files({store.waivers_path(project.layout): render_waivers(entries)})


def _furnish(
    folder: str, change: Change, claim: Claim, successor: str, found: dict[str, Any]
) -> list[str]:
    notes = []
    with open_repository(folder) as there:
        if uncommitted_paths(there.whole):
            return []  # An earlier run got this far.
        there.git.environment[VARIABLE] = successor
        integration = change.integration_branch
        if not claim.file:  # Its files should show the claim as its own.
            status, _ = there.git.to_the_end("merge", "-q", "--no-edit", integration)
            if status:
                there.git.to_the_end("merge", "--abort")
                notes.append(f"{successor} has yet to run: git merge {quote(integration)}")
        for commit, paths in found["saved"]:
            if paths:
                status, output = there.git.to_the_end("restore", f"--source={commit}", "--", *paths)
            else:
                status, output = there.git.to_the_end("cherry-pick", "--no-commit", commit)
                there.git.run("reset", "-q")
            if status:
                notes.append(f"the uncommitted work was not copied cleanly: {output}")
    return notes
