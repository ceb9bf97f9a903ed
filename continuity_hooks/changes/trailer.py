"""Records the committer's name in the message, which is how CI learns it."""

import os
import re

from continuity_hooks.base import storage
from continuity_hooks.changes.identity import TRAILER, trailer_lines
from continuity_hooks.git.repository import Repository

_NAME_FOR_SHIM = "committer"
_SCISSORS = re.compile(rb"^\S+ -{24} >8 -{24}\r?$", re.MULTILINE)


def leave_name_for_shim(repo: Repository, name: str) -> None:
    """With this, the commit-msg shim can do an ordinary message without starting Python again."""
    path, data = repo.own_path(_NAME_FOR_SHIM), f"{name}\n".encode()
    if storage.read_file(path) != data:
        storage.write_private(path, data)


def current_message_file(repo: Repository) -> str:
    """For a runner that passes no file name: the one of git's two message files that it wrote last."""
    paths = [os.path.join(repo.git_dir, name) for name in ("COMMIT_EDITMSG", "MERGE_MSG")]
    return max(paths, key=lambda path: os.stat(path).st_mtime_ns if os.path.exists(path) else 0)


def add_trailer(repo: Repository, message_file: str, name: str) -> None:
    data = storage.read_file(message_file) or b""
    scissors = _SCISSORS.search(data)
    cut = scissors.start() if scissors else len(data)
    lines = os.fsdecode(data[:cut]).split("\n")
    old = trailer_lines(lines)
    message = os.fsencode("\n".join(line for at, line in enumerate(lines) if at not in old))
    if _would_abort(repo, message):
        return
    options = (
        "--no-divider",
        "--where=end",
        "--if-exists=add",
        "--if-missing=add",
        f"--trailer={TRAILER}: {name}",
    )
    signed = repo.git.run("interpret-trailers", *options, stdin=message.rstrip(b"\n") + b"\n")
    storage.write_private(os.path.abspath(message_file), signed + data[cut:])


def _would_abort(repo: Repository, message: bytes) -> bool:
    """An empty message or an untouched template aborts the commit. A trailer must not change that."""
    is_edited = os.environ.get("GIT_EDITOR") != ":"  # Git drops comments only after an editor.

    def words(text: bytes) -> list[bytes]:
        lines = (
            repo.git.run("stripspace", "--strip-comments", stdin=text) if is_edited else text
        ).splitlines()
        return b" ".join(line for line in lines if not line.startswith(b"Signed-off-by: ")).split()

    template = repo.config("commit.template", "--path") if is_edited else ""
    return words(message) in ([], words(repo.read_working(template) or b"") if template else [])
