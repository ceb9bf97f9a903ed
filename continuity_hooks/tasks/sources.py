"""The tasks and claims of a project, from whichever protocols supply them."""

from continuity_hooks.base.lazy import load
from continuity_hooks.core.config import Layout
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import Claim, ClaimStore, Task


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
    return [claim for store in claim_stores(project.layout) for claim in store.claims(project)]


def tasks_in(project: Project, path: str) -> list[Task]:
    stores = claim_stores(project.layout)
    return [task for store in stores for task in store.tasks_in(project, path)]


def tasks_like(claim: Claim, project: Project) -> list[Task]:
    """Returns the tasks that a claim may be on, in another state of its file.

    Of several with one title, the one at the claim's position is taken.
    """
    if claim.anchor:
        from continuity_hooks.tasks.outline import Outline  # A passing commit needs none.

        item = project.load(Outline).follow_claim(claim.anchor)
        return [item.task] if item else []
    alike = project.load(_TasksByKey).find(claim.path, claim.task.key)
    return [task for task in alike if task.position == claim.task.position] or alike


class _TasksByKey:
    """An index of each file's tasks, made once however many claims ask."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, dict[tuple[str, str], list[Task]]] = {}

    def find(self, path: str, key: tuple[str, str]) -> list[Task]:
        if path not in self._files:
            self._files[path] = {}
            for task in tasks_in(self._project, path):
                self._files[path].setdefault(task.key, []).append(task)
        return list(self._files[path].get(key, ()))


def _sound_claims(project: Project) -> list[Claim]:
    return [claim for claim in attempted_claims(project) if not claim.flaw]
