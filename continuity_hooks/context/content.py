"""The content digest: the id that git would give a tree without its bookkeeping.

It comes from tree entries alone, so it survives amend, rebase, squash and commits of bookkeeping.
"""

import os
from functools import lru_cache, partial

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet, alternatives
from continuity_hooks.base.wording import some
from continuity_hooks.core.config import Config
from continuity_hooks.git.objects import FOLDER, Entry, object_id
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference, unstaged_differences, working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT, QUALITY_FILE
from continuity_hooks.protocols.snapshot import STATE_FILE


class WorkingContent(NamedTuple):
    """The working tree's content digest, and how it differs from the index."""

    digest: str  # Empty if a nested repository is missing, or holds uncommitted content.
    differences: list[Difference]  # From the index.


class Content:
    """The set of paths that count as content. Ask with `path in content`."""

    def __init__(self, config: Config) -> None:
        layout = config.layout
        patterns = layout.bookkeeping_patterns
        self._left_out = layout.bookkeeping
        if config.verify_ignore:
            ignored = [each for pattern in config.verify_ignore for each in alternatives(pattern)]
            patterns = [*patterns, *ignored]
            self._left_out = PathSet(patterns)
        self._roots = [pattern.partition("*")[0] for pattern in patterns]
        self._of_many_folders = tuple(
            pattern.partition("*")[0] for pattern in patterns if "*" in pattern
        )
        self._includes_any = bool(config.verify_include)
        self._included = PathSet(config.verify_include)
        self._written_by_commit = [layout[STATE_FILE]]
        if config[MEASURE_ON_COMMIT]:
            self._written_by_commit.append(layout[QUALITY_FILE])
        inputs = (patterns, config.verify_include, self._written_by_commit)
        self.key = object_id("blob", ascii(inputs).encode(), "sha1")[:12]

    def is_worth_remembering(self, folder: str) -> bool:
        """Tells whether a folder's digest should be cached.

        Below a pattern such as `specs/*/tasks.md`, each of many folders would otherwise be opened.
        """
        return f"{folder}/".startswith(self._of_many_folders)

    def __contains__(self, path: str) -> bool:
        if path not in self._left_out:
            return True
        # The stamp cannot be part of what it describes.
        return path in self._included and path not in self._written_by_commit

    def excludes_all_of(self, folder: str) -> bool:
        return not self._includes_any and folder in self._left_out

    def may_exclude_some_of(self, folder: str) -> bool:
        inside = f"{folder}/"
        return any(root.startswith(inside) or inside.startswith(root) for root in self._roots)


@lru_cache(maxsize=1)  # A tick's rule and the stamp ask about the same tree in turn.
def content_digest(tree: GitTree, config: Config, algorithm: str) -> str:
    """Returns the id that git would give the tree without its bookkeeping."""
    return _folder_id(tree, "", Content(config), algorithm)


def working_content(repo: Repository, staged: GitTree, config: Config) -> WorkingContent:
    """Returns the content that a command run now would see.

    An untracked file counts, because it can make a test pass.
    """
    differences = differing_content(repo, staged, config)
    if not all(difference.mode for difference in differences):
        return WorkingContent("", differences)
    tree = staged.with_changes(working_entries(repo, differences))
    return WorkingContent(content_digest(tree, config, repo.algorithm), differences)


def differing_content(repo: Repository, staged: GitTree, config: Config) -> list[Difference]:
    """Returns the content files in which the working tree differs from the index.

    What tests and editors leave behind is left out, as if git ignored it.
    """
    differences = unstaged_differences(repo, staged, Content(config).__contains__)
    if not differences:
        return []
    from continuity_hooks.context.leftovers import without_leftovers

    return without_leftovers(repo, differences)


def why_partial(content: WorkingContent) -> str:
    """Returns where the working tree differs from a commit's content."""
    paths = [difference.path for difference in content.differences]
    return f"the working tree differs from the commit in {some(paths)}"


def why_incomplete(differences: list[Difference]) -> str:
    """Returns why part of the content is not checked out, or "" if all of it is."""
    left_out = [difference for difference in differences if difference.is_left_out]
    if not left_out:
        return ""
    if submodules := [difference.path for difference in left_out if not difference.mode]:
        return (
            f"the submodule {some(submodules)} is not checked out; "
            "to verify it all: git submodule update --init --recursive"
        )
    return (
        "a sparse checkout is only part of the content; "
        "to verify it all: git sparse-checkout disable"
    )


def _folder_id(tree: GitTree, folder: str, content: Content, algorithm: str) -> str:
    """Returns the tree id of a folder's content. "" if it has none, as git omits those."""
    is_all_content = bool(folder) and not content.may_exclude_some_of(folder)
    kept = {}
    for name, entry in tree.entries(folder).items():
        path = f"{folder}/{name}" if folder else name
        if entry.mode != FOLDER:
            if is_all_content or path in content:
                kept[name] = entry
        elif oid := _subfolder_id(tree, path, entry.oid, content, algorithm):
            kept[name] = Entry(FOLDER, oid)
    if folder and not kept:
        return ""
    return object_id("tree", _tree_object(kept), algorithm)


def _subfolder_id(tree: GitTree, path: str, oid: str, content: Content, algorithm: str) -> str:
    """Returns the tree id of a subfolder's content, reusing git's `oid` where it can.

    A folder with staged changes has no `oid` yet.
    """
    if oid and not content.may_exclude_some_of(path):
        return oid
    if oid and content.is_worth_remembering(path):
        key = f"content {content.key} {oid} {path!a}"
        return tree.cache.get(key, partial(_folder_id, tree, path, content, algorithm))
    if content.excludes_all_of(path):
        return ""
    return _folder_id(tree, path, content, algorithm)


def _tree_object(entries: dict[str, Entry]) -> bytes:
    rows = {}
    for name, (mode, oid) in entries.items():
        raw_name = os.fsencode(name)
        sort_key = raw_name + b"/" if mode == FOLDER else raw_name
        rows[sort_key] = b"%s %s\0%s" % (mode.encode(), raw_name, bytes.fromhex(oid))
    return b"".join(rows[key] for key in sorted(rows))
