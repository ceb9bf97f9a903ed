"""Tells whether any work goes with a tick, mostly from the changed paths."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.patterns import path_set
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Tree
from continuity_hooks.core.tasks import DONE
from continuity_hooks.core.trail import EarlierCommit, Trail
from continuity_hooks.tasks.check_tasks import needs_no_work
from continuity_hooks.tasks.named_files import files_named_in, files_worked_on
from continuity_hooks.tasks.outline import Outline

# The tools and their agents write these while they plan, or archive.
_PLANNING = regex(
    r"(?:^|/)(?:\.(?:specify|kiro|claude|codex|cursor|gemini|opencode|agents)/"
    r"|openspec/changes/|(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$)"
)
_ARCHIVE, _MAIN_SPECS = "openspec/changes/archive/", "openspec/specs/"
_TOOLS_DOCUMENT = regex(r"(?:^|/)(?:spec|plan|proposal|design|requirements|research)\.md$")
_NOTE_ENDINGS = (".md", ".json", ".yaml", ".yml", ".txt")
_NO_FILE_OF_OURS = regex(
    r"\.(?!git)[^/]*/.*|.*/\.env"  # Written when the program runs, or on each machine.
    r"|\.(?:test|spec|d|meta)\.\w+"  # An ending, such as `.test.ts`.
    r"|[^(]*\).*|.*\.[A-Z][a-z]\w*"  # Code, such as `store/loans.Ledger`.
)
_REMOVES = regex(r"(?i)(?:\W|\[\w+\])*+(?:remove|delete|drop)\b")
_CONDITION = regex(r"(?i)\b(?:only if|(?:if|as|where) (?:needed|necessary|required))\b")
_LIKE_A_LIBRARY = regex(r"[A-Z]\w*\.js")
_SCRIPT_ENDING = regex(r"\.[cm]?[jt]sx?$")
_FEATURES_LIST = "tasks.md"
_FEATURES_FILES = (_FEATURES_LIST, "spec.md")  # Spec Kit writes the spec first.


def files_of(item: Item) -> tuple[str, ...]:
    """Returns the files that a task names."""
    return item.declared_files or files_named_in(item.text or item.name)


def expected_files(item: Item, tree: Tree) -> list[str]:
    """Returns the files that a task names, and that should be in the repository.

    The notes under a task often cite other projects. So a file that only they name must start in
    one of this project's folders. A task that removes something expects no file.
    """
    if _REMOVES.match(item.name):
        return []
    text = item.text or item.name
    named, worked_on = files_named_in(text), files_worked_on(text)

    def is_expected(name: str) -> bool:
        if _is_a_library(name, text):
            return False
        return name in worked_on if name in named else tree.is_folder(name.split("/")[0])

    names = [name for name in files_of(item) if not _NO_FILE_OF_OURS.fullmatch(name)]
    return list(filter(is_expected, names))


def _is_a_library(name: str, text: str) -> bool:
    """Tells "Set up Prism.js" from "Create Cart.js" and "Add the total to Cart.js"."""
    if not _LIKE_A_LIBRARY.fullmatch(name):
        return False
    return not re.search(rf"(?i)(?:`|\b(?:in|to|create|write|update) ){re.escape(name)}", text)


def missing_files(items: Iterable[Item], tree: Tree, trail: Trail) -> dict[Item, list[str]]:
    """Returns, for each task, the files that it names and that have never been there."""
    named = {item: expected_files(item, tree) for item in items}
    absent = trail.never_had(sorted({name for names in named.values() for name in names}))
    return {item: [name for name in names if name in absent] for item, names in named.items()}


def untouched_files(item: Item, outline: Outline, tree: Tree, paths: Iterable[str]) -> list[str]:
    """Returns the files that a task must edit, if they exist and none is among the paths."""
    if needs_none(item, outline) or _CONDITION.search(item.text or item.name):
        return []
    names = expected_files(item, tree) if files_worked_on(item.name) else []
    return names if all(map(tree.is_file, names)) and not names_fitting(paths, names) else []


def needs_none(item: Item, outline: Outline) -> bool:
    """Tells whether a task changes no file: a check, a criterion, or a sum of its subtasks."""
    return not item.is_work or needs_no_work(item.name) or sums_up_children(item, outline)


def sums_up_children(item: Item, outline: Outline) -> bool:
    """Tells whether a task has required subtasks, and they are all done."""
    required = [child for child in outline.children(item) if not child.is_optional]
    return bool(required) and all(map(outline.is_done, required))


class Work:
    """What was written with a commit, or around it, for the ticks in one file."""

    def __init__(self, change: Change, trail: Trail, earlier: Item) -> None:
        """`earlier` is any of those tasks, as it was before the commit."""
        self._change = change
        self._trail = trail
        self._earlier = earlier

    def lacking_for(self, items: Sequence[Item]) -> list[Item]:
        """Returns those of the ticked tasks that no work goes with."""
        if self._has_any(self._trail.paths):
            return self._passed_over(items, self._trail.paths)
        if self._has_any(self._recent):
            return self._passed_over(items, self._recent)
        if self._written(self._reports, self._recent):
            return []
        named = {name for item in items for name in files_of(item)}
        written = self._written(named, [*self._recent, *self._later])
        # One piece of work may be ticked off in several commits.
        if own_files := [name for name in named - written if self._ticks_naming[name] <= 1]:
            written |= self._written(own_files, self._since_the_list_was_made)
        lacking = [item for item in items if written.isdisjoint(files_of(item))]
        if self._has_any(self._later):  # It may be the work of any task that names no file.
            lacking = [item for item in lacking if files_of(item)]
        return self._not_done_with_another(lacking) if lacking else []

    def _not_done_with_another(self, items: list[Item]) -> list[Item]:
        """Returns the tasks that the last work, which came with another's tick, is not about."""
        from continuity_hooks.tasks.mentions import speaks_of, subjects_written  # Few get here.

        change = self._change
        if change.actor.role == WORKER and change.branch != change.integration_branch:
            return items  # A worker's work is all on its branch.
        commit = next((c for c in self._commits_with_the_list() if self._has_any(c.paths)), None)
        if commit is None or self._ticks_made_by(commit) < 1:
            return items
        paths = list(filter(self._is_work, commit.paths))
        written = subjects_written(commit, paths)
        earlier = {item.name for item in self._done_in(commit.before)}
        others = {item.name for item in self._done_in(commit.after)} - earlier

        def is_about(item: Item) -> bool:
            if files := files_of(item):
                return bool(names_fitting(paths, files))
            return speaks_of(item.name, others, written)

        return [item for item in items if not is_about(item)]

    def _passed_over(self, items: Sequence[Item], paths: Collection[str]) -> list[Item]:
        """Returns the tasks with untouched files, if the work in `paths` is all for other tasks.

        Work that no ticked task names may be any task's, under another name.
        """
        tree = self._change.after.tree
        files = {item: expected_files(item, tree) for item in items if _must_edit_code(item)}
        written = self._written({name for names in files.values() for name in names}, paths)
        untouched = [
            item
            for item, names in files.items()
            if names and written.isdisjoint(names) and all(map(self._is_existing_work, names))
        ]
        if not untouched or not self._is_all_named(paths):
            return []  # Most ticks need no history.
        around = {*self._recent, *self._later, *self._since_the_list_was_made}
        written = self._written({name for item in untouched for name in files[item]}, around)
        return [item for item in untouched if written.isdisjoint(files[item])]

    def _is_existing_work(self, name: str) -> bool:
        return self._change.after.tree.is_file(name) and self._is_work(name)

    def _is_all_named(self, paths: Iterable[str]) -> bool:
        """Tells whether the ticked tasks name every one of these that is work, but for tests."""
        tests = path_set(self._change.config.test_patterns)
        work = {path for path in paths if self._is_work(path) and path not in tests}
        named = {path for _, path in _fits(work, self._ticks_naming)}
        return bool(work) and work == named

    @cached_property
    def _ticks_naming(self) -> Counter[str]:
        """Counts the ticked tasks that name each file. A shared one's change may be another's."""
        outline = self._change.after.load(Outline)
        root = outline.root_now(self._earlier, self._change.before.load(Outline))
        items = outline.items_in(self._earlier.protocol, root)
        return Counter(name for item in items if item.task.mark == DONE for name in files_of(item))

    @cached_property
    def _reports(self) -> list[str]:
        """Returns the files that the ticked tasks name, other than the tools' own documents.

        A report beside the list, such as `AUDIT.md`, is the work of all the tasks that lead to it.
        """
        return [name for name in self._ticks_naming if not _TOOLS_DOCUMENT.search(name)]

    @cached_property
    def _recent(self) -> set[str]:
        """Returns the paths that were written on this branch, with this commit's.

        A worker's work is all there. For others it looks further back, to a commit that ticks a
        single task, whose work that was. One that ticks several often does more than it ticks.
        What came before we were adopted is no agent's recent work.
        """
        change = self._change
        written = set(self._trail.paths)
        # History may not say what a side branch was called, or what the integration branch is.
        if change.upstream and (not change.branch or change.branch != change.integration_branch):
            written.update(self._trail.paths_since(change.upstream.fork))
            if self._has_any(written) or change.actor.role == WORKER:
                return written
        is_since_adoption = change.actor.is_agent and change.before.tree.is_file(CONFIG_PATH)
        for commit in self._commits_with_the_list():
            is_too_old = is_since_adoption and not commit.after.is_file(CONFIG_PATH)
            if is_too_old or self._ticks_made_by(commit) == 1:
                break
            written.update(commit.paths)
            if self._has_any(commit.paths):
                break
        return written

    @cached_property
    def _later(self) -> list[str]:
        """Returns the paths that the rest of the push or request writes."""
        tip = self._trail.tip
        return list(self._trail.paths_since(tip)) if tip else []

    @cached_property
    def _since_the_list_was_made(self) -> set[str]:
        return {path for commit in self._commits_with_the_list() for path in commit.paths}

    def _commits_with_the_list(self) -> Iterator[EarlierCommit]:
        path = self._earlier.path
        for commit in self._trail.earlier_commits():
            if not commit.before.is_file(path):
                if self._brings_a_list_with_its_work(commit):
                    yield commit
                return
            is_our_set_up = CONFIG_PATH in commit.paths and path not in commit.paths
            if not is_our_set_up:
                yield commit

    def _brings_a_list_with_its_work(self, commit: EarlierCommit) -> bool:
        is_first_commit = not commit.before.files("") and not commit.before.folders("")
        return not is_first_commit and self._ticks_made_by(commit) > 1

    def _ticks_made_by(self, commit: EarlierCommit) -> int:
        if self._earlier.path not in commit.paths:
            return 0
        return len(self._done_in(commit.after)) - len(self._done_in(commit.before))

    def _done_in(self, tree: Tree) -> list[Item]:
        outline = self._change.after.with_tree(tree).load(Outline)
        items = outline.items_in(self._earlier.protocol, self._earlier.root)
        return [item for item in items if item.task.mark == DONE and not outline.children(item)]

    def _has_any(self, paths: Collection[str]) -> bool:
        is_archiving = any(_ARCHIVE in path for path in paths)  # That rewrites OpenSpec's specs.
        for path in paths:
            if self._is_work(path) and not (is_archiving and _MAIN_SPECS in path):
                return True
        return False

    def _written(self, named: Iterable[str], paths: Iterable[str]) -> set[str]:
        """Returns those of the named files that are among the paths."""
        written = [path for path in paths if not self._change.is_bookkeeping(path)]
        return names_fitting(written, named)

    def _is_work(self, path: str) -> bool:
        if self._change.is_bookkeeping(path) or _PLANNING.search(path):
            return False
        # The tools keep notes and results beside a list, and write them with no work done.
        return not (path.endswith(_NOTE_ENDINGS) and _is_in_a_feature(path, self._change))


def _must_edit_code(item: Item) -> bool:
    """Tells whether a task's title names a file that is no document, and sets no condition."""
    names = files_worked_on(item.name)
    is_conditional = _CONDITION.search(item.text or item.name)
    return any(not name.endswith(".md") for name in names) and not is_conditional


def is_written_in_planning(path: str, change: Change) -> bool:
    """Tells whether a spec tool writes a path before there is a task to claim."""
    return bool(_PLANNING.search(path)) or _is_in_a_feature(path, change)


def _is_in_a_feature(path: str, change: Change) -> bool:
    """Tells whether a path is inside the folder of a feature that has a list or a spec."""
    while path := posixpath.dirname(path):
        if change.is_bookkeeping(f"{path}/{_FEATURES_LIST}"):
            return any(change.after.tree.is_file(f"{path}/{name}") for name in _FEATURES_FILES)
    return False


def names_fitting(paths: Iterable[str], names: Iterable[str]) -> set[str]:
    """Returns those of a task's names for files and folders that fit one of the paths.

    The task may leave out folders, but for the last. Letter case does not count, and nor does the
    choice between JavaScript and TypeScript.
    """
    return {name for name, _ in _fits(paths, names)}


def _fits(paths: Iterable[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each name with each path that it fits."""
    wanted = set(names)
    by_file: dict[str, list[str]] = defaultdict(list)
    for name in wanted:
        by_file[_loosely(posixpath.basename(name))].append(name)
    for path in paths if wanted else ():
        yield from ((name, path) for name in wanted.intersection(_folders_in(path)))
        alike = by_file.get(_loosely(posixpath.basename(path)), ())
        yield from ((name, path) for name in alike if _is_in_the_folders_of(name, path))


def _loosely(file: str) -> str:
    return _SCRIPT_ENDING.sub(".js", file.casefold()).replace(".yaml", ".yml")


def _is_in_the_folders_of(name: str, path: str) -> bool:
    wanted, folders = (one.casefold().split("/")[:-1] for one in (name, path))
    remaining = iter(folders)
    is_in_order = all(folder in remaining for folder in wanted)
    return not wanted or (is_in_order and wanted[-1] == folders[-1])


def _folders_in(path: str) -> Iterator[str]:
    """Yields each run of a path's folders, such as `api/` and `src/api/`."""
    parts = path.split("/")
    for start in range(len(parts)):
        for end in range(start + 1, len(parts)):
            yield "/".join(parts[start:end]) + "/"
