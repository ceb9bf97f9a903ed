"""When lines and files were last worked on."""

import re
from typing import NamedTuple

from continuity_hooks.git.repository import Repository

MOST_COMMITS = 2000


class Work(NamedTuple):
    time: int
    message: str
    paths: list[str]


def last_change(
    repo: Repository, revision: str, path: str, first: int, last: int
) -> tuple[str, int] | None:
    """The newest commit among some lines of a file (on disk, without a revision); None if one is uncommitted."""
    arguments = (
        "blame",
        "--incremental",
        f"-L{first},{last}",
        *filter(None, [revision]),
        "--",
        path,
    )
    output = repo.git.line(*arguments, allow=[128])
    found = re.findall(r"(?m)^([0-9a-f]{40,}) .*\nauthor (?s:.*?)^committer-time (\d+)", output)
    if not found or any(not commit.strip("0") for commit, _ in found):
        return None
    return max(((commit, int(seconds)) for commit, seconds in found), key=lambda change: change[1])


def work_since(repo: Repository, commit: str) -> list[Work]:
    """The commits, on any branch, that a commit does not have."""
    options = (
        f"--max-count={MOST_COMMITS}",
        "--no-merges",
        "--no-renames",
        "--no-show-signature",
        "--name-only",
        "-z",
    )
    output = repo.git.line(
        "log", *options, "--format=%x01%ct%x00%B", "--branches", "--remotes", f"^{commit}", "--"
    )
    records = (record.split("\0") for record in output.split("\x01"))
    return [
        Work(int(r[0]), r[1], [path.lstrip("\n") for path in r[2:] if path])
        for r in records
        if r[1:] and r[0].isdigit()
    ]


def commits_touching(repo: Repository, path: str, most: int) -> list[str]:
    """Newest first."""
    return (
        repo.git.line("rev-list", f"--max-count={most}", repo.head, "--", path).split()
        if repo.head
        else []
    )


def mainline(repo: Repository, path: str = "", most: int = -1) -> list[str]:
    """The commits along HEAD's first parents, or those of them that change a path. Newest first."""
    arguments = (
        "--first-parent",
        f"--max-count={most}",
        str(repo.head),
        "--",
        *filter(None, [path]),
    )
    return repo.git.line("rev-list", *arguments).split() if repo.head else []


def paths_with_blob(repo: Repository, blob: str, folder: str) -> set[str]:
    """Where some content has ever been, on any branch."""
    options = (
        "--all",
        "--no-show-signature",
        "--no-renames",
        "--format=",
        "--name-only",
        "-z",
        f"--find-object={blob}",
    )
    return {
        path.strip("\n")
        for path in repo.git.fields("log", *options, "--", folder or ".", allow=[128])
    }


def messages_since_last_entry(repo: Repository, changelog: str) -> bytes:
    """Of the commits since one last added or removed a `##` heading in the changelog."""
    if not repo.head:
        return b""
    log = ("log", "--no-show-signature", repo.head)
    last = repo.git.line(*log, "--max-count=1", "--format=^%H", "-G^## ", "--", changelog).split()
    return repo.git.run(*log, *last, f"--max-count={MOST_COMMITS}", "--format=%B%n", "--")
