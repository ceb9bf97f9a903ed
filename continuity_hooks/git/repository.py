"""One worktree of a repository: its folders, its refs and its objects."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from continuity_hooks.base import posix, storage
from continuity_hooks.base.cache import Cache
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.objects import BatchReader, Objects, object_id
from continuity_hooks.git.process import Git
from continuity_hooks.git.tree import GitTree


class Repository:
    def __init__(
        self, root: str, git_dir: str, common_dir: str, algorithm: str, reader: BatchReader
    ) -> None:
        self.root, self.git_dir, self.common_dir, self.algorithm = (
            root,
            git_dir,
            common_dir,
            algorithm,
        )
        self.git = Git(root)
        self._reader = reader
        self.objects = Objects(self._reader.read)
        self.incoming: dict[
            str, str
        ] = {}  # On a server: branches that this push has been allowed to move.
        self.forge_default = (
            ""  # In CI, whose clones have no origin/HEAD: the forge's default branch.
        )

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *exception: object) -> None:
        self._reader.close()
        self.git.drop_unasked()

    def own_path(self, name: str) -> str:
        """One of our files for this worktree alone."""
        return os.path.join(self.git_dir, "continuity", name)

    def shared_path(self, name: str) -> str:
        """One of our files for all the worktrees of this clone."""
        return os.path.join(self.common_dir, "continuity", name)

    # These files stay, and are not named `.lock` so that nobody takes one for a stale lock of git's.
    @contextmanager
    def progress_lock(self) -> Iterator[None]:
        """One for all worktrees, since a claim in one must see the claims in the others."""
        with storage.locked(self.shared_path("progress.mutex")):
            self.forget_head()  # Whoever held it before may have committed.
            yield

    def snapshot_lock(self) -> AbstractContextManager[None]:
        return posix.flocked(self.own_path("snapshot.mutex"))

    def read_working(self, path: str) -> bytes | None:
        return storage.read_within_limit(os.path.join(self.root, path))

    def write_working(self, path: str, data: bytes, follows_link: bool = True) -> None:
        storage.write_working_file(
            storage.real_target(self.root, path, follows_link), data, self.own_path("draft")
        )

    def remove_working(self, path: str) -> None:
        storage.remove_file(storage.real_target(self.root, path, follows_link=False))

    def blob_id(self, data: bytes) -> str:
        return object_id("blob", data, self.algorithm)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.shared_path("cache"))

    def resolve(self, revision: str) -> str | None:
        """The commit that a revision names."""
        found = self._reader.lookup(f"{revision}^{{commit}}")
        return found[0] if found else None

    def has_object(self, oid: str) -> bool:
        return self._reader.lookup(oid) is not None

    def tree(self, commit: str | None) -> GitTree:
        return GitTree(self.objects, self.cache, self.objects.commit(commit).tree if commit else "")

    @cached_property
    def head(self) -> str | None:
        return self.resolve("HEAD")

    def forget_head(self) -> None:
        vars(self).pop("head", None)

    @property
    def is_bare(self) -> bool:
        return os.path.realpath(self.root) == self.git_dir

    @cached_property
    def checked_out_branch(self) -> str:
        head = os.fsdecode(storage.read_file(os.path.join(self.git_dir, "HEAD")) or b"").strip()
        name = head.removeprefix("ref: refs/heads/")
        loose = (
            storage.read_file(os.path.join(self.common_dir, "refs/heads", name))
            if name != head
            else None
        )
        if loose and not loose.startswith(b"ref:"):
            return name  # The usual case needs no process. Git answers for packed, symbolic and reftable refs.
        return self.git.line("symbolic-ref", "-q", "HEAD", allow=[1]).removeprefix("refs/heads/")

    @cached_property
    def branch(self) -> str:
        """The branch that a commit made now is for; empty if there is none."""
        for folder in () if self.checked_out_branch else ("rebase-merge", "rebase-apply"):
            name = os.fsdecode(
                storage.read_file(os.path.join(self.git_dir, folder, "head-name")) or b""
            )
            if name.startswith("refs/heads/"):
                return name.strip().removeprefix("refs/heads/")
        return self.checked_out_branch

    @property
    def is_rebasing(self) -> bool:
        return self._has("rebase-merge") or self._has("rebase-apply")

    @property
    def is_bisecting(self) -> bool:
        return self._has("BISECT_START")

    @cached_property
    def merge_heads(self) -> tuple[str, ...]:
        return tuple(
            (storage.read_file(os.path.join(self.git_dir, "MERGE_HEAD")) or b"").decode().split()
        )

    @property
    def automatic_merge_heads(self) -> tuple[str, ...]:
        """In `pre-merge-commit` there is no MERGE_HEAD yet, only a variable for each head."""
        named = (
            name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")
        )
        # A commit that a post-merge hook makes still has them.
        heads = (
            head
            for head in map(self.resolve, sorted(named))
            if head and self.head and not self.merge_heads
        )
        return tuple(head for head in heads if self.merge_base(head, str(self.head)) != head)

    @cached_property
    def shallow_commits(self) -> frozenset[str]:
        return frozenset(
            (storage.read_file(os.path.join(self.common_dir, "shallow")) or b"").decode().split()
        )

    def merge_base(self, commit: str, *others: str) -> str | None:
        """The merge base of a commit and a merge of the others."""
        if commit in others:
            return commit
        return self.git.line("merge-base", commit, *others, allow=[1]) or None

    def is_ignored(self, path: str, is_folder: bool = False) -> bool:
        # This command refuses --literal-pathspecs; and after `./` no name is taken for a pathspec's magic.
        name = os.fsencode(f"./{path}{'/' * is_folder}\0")
        return not self.git.attempt(
            "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=name
        )[0]

    def config(self, key: str, *options: str) -> str:
        return self.git.line("config", *options, "--get", key, allow=[1])

    def author_email(self) -> str:
        return (
            self.git.line("var", "GIT_AUTHOR_IDENT", allow=[128])
            .partition("<")[2]
            .partition(">")[0]
        )

    def environment_for_commands(self) -> dict[str, str]:
        """Without git's own variables, which would point a test suite's git at this repository."""
        local = self.git.line("rev-parse", "--local-env-vars").split()
        return {key: value for key, value in os.environ.items() if key not in local}

    def _has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.git_dir, name))


def open_repository(folder: str = "", allow_bare: bool = False) -> Repository:
    """The repository that holds a folder; by default, the current one."""
    folder = folder or os.getcwd()
    reader = BatchReader(Git(folder))
    reader.start()  # It gets ready while the next command runs.
    wanted = ("--git-dir", "--git-common-dir", "--show-object-format")
    status, output, errors = Git(folder).attempt("rev-parse", "--show-toplevel", *wanted)
    if status and allow_bare:
        status, output, errors = Git(folder).attempt("rev-parse", "--absolute-git-dir", *wanted)
    answers = os.fsdecode(output).split("\n")[:-1]
    if status or len(answers) != 4:
        reader.close()
        reason = errors.partition("\n")[0].removeprefix("fatal: ") or "its path holds a line break"
        raise CannotCheck(f"{folder} is not a usable git working tree: {reason}")
    git_dir, common_dir = (os.path.realpath(os.path.join(folder, path)) for path in answers[1:3])
    return Repository(answers[0], git_dir, common_dir, answers[3], reader)
