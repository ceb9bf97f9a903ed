"""The tasks and claims of a project, from whichever protocols supply them."""

from continuity_hooks.base.lazy import load
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, ClaimStore, Origin, Task


def claim_stores(layout: Layout) -> list[ClaimStore]:
    return [load(protocol.claim_store) for protocol in layout.protocols if protocol.claim_store]


def claim_folders(layout: Layout) -> list[str]:
    """Returns the folders whose files hold claims. A commit outside them changes no claim."""
    return [store.folder(layout) for store in claim_stores(layout)]


def claims_in(project: Project) -> list[Claim]:
    """Returns the well-formed claims that the project's files hold."""
    return project.load(_sound_claims)


def attempted_claims(project: Project) -> list[Claim]:
    """Returns every claim in the project's files, including malformed ones."""
    origin = Origin(project)
    stores = claim_stores(project.layout)
    return [claim._replace(origin=origin) for store in stores for claim in store.claims(project)]


def tasks_in(project: Project, path: str) -> list[Task]:
    stores = claim_stores(project.layout)
    return [task for store in stores for task in store.tasks_in(project, path)]


def tasks_like(claim: Claim, project: Project) -> list[Task]:
    """Returns a claim's task in another state of its file. If twins are in doubt, all of them."""
    if claim.anchor or is_replanned(claim, project):
        from continuity_hooks.tasks.counterparts import followed  # A passing commit needs none.

        if item := followed(claim, project):
            return [item.task] if claim.anchor or item.path == claim.path else []
    if claim.anchor:
        return []
    alike = project.load(_TasksByKey).of_file(claim.path).get(claim.task.key, [])
    return [task for task in alike if task.position == claim.task.position] or list(alike)


def is_replanned(claim: Claim, project: Project) -> bool:
    """Tells whether a claim's file lists other tasks here than where the claim was read."""
    return project.load(_TasksByKey).is_replanned(claim)


class _TasksByKey:
    """An index of each file's tasks, made once however many claims ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, dict[tuple[str, str], list[Task]]] = {}
        self._replanned: dict[tuple[Project, str], bool] = {}

    def of_file(self, path: str) -> dict[tuple[str, str], list[Task]]:
        if path not in self._files:
            self._files[path] = {}
            for task in tasks_in(self._project, path):
                self._files[path].setdefault(task.key, []).append(task)
        return self._files[path]

    def is_replanned(self, claim: Claim) -> bool:
        if claim.origin is None:
            return False
        there, path = claim.origin.project, claim.path
        if (there, path) not in self._replanned:
            self._replanned[there, path] = _keys(there, path) != _keys(self._project, path)
        return self._replanned[there, path]


def _keys(project: Project, path: str) -> list[tuple[str, str]]:
    return [task.key for task in tasks_in(project, path)]


def _sound_claims(project: Project) -> list[Claim]:
    return [claim for claim in attempted_claims(project) if not claim.flaw]
