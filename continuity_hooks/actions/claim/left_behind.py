"""Names the work of a replaced agent that its successor's branch and worktree do not get."""

from collections.abc import Iterator, Sequence
from itertools import islice

from continuity_hooks.base.wording import count, quote, some
from continuity_hooks.git import refs
from continuity_hooks.git.ignored_files import ignored_work
from continuity_hooks.git.repository import Repository

_MOST_NAMED = 100


def fetch_branch(repo: Repository, branch: str) -> list[str]:
    """Fetches what was last pushed to a branch. Returns a note if the remote cannot say."""
    if refs.fetch_branch(repo, branch):
        return []
    return [f"could not fetch {branch}, so what was pushed since your last fetch is left behind"]


def commits_left(repo: Repository, tips: Sequence[str], start: str) -> Iterator[str]:
    """Yields a line for each tip with commits that the successor's branch lacks."""
    for tip in dict.fromkeys(tips):
        if number := int(repo.git.line("rev-list", "--count", tip, f"^{start}", "--")):
            yield f"left behind: {count(number, 'commit')}; to bring them: git merge {tip[:12]}"


def stashes_left(repo: Repository, branch: str) -> Iterator[str]:
    for row in repo.git.line("stash", "list", "--format=%H %gs").splitlines() if branch else ():
        commit, _, title = row.partition(" ")
        if title.startswith((f"WIP on {branch}: ", f"On {branch}: ")):
            yield f"left behind: a stash ({title}); to bring it: git stash apply {commit[:12]}"


def ignored_left(there: Repository) -> list[str]:
    paths = list(islice(ignored_work(there, [""]), _MOST_NAMED))
    if not paths:
        return []
    return [f"left behind in {quote(there.top)}, as git ignores it: {some(paths)}"]
