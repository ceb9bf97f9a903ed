"""Tells whether any work goes with a tick, from the changed paths alone."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from continuity_hooks.base.patterns import path_set
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Tree
from continuity_hooks.core.tasks import DONE
from continuity_hooks.core.trail import EarlierCommit, Trail
from continuity_hooks.protocols.task_lists import LIST_PATHS, PROTOCOL
from continuity_hooks.protocols.task_lists.model import load_list, parse_list
from continuity_hooks.protocols.task_lists.paths import USUAL_NAME
from continuity_hooks.tasks.outline import Outline

# The tools and their agents write these while they plan, or archive.
_PLANNING = re.compile(
    r"(?:^|/)(?:\.(?:specify|kiro|claude|codex|cursor|gemini|opencode|agents)/"
    r"|openspec/(?:changes|specs)/|(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$)"
)
_NOTE_ENDINGS = (".md", ".json", ".yaml", ".yml", ".txt")
_FEATURE_FILES = (USUAL_NAME, "spec.md")  # Spec Kit writes the spec first.
# Kiro's `Checkpoint - Ensure all tests pass`, or `Run the linter`. Their evidence is a proof.
_ONLY_A_CHECK = re.compile(
    r"(?i)(?:final )?checkpoint(?:$|:| [-–—] )"
    r"|(?:re-?)?run\b.*(?:\btest|\blint|check|\bvalidat|\bbuild\b)"
)


class Work:
    """What was written with a commit, or before it, for the ticks in one list."""

    def __init__(self, change: Change, trail: Trail, list_path: str) -> None:
        self._change = change
        self._trail = trail
        self._list_path = list_path

    def goes_with(self, item: Item) -> bool:
        """Tells whether some work goes with the tick on an item, or the item needs none."""
        if self._is_in_the_commit or self._needs_none(item):
            return True  # Most ticks need no history.
        if self._has_any(self._recent) or self._has_one_of(item.declared_files, self._recent):
            return True
        # One piece of work may be ticked off in several commits.
        own_files = self._named_by_no_other_tick(item)
        return bool(own_files) and self._has_one_of(own_files, self._since_the_list_was_made)

    @cached_property
    def _is_in_the_commit(self) -> bool:
        return self._has_any(self._trail.paths)

    def _needs_none(self, item: Item) -> bool:
        """Tells whether a task is only a check, or a parent whose required boxes are done."""
        if _ONLY_A_CHECK.match(item.name):
            return True
        project = self._change.after
        optional = {box.task for box in load_list(project, item.path).boxes if box.is_optional}
        children = project.load(Outline).children(item)
        required = [child for child in children if child.task not in optional]
        return bool(required) and all(child.task.mark == DONE for child in required)

    def _named_by_no_other_tick(self, item: Item) -> set[str]:
        """Returns the files that this task names, and no other ticked task does.

        Tasks often share a file, and then its change may be all the other task's.
        """
        files = set(item.declared_files)
        for other in self._change.after.load(Outline).items_in(PROTOCOL.name, item.path):
            if other != item and other.task.mark == DONE:
                files.difference_update(other.declared_files)
        return files

    @cached_property
    def _recent(self) -> set[str]:
        """Returns the paths that were written on this branch, with this commit's.

        On the integration branch, it looks back no further than the list's last tick.
        """
        change = self._change
        written = set(self._trail.paths)
        if change.upstream and change.branch != change.integration_branch:
            return written.union(self._trail.paths_since(change.upstream.fork))
        for commit in self._commits_with_the_list():
            if self._ticks_in(commit.after) > self._ticks_in(commit.before):
                break  # That work went with an earlier tick.
            written.update(commit.paths)
            if self._has_any(commit.paths):
                break
        return written

    @cached_property
    def _since_the_list_was_made(self) -> set[str]:
        return {path for commit in self._commits_with_the_list() for path in commit.paths}

    def _commits_with_the_list(self) -> Iterator[EarlierCommit]:
        for commit in self._trail.earlier_commits():
            if not commit.before.is_file(self._list_path):
                return
            is_our_set_up = CONFIG_PATH in commit.paths and self._list_path not in commit.paths
            if not is_our_set_up:
                yield commit

    def _ticks_in(self, tree: Tree) -> int:
        task_list = tree.parse(self._list_path, parse_list)
        return sum(box.is_done for box in task_list.boxes) if task_list else 0

    def _has_any(self, paths: Iterable[str]) -> bool:
        return any(self._is_work(path) for path in paths)

    def _has_one_of(self, named: Iterable[str], paths: Iterable[str]) -> bool:
        written = [path for path in paths if not self._change.is_bookkeeping(path)]
        return any(_is_named(path, name) for name in named for path in written)

    def _is_work(self, path: str) -> bool:
        if self._change.is_bookkeeping(path) or _PLANNING.search(path):
            return False
        return not (path.endswith(_NOTE_ENDINGS) and self._is_in_a_feature(path))

    def _is_in_a_feature(self, path: str) -> bool:
        """Tells whether a path is inside the folder of a feature that has a list or a spec.

        The tools keep notes and results there, and write them with no work done.
        """
        project = self._change.after
        lists = path_set(project.layout[LIST_PATHS])
        while path := posixpath.dirname(path):
            if f"{path}/{USUAL_NAME}" in lists:
                return any(project.tree.is_file(f"{path}/{name}") for name in _FEATURE_FILES)
        return False


def _is_named(path: str, name: str) -> bool:
    """Tells whether a task's name for a file or folder fits a path.

    The task may leave out the first folders.
    """
    if name.endswith("/"):
        return f"/{name}" in f"/{path}"
    return f"/{path}".endswith(f"/{name}")
