"""What a worker's `pause` leaves: a file of its own, so that it merges beside anyone else's."""

import posixpath
import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import slug
from continuity_hooks.core.model import Project
from continuity_hooks.protocols.snapshot import WORKERS_FOLDER
from continuity_hooks.protocols.snapshot.ledgers import beside_state
from continuity_hooks.protocols.snapshot.model import Prose, parse_prose

SAVED = "Saved"  # The label of the line with its time.


class WorkerNote(NamedTuple):
    name: str
    path: str
    prose: Prose

    @property
    def gist(self) -> str:
        """Returns the next actions, or else the latest context, or else the goal."""
        return "; ".join(self.prose.next_actions or self.prose.context[-1:]) or self.prose.goal


def path_for(project: Project, name: str) -> str:
    return beside_state(project, f"{WORKERS_FOLDER}/{slug(name) or 'worker'}.md")


def load_worker_notes(project: Project) -> list[WorkerNote]:
    """Returns the notes that say something, newest first."""
    paths = project.tree.files(beside_state(project, WORKERS_FOLDER))
    notes = []
    for path in sorted(paths, key=lambda path: _saved(project, path), reverse=True):
        name, extension = posixpath.splitext(posixpath.basename(path))
        if extension == ".md":
            notes.append(WorkerNote(name, path, project.tree.parse(path, parse_prose) or Prose()))
    return [note for note in notes if note.gist]


def _saved(project: Project, path: str) -> bytes:
    time = re.search(rf"{SAVED}\W*(\d\S*)".encode(), project.tree.read(path) or b"")
    return time[1] if time else b""
