"""Which branches are headed for one in `ignore_branches`, before any request says so."""

from continuity_hooks.core.config import Config
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository


def is_cut_from_an_ignored_branch(
    repo: Repository, config: Config, head: str, integration: str
) -> bool:
    """Whether `head` shares commits with one that the commit `integration` lacks."""
    tips = {tip.commit for tip in refs.named_tips(repo) if config.ignores_branch(tip.ref)}
    if not tips:
        return False
    return repo.merge_base(head, integration, *sorted(tips)) != repo.merge_base(head, integration)
