"""Advice on the files that a commit adds: to the team memory, and to its deliverables."""

import posixpath
import re
from collections.abc import Iterator

from continuity_hooks.base.wording import git_on_path
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project, files_below
from continuity_hooks.protocols.team import DELIVERABLES, TEAM_FOLDER, is_in_use
from continuity_hooks.protocols.team.memory import name_of
from continuity_hooks.protocols.team.writes import lines_of

# For each folder, the form of a name in it, and an example.
_NAMES = {
    f"{DELIVERABLES}/interviews": (r"INT-\d{3,}-.+\.md", "INT-001-topic.md"),
    f"{DELIVERABLES}/seeds": (r"SEED-\d{3,}(-.+)?\.ya?ml", "SEED-001.yaml"),
    DELIVERABLES: (r"REQ-\d{3,}(-.+)?\.md", "REQ-001-description.md"),
}
_NO_DELIVERABLE = r"(?i)\..*|(readme|index)\.md"


def duplicate_memory(change: Change) -> Iterator[Finding]:
    """A new file of the team memory has the same text as another.

    Two copies part as soon as one is edited, and an agent reads only one. Headings, markers and
    white space are not compared. Neither are the files in an agent's own folder.
    """
    project = change.after
    added = [path for path in _added(change) if _is_shared(project, path)]
    if not added:
        return
    paths = files_below(project.tree, project.layout[TEAM_FOLDER])
    older = [path for path in paths if path not in added and _is_shared(project, path)]
    first_with = {_body(project, path): path for path in older}
    for path in added:
        body = _body(project, path)
        original = first_with.setdefault(body, path)
        if body and original != path:
            advice = f"keep one topic in one file: {git_on_path('rm -f', path)}"
            yield Finding(path, None, f"it has the same text as {original}", advice)


def misnamed_deliverable(change: Change) -> Iterator[Finding]:
    """A new file under `docs/requirements/` does not have the name that the team looks for.

    Interviews are `interviews/INT-001-topic.md`, seeds are `seeds/SEED-001.yaml`, and requirements
    are `REQ-001-description.md`. Other folders there are not judged, and nor is a project that has
    no team memory.
    """
    if not is_in_use(change.after):
        return
    for path in _added(change):
        folder, name = posixpath.split(path)
        if folder not in _NAMES or re.fullmatch(_NO_DELIVERABLE, name):
            continue
        form, example = _NAMES[folder]
        if not re.fullmatch(form, name):
            advice = "rename it, with the next free number"
            yield Finding(path, None, f"a file in this folder is named like {example}", advice)


def _added(change: Change) -> list[str]:
    if not change.is_after_adoption:
        return []
    before, after = change.before.tree, change.after.tree
    return [path for path in change.paths if after.is_file(path) and not before.is_file(path)]


def _is_shared(project: Project, path: str) -> bool:
    name = name_of(project, path)
    return name.endswith(".md") and not name.startswith("agents/")


def _body(project: Project, path: str) -> tuple[str, ...]:
    lines = lines_of(project.tree.read(path))
    return tuple(line.key for line in lines if not line.text.startswith(("#", "<!--")))
