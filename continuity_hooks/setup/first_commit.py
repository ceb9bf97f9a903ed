"""The command that commits what `init` wrote."""

import os
import re
from collections.abc import Iterator

from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.base.wording import quote, some
from continuity_hooks.core.change import State
from continuity_hooks.git import refs
from continuity_hooks.git.ignored_files import ignored_among
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.tree import paths_inside
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.setup import flows

_CONVENTIONAL_SUBJECT = re.compile(
    r"(?:build|chore|ci|docs|feat|fix|perf|refactor|style|test)[(!:]"
)
_SUBJECTS_READ = 10


def advice(repo: Repository, state: State, places: list[str], needed: list[str]) -> Iterator[str]:
    """Yields the command, after a word on the work that its commit leaves out.

    Both lists hold paths from the repository's top. Those in `places` may be folders, and those in
    `needed` are added even if git ignores them.
    """
    changed = uncommitted_paths(repo.whole)
    ignored = ignored_among(repo.whole, needed)
    wanted = dict.fromkeys([*needed, *places])
    paths = [
        place for place in wanted if any(is_at_or_below(path, place) for path in changed)
    ] + ignored
    if not paths:
        return
    others = [path for path in changed if not any(is_at_or_below(path, place) for place in paths)]
    if code := _tested_among(others, repo, state):
        yield f"Other work is uncommitted ({some(code, 3)}). The commit and its tests leave it out."
    add = "git add -f" if ignored else "git add"
    listed = " ".join(quote(_pathspec(repo, path)) for path in paths)
    command = f"{add} {listed} && git commit -m {quote(_subject(repo))}"
    if _is_on_protected_branch(repo, state):
        command = f"git switch -c adopt-continuity && {command}"
    yield f"Commit the set-up: {command}"
    if state.config.has_pull_requests:
        yield from flows.advice(state.integration_branch or "main")


def _tested_among(paths: list[str], repo: Repository, state: State) -> list[str]:
    """Returns those of the paths that a test result would describe."""
    if not command_of(state.project.load(load_snapshot)):
        return []
    bookkeeping = state.project.layout.bookkeeping
    return [path for path in paths_inside(repo.folder, paths) if path not in bookkeeping]


def _pathspec(repo: Repository, path: str) -> str:
    """Returns a path as git takes it in the current folder, and in the project's root."""
    if os.path.samefile(".", repo.root):
        return os.path.relpath(os.path.join(repo.top, path), repo.root)
    return f":/{path}"


def _subject(repo: Repository) -> str:
    """Returns a subject that commitlint accepts, in a project that may run it."""
    if _uses_conventional_commits(repo):
        return "chore: adopt continuity-hooks"
    return "Adopt continuity-hooks"


def _uses_conventional_commits(repo: Repository) -> bool:
    if any("commitlint" in name for name in os.listdir(repo.top)):
        return True
    if b"commitlint" in (repo.whole.read_working("package.json") or b""):
        return True
    if not repo.head:
        return False
    log = ("log", "--no-merges", "--no-show-signature", f"--max-count={_SUBJECTS_READ}")
    subjects = repo.git.line(*log, "--format=%s").splitlines()
    return 2 * len(list(filter(_CONVENTIONAL_SUBJECT.match, subjects))) > len(subjects)


def _is_on_protected_branch(repo: Repository, state: State) -> bool:
    if not state.config.has_pull_requests or repo.branch != state.integration_branch:
        return False
    return bool(repo.resolve(refs.remote_of(repo, repo.branch).tracking_ref))
