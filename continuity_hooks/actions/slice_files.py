"""Which files a slice changed, where other slices were built beside it."""

from contextlib import suppress

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.claims_branch import file_of, open_claims_branch
from continuity_hooks.context.commits import Commits
from continuity_hooks.core import claim_files
from continuity_hooks.core.change import Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import files_below
from continuity_hooks.core.stored import Unusable
from continuity_hooks.core.tasks import DONE
from continuity_hooks.git import activity
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.model import parse_checklist
from continuity_hooks.tasks.sources import claims_in


class _Held(NamedTuple):
    """A claim that was live at some time."""

    address: str
    files: tuple[str, ...]
    commit: str | None  # One from the time when it was live.
    is_recent: bool  # Whether it was live at the slice's start, or later.


def files_changed_for(repo: Repository, change: Change, item: Item) -> list[str]:
    """Returns the files that were changed for a slice.

    These changed under its own claims, or since its start and outside the claims of others.
    """
    start = _start_of_slice(repo, item)
    if change.config.has_pull_requests:
        held = _held_on_claims_branch(repo, change, start)
    else:
        held = _held_in_files(repo, change, item, start)
    held += [_Held(claim.address, claim.files, repo.head, True) for claim in held_claims(change)]
    own = [claim for claim in held if claim.address.startswith(f"{item.address}.")]
    others = [claim for claim in held if claim.is_recent and claim not in own]
    theirs = _covered_by(others)
    paths = {path for path in _changed_since(repo, start) if path not in theirs}
    if own:
        ours = _covered_by(own)
        paths.update(path for path in _changed_since(repo, own[0].commit) if path in ours)
    return sorted(path for path in paths if not change.is_bookkeeping(path))


def _covered_by(claims: list[_Held]) -> PathSet:
    return PathSet({pattern for claim in claims for pattern in claim.files})


def _changed_since(repo: Repository, commit: str | None) -> set[str]:
    staged = repo.tree(commit).differences(staged_tree(repo, allow_conflicts=True))
    return {*staged, *uncommitted_paths(repo)}


def _held_in_files(repo: Repository, change: Change, item: Item, start: str | None) -> list[_Held]:
    """Returns the claims that the files have held since the slice was planned, oldest first."""
    layout = change.before.layout
    commits = Commits(repo, layout)
    held = []
    is_recent = True
    for commit in activity.commits_touching(repo, layout[PROGRESS_FOLDER], activity.MOST_COMMITS):
        is_planned, _closed = _phase_state(repo, commit, item)
        if not is_planned:
            break
        for claim in claims_in(commits.project(commit)):
            held.append(_Held(claim.address, claim.files, commit, is_recent))
        if commit == start:
            is_recent = False
    held.reverse()
    return held


def _held_on_claims_branch(repo: Repository, change: Change, start: str | None) -> list[_Held]:
    """Returns every claim that the claims branch has had, oldest first."""
    branch = open_claims_branch(Commits(repo, change.before.layout), change.integration_branch)
    started = repo.objects.commit(start).time if start else 0
    files = [file_of(claim) for claim in branch.current]
    for path in files_below(branch.tree, claim_files.ENDED_FOLDER):
        with suppress(Unusable):  # A damaged record of an ended claim must not hold a slice open.
            files.append(claim_files.read_claim(branch.tree.read(path) or b""))
    held = []
    for file in sorted(files, key=lambda file: file.made):
        is_recent = file.ending is None or file.ending.time >= started
        base = repo.resolve(file.base) if file.base.isalnum() else None
        held.append(_Held(file.task.address, file.files, base or start, is_recent))
    return held


def _start_of_slice(repo: Repository, item: Item) -> str | None:
    """Returns the commit that planned the slice, or that last closed another of its phase."""
    for commit in activity.commits_touching(repo, item.path, activity.MOST_COMMITS):
        parents = repo.objects.commit(commit).parents
        parent = parents[0] if parents else None
        if _phase_state(repo, commit, item) != _phase_state(repo, parent, item):
            return commit
    return repo.head


def _phase_state(repo: Repository, commit: str | None, item: Item) -> tuple[bool, set[str]]:
    """Returns whether a commit has the slice planned, and its phase's closed slices."""
    checklist = repo.tree(commit).parse(item.path, parse_checklist)
    slices = checklist.slices if checklist else ()
    is_planned = any(listed.number == item.task.slice for listed in slices)
    closed = {listed.number for listed in slices if listed.mark == DONE}
    return is_planned, closed
