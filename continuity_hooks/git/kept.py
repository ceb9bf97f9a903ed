"""Where `tidy` keeps the commits and the files that it takes away, filed by the day."""

import os
import shutil
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from continuity_hooks.git.repository import Repository

REFS = "refs/continuity/tidied/"
FOLDER = "continuity-tidied"  # Not in our own folder, which `uninstall` clears.
DAYS = 30


def last_day() -> str:
    """Returns the day until which what is kept today stays."""
    return str(date.today() + timedelta(DAYS))


def commits_in_reflog(repo: Repository, ref: str) -> list[str]:
    return repo.git.line("rev-list", "--walk-reflogs", ref, "--", allow=[128]).split()


def heads_outside(repo: Repository, commits: Sequence[str], tips: Sequence[str]) -> list[str]:
    """Returns the fewest commits from which all of `commits` that `tips` lack can be reached."""
    listing = "".join(f"{line}\n" for line in (*commits, *(f"^{tip}" for tip in tips)))
    rows = repo.git.line("rev-list", "--parents", "--stdin", stdin=listing.encode()).splitlines()
    parents = {parent for row in rows for parent in row.split()[1:]}
    return [row.split()[0] for row in rows if row.split()[0] not in parents]


def ref_for(commit: str) -> str:
    return f"{REFS}{date.today()}/{commit[:12]}"


def keep_commit(repo: Repository, commit: str) -> None:
    repo.git.run("update-ref", ref_for(commit), commit)


def folder_for(repo: Repository, worktree: str) -> str:
    """Returns a new folder for the files of a worktree. It does not exist yet."""
    usual = os.path.join(repo.common_dir, FOLDER, str(date.today()), os.path.basename(worktree))
    folder, number = usual, 1
    while os.path.lexists(folder):
        number += 1
        folder = f"{usual}-{number}"
    return folder


def move_files(paths: Sequence[str], source: str, target: str) -> None:
    """Moves those of some files and folders that exist, keeping their relative paths."""
    for path in paths:
        if os.path.lexists(os.path.join(source, path)):
            os.makedirs(os.path.dirname(os.path.join(target, path)), exist_ok=True)
            shutil.move(os.path.join(source, path), os.path.join(target, path))


def expired_days(repo: Repository) -> list[str]:
    """Returns the days whose commits and files have been kept for long enough."""
    folder = os.path.join(repo.common_dir, FOLDER)
    days = {ref.removeprefix(REFS).partition("/")[0] for ref in _refs(repo, "")}
    days.update(os.listdir(folder) if os.path.isdir(folder) else ())
    return sorted(day for day in days if _is_expired(day))


def drop_day(repo: Repository, day: str) -> None:
    for ref in _refs(repo, day):
        repo.git.run("update-ref", "-d", ref)
    shutil.rmtree(os.path.join(repo.common_dir, FOLDER, day), ignore_errors=True)


def _refs(repo: Repository, day: str) -> Iterator[str]:
    return filter(
        None, repo.git.line("for-each-ref", "--format=%(refname)", REFS + day).split("\n")
    )


def _is_expired(day: str) -> bool:
    try:
        return (date.today() - date.fromisoformat(day)).days > DAYS
    except ValueError:  # It is not ours.
        return False
