"""Checkpoints: commits of the working tree under `refs/continuity/`, which no branch has."""

import json
import os
import shutil
import time
from collections.abc import Mapping

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.git.index import scratch_index, unwatched_by
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository

NAMED = "refs/continuity/checkpoints/"
UNNAMED = "refs/continuity/unnamed/"
FORMAT_VERSION = 1
# A copy of the index must stand alone, and must not trust a watcher that reports to the real one.
_PLAIN_INDEX = (
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.safecrlf=false",
)
_NOBODY = {
    "GIT_AUTHOR_NAME": "continuity-hooks",
    "GIT_AUTHOR_EMAIL": "continuity-hooks@localhost",
    "GIT_COMMITTER_NAME": "continuity-hooks",
    "GIT_COMMITTER_EMAIL": "continuity-hooks@localhost",
}


class Checkpoint(NamedTuple):
    """A saved working tree, and the record that was saved with it."""

    name: str
    ref: str
    commit: str
    tree: str
    parent: str | None
    time: int
    record: Mapping[str, Any]  # The note, the branch, the agent, and the session file's content.

    def text(self, key: str) -> str:
        """Returns one value of the record as text, or "" if it has none."""
        return str(self.record.get(key) or "")


def list_checkpoints(repo: Repository) -> list[Checkpoint]:
    """Returns every checkpoint, named or not, newest first."""
    row_format = "--format=%(objecttype) %(objectname) %(refname)"
    checkpoints = []
    for row in repo.git.line("for-each-ref", row_format, NAMED, UNNAMED).split("\n"):
        if row.startswith("commit "):
            _, commit, ref = row.split(" ")
            checkpoints.append(_read(repo, commit, ref))
    return sorted(checkpoints, key=_when_saved, reverse=True)


def _when_saved(checkpoint: Checkpoint) -> tuple[int, str]:
    """Returns a sort key: the commit's time in seconds, then the record's finer time."""
    return checkpoint.time, checkpoint.text("saved")


def find_checkpoint(repo: Repository, name: str) -> Checkpoint:
    """Returns the checkpoint with this name, or raises CannotCheck."""
    for checkpoint in list_checkpoints(repo):
        if checkpoint.name == name:
            return checkpoint
    raise CannotCheck(f"there is no checkpoint {quote(name)}", "see: continuity checkpoint list")


def save_checkpoint(
    repo: Repository, name: str, record: Mapping[str, object], kept: int
) -> tuple[Checkpoint, str]:
    """Saves the working tree. Returns the checkpoint, and what git said of files it left out.

    One without a name gets an automatic name, and only the newest `kept` of those stay.
    """
    if name:
        _check_new_name(repo, name)
    tree, trouble = _working_tree(repo)
    record = {"version": FORMAT_VERSION, "worktree": repo.root, **record}
    if name:
        commit = _commit(repo, tree, record)
        return _create(repo, commit, NAMED + name), trouble
    return _save_unnamed(repo, tree, record, kept), trouble


def _check_new_name(repo: Repository, name: str) -> None:
    if not _is_valid_name(repo, name):
        raise CannotCheck(
            f"{quote(name)} cannot name a checkpoint",
            "use letters, digits and hyphens, and do not start with auto-",
        )
    if repo.resolve(NAMED + name):
        raise Refused(
            f"there is a checkpoint {name} already",
            f"use another name, or: continuity checkpoint drop {quote(name)}",
        )


def _is_valid_name(repo: Repository, name: str) -> bool:
    if "/" in name or name.startswith(("-", "auto-")):
        return False
    return repo.git.attempt("check-ref-format", NAMED + name).succeeded


def _save_unnamed(
    repo: Repository, tree: str, record: Mapping[str, object], kept: int
) -> Checkpoint:
    """Saves an unnamed checkpoint unless an equal one exists, and drops the oldest.

    Only unnamed ones are ever dropped: this worktree's, and those of worktrees that are gone.
    """
    unnamed = [old for old in list_checkpoints(repo) if old.ref.startswith(UNNAMED)]
    ours = [old for old in unnamed if old.text("worktree") == repo.root]
    orphans = [old for old in unnamed if not os.path.isdir(old.text("worktree"))]
    for old in ours:
        if _holds_the_same(old, tree, repo.head, record):
            return old
    commit = _commit(repo, tree, record)
    checkpoint = _create(repo, commit, f"{UNNAMED}auto-{commit[:8]}")
    surplus = ours[kept - 1 :] + orphans[kept:]  # The new one is among those that are kept.
    for old in surplus:
        repo.git.attempt("update-ref", "-d", old.ref, old.commit)
    return checkpoint


def _holds_the_same(
    old: Checkpoint, tree: str, parent: str | None, record: Mapping[str, object]
) -> bool:
    """Tells whether a checkpoint has this tree, parent and record, apart from its time."""
    if old.tree != tree or old.parent != parent:
        return False
    return {**old.record, "saved": ""} == {**record, "saved": ""}


def _commit(repo: Repository, tree: str, record: Mapping[str, object]) -> str:
    git = repo.new_git()
    git.environment |= _NOBODY
    body = json.dumps({**record, "saved": _now()})
    arguments = ["commit-tree", "--no-gpg-sign", tree]
    if repo.head:
        arguments += ["-p", repo.head]
    return git.line(*arguments, stdin=f"Checkpoint\n\n{body}\n".encode())


def _now() -> str:
    """Returns the time in UTC, such as `2025-01-31T09:30:00.250000Z`."""
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{date}.{microseconds:06}Z"


def _create(repo: Repository, commit: str, ref: str) -> Checkpoint:
    repo.git.run("update-ref", ref, commit, "")  # Fails if another has just taken the name.
    return _read(repo, commit, ref)


def drop_checkpoint(repo: Repository, checkpoint: Checkpoint) -> None:
    repo.git.run("update-ref", "-d", checkpoint.ref, checkpoint.commit)


def open_in_worktree(repo: Repository, checkpoint: Checkpoint, folder: str, branch: str) -> None:
    """Makes a worktree on a new branch, and puts a checkpoint's files in it.

    The branch starts where the checkpoint's did, so the saved work is uncommitted again.
    """
    start = checkpoint.parent or checkpoint.commit
    _, output = repo.git.to_the_end(
        "worktree", "add", "-q", "--no-track", "-b", branch, folder, start
    )
    if not os.path.exists(os.path.join(folder, ".git")):
        raise Refused(f"git could not make a worktree in {folder}", output)
    there = Git(folder)
    there.environment = repo.environment_for_commands()
    there.run("read-tree", "-u", "--reset", "--no-sparse-checkout", checkpoint.commit)
    there.run("reset", "-q")


def _read(repo: Repository, oid: str, ref: str) -> Checkpoint:
    commit = repo.objects.commit(oid)
    return Checkpoint(
        name=ref.removeprefix(NAMED).removeprefix(UNNAMED),
        ref=ref,
        commit=oid,
        tree=commit.tree,
        parent=commit.parents[0] if commit.parents else None,
        time=commit.time,
        record=_record_in(commit.message),
    )


def _record_in(message: str) -> dict[str, Any]:
    """Returns the record in a checkpoint's message.

    A damaged one is returned as empty, since the files are still worth having.
    """
    _subject, _, body = message.partition("\n\n")
    try:
        record = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _working_tree(repo: Repository) -> tuple[str, str]:
    """Stores the working tree. Returns its id, and what git said of files that it left out."""
    real_index = os.path.join(repo.git_dir, "index")
    with scratch_index(repo.whole) as (git, copy):
        if os.path.exists(real_index):
            # With its time, by which git knows the entries that it cannot trust.
            shutil.copy2(real_index, copy)
        _watch_all_on_disk(git)
        options = ("--all", "--sparse", "--ignore-errors", "--no-warn-embedded-repo")
        added = git.attempt(*_PLAIN_INDEX, "add", *options)
        if added.status > 1:  # With 1, it took all that it could.
            raise CannotCheck(f"no checkpoint was saved: {added.complaint()}")
        tree = git.line(*_PLAIN_INDEX, "write-tree")
    if added.succeeded:
        return tree, ""
    return tree, added.complaint(most_lines=4)


def _watch_all_on_disk(git: Git) -> None:
    """Clears the flags that would make `git add` pass over an edited file."""
    hidden = [path for path in unwatched_by(git) if os.path.lexists(os.path.join(git.folder, path))]
    if not hidden:
        return
    names = b"".join(os.fsencode(path) + b"\0" for path in hidden)
    for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
        git.run(*_PLAIN_INDEX, "update-index", flag, "-z", "--stdin", stdin=names)
