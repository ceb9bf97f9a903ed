"""The `recover` verb: saves the work of an agent that is gone, and ends or hands over its claim."""

from functools import partial

from continuity_hooks.actions import checkpoints
from continuity_hooks.actions.claim import left_behind, refusals, worktrees
from continuity_hooks.actions.claim.branch_store import fetch_claims
from continuity_hooks.actions.claim.release import end_claims, not_claimed
from continuity_hooks.actions.claim.stores import write_claims
from continuity_hooks.actions.claim.writer import ClaimWriter, Request
from continuity_hooks.actions.proposal import require_lead
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base import storage
from continuity_hooks.base.errors import Failure, Refused, describe
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import quote, slug
from continuity_hooks.claims.additions import is_single_file
from continuity_hooks.claims.live import held_claims, is_same_task
from continuity_hooks.context.identity import VARIABLE, bound_name
from continuity_hooks.context.other_worktrees import all_live_claims, owners_branch
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Change
from continuity_hooks.core.claim_files import RECOVERED
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import ANY_BRANCH, Claim
from continuity_hooks.git import refs
from continuity_hooks.git.checkpoints import NAMED
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import Worktree, list_worktrees
from continuity_hooks.tasks.claimed import is_on, task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in


class Saved(NamedTuple):
    commit: str  # Of a checkpoint.
    paths: list[str]  # What is the owner's in a shared checkout. Empty if all of it is.


def recover(repo: Repository, request: Request) -> Outcome:
    """Ends a claim, saves its owner's uncommitted work, and says how a successor goes on."""

    def verb(writer: ClaimWriter) -> None:
        for claim in end_claims(writer, RECOVERED):
            writer.say(*writer.advice_for_successor(claim))
            writer.once_accepted(partial(_save_work, repo, claim))

    return write_claims(repo, request, verb)


def hand_over(repo: Repository, address: str, successor: str, folder: str | None) -> Outcome:
    """Gives a claim to a successor, with the commits and the uncommitted work.

    What was found is noted first: once the claim is the successor's, nothing else tells.
    """
    with repo.progress_lock():
        change = working_change(repo)
        require_lead(change, "hand a claim over")
        if change.config.is_lead(successor):
            raise Refused(f"{successor} is a lead's name, so it cannot succeed a worker")
        fetch_claims(repo)
        change = working_change(repo)
        item = change.before.load(Outline).find(address)
        claim = _claim_on(repo, change, item)
        note_path = repo.shared_path(f"hand-over-{slug(claim.address)}-{slug(successor)}.json")
        found = storage.read_record(note_path)
        if not claim.is_held_by(successor):
            found = _find_work(repo, change, claim, successor, folder)
            storage.write_record(note_path, found)
        elif not found:
            raise Refused(f"{successor} holds {claim.address} already", "see: continuity status")
        request = Request(claim.address if item.members else item.address, is_for_integration=True)
        verb = partial(_reassign, successor=successor, found=found)
        outcome = write_claims(repo, request, verb).noting(*found["notes"])
        if found["branch"] and not repo.resolve(f"refs/heads/{found['branch']}"):
            repo.git.run("branch", "--no-track", found["branch"], found["start"])
        if folder:
            made = worktrees.make_worktree(repo, folder, found["branch"], found["start"], successor)
            problems = _bring_saved_work(folder, change, claim, successor, found)
            outcome = outcome.noting(made, *problems)
        elif found["branch"]:
            outcome = outcome.noting(f"{successor} goes on from the branch {found['branch']}")
        storage.remove_file(note_path)
    return outcome


def _claim_on(repo: Repository, change: Change, item: Item) -> Claim:
    live = all_live_claims(repo, change)
    here = change.before
    exact = [claim for claim in live if (task_of(claim, here) or claim).address == item.address]
    if meant := exact or [claim for claim in live if is_on(claim, item, here)]:
        return meant[0]
    raise Refused(f"{item} is not claimed", "see: continuity status")


def _find_work(
    repo: Repository, change: Change, claim: Claim, successor: str, folder: str | None
) -> dict[str, Any]:
    """Saves the owner's work, and returns a record of it and of where the successor starts."""
    is_pattern = claim.branch.endswith(ANY_BRANCH)
    if is_pattern:  # That fetches every branch whose name starts so.
        refs.fetch_branch(repo, claim.branch.removesuffix(ANY_BRANCH))
    old = owners_branch(repo, claim, list_worktrees(repo))
    branch = worktrees.unused_branch(repo, successor, claim.address) if old or folder else ""
    if folder:
        worktrees.require_room(repo, folder, branch)
    if is_pattern and old == claim.branch:
        notes = [f"found no branch like {old} that ends with a commit of {claim.owner}"]
    else:
        notes = left_behind.fetch_branch(repo, old) if old else []
    own_tips = [tip.commit for tip in refs.branch_tips(repo, old)]
    start = (own_tips or [refs.branch_tips(repo, change.integration_branch)[0].commit])[0]
    saved: list[Saved] = []
    notes += _save_work(repo, claim, saved)
    for work in saved:
        if not work.paths:  # Its worktree may have commits that are on no branch.
            parent = repo.objects.commit(work.commit).parents[0]
            start = parent if repo.is_ancestor(start, parent) else start
            own_tips.append(parent)
    notes += [
        *left_behind.commits_left(repo, own_tips, start),
        *left_behind.stashes_left(repo, old),
    ]
    return {"version": 1, "branch": branch, "start": start, "saved": saved, "notes": notes}


def _reassign(writer: ClaimWriter, successor: str, found: dict[str, Any]) -> None:
    item = writer.find(writer.request.address)
    held = [claim for claim in writer.written() if is_on(claim, item, writer.project)]
    if not held:
        raise not_claimed(writer)
    old = held[0]
    writer.say(f"{successor} holds {item}")
    if old.is_held_by(successor):
        return
    work = writer.project.with_tree(writer.repo.tree(found["start"]))
    files = (*old.files, *_added_by_owner(old, work, writer.change))
    new = old._replace(owner=successor, branch=found["branch"], files=files)
    refusals.require_free_branch(new, refusals.others_than(writer, old))
    writer.update(old, new)
    writer.name_commit(f"Hand {item} from {old.owner} to {successor}")


def _added_by_owner(held: Claim, work: Project, integration: Change) -> list[str]:
    """Returns the files with which the owner widened the claim on its branch, if still free."""
    if not integration.config.self_service:
        return []
    project = integration.before
    taken = PathSet([pattern for claim in held_claims(integration) for pattern in claim.files])
    listed = [path for copy in claims_in(work) if is_same_task(copy, held) for path in copy.files]
    return [path for path in listed if is_single_file(path, project.tree) and path not in taken]


def _bring_saved_work(
    folder: str, change: Change, claim: Claim, successor: str, found: dict[str, Any]
) -> list[str]:
    """Brings the saved work into the successor's worktree. Returns notes on what failed."""
    notes = []
    with open_repository(folder) as there:
        if claim.is_held_by(successor) and _has_saved_work(there, found):
            return []  # An earlier run got this far.
        there.git.environment[VARIABLE] = successor
        integration = change.integration_branch
        if claim.needs_a_commit:  # Its files should show the claim as its own.
            status, _ = there.git.to_the_end("merge", "-q", "--no-edit", integration)
            if status:
                there.git.to_the_end("merge", "--abort")
                notes.append(f"{successor} has yet to run: git merge {quote(integration)}")
        for commit, paths in found["saved"]:
            if paths:
                status, output = there.git.to_the_end("restore", f"--source={commit}", "--", *paths)
            else:
                there.whole.git.run("add", "--update")  # Or a file that looks dirty would stop it.
                status, output = there.git.to_the_end("cherry-pick", "--no-commit", "-m1", commit)
                there.git.run("reset", "-q")
            if status:
                notes.append(f"the uncommitted work was not copied cleanly: {output}")
    return notes


def _has_saved_work(there: Repository, found: dict[str, Any]) -> bool:
    """Tells whether every path of the saved work is uncommitted in a worktree.

    Just any edit is no sign, since even a new checkout may look dirty, by its line endings.
    """
    saved: set[str] = set()
    for commit, _ in found["saved"]:
        parent = there.objects.commit(commit).parents[0]
        saved.update(there.whole_tree(parent).differences(there.whole_tree(commit)))
    return bool(saved) and saved.issubset(uncommitted_paths(there.whole))


def _save_work(repo: Repository, claim: Claim, saved: list[Saved] | None = None) -> list[str]:
    """Makes a checkpoint of each worktree with the owner's work. Returns lines that say where."""
    notes = []
    has_own_worktree = False
    for worktree in list_worktrees(repo):
        if not worktree.exists:
            notes += _say_if_missed(worktree, claim)
            continue
        try:
            with open_repository(worktree.path) as there:
                is_owners = _is_owners(there, claim)
                has_own_worktree |= is_owners
                if is_owners and there.root != repo.root:
                    notes += left_behind.ignored_left(there)
                # Where `recover` is run, anything outside the claim may be its user's.
                if _has_work(there, claim, is_all_theirs=is_owners and there.root != repo.root):
                    commit, lines = _save_checkpoint(there, claim)
                    notes += lines
                    is_shared = not is_owners or there.root == repo.root
                    if saved is not None:
                        paths = _uncommitted_in_claim(there, claim) if is_shared else []
                        saved.append(Saved(commit, paths))
        except (Failure, OSError) as error:
            notes.append(f"could not save what is in {worktree.path}: {describe(error)}")
    if not notes and not has_own_worktree:
        notes.append(
            f"found no uncommitted work of {claim.owner}; any in another clone could not be saved"
        )
    return notes


def _say_if_missed(gone: Worktree, claim: Claim) -> list[str]:
    if gone.branch and claim.branch and gone.branch != claim.branch:
        return []
    return [f"could not save what was in {gone.path}: that worktree was moved or removed"]


def _is_owners(there: Repository, claim: Claim) -> bool:
    """Tells whether a worktree is the owner's, by its branch or by the name bound to it."""
    if claim.branch and there.branch == claim.branch:
        return True
    name = bound_name(there)
    return bool(name) and claim.is_held_by(name)


def _has_work(there: Repository, claim: Claim, is_all_theirs: bool) -> bool:
    if is_all_theirs:
        return bool(uncommitted_paths(there.whole)) or checkpoints.has_commits_on_no_branch(there)
    return bool(_uncommitted_in_claim(there, claim))


def _uncommitted_in_claim(there: Repository, claim: Claim) -> list[str]:
    files = PathSet(claim.files)
    return [path for path in uncommitted_paths(there) if path in files]


def _save_checkpoint(there: Repository, claim: Claim) -> tuple[str, list[str]]:
    usual = f"recover-{slug(claim.address)}-{slug(claim.owner)}"
    name = checkpoints.unused_name(there, NAMED, usual)
    saved, left_out = checkpoints.save(there, name, f"Recovered task {claim.address}", claim.owner)
    staged = [f"what was only staged is in: git show {saved.staged[:12]}"] if saved.staged else []
    return saved.commit, [
        *left_out,
        *staged,
        f"the uncommitted work of {claim.owner} is untouched in {there.root}, and saved as {name}",
        f"to open it: continuity checkpoint fork {name} DIR",
    ]
