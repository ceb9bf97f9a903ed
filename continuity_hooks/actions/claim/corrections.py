"""A lead's `claim` of a finished task in a list, in the direct flow: its box is opened first."""

from continuity_hooks.actions import tasks
from continuity_hooks.actions.claim.branch_store import ClaimsEdit, home_of_claims
from continuity_hooks.actions.integration_branch import commit_on_integration, push_to_integration
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.actions.transaction import Outcome, run_verb
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.core.items import Item
from continuity_hooks.git.claims_ref import RemoteClaims
from continuity_hooks.git.status import uncommitted_paths


class StillTicked(Refused):
    """Nothing else speaks against the claim, and nothing is written yet."""

    def __init__(self, edit: ClaimsEdit, item: Item, is_merged: bool) -> None:
        super().__init__(f"{item} is done", how_to_reopen(item))
        self.edit = edit
        self.item = item
        self.is_merged = is_merged  # Whether the integration branch has the tick.


def how_to_reopen(item: Item) -> str:
    return f"to send it back: continuity task reopen {quote(item.address)} --commit"


def commit_reopening(ticked: StillTicked, has_worktree: bool, push: bool) -> Outcome:
    """In a commit, since a claim ends with the first commit in which its box is ticked."""
    edit, item = ticked.edit, ticked.item
    repo, change = edit.repo, edit.change
    integration = change.integration_branch

    def verb(start: Proposal) -> Proposal:
        return tasks.reopen(start, item.address)

    if not ticked.is_merged:
        if item.path in uncommitted_paths(repo):
            raise Refused(f"{item} is done, and {item.path} has uncommitted edits", ticked.help)
        return run_verb(repo, verb, commit=True)
    if change.branch != integration and not has_worktree:
        advice = f"claim it with --worktree, or on {integration}; that reopens it"
        raise Refused(f"{item} is done on {integration}", advice)
    if push:
        return push_to_integration(repo, change, verb)[0]
    if isinstance(home_of_claims(repo, integration), RemoteClaims):
        problem = f"{item} is done, and other clones would take a new claim on it for finished"
        raise Refused(problem, "add --push, which reopens it for them too")
    return commit_on_integration(repo, change, verb)[0]
