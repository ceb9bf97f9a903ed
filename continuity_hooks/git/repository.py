"""One worktree of a repository: its folders, its refs and its objects."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from continuity_hooks.base import patterns, posix, storage
from continuity_hooks.base.cache import Cache
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import CONFIG_PATH, ROOT_PATH
from continuity_hooks.git.objects import BatchReader, Objects, email_in, object_id
from continuity_hooks.git.process import Git
from continuity_hooks.git.tree import GitTree, folder_named, unusable_root


class Spelling(NamedTuple):
    """Which spellings of a path git takes for one file. On macOS it sets both."""

    ignores_case: bool
    precomposes: bool


class Repository:
    """One worktree of a repository.

    Paths, trees and `git` start at the project's root, which may be a subfolder of `top`.
    """

    def __init__(
        self,
        top: str,
        git_dir: str,
        common_dir: str,
        algorithm: str,
        reader: BatchReader,
        folder: str = "",
    ) -> None:
        self.top = top
        self.folder = folder
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.algorithm = algorithm
        self.root = os.path.join(top, folder) if folder and not self.is_bare else top
        self.git = self.new_git()
        self._reader = reader
        self.objects = Objects(reader.read)
        self._last_hashed: dict[str, tuple[bytes, str]] = {}
        # On a server: the branches that this push has been allowed to move, and where to.
        # In a fork's CI job: the target project's branches.
        self.incoming: dict[str, str] = {}
        # In CI, whose clones have no origin/HEAD: the forge's default branch.
        self.forge_default = ""

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *exception: object) -> None:
        self._reader.close()
        self.git.drop_unasked()

    def at(self, folder: str) -> "Repository":
        """Returns the same worktree with another root. It is usable while this one is open."""
        if folder == self.folder:
            return self
        return Repository(
            self.top, self.git_dir, self.common_dir, self.algorithm, self._reader, folder
        )

    @property
    def whole(self) -> "Repository":
        """Returns this worktree rooted at its top, and not at the project's folder.

        It is for what must be at the top, such as a CI job, or is about the whole worktree.
        """
        return self.at("")

    def from_top(self, path: str) -> str:
        """Returns a path of the project as a path from the top of the worktree."""
        return os.path.join(self.folder, path)

    def new_git(self) -> Git:
        """Returns a new `Git` for the project's root, with an environment of its own."""
        git = Git(self.root)
        # A hook may get this variable alone, and git then takes its current folder for the top.
        if self.root != self.top and "GIT_DIR" in git.environment:
            git.environment.setdefault("GIT_WORK_TREE", self.top)
        return git

    def own_path(self, name: str) -> str:
        """Returns the path of one of our files that is for this worktree alone."""
        return os.path.join(self.git_dir, "continuity", name)

    def shared_path(self, name: str) -> str:
        """Returns the path of one of our files that all the clone's worktrees share."""
        return os.path.join(self.common_dir, "continuity", name)

    # These files stay. They are not named `.lock`, or they would be taken for stale locks of git's.
    @contextmanager
    def progress_lock(self) -> Iterator[None]:
        """Holds the lock on the progress files.

        All worktrees share it, since a claim in one must see the claims in the others.
        """
        with storage.locked(self.shared_path("progress.mutex")):
            self.forget_head()  # Whoever held it before may have committed.
            yield

    def snapshot_lock(self) -> AbstractContextManager[None]:
        """Returns this worktree's lock on the snapshot, for a `with` statement."""
        return posix.flocked(self.own_path("snapshot.mutex"))

    def read_working(self, path: str) -> bytes | None:
        return storage.read_within_limit(os.path.join(self.root, path))

    def write_working(
        self, path: str, data: bytes, *, replacing: bytes | None, follows_link: bool = True
    ) -> None:
        """Writes a working file, provided that its content is still `replacing`.

        Raises `ChangedMeanwhile` if the file changed since the caller read it.
        """
        target = storage.real_target(self.root, path, follows_link)
        storage.write_working_file(target, data, replacing, draft=self.own_path("draft"))

    def remove_working(self, path: str, *, replacing: bytes | None) -> None:
        """Removes a working file, provided that its content is still `replacing`."""
        target = storage.real_target(self.root, path, follows_link=False)
        storage.require_unchanged(target, replacing)
        storage.remove_file(target)

    def blob_id(self, data: bytes) -> str:
        return object_id("blob", data, self.algorithm)

    def blob_id_at(self, path: str, data: bytes) -> str:
        """Returns the id of a file's content, without hashing the same bytes at a path again.

        A verb reads the whole plan several times, and comparing is much quicker than hashing.
        """
        last = self._last_hashed.get(path)
        oid = last[1] if last and last[0] == data else self.blob_id(data)
        self._last_hashed[path] = data, oid
        return oid

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.shared_path("cache"))

    def resolve(self, revision: str) -> str | None:
        """Returns the commit that a revision names, or None if it names none."""
        found = self._reader.lookup(f"{revision}^{{commit}}")
        if found is None:
            return None
        commit, _ = found
        return commit

    def has_object(self, oid: str) -> bool:
        return self._reader.lookup(oid) is not None

    def tree(self, commit: str | None) -> GitTree:
        """Returns the project's files at a commit, or the empty tree for None."""
        return self.whole_tree(commit).project_part(self.folder)

    def whole_tree(self, commit: str | None) -> GitTree:
        """Returns all the repository's files at a commit, or the empty tree for None."""
        root = self.objects.commit(commit).tree if commit else ""
        return GitTree(self.objects, self.cache, root, self.folded)

    @cached_property
    def head(self) -> str | None:
        return self.resolve("HEAD")

    def forget_head(self) -> None:
        """Drops the cached `head`, so that it is read again."""
        vars(self).pop("head", None)

    @property
    def is_bare(self) -> bool:
        return os.path.realpath(self.top) == self.git_dir

    @cached_property
    def checked_out_branch(self) -> str:
        """Returns the branch that HEAD is on, or "" if it is detached."""
        # The usual case needs no process. Git answers for packed, symbolic and reftable refs.
        head = self._read_own("HEAD").strip()
        if head.startswith("ref: refs/heads/"):
            name = head.removeprefix("ref: refs/heads/")
            loose_ref = storage.read_file(os.path.join(self.common_dir, "refs/heads", name))
            if loose_ref and not loose_ref.startswith(b"ref:"):
                return name
        ref = self.git.line("symbolic-ref", "-q", "HEAD", allow=[1])
        return ref.removeprefix("refs/heads/")

    @cached_property
    def branch(self) -> str:
        """Returns the branch that a commit made now is for, even in a rebase, or else ""."""
        if self.checked_out_branch:
            return self.checked_out_branch
        for folder in ("rebase-merge", "rebase-apply"):
            ref = self._read_own(f"{folder}/head-name")
            if ref.startswith("refs/heads/"):
                return ref.strip().removeprefix("refs/heads/")
        return ""

    @property
    def is_rebasing(self) -> bool:
        return self._has("rebase-merge") or self._has("rebase-apply")

    @property
    def is_bisecting(self) -> bool:
        return self._has("BISECT_START")

    @cached_property
    def merge_heads(self) -> tuple[str, ...]:
        return tuple(self._read_own("MERGE_HEAD").split())

    @property
    def automatic_merge_heads(self) -> tuple[str, ...]:
        """Returns the commits that are being merged while `pre-merge-commit` runs.

        There is no MERGE_HEAD yet, only a variable for each head.
        """
        variables = sorted(name for name in os.environ if name.startswith("GITHEAD_"))
        if not variables or not self.head or self.merge_heads:
            return ()
        heads = []
        for variable in variables:
            head = self.resolve(variable.removeprefix("GITHEAD_"))
            # A commit that a post-merge hook makes still has the variables of what was merged.
            if head and not self.is_ancestor(head, self.head):
                heads.append(head)
        return tuple(heads)

    @cached_property
    def shallow_commits(self) -> frozenset[str]:
        """Returns the commits at which a shallow clone's history is cut off."""
        listing = storage.read_text(os.path.join(self.common_dir, "shallow"))
        return frozenset(listing.split())

    def forget_depth(self) -> None:
        """Drops the cached `shallow_commits`, so that they are read again."""
        vars(self).pop("shallow_commits", None)

    def parents(self, commit: str) -> Sequence[str]:
        """Returns a commit's parents. It has none where a shallow clone's history is cut off."""
        return () if commit in self.shallow_commits else self.objects.commit(commit).parents

    def first_parent(self, commit: str) -> str | None:
        return next(iter(self.parents(commit)), None)

    def merge_base(self, commit: str, *others: str) -> str | None:
        """Returns the merge base of a commit and a merge of the others, or None."""
        if commit in others:
            return commit
        return self.git.line("merge-base", commit, *others, allow=[1]) or None

    def is_ancestor(self, commit: str, tip: str) -> bool:
        """Tells whether `tip` has a commit in its history, or is it. `commit` must be a full id."""
        return self.merge_base(commit, tip) == commit

    def is_ignored(self, path: str, is_folder: bool = False) -> bool:
        name = f"./{path}"  # After `./`, no name is taken for a pathspec's magic.
        if is_folder:
            name += "/"
        # This command refuses --literal-pathspecs.
        command = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
        return self.git.attempt(*command, stdin=os.fsencode(f"{name}\0")).succeeded

    def config(self, key: str, *options: str) -> str:
        """Returns the value of a git setting, or "" if it is not set."""
        return self.git.line("config", *options, "--get", key, allow=[1])

    @cached_property
    def spelling(self) -> Spelling:
        keys = ("core.ignoreCase", "core.precomposeUnicode")
        return Spelling(*(self.config(key, "--type=bool") == "true" for key in keys))

    def folded(self, path: str) -> str:
        """Returns a text that is the same for all spellings that git takes for one path."""
        return patterns.folded(path, *self.spelling)

    def stored_hooks_path(self) -> str | None:
        """Returns `core.hooksPath` as the config files have it.

        A value that is set for one command, as Gemini CLI sets it, says nothing of the clone.
        """
        options = ("-z", "--show-scope", "--path", "--get-all")
        fields = self.git.fields("config", *options, "core.hooksPath", allow=[1])
        scopes, paths = fields[::2], fields[1::2]
        stored = [path for scope, path in zip(scopes, paths, strict=True) if scope != "command"]
        return stored[-1] if stored else None

    def author_email(self) -> str:
        signature = self.git.line("var", "GIT_AUTHOR_IDENT", allow=[128])
        return email_in(signature)

    def environment_for_commands(self) -> dict[str, str]:
        """Returns the environment without git's own variables for this repository.

        They would point a test suite's git at it.
        """
        local = self.git.line("rev-parse", "--local-env-vars").split()
        return {key: value for key, value in os.environ.items() if key not in local}

    def _read_own(self, name: str) -> str:
        """Returns the text of one of git's files for this worktree."""
        return storage.read_text(os.path.join(self.git_dir, name))

    def _has(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.git_dir, name))


def worktree_of(path: str) -> str:
    """Returns the top of the nearest worktree that holds a real path.

    Returns "" outside any worktree, and inside a git directory.
    """
    while os.path.basename(path) != ".git":
        if os.path.lexists(os.path.join(path, ".git")):
            return path
        parent = os.path.dirname(path)
        if parent == path:
            break
        path = parent
    return ""


def open_repository(folder: str = "", allow_bare: bool = False) -> Repository:
    """Opens the repository that holds a folder; by default, the current one."""
    folder = folder or os.getcwd()
    git = Git(folder)
    reader = BatchReader(git)
    reader.start()  # It gets ready while the next command runs.
    try:
        top, git_dir, common_dir, algorithm = _locate(git, allow_bare)
        git_dir = os.path.realpath(os.path.join(folder, git_dir))
        common_dir = os.path.realpath(os.path.join(folder, common_dir))
        subfolder = _project_folder(top, reader, is_bare=os.path.realpath(top) == git_dir)
    except CannotCheck:
        reader.close()
        raise
    return Repository(top, git_dir, common_dir, algorithm, reader, subfolder)


def _project_folder(top: str, reader: BatchReader, is_bare: bool) -> str:
    """Returns the project's folder, or "" for a project at the top.

    The root file on disk names it, or else the one in HEAD does.
    """
    if os.path.isfile(os.path.join(top, CONFIG_PATH)):
        return ""
    named = storage.read_file(os.path.join(top, ROOT_PATH))
    if named is None:
        named = reader.read(f"HEAD:{ROOT_PATH}")
    if named is None:
        return ""
    folder = folder_named(named)
    if is_bare:
        return folder
    if not folder:
        raise unusable_root()
    root = os.path.join(os.path.realpath(top), folder)
    if not os.path.lexists(root) and reader.read(f"HEAD:{folder}"):
        os.makedirs(root, exist_ok=True)  # A sparse checkout leaves it out, and git runs in it.
    if not os.path.isdir(root) or os.path.realpath(root) != root:
        raise unusable_root()
    return folder


def _locate(git: Git, allow_bare: bool) -> list[str]:
    """Returns the top, the git directory, the common directory and the hash algorithm."""
    questions = ("--git-dir", "--git-common-dir", "--show-object-format")
    attempt = git.attempt("rev-parse", "--show-toplevel", *questions)
    if not attempt.succeeded and allow_bare:
        attempt = git.attempt("rev-parse", "--absolute-git-dir", *questions)
    answers = os.fsdecode(attempt.output).split("\n")[:-1]
    if attempt.succeeded and len(answers) == 4:
        return answers
    first_line, _, _ = attempt.errors.partition("\n")
    reason = first_line.removeprefix("fatal: ") or "its path holds a line break"
    raise CannotCheck(f"{git.folder} is not a usable git working tree: {reason}")
