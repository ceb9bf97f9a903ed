"""The content digest: the id that git would give a tree without its bookkeeping.

It comes from tree entries alone, so it survives amend, rebase, squash and commits of bookkeeping.
"""

import os
from typing import NamedTuple

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.core.config import Config, bookkeeping, bookkeeping_patterns
from continuity_hooks.git.objects import FOLDER, object_id
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference, unstaged_differences, working_entries
from continuity_hooks.git.tree import GitTree


class WorkingContent(NamedTuple):
    digest: str  # Empty if a nested repository holds uncommitted content, which has no id.
    differences: list[Difference]  # From the index.


class Content:
    """Says which paths count as content."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._written_by_commit = (
            config.layout.state,
            *[config.layout.quality] * config.measure_on_commit,
        )
        self._bookkeeping = bookkeeping(config.layout)
        self._included = PathSet(config.verify_include)
        self._roots = [pattern.partition("*")[0] for pattern in bookkeeping_patterns(config.layout)]

    def __contains__(self, path: str) -> bool:
        # The stamp cannot be part of what it describes.
        return path not in self._bookkeeping or (
            path in self._included and path not in self._written_by_commit
        )

    def excludes_all_of(self, folder: str) -> bool:
        return not self._config.verify_include and folder in self._bookkeeping

    def may_exclude_some_of(self, folder: str) -> bool:
        return any(
            root.startswith(f"{folder}/") or f"{folder}/".startswith(root) for root in self._roots
        )


def content_digest(tree: GitTree, config: Config, algorithm: str) -> str:
    content = Content(config)

    def folder_id(folder: str) -> str:
        rows, is_all_content = {}, bool(folder) and not content.may_exclude_some_of(folder)
        for name, (mode, oid) in tree.entries(folder).items():
            path = f"{folder}/{name}" if folder else name
            if mode != FOLDER:
                oid = oid if is_all_content or path in content else ""
            elif not is_all_content and content.excludes_all_of(path):
                oid = ""
            elif not oid or content.may_exclude_some_of(path):
                oid = folder_id(path)
            if oid:
                raw_name = os.fsencode(name)
                rows[raw_name + b"/" * (mode == FOLDER)] = b"%s %s\0%s" % (
                    mode.encode(),
                    raw_name,
                    bytes.fromhex(oid),
                )
        is_wanted = rows or not folder  # Git has no empty folders.
        return (
            object_id("tree", b"".join(rows[key] for key in sorted(rows)), algorithm)
            if is_wanted
            else ""
        )

    return folder_id("")


def working_content(repo: Repository, staged: GitTree, config: Config) -> WorkingContent:
    """What a command run now would see. An untracked file counts: it can make a test pass."""
    differences = differing_content(repo, staged, config)
    if not all(difference.mode for difference in differences):
        return WorkingContent("", differences)
    tree = staged.with_changes(working_entries(repo, differences))
    return WorkingContent(content_digest(tree, config, repo.algorithm), differences)


def differing_content(repo: Repository, staged: GitTree, config: Config) -> list[Difference]:
    return unstaged_differences(repo, staged, Content(config).__contains__)
