"""The inbox: ticks and records that wait, each in a file of its own, until `sync` folds them in."""

from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import INBOX, Declaration
from continuity_hooks.core.model import Project


def is_in_use(project: Project) -> bool:
    return project.tree.is_folder(INBOX)


def _folder(layout: Layout) -> list[str]:
    return [INBOX]


PROTOCOL = Declaration(
    name="inbox",
    places=(),
    bookkeeping=_folder,
    packs=(),
    is_in_use="protocols.inbox:is_in_use",
)
