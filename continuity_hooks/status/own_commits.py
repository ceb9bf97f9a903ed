"""The commits that an agent has made in its session."""

from continuity_hooks.context.base_run import answers_for, author_of_commit
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository

_MOST_COMMITS = 200


def own_commits(repo: Repository, change: Change, start: str) -> list[str]:
    """Returns the actor's commits, from HEAD back to `start` or to someone else's."""
    commits: list[str] = []
    commit = repo.head
    while commit and commit != start and len(commits) < _MOST_COMMITS:
        parent = repo.first_parent(commit)
        if not parent:
            break
        if not answers_for(change.actor, author_of_commit(repo, change.config, commit)):
            break
        commits.append(commit)
        commit = parent
    return commits


def paths_of(repo: Repository, commits: list[str]) -> set[str]:
    """Returns the paths that some commits change. What a merge brought is not among them."""
    paths: set[str] = set()
    for commit in commits:
        parents = repo.objects.commit(commit).parents
        if len(parents) == 1:
            paths.update(repo.tree(parents[0]).differences(repo.tree(commit)))
    return paths


def commit_before(repo: Repository, commits: list[str]) -> str | None:
    """Returns the commit that some `own_commits` were made on, which is HEAD if there are none."""
    return repo.first_parent(commits[-1]) if commits else repo.head
