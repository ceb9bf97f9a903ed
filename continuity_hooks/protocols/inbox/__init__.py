"""The inbox: ticks and records that wait, each in a file of its own, until `sync` folds them in."""

from continuity_hooks.core.change import Change
from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import INBOX, Declaration, Pack
from continuity_hooks.core.model import Project


def is_in_use(project: Project) -> bool:
    return project.tree.is_folder(INBOX)


def _folder(layout: Layout) -> list[str]:
    return [INBOX]


def _edits_shared_files(change: Change) -> bool:
    return change.config.has_pull_requests and any(map(change.is_bookkeeping, change.touched))


PROTOCOL = Declaration(
    name="inbox",
    places=(),
    bookkeeping=_folder,
    packs=(Pack("protocols.inbox.rules:RULES", _folder, also_judges=_edits_shared_files),),
    is_in_use="protocols.inbox:is_in_use",
)
