"""The command that commits what `init` wrote."""

import os
import re

from continuity_hooks.base.wording import quote
from continuity_hooks.core.change import State
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths

_CONVENTIONAL_SUBJECT = re.compile(
    r"(?:build|chore|ci|docs|feat|fix|perf|refactor|style|test)[(!:]"
)
_SUBJECTS_READ = 10


def command(repo: Repository, state: State, places: list[str], needed: list[str]) -> str:
    """Returns the command line, or "" if all is committed.

    Both lists hold paths from the repository's top. Those in `places` may be folders, and those in
    `needed` are added even if git ignores them.
    """
    ignored = _ignored(repo, needed)
    paths = [*_uncommitted(repo, [*needed, *places]), *ignored]
    if not paths:
        return ""
    add = "git add -f" if ignored else "git add"
    listed = " ".join(quote(_pathspec(repo, path)) for path in paths)
    line = f"{add} {listed} && git commit -m {quote(_subject(repo))}"
    if _is_on_protected_branch(repo, state):
        return f"git switch -c adopt-continuity && {line}"
    return line


def _pathspec(repo: Repository, path: str) -> str:
    """Returns a path as git takes it in the current folder, and in the project's root."""
    if os.path.samefile(".", repo.root):
        return os.path.relpath(os.path.join(repo.top, path), repo.root)
    return f":/{path}"


def _ignored(repo: Repository, paths: list[str]) -> list[str]:
    options = ("-z", "--others", "--ignored", "--exclude-standard")
    return repo.whole.git.fields("--literal-pathspecs", "ls-files", *options, "--", *paths)


def _uncommitted(repo: Repository, places: list[str]) -> list[str]:
    changed = uncommitted_paths(repo.whole)
    return [
        place
        for place in dict.fromkeys(places)
        if any(path == place or path.startswith(f"{place}/") for path in changed)
    ]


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
