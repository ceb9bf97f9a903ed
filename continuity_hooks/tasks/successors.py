"""A lead's word that a task is the same under other words: one small file for each old task.

The files are committed with the new plan. So they reach every claim and entry that names the old
task, even one in a request that is merged later.
"""

import hashlib
from contextlib import suppress

from continuity_hooks.core.anchors import Anchor, anchor_fields, read_anchor
from continuity_hooks.core.declaration import INBOX
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.stored import Unusable, read_stored, render_stored

SUCCESSORS = f"{INBOX}/successors"


def successor_path(anchor: Anchor) -> str:
    """Returns the file for an anchor's task. Its name does not depend on the task's number."""
    above = [step.text for step in anchor.steps[:-1]] if not anchor.is_unique else []
    if not anchor.is_unique:
        above += [anchor.steps[0].heading or "", str(anchor.steps[-1].rank)]
    name = "\0".join([anchor.protocol, anchor.root, str(anchor.era or 0), *above, anchor.title])
    digest = hashlib.sha256(" ".join(name.split()).encode(errors="backslashreplace"))
    return f"{SUCCESSORS}/{digest.hexdigest()[:16]}.json"


def render_successor(old: Anchor, new: Anchor) -> bytes:
    return render_stored({"was": old.title, "task": anchor_fields(new)})


def successor_of(anchor: Anchor, project: Project) -> Anchor | None:
    """Returns the task that a lead has named in place of an anchor's. A damaged file names none."""
    if not project.tree.is_folder(SUCCESSORS):
        return None
    data = project.tree.read(successor_path(anchor))
    with suppress(Unusable):
        return read_anchor(read_stored(data).part("task")) if data else None
    return None


def settled_titles(tree: Tree) -> dict[str, str]:
    """Returns each old title with its successor's, for a merge, which has no anchors."""
    titles = {}
    for path in tree.files(SUCCESSORS):
        with suppress(Unusable):
            fields = read_stored(tree.read(path) or b"")
            titles[fields.text("was")] = read_anchor(fields.part("task")).title
    return titles
