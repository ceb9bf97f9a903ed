"""Judges the branches of a push, on the way out of a clone or into a server."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from continuity_hooks.changes.policy import (
    integration_branch_by,
    is_active,
    project_of,
    usable_config,
)
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Verdict
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.history import judge_range


class Update(NamedTuple):
    ref: str
    old: str
    new: str

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


def judge_push(repo: Repository, updates: Sequence[Update], is_server: bool) -> Iterator[Verdict]:
    """Tags and deletions bring no commit to a branch, so they are not judged."""
    pending = [
        (update, _integration_of(repo, update, is_server))
        for update in updates
        if update.ref.startswith("refs/heads/") and update.new.strip("0")
    ]
    # The integration branch goes first: the others in the push may rely on its claims.
    for update, integration in sorted(pending, key=lambda pair: pair[0].branch != pair[1]):
        found = refs.branch_tip(repo, integration) if integration else None
        ends = [update.new, repo.resolve(update.old), *(found or ())[1:]]
        if not any(is_active(project_of(repo.tree(end), Config().layout)) for end in ends):
            continue
        policy = (
            usable_config(repo.tree(found[1])) or Config(integration)
            if is_server and found
            else None
        )
        is_adoption = (
            found and update.branch == integration and not usable_config(repo.tree(found[1]))
        )
        # Without an integration branch to compare with, a new branch is judged whole.
        branch = update.branch if found or repo.resolve(update.old) else integration
        verdict = judge_range(
            repo, f"{update.old}..{update.new}", branch, None if is_adoption else policy
        )
        if is_server and update.branch == integration and not verdict.failed:
            repo.incoming[integration] = update.new
        yield verdict


def _integration_of(repo: Repository, update: Update, is_server: bool) -> str:
    """A server believes its own default branch before anything that it is sent."""
    default = refs.branch_tip(repo, refs.default_branch(repo)) if is_server else None
    return integration_branch_by(repo, [*(default or ())[1:], repo.resolve(update.old), update.new])
