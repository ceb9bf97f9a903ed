"""When lines and files were last worked on."""

import re
from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository

MOST_COMMITS = 2000
# In `git blame --incremental`: a commit's id, then where its lines were, are now, and how many.
_BLAMED_LINES = r"(?m)^([0-9a-f]{40,}) \d+ (\d+) (\d+)$"
# A commit's id, and its time from the details that follow it once.
_BLAMED_COMMIT = r"(?m)^([0-9a-f]{40,}) .*\nauthor (?s:.*?)^committer-time (\d+)"
_NAMES_ONLY = ("--no-show-signature", "--no-renames", "--name-only", "--relative", "-z")


class Work(NamedTuple):
    """A commit's id, its time and its message."""

    commit: str
    time: int
    message: str


class LineChange(NamedTuple):
    """The commit that last changed a line, and its time."""

    commit: str
    time: int


def last_changes(
    repo: Repository, revision: str, path: str, spans: Sequence[range]
) -> list[LineChange | None]:
    """Returns the newest commit in each span of a file's lines.

    A span with an uncommitted line gives None. Without a revision, it reads the file on disk.
    """
    # The user's list of commits to ignore may name a file that this repository lacks.
    arguments = ["blame", "--incremental", "--no-ignore-revs-file"]
    arguments += [f"-L{span[0]},{span[-1]}" for span in spans]
    if revision:
        arguments.append(revision)
    output = repo.git.line(*arguments, "--", path, allow=[128])
    times = dict(re.findall(_BLAMED_COMMIT, output))
    by_line = {}
    for commit, first, count in re.findall(_BLAMED_LINES, output):
        for line in range(int(first), int(first) + int(count)):
            by_line[line] = LineChange(commit, int(times[commit]))
    return [_newest([by_line[line] for line in span if line in by_line]) for span in spans]


def _newest(changes: list[LineChange]) -> LineChange | None:
    if any(not change.commit.strip("0") for change in changes):  # The id of what is uncommitted.
        return None
    return max(changes, key=lambda change: change.time, default=None)


def work_since(repo: Repository, commit: str) -> list[Work]:
    """Returns the commits, on any branch, that a commit does not have. Merges are left out."""
    options = (f"--max-count={MOST_COMMITS}", "--no-merges", "--no-show-signature", "-z")
    revisions = ("--branches", "--remotes", f"^{commit}")
    work = []
    for record in repo.git.fields("log", *options, "--format=%H %ct %B", *revisions, "--"):
        oid, seconds, message = record.split(" ", 2)
        work.append(Work(oid, int(seconds or 0), message))
    return work


def paths_changed_by(repo: Repository, commits: Sequence[str]) -> dict[str, list[str]]:
    """Returns the paths that each of these commits changes."""
    changed: dict[str, list[str]] = {commit: [] for commit in commits}
    if not commits:
        return changed
    options = ("--no-walk", "--stdin", "--format=%H", *_NAMES_ONLY)
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    paths: list[str] = []
    for field in repo.git.fields("log", *options, stdin=listed):  # An id, and then its paths.
        if field in changed:
            paths = changed[field]
        elif field:
            paths.append(field.lstrip("\n"))
    return changed


def commits_touching(repo: Repository, path: str, most: int) -> list[str]:
    """Returns up to `most` commits of HEAD that change a path, newest first."""
    if not repo.head:
        return []
    return repo.git.line("rev-list", f"--max-count={most}", repo.head, "--", path).split()


def mainline(repo: Repository, path: str = "", most: int = -1) -> list[str]:
    """Returns the commits along HEAD's first parents, newest first.

    With a path, it returns only those that change it.
    """
    if not repo.head:
        return []
    arguments = ["rev-list", "--first-parent", f"--max-count={most}", repo.head, "--"]
    if path:
        arguments.append(path)
    return repo.git.line(*arguments).split()


def paths_with_blob(repo: Repository, blob: str, folder: str) -> set[str]:
    """Returns every path in a folder that has ever had this content, on any branch."""
    options = ("--all", "--format=", f"--find-object={blob}")
    names = repo.git.fields("log", *options, *_NAMES_ONLY, "--", folder or ".", allow=[128])
    return {name.strip("\n") for name in names}


def messages_since_last_entry(repo: Repository, changelog: str) -> bytes:
    """Returns the messages of the commits since a `##` heading in the changelog last changed."""
    if not repo.head:
        return b""
    log = ["log", "--no-show-signature", repo.head]
    last_entry = repo.git.line(*log, "--max-count=1", "--format=%H", "-G^## ", "--", changelog)
    if last_entry:
        log.append(f"^{last_entry}")
    return repo.git.run(*log, f"--max-count={MOST_COMMITS}", "--format=%B%n", "--")
