"""Works out which work a review covers."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote
from continuity_hooks.check.range.bounds import NO_BASE, Range, Span, cut_short, span_by_hand
from continuity_hooks.context.base_run import author_of_commit, is_a_person
from continuity_hooks.context.commits import first_of
from continuity_hooks.context.content import why_incomplete
from continuity_hooks.context.here import integration_branch_by
from continuity_hooks.context.leftovers import without_leftovers
from continuity_hooks.core.model import Tree
from continuity_hooks.engine.config import config_of
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import unstaged_differences, working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import STATE_FILE


class Work(NamedTuple):
    """The files that some work ends with."""

    tree: GitTree
    files: Tree  # Where to read them, since git has not stored those that are uncommitted.
    uncommitted: tuple[str, ...] = ()
    is_on_disk: bool = False
    obstacle: str = ""  # Why no run can speak for it.


class Scope(NamedTuple):
    """The commits to review, as `check --range` takes them, and any work on top of them."""

    span: Span
    work: Work | None = None
    argument: str | None = None  # As it was given to `continuity review`, if it was.


def committed_work(repo: Repository, commit: str | None) -> Work:
    tree = repo.tree(commit)
    return Work(tree, tree)


def scope_named(repo: Repository, name: str | None) -> Scope:
    """Returns the scope that BRANCH or BASE..TIP means, or that of the branch here for None."""
    if name is not None and ".." in name:
        return Scope(span_by_hand(repo, name, None), None, name)
    revision = "HEAD" if name is None else name
    # git would take a name that starts with a dash for an option.
    tip = None if revision.startswith("-") else repo.resolve(revision)
    if tip is None and (remote := refs.branch_tip(repo, revision)):  # As a request's branch is.
        revision, tip = remote
    if tip is None:
        raise CannotCheck(f"{quote(revision)} names no commit", "see: git branch --all")
    is_here = revision in ("HEAD", repo.branch) and not repo.is_bare
    work = work_on_disk(repo) if is_here else None
    base = _start_of(repo, revision, tip)
    if base == tip and not (work and work.uncommitted):
        base = _parent_of(repo, tip)
    return Scope(Span(f"{base or NO_BASE}..{revision}"), work, name or "")


def work_on_disk(repo: Repository) -> Work:
    """Returns the working tree, with its untracked files, as work on top of HEAD."""
    staged = staged_tree(repo, allow_conflicts=True)
    differences = without_leftovers(repo, unstaged_differences(repo, staged, bool))
    obstacle = why_incomplete(differences)
    if nested := [difference.path for difference in differences if not difference.mode]:
        obstacle = obstacle or f"{nested[0]} is another repository, with uncommitted content"
    plain = [one for one in differences if one.mode and not one.is_left_out]
    tree = staged.with_changes(working_entries(repo, plain))
    files = DiskTree(repo)
    stamp = config_of(files).layout[STATE_FILE]  # A hook writes it, so it is nobody's work.
    uncommitted = tuple(path for path in repo.tree(repo.head).differences(tree) if path != stamp)
    return Work(tree, files, uncommitted, True, obstacle)


def base_of(repo: Repository, range_: Range) -> str | None:
    """Returns the commit to compare with, which has all that was merged in from upstream."""
    if range_.integration is None or range_.base is None:
        return range_.base
    fork = repo.merge_base(range_.tip, range_.integration.commit)
    if fork is None or fork == range_.tip:
        return range_.base
    return fork if repo.is_ancestor(range_.base, fork) else range_.base


def _start_of(repo: Repository, revision: str, tip: str) -> str | None:
    """Returns where a branch forked or, on the integration branch, the last commit by a person."""
    integration = integration_branch_by(repo, [tip])
    if refs.branch_named_by(repo, revision) != integration:
        tips = [known.commit for known in refs.branch_tips(repo, integration)]
        fork = repo.merge_base(tip, *tips) if tips else tip
        if fork != tip:
            return fork
        if tips and revision == "HEAD" and repo.branch:
            return tip  # A new branch has no work of its own yet.
    config = config_of(repo.tree(tip))
    commit: str | None = tip
    while commit and not is_a_person(author_of_commit(repo, config, commit)):
        commit = _parent_of(repo, commit)
    return commit


def _parent_of(repo: Repository, commit: str) -> str | None:
    parent = first_of(repo.objects.commit(commit).parents)
    if parent and commit in repo.shallow_commits:
        raise cut_short(f"the parent of {commit[:10]} is missing")
    return parent
