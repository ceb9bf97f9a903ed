"""The commit that git is about to make."""

from collections.abc import Sequence

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.here import change_on, lapses
from continuity_hooks.context.local_session import local_session
from continuity_hooks.context.trailers import with_inherited_waivers
from continuity_hooks.core.change import Change, Merge
from continuity_hooks.core.config import CONFIG_PATH, ROOT_PATH, Config
from continuity_hooks.core.model import Skipped
from continuity_hooks.engine.config import DEFAULT_CONFIG, config_of, open_project, required_config
from continuity_hooks.git.index import is_root_file_staged, staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_amending
from continuity_hooks.git.tree import GitTree


class Staged(NamedTuple):
    """The commit that git is about to make, with its change and its tree."""

    change: Change
    tree: GitTree
    own_config: Config  # The staged one. The change is judged by HEAD's.
    amended: Change | None  # In `git commit --amend`: the whole commit that it will make.
    lapses: Sequence[Skipped]  # Why some claims may not bind.


def read_staged(repo: Repository) -> Staged | None:
    """Returns the commit that is staged. None on a branch that uses none of the protocols."""
    tree = staged_tree(repo)
    own_config = required_config(tree, advice=f"correct it, then: git add {CONFIG_PATH}")
    if own_config and tree.folder:
        _require_root_file(repo)
    parents = [repo.head, *repo.merge_heads] if repo.head else list(repo.merge_heads)
    change = _change_from(repo, parents, tree)
    if change is None:
        return None
    if heads := repo.automatic_merge_heads:
        change = _as_automatic_merge(repo, change, [*parents, *heads])
    amiss = lapses(repo, change.integration_branch) if parents else []
    return Staged(change, tree, own_config or DEFAULT_CONFIG, _amended(repo, tree), amiss)


def _require_root_file(repo: Repository) -> None:
    """Raises `CannotCheck` if the root file is neither committed nor staged.

    `git add .` in the project's folder misses it.
    """
    if repo.whole_tree(repo.head).is_file(ROOT_PATH) or is_root_file_staged(repo):
        return
    problem = f"{ROOT_PATH} is not staged, so CI and other clones would not find {repo.folder}"
    raise CannotCheck(problem, f"git add :/{ROOT_PATH}")


def _change_from(repo: Repository, parents: Sequence[str], tree: GitTree) -> Change | None:
    config = config_of(repo.tree(first_of(parents)), tree)
    commits = Commits(repo, config.layout)
    after = open_project(tree, config.layout)
    session = local_session(repo, config.layout)
    if session is None and commits.is_idle(parents, after):
        return None
    diff = commits.diff(parents, tree, after)
    return with_inherited_waivers(repo, change_on(commits, parents, diff, config, None, session))


def _as_automatic_merge(repo: Repository, change: Change, parents: Sequence[str]) -> Change:
    """Returns the change as a merge that git made unaided, in which nobody wrote anything.

    Such a merge can only hold drift that neither parent had.
    """
    commits = Commits(repo, change.config.layout)
    is_dropping_theirs = not change.paths  # As `-s ours` does, which takes their work back.
    if is_dropping_theirs or commits.is_import(parents):
        return _change_from(repo, parents, staged_tree(repo)) or change
    merge = Merge(tuple(map(commits.project, parents)), change.before, frozenset(), change.paths)
    return change.with_diff(before=change.after, paths=(), merge=merge)


def _amended(repo: Repository, tree: GitTree) -> Change | None:
    if not repo.head or not is_amending(repo):
        return None
    return _change_from(repo, repo.objects.commit(repo.head).parents, tree)
