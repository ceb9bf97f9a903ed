"""What a protocol is told about the files on disk, for `resume` and for a reminder."""

from functools import cache

from continuity_hooks.base.light_typing import Any
from continuity_hooks.context.content import working_content
from continuity_hooks.context.local_session import local_session
from continuity_hooks.context.proofs import quality_proofs
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Reader
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS


def reader_of(repo: Repository, project: Project, config: Config, agent: str) -> Reader:
    """Returns a reader of the project on disk. What takes a run of git waits until it is asked."""

    @cache
    def digest() -> str:
        return working_content(repo, staged_tree(repo, allow_conflicts=True), config).digest

    def measurement() -> dict[str, Any] | None:
        if not config[QUALITY_COMMANDS]:
            return None
        return quality_proofs(repo, config).find_measurement(digest())

    session = local_session(repo, config.layout)
    return Reader(project, config, agent, session, digest=digest, measurement=measurement)
