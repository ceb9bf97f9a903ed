"""What the verbs learn from history and from other branches."""

import re

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.storage import read_within_limit
from continuity_hooks.changes.commits import Commits
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import DONE
from continuity_hooks.git import activity, refs
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress import journal
from continuity_hooks.protocols.progress.addresses import Place
from continuity_hooks.protocols.progress.model import parse_checklist


def versions_elsewhere(repo: Repository, project: Project, path: str) -> list[bytes]:
    """A file as it is here, in every worktree and at the tip of every branch.

    The caller holds the clone's lock.
    """
    texts = [project.tree.read(path)]
    for worktree in list_worktrees(repo):
        texts.append(read_within_limit(f"{worktree.path}/{path}"))
    blobs = {repo.tree(tip).blob(path) for tip in refs.all_tips(repo)}
    texts += [repo.objects.read(blob) for blob in blobs if blob]
    return [text for text in texts if text is not None]


def next_number(repo: Repository, project: Project, path: str, numbered: re.Pattern[bytes]) -> int:
    """One more than any that the pattern's group finds in any version of the file."""
    highest = 0
    for text in versions_elsewhere(repo, project, path):
        for number in numbered.findall(text):
            highest = max(highest, int(number))
    return highest + 1


def next_record_id(repo: Repository, project: Project, kind: str) -> str:
    # Such as `### DEC-012: Use SQLite`.
    heading = re.compile(rb"(?mi)^#[^\w\n]*%s-(\d{1,9})\b" % kind.encode())
    number = next_number(repo, project, journal.records_path(project, kind), heading)
    return f"{kind}-{number:03}"


def at_last_log(repo: Repository, project: Project) -> Project:
    """The project as it was when a session log was last committed; empty if none ever was."""
    commits = activity.commits_touching(repo, journal.sessions_folder(project), 1)
    last = commits[0] if commits else None
    return Commits(repo, project.layout).project(last)


def files_changed_for(repo: Repository, change: Change, place: Place) -> list[str]:
    """Those changed since work on a slice began, without what other slices have claimed."""
    start = repo.tree(_start_of_slice(repo, place))
    paths = set(start.differences(staged_tree(repo, allow_conflicts=True)))
    paths.update(uncommitted_paths(repo))
    theirs = _claimed_outside(change, place)
    return sorted(path for path in paths if not change.is_bookkeeping(path) and path not in theirs)


def _start_of_slice(repo: Repository, place: Place) -> str | None:
    """The commit in which the slice was planned, or another of its phase was last closed."""
    for commit in activity.commits_touching(repo, place.path, activity.MOST_COMMITS):
        parents = repo.objects.commit(commit).parents
        parent = parents[0] if parents else None
        if _phase_state(repo, commit, place) != _phase_state(repo, parent, place):
            return commit
    return repo.head


def _phase_state(repo: Repository, commit: str | None, place: Place) -> tuple[bool, set[str]]:
    """Whether the slice is planned in a commit, and which slices of its phase are closed."""
    checklist = repo.tree(commit).parse(place.path, parse_checklist)
    slices = checklist.slices if checklist else ()
    is_planned = any(item.number == place.task.slice for item in slices)
    closed = {item.number for item in slices if item.mark == DONE}
    return is_planned, closed


def _claimed_outside(change: Change, place: Place) -> PathSet:
    patterns: list[str] = []
    for claim in held_claims(change):
        if not claim.address.startswith(f"{place.address}."):
            patterns += claim.files
    return PathSet(patterns)
