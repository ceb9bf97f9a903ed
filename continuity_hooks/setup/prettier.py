"""Keeps prettier off the files that we write, since no one style passes under all its configs."""

import os
import re

from continuity_hooks.base import storage
from continuity_hooks.formats.marked_block import find_block, with_block, without_block
from continuity_hooks.git.repository import Repository

IGNORE_FILE = ".prettierignore"
_START = "<!-- prettier-ignore-start -->"
_END = "<!-- prettier-ignore-end -->"
_OWN_FILE = re.compile(r"\.prettierrc.*|prettier\.config\..*|\.prettierignore")
_MAY_NAME_IT = re.compile(
    r"package\.json|\.lintstagedrc.*|lint-staged\.config\..*|\.?lefthook\..*|\.pre-commit-config\..*"
)


def is_in_use(repo: Repository) -> bool:
    """Tells whether a file at the project's root sets prettier up, or runs it."""
    names = os.listdir(repo.root)
    if any(map(_OWN_FILE.fullmatch, names)):
        return True
    paths = [*filter(_MAY_NAME_IT.fullmatch, names), ".husky/pre-commit"]
    texts = [storage.read_file(os.path.join(repo.root, path)) or b"" for path in paths]
    return any(b"prettier" in text for text in texts)


def fenced(markdown: str) -> str:
    """Returns Markdown between the comments that make prettier leave it as it is."""
    return f"\n{_START}\n{markdown}{_END}\n\n"


def unfenced(markdown: str) -> str:
    return markdown.replace(_START, "").replace(_END, "")


def ignore(repo: Repository, paths: list[str]) -> bool:
    """Adds paths to our block in the ignore file. Returns whether that changed the file."""
    return is_in_use(repo) and _rewrite_block(repo, added=paths, removed=[])


def stop_ignoring(repo: Repository, paths: list[str]) -> None:
    if repo.read_working(IGNORE_FILE):
        _rewrite_block(repo, added=[], removed=paths)


@storage.starts_again
def _rewrite_block(repo: Repository, added: list[str], removed: list[str]) -> bool:
    with repo.snapshot_lock():
        old = repo.read_working(IGNORE_FILE)
        block = find_block(IGNORE_FILE, old or b"")
        known = block.text.splitlines() if block else []
        wanted = dict.fromkeys([*known, *(f"/{path}" for path in added)])
        lines = [line for line in wanted if line.removeprefix("/") not in removed]
        if lines == known:
            return False
        if lines:
            new = with_block(IGNORE_FILE, old or b"", ["prettier"], "\n".join(lines))
        else:
            new = without_block(IGNORE_FILE, old or b"")
        repo.write_working(IGNORE_FILE, new, replacing=old)
    return True
