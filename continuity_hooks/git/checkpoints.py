"""Checkpoints: commits of the working tree under `refs/continuity/`, which no branch has."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.git.index import scratch_index
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository

NAMED, UNNAMED = "refs/continuity/checkpoints/", "refs/continuity/unnamed/"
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
_NOBODY = {"NAME": "continuity-hooks", "EMAIL": "continuity-hooks@localhost"}


class Checkpoint(NamedTuple):
    name: str
    ref: str
    commit: str
    tree: str
    parent: str | None
    time: int
    record: Mapping[str, Any]  # The note, the branch, the agent, and the session file's content.

    def text(self, key: str) -> str:
        return str(self.record.get(key) or "")


def list_checkpoints(repo: Repository) -> list[Checkpoint]:
    """Newest first."""
    rows = repo.git.line(
        "for-each-ref", "--format=%(objecttype) %(objectname) %(refname)", NAMED, UNNAMED
    ).split("\n")
    found = [_read(repo, *row.split(" ")[1:]) for row in rows if row.startswith("commit ")]
    return sorted(
        found, key=lambda checkpoint: (checkpoint.time, checkpoint.text("saved")), reverse=True
    )


def find_checkpoint(repo: Repository, name: str) -> Checkpoint:
    found = next(
        (checkpoint for checkpoint in list_checkpoints(repo) if checkpoint.name == name), None
    )
    if found is None:
        raise CannotCheck(
            f"there is no checkpoint {quote(name)}", "see: continuity checkpoint list"
        )
    return found


def save_checkpoint(
    repo: Repository, name: str, record: Mapping[str, object], kept: int
) -> tuple[Checkpoint, str]:
    """Also returns what git said of files that it could not take. Only unnamed ones are ever dropped."""
    if name and (
        "/" in name
        or name.startswith(("-", "auto-"))
        or repo.git.attempt("check-ref-format", NAMED + name)[0]
    ):
        raise CannotCheck(
            f"{quote(name)} cannot name a checkpoint",
            "use letters, digits and hyphens, and do not start with auto-",
        )
    if name and repo.resolve(NAMED + name):
        raise Refused(
            f"there is a checkpoint {name} already",
            f"use another name, or: continuity checkpoint drop {quote(name)}",
        )
    tree, trouble = _working_tree(repo)
    record = {"version": FORMAT_VERSION, "worktree": repo.root, **record}
    others = [] if name else [c for c in list_checkpoints(repo) if c.ref.startswith(UNNAMED)]
    unnamed = [checkpoint for checkpoint in others if checkpoint.text("worktree") == repo.root]
    orphans = [
        checkpoint for checkpoint in others if not os.path.isdir(checkpoint.text("worktree"))
    ]
    for old in unnamed:
        if (old.tree, old.parent, {**old.record, "saved": ""}) == (
            tree,
            repo.head,
            {**record, "saved": ""},
        ):
            return old, trouble
    git, now = Git(repo.root), time.time()
    git.environment |= {
        f"GIT_{who}_{key}": text for who in ("AUTHOR", "COMMITTER") for key, text in _NOBODY.items()
    }
    saved = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f"{now % 1:.6f}Z"[1:]
    message = f"Checkpoint\n\n{json.dumps({**record, 'saved': saved})}\n"
    commit = git.line(
        "commit-tree",
        "--no-gpg-sign",
        tree,
        *(["-p", repo.head] if repo.head else []),
        stdin=message.encode(),
    )
    ref = NAMED + name if name else f"{UNNAMED}auto-{commit[:8]}"
    repo.git.run("update-ref", ref, commit, "")  # Fails if another has just taken the name.
    for old in (*unnamed[kept - 1 :], *orphans[kept:]):
        repo.git.attempt("update-ref", "-d", old.ref, old.commit)
    return _read(repo, commit, ref), trouble


def drop_checkpoint(repo: Repository, checkpoint: Checkpoint) -> None:
    repo.git.run("update-ref", "-d", checkpoint.ref, checkpoint.commit)


def open_in_worktree(repo: Repository, checkpoint: Checkpoint, folder: str, branch: str) -> None:
    """The branch starts where the checkpoint's did, and the saved work is uncommitted again."""
    _, output = repo.git.as_user(
        "worktree",
        "add",
        "-q",
        "--no-track",
        "-b",
        branch,
        folder,
        checkpoint.parent or checkpoint.commit,
    )
    if not os.path.exists(os.path.join(folder, ".git")):
        raise Refused(f"git could not make a worktree in {folder}", output)
    there = Git(folder)
    there.environment = repo.environment_for_commands()
    there.run("read-tree", "-u", "--reset", "--no-sparse-checkout", checkpoint.commit)
    there.run("reset", "-q")


def _read(repo: Repository, oid: str, ref: str) -> Checkpoint:
    commit = repo.objects.commit(oid)
    try:
        record = json.loads(commit.message.partition("\n\n")[2])
    except (ValueError, RecursionError):
        record = None
    name, parent = ref.removeprefix(NAMED).removeprefix(UNNAMED), next(iter(commit.parents), None)
    return Checkpoint(
        name, ref, oid, commit.tree, parent, commit.time, record if isinstance(record, dict) else {}
    )


def _working_tree(repo: Repository) -> tuple[str, str]:
    real = os.path.join(repo.git_dir, "index")
    with scratch_index(repo) as (git, copy):
        if os.path.exists(real):
            shutil.copy2(
                real, copy
            )  # With its time, by which git knows the entries that it cannot trust.
        rows = git.fields("ls-files", "-v", "-z")
        hidden = [
            row[2:]
            for row in rows
            if row[0] in "Ssh" and os.path.lexists(os.path.join(repo.root, row[2:]))
        ]
        for flag in ("--no-assume-unchanged", "--no-skip-worktree") if hidden else ():
            git.run(
                *_PLAIN_INDEX,
                "update-index",
                flag,
                "-z",
                "--stdin",
                stdin=os.fsencode("\0".join([*hidden, ""])),
            )
        status, _, errors = git.attempt(
            *_PLAIN_INDEX, "add", "--all", "--sparse", "--ignore-errors", "--no-warn-embedded-repo"
        )
        if status > 1:
            raise CannotCheck(f"no checkpoint was saved: {' '.join(errors.splitlines()[:3])}")
        return git.line(*_PLAIN_INDEX, "write-tree"), " ".join(
            errors.splitlines()[:4]
        ) if status else ""
