"""Checkpoints: commits of the working tree under `refs/continuity/`, which no branch has."""

import json
import os
import stat
import time
from collections.abc import Iterable, Mapping, Sequence

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree_writer import store_tree
from continuity_hooks.git.unsaved_work import Unsaved

NAMED = "refs/continuity/checkpoints/"
UNNAMED = "refs/continuity/unnamed/"
FORMAT_VERSION = 1
# Why one was saved without being asked for. Those of each cause crowd out only each other.
COMMAND = "command"
PROMPT = "prompt"
SCRIPT = "script"
STASH = "stash"
RESTORE = "restore"
PRECAUTIONS = (PROMPT, SCRIPT)  # No loss was in sight.
_SUBJECT = "Checkpoint"
_EMAIL = "continuity-hooks@localhost"
_NOBODY = {
    "GIT_AUTHOR_NAME": "continuity-hooks",
    "GIT_AUTHOR_EMAIL": _EMAIL,
    "GIT_COMMITTER_NAME": "continuity-hooks",
    "GIT_COMMITTER_EMAIL": _EMAIL,
}
_FOR_OTHERS = stat.S_IRWXG | stat.S_IRWXO


class Checkpoint(NamedTuple):
    """A saved working tree, and the record that was saved with it."""

    name: str
    ref: str
    commit: str
    tree: str
    parent: str | None
    time: int
    record: Mapping[str, Any]  # The note, the branch, the agent, and the session file's content.
    staged: str | None  # A commit of the versions that only the index had, if there were any.

    def text(self, key: str) -> str:
        """Returns one value of the record as text, or "" if it has none."""
        return str(self.record.get(key) or "")

    def texts(self, key: str) -> list[str]:
        values = self.record.get(key)
        return list(map(str, values)) if isinstance(values, list) else []

    @property
    def cause(self) -> str:
        return self.text("cause")


class Occasion(NamedTuple):
    cause: str
    note: str


class Content(NamedTuple):
    """What a checkpoint holds: the commit that the work started from, and two trees."""

    parent: str | None
    tree: str
    staged_tree: str | None


def content_of(repo: Repository, work: Unsaved) -> Content:
    staged = store_tree(repo, repo.head, work.staged) if work.staged else None
    return Content(repo.head, store_tree(repo, repo.head, work.files), staged)


def content_of_stash(repo: Repository, stash: str) -> Content:
    """A stash is a commit on HEAD, on the index, and perhaps on the untracked files."""
    parent, index, *untracked = repo.objects.commit(stash).parents
    base, staged, working = map(repo.whole_tree, (parent, index, stash))
    others = repo.whole_tree(untracked[0] if untracked else None)
    added = {path: others.entry(path) for path in repo.whole_tree(None).differences(others)}
    only_staged = {
        path: entry
        for path in base.differences(staged)
        if (entry := staged.file_entry(path)) and entry != working.entry(path)
    }
    staged_tree = store_tree(repo, parent, only_staged) if only_staged else None
    return Content(parent, store_tree(repo, stash, added), staged_tree)


def list_checkpoints(repo: Repository, kinds: Sequence[str] = (NAMED, UNNAMED)) -> list[Checkpoint]:
    """Returns the checkpoints, newest first."""
    row_format = "--format=%(objecttype) %(objectname) %(refname)"
    checkpoints = []
    for row in repo.git.line("for-each-ref", row_format, *kinds).split("\n"):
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


def is_saved_here(repo: Repository, checkpoint: Checkpoint) -> bool:
    """Tells whether a checkpoint is of this worktree. The main one may have been moved since."""
    if checkpoint.record.get("main") and repo.git_dir == repo.common_dir:
        return True
    return checkpoint.text("worktree") == repo.root


def is_orphan(checkpoint: Checkpoint) -> bool:
    """Tells whether a checkpoint's worktree is gone."""
    return not checkpoint.record.get("main") and not os.path.isdir(checkpoint.text("worktree"))


def save_checkpoint(
    repo: Repository, name: str, content: Content, record: Mapping[str, object], kept: int
) -> Checkpoint:
    """Saves a checkpoint. One without a name gets one, and only the newest `kept` of those stay."""
    is_main = repo.git_dir == repo.common_dir
    record = {"version": FORMAT_VERSION, "worktree": repo.root, "main": is_main, **record}
    if not name:
        return _save_unnamed(repo, content, record, kept)
    _check_new_name(repo, name)
    return _store(repo, _commit(repo, content, record), NAMED + name)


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
    repo: Repository, content: Content, record: Mapping[str, object], kept: int
) -> Checkpoint:
    """Saves an unnamed checkpoint unless an equal one exists, and drops the oldest.

    Only unnamed ones are ever dropped: this worktree's, and those of worktrees that are gone.
    """
    unnamed = list_checkpoints(repo, [UNNAMED])
    ours = [old for old in unnamed if is_saved_here(repo, old)]
    for old in ours:
        if _content_in(repo, old) == content and _can_stand_for(old, record):
            return _renew(repo, old, record, ours, kept)
    commit = _commit(repo, content, record)
    checkpoint = _store(repo, commit, f"{UNNAMED}auto-{commit[:8]}")
    _drop_surplus(repo, checkpoint, ours, kept - 1)
    _drop_surplus(repo, checkpoint, filter(is_orphan, unnamed), kept)
    return checkpoint


def _can_stand_for(old: Checkpoint, record: Mapping[str, object]) -> bool:
    if record.get("cause"):
        return bool(old.cause)
    return {**old.record, "saved": ""} == {**record, "saved": ""}


def _renew(
    repo: Repository,
    old: Checkpoint,
    record: Mapping[str, object],
    ours: list[Checkpoint],
    kept: int,
) -> Checkpoint:
    """Makes an equal checkpoint the newest. It keeps its name, and never becomes a precaution."""
    if record.get("cause") in PRECAUTIONS:
        record = old.record
    if old == ours[0] and record.get("cause") == old.record.get("cause"):
        return old
    commit = _commit(repo, _content_in(repo, old), record)
    checkpoint = _store(repo, commit, old.ref, replacing=old.commit)
    _drop_surplus(repo, checkpoint, [other for other in ours if other != old], kept - 1)
    return checkpoint


def _drop_surplus(
    repo: Repository, new: Checkpoint, older: Iterable[Checkpoint], kept: int
) -> None:
    rivals = [old for old in older if old.cause == new.cause]
    for old in rivals[kept:]:
        repo.git.attempt("update-ref", "-d", old.ref, old.commit)


def _content_in(repo: Repository, checkpoint: Checkpoint) -> Content:
    staged = repo.objects.commit(checkpoint.staged).tree if checkpoint.staged else None
    return Content(checkpoint.parent, checkpoint.tree, staged)


def _commit(repo: Repository, content: Content, record: Mapping[str, object]) -> str:
    parents = [content.parent] if content.parent else []
    record = {**record, "saved": _now()}
    if content.staged_tree:
        record["staged"] = staged = _commit_tree(repo, content.staged_tree, parents, _SUBJECT)
        parents.append(staged)
    return _commit_tree(repo, content.tree, parents, f"{_SUBJECT}\n\n{json.dumps(record)}")


def _commit_tree(repo: Repository, tree: str, parents: Sequence[str], message: str) -> str:
    git = repo.new_git()
    git.environment |= _NOBODY
    options = [word for parent in parents for word in ("-p", parent)]
    return git.line("commit-tree", "--no-gpg-sign", tree, *options, stdin=f"{message}\n".encode())


def _now() -> str:
    """Returns the time in UTC, such as `2025-01-31T09:30:00.250000Z`."""
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{date}.{microseconds:06}Z"


def _store(repo: Repository, commit: str, ref: str, replacing: str = "") -> Checkpoint:
    repo.git.run("update-ref", ref, commit, replacing)  # Fails if another has just taken the name.
    return _read(repo, commit, ref)


def drop_checkpoint(repo: Repository, checkpoint: Checkpoint) -> None:
    repo.git.run("update-ref", "-d", checkpoint.ref, checkpoint.commit)


def open_in_worktree(repo: Repository, checkpoint: Checkpoint, folder: str, branch: str) -> None:
    """Makes a worktree on a new branch, and puts a checkpoint's files in it.

    The branch starts where the checkpoint's did, so the saved work is uncommitted again.
    """
    start = checkpoint.parent or _commit_tree(repo, store_tree(repo, None, {}), [], "Start")
    _, output = repo.git.to_the_end(
        "worktree", "add", "-q", "--no-track", "-b", branch, folder, start
    )
    if not os.path.exists(os.path.join(folder, ".git")):
        raise Refused(f"git could not make a worktree in {folder}", output)
    there = Git(folder)
    there.environment = repo.environment_for_commands()
    there.run("read-tree", "-u", "--reset", "--no-sparse-checkout", checkpoint.commit)
    there.run("reset", "-q")
    close_to_others(folder, checkpoint, checkpoint.texts("private"))


def _read(repo: Repository, oid: str, ref: str) -> Checkpoint:
    commit = repo.objects.commit(oid)
    record = _record_in(commit.message)
    parents = list(commit.parents)
    staged = parents.pop() if parents and parents[-1] == record.get("staged") else None
    return Checkpoint(
        name=ref.removeprefix(NAMED).removeprefix(UNNAMED),
        ref=ref,
        commit=oid,
        tree=commit.tree,
        parent=parents[0] if parents else None,
        time=commit.time,
        record=record,
        staged=staged,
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


def private_files(top: str, paths: Iterable[str]) -> list[str]:
    """Returns the files that only their owner may read, which git's modes cannot tell."""
    existing = [path for path in paths if os.path.isfile(os.path.join(top, path))]
    return [path for path in existing if not os.stat(os.path.join(top, path)).st_mode & _FOR_OTHERS]


def close_to_others(top: str, checkpoint: Checkpoint, written: Iterable[str]) -> None:
    """Makes those of the written files private again that were so when they were saved."""
    for path in set(checkpoint.texts("private")).intersection(written):
        absolute = os.path.join(top, path)
        if os.path.isfile(absolute) and not os.path.islink(absolute):
            os.chmod(absolute, stat.S_IMODE(os.stat(absolute).st_mode) & ~_FOR_OTHERS)


def has_checkpoint_among(repo: Repository, tips: Sequence[str], known: Sequence[str]) -> bool:
    """Tells whether a checkpoint is in the history of some commits, and on no remote yet."""
    listing = "".join(f"{commit}\n" for commit in (*tips, *(f"^{old}" for old in known)))
    filters = ("--basic-regexp", f"--committer=<{_EMAIL}>", f"--grep=^{_SUBJECT}$")
    options = ("-1", "--stdin", "--not", "--remotes")
    return bool(repo.git.run("rev-list", *filters, *options, "--", stdin=listing.encode()))
