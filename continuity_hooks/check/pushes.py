"""The verdict on a push, on the way out of a clone or into a server."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.check.range.verdict import judge_range
from continuity_hooks.context.here import integration_branch_by
from continuity_hooks.core import claim_files
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Verdict
from continuity_hooks.core.stored import Unusable
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    config_of,
    is_active,
    open_project,
    usable_config,
)
from continuity_hooks.git import refs
from continuity_hooks.git.checkpoints import has_checkpoint_among
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH, OWN_REF, SEEN_REF
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree

_PRIVATE_REFS = "refs/continuity/"
_USE_THE_VERBS = "change claims with: continuity claim, release, recover or waive"


def require_sound_push(repo: Repository, old: str | None, new: str | None) -> None:
    """Refuses a push that deletes, rewrites or damages the claims branch.

    Only files that the push writes count, so an old fault never stands in a repair's way.
    """
    if new is None:
        raise _history_lost("deleted", f"-d {OWN_REF}")
    if old and not repo.is_ancestor(old, new):
        raise _history_lost("rewritten", f"{OWN_REF} COMMIT")
    tree = repo.whole_tree(new)
    for path in repo.whole_tree(old).differences(tree):
        try:
            _read(tree, path)
        except Unusable as fault:
            raise Refused(f"{CLAIMS_BRANCH}:{path}: {fault}", _USE_THE_VERBS) from None


def _read(tree: GitTree, path: str) -> None:
    data = tree.read(path)
    if data is None:
        return
    folder, _, _ = path.partition("/")
    if folder == claim_files.WAIVERS_FOLDER:
        claim_files.read_waiver(data)
    elif folder in (claim_files.CLAIMS_FOLDER, claim_files.ENDED_FOLDER):
        claim_files.read_claim(data)


def _history_lost(how: str, arguments: str) -> Refused:
    advice = f"{_USE_THE_VERBS}\nif it is meant, run this on the server: git update-ref {arguments}"
    return Refused(f"{CLAIMS_BRANCH} may not be {how}: every clone relies on its history", advice)


class Update(NamedTuple):
    """One ref that a push moves, with its old and its new commit."""

    ref: str
    old: str
    new: str

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")

    @property
    def brings_commits(self) -> bool:
        """Tells whether the update brings commits to the project.

        A tag, a deletion and the claims branch bring none.
        """
        is_branch = self.ref.startswith("refs/heads/") and self.branch != CLAIMS_BRANCH
        return is_branch and bool(self.new.strip("0"))


def judge_push(repo: Repository, updates: Sequence[Update], is_server: bool) -> Iterator[Verdict]:
    """Yields a verdict for each pushed branch that uses a protocol, integration branch first."""
    if not is_server:
        require_no_checkpoint(repo, updates)
    for update in updates:
        if is_server and update.ref == OWN_REF:
            _receive_claims(repo, update)
    judged = [update for update in updates if update.brings_commits]
    integration_of = {update: _integration_of(repo, update, is_server) for update in judged}
    # The integration branch goes first: the others in the push may rely on its claims.
    judged.sort(key=lambda update: update.branch != integration_of[update])
    for update in judged:
        integration = integration_of[update]
        verdict = _judge_update(repo, update, integration, is_server)
        if verdict is None:
            continue
        if is_server and update.branch == integration and not verdict.failed:
            repo.incoming[integration] = update.new
        yield verdict


def require_no_checkpoint(repo: Repository, updates: Sequence[Update]) -> None:
    """Refuses a push that would publish a checkpoint, under any name, or what `tidy` has kept."""
    sent = [update for update in updates if update.new.strip("0") and update.ref != SEEN_REF]
    tips = [tip for update in sent if (tip := repo.resolve(update.new))]
    known = [old for update in sent if (old := repo.resolve(update.old))]
    is_ours = any(update.ref.startswith(_PRIVATE_REFS) for update in sent)
    if is_ours or (tips and has_checkpoint_among(repo, tips, known)):
        raise Refused(
            "this push would publish a checkpoint, which can hold untracked files and secrets",
            "push only branches and tags: git push --all && git push --tags\n"
            "to publish work from one, commit it after: continuity checkpoint restore NAME",
        )


def _receive_claims(repo: Repository, update: Update) -> None:
    """Checks a pushed claims branch, and makes it count for the push's other branches."""
    default = refs.branch_tip(repo, refs.default_branch(repo))
    name = integration_branch_by(repo, [default.commit if default else None])
    tip = refs.branch_tip(repo, name)
    if tip is None or not config_of(repo.tree(tip.commit)).uses_claims_branch:
        return
    require_sound_push(repo, repo.resolve(update.old), repo.resolve(update.new))
    repo.incoming[CLAIMS_BRANCH] = update.new


def _judge_update(
    repo: Repository, update: Update, integration: str, is_server: bool
) -> Verdict | None:
    tip = refs.branch_tip(repo, integration) if integration else None
    old = repo.resolve(update.old)
    ends = [update.new, old, tip.commit if tip else None]
    if not any(is_active(open_project(repo.tree(end))) for end in ends):
        return None
    policy = None
    if is_server and tip:
        policy = _servers_policy(repo, update, integration, tip.commit)
    # Without an integration branch to compare with, a new branch is judged whole.
    branch = update.branch if tip or old else integration
    return judge_range(repo, f"{update.old}..{update.new}", branch, policy)


def _servers_policy(repo: Repository, update: Update, integration: str, tip: str) -> Config | None:
    if config := usable_config(repo.tree(tip)):
        return config
    if update.branch == integration:
        return None  # This push may adopt the hooks.
    return DEFAULT_CONFIG.with_value(Config.integration_branch, integration)


def _integration_of(repo: Repository, update: Update, is_server: bool) -> str:
    commits = [repo.resolve(update.old), update.new]
    # A server believes its own default branch before anything that it is sent.
    if is_server and (default := refs.branch_tip(repo, refs.default_branch(repo))):
        commits.insert(0, default.commit)
    return integration_branch_by(repo, commits)
