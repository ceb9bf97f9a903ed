"""Finds the plans that no tool owns, such as TODO.md, and those that we cannot read."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.model import Tree
from continuity_hooks.formats.markdown import open_markdown
from continuity_hooks.protocols.task_lists.discovery import is_a_form
from continuity_hooks.protocols.task_lists.model import parse_list

SUPERPOWERS = "docs/superpowers/plans"
_FOLDERS_OF_PLANS = ("docs/plans", SUPERPOWERS)  # With a file for each plan.
_FOLDERS_WITH_A_PLAN = ("", "docs", "tasks", ".ralph")
_NAME_OF_A_PLAN = re.compile(r"(?i)@?(?:todos?|tasks|plan|(?:implementation|fix)[-_]plan)\.md")
_TITLE_OF_A_FORM = re.compile(r"(?i)\W*(?:(?:pre-?)?release checklist|pull request template)\b")
_OTHER_TOOLS = {".planning": "GSD", ".taskmaster": "Task Master", ".beads": "beads"}


class Checklists(NamedTuple):
    """A project's plans, by whether we can read them. Each is a pattern for `lists.paths`."""

    readable: list[str]
    unreadable: dict[str, str]  # With the reason.


def find_checklists(tree: Tree, seen_by_git: Collection[str]) -> Checklists:
    """Returns the plans on the disk. One that git ignores never reaches a hook."""
    found = Checklists([], {})
    for pattern, paths in _candidates(tree):
        plans = [path for path in paths if _is_a_plan(path, tree)]
        if not plans:
            continue
        if not any(path in seen_by_git for path in plans):
            found.unreadable[pattern] = "git ignores it"
        elif not any(parse_list(tree.read(path) or b"").boxes for path in plans):
            found.unreadable[pattern] = "it has no `- [ ]` boxes"
        else:
            found.readable.append(pattern)
    for folder, tool in _OTHER_TOOLS.items():
        if tree.is_folder(folder):
            found.unreadable[f"{folder}/"] = f"we do not know the format of {tool}'s plans"
    return found


def plans_among(paths: Iterable[str]) -> list[str]:
    """Returns the paths that a plan would have, whatever is in them."""
    return [path for path in paths if _has_a_plans_name(path) and not is_a_form(path)]


def _has_a_plans_name(path: str) -> bool:
    folder, name = posixpath.split(path)
    if folder in _FOLDERS_OF_PLANS:
        return name.endswith(".md")
    return folder in _FOLDERS_WITH_A_PLAN and bool(_NAME_OF_A_PLAN.fullmatch(name))


def _candidates(tree: Tree) -> Iterator[tuple[str, list[str]]]:
    """Yields each pattern with its files. That of a folder takes its later plans too."""
    for folder in _FOLDERS_WITH_A_PLAN:
        for path in sorted(tree.files(folder)):
            if _has_a_plans_name(path):
                yield path, [path]
    for folder in _FOLDERS_OF_PLANS:
        yield f"{folder}/*.md", [path for path in tree.files(folder) if path.endswith(".md")]


def _is_a_plan(path: str, tree: Tree) -> bool:
    if is_a_form(path):
        return False
    document, _fault = open_markdown(tree.read(path) or b"")
    return not any(_TITLE_OF_A_FORM.match(title.text) for title in document.headings[:1])
