"""An integration branch that was renamed or is missing, and the branches that are ignored."""

from continuity_hooks.base.wording import quote
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository

_SET_IT = f"a lead sets integration_branch in {CONFIG_PATH}"


def what_is_amiss(repo: Repository, name: str, successors: set[str]) -> tuple[str, str] | None:
    """Returns a problem and its advice if the integration branch is renamed, gone or replaced.

    `successors` are the other names that the config at its own tips gives.
    """
    local = repo.resolve(f"refs/heads/{name}")
    upstream = refs.remote_of(repo, name)
    remote = repo.resolve(upstream.tracking_ref)
    if not local and (new_name := refs.renamed_to(repo, name)):
        advice = _SET_IT
        if remote:
            advice += f", or bring it back: git branch {quote(name)} {remote[:10]}"
        return (
            f"the integration branch {name} was renamed to {new_name}, "
            "where claims bind no other branch",
            advice,
        )
    if not local and not remote:
        return (
            f"the integration branch {name} is not in this clone, so only this branch's claims "
            "count",
            f"fetch it, or {_SET_IT}",
        )
    if not remote and refs.has_lost_upstream(repo, name):
        return (
            f"{upstream.remote} no longer has the integration branch {name}, so claims that are "
            "made there do not bind here",
            f"push it again, or {_SET_IT}",
        )
    if successors:
        return (
            f"{name} now gives {min(successors)} as the integration branch, "
            "whose claims do not bind this branch",
            f"merge {name}",
        )
    return None


def is_cut_from_an_ignored_branch(
    repo: Repository, config: Config, head: str, integration: str, branch: str = ""
) -> bool:
    """Tells whether `head` shares commits with an ignored branch that `integration` lacks.

    If that one has no commits of its own, this clone's record of the `branch` at `head` tells.
    """
    ignored = [tip for tip in refs.named_tips(repo) if config.ignores_branch(tip.ref)]
    if not ignored:
        return False
    fork = repo.merge_base(head, integration)
    if repo.merge_base(head, integration, *sorted({tip.commit for tip in ignored})) != fork:
        return True
    if not branch or not fork:
        return False
    origins = refs.origins_of(repo, branch)
    # A branch that has since taken in newer commits of `integration` is headed there.
    return any(repo.merge_base(fork, tip.commit) == fork for tip in ignored if tip.ref in origins)
