"""What git and this clone know about a commit, beyond its own files. Only a tick asks for it."""

import os
import posixpath
from collections.abc import Iterator, Sequence

from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs, result_for
from continuity_hooks.core.model import Project, Tree, files_below
from continuity_hooks.core.trail import EarlierCommit
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.tasks.work import names_fitting

_MOST_COMMITS = 200
_DATA_ENDINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".md", ".txt", ".csv", ".db", ".log")
_CODE_ENDINGS = (".py", ".js", ".mjs", ".ts", ".go", ".rs", ".rb", ".java", ".kt", ".cs", ".swift")


class GitTrail:
    """A `Trail`, for a commit that is staged or in history."""

    def __init__(
        self, repo: Repository, parent: str | None, tree: GitTree, tip: Project | None = None
    ) -> None:
        self.tip = tip
        self._repo = repo
        self._parent = parent
        self._tree = tree

    @property
    def paths(self) -> Sequence[str]:
        return list(self._repo.tree(self._parent).differences(self._tree))

    def content(self) -> str:
        return content_digest(self._tree, config_of(self._tree), self._repo.algorithm)

    def paths_since(self, earlier: Project) -> Sequence[str]:
        assert isinstance(earlier.tree, GitTree), "a commit's tree is git's"
        return list(earlier.tree.differences(self._tree))

    def earlier_commits(self) -> Iterator[EarlierCommit]:
        repo = self._repo
        commit = self._parent
        for _ in range(_MOST_COMMITS):
            if commit is None or commit in repo.shallow_commits:
                return
            parents = repo.objects.commit(commit).parents
            parent = parents[0] if parents else None
            before, after = repo.tree(parent), repo.tree(commit)
            yield EarlierCommit(list(before.differences(after)), before, after)
            commit = parent

    def never_had(self, names: Sequence[str]) -> set[str]:
        trees = [self._tree, self.tip.tree] if self.tip else [self._tree]
        absent = {name for name in names if not any(_has(tree, name) for tree in trees)}
        for tree in trees if absent else ():
            absent -= names_fitting(files_below(tree, ""), absent)
        if absent and self._parent:
            former = [*self.paths, *removed_paths(self._repo, self._parent)]
            absent -= names_fitting(former, absent)
        if absent:
            absent -= self._ignored_among(absent)
        return {name for name in absent if not self._is_the_programs(name)}

    def _is_the_programs(self, name: str) -> bool:
        """Tells whether the code names a data file, which it then reads or writes when it runs."""
        if not name.endswith(_DATA_ENDINGS):
            return False
        file = posixpath.basename(name)
        changed = [path for path in self.paths if path.endswith(_CODE_ENDINGS)]
        if any(os.fsencode(file) in (self._tree.read(path) or b"") for path in changed):
            return True
        if not self._parent:
            return False
        search = ("--no-literal-pathspecs", "grep", "-z", "-l", "-F", "-e", file, self._parent)
        code = [f"*{ending}" for ending in _CODE_ENDINGS]
        return bool(self._repo.git.fields(*search, "--", *code, allow=[1, 128]))

    def _ignored_among(self, names: set[str]) -> set[str]:
        # This command refuses --literal-pathspecs. After `./`, no name is a pathspec's magic.
        command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
        asked = os.fsencode("".join(f"./{name}\0" for name in sorted(names)))
        ignored = self._repo.git.fields(*command, stdin=asked, allow=[1, 128])
        return {name.removeprefix("./") for name in ignored}


def removed_paths(repo: Repository, tip: str) -> list[str]:
    """Returns every path that a commit in the history of `tip` removed."""
    only_names = ("-z", "--format=", "--name-only", "--no-show-signature", "--relative")
    return repo.git.fields("log", *only_names, "--no-renames", "--diff-filter=D", tip, "--")


def _has(tree: Tree, name: str) -> bool:
    return tree.is_file(name) or tree.is_folder(name.rstrip("/"))


def known_result(repo: Repository, tree: GitTree) -> str:
    """Returns the verification's result for a tree's content, or "" if none is known.

    It comes from a stored proof or from the tree's stamp.
    """
    front = open_project(tree).load(load_snapshot)
    command = command_of(front)
    if not command:
        return ""
    digest = content_digest(tree, config_of(tree), repo.algorithm)
    return result_for(Proofs(repo, command), digest, front)
