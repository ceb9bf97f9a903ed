"""Notices that a hook which ran after ours, such as a formatter, has changed what was stamped."""

from continuity_hooks.changes.content import content_digest
from continuity_hooks.core.model import Project
from continuity_hooks.engine.config import config_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.stamping.attempt import has_stamped_on_head

SPOILED = (
    "this commit's stamp is stale: a hook that ran after ours changed what is staged; "
    "run formatters before ours, and now run: continuity verify"
)


def is_spoiled(repo: Repository, staged: GitTree, project: Project) -> bool:
    """A formatter may have rewritten the snapshot too, so this goes by the stamp's values."""
    stamp = project.load(load_snapshot)
    if stamp.text("state_head") != repo.head or not has_stamped_on_head(repo):
        return False
    return stamp.text("state_content") != content_digest(staged, config_of(staged), repo.algorithm)
