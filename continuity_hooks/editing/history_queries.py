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
    """A file as it is here, in every worktree and at the tip of every branch. The caller holds the clone's lock."""
    texts = [
        project.tree.read(path),
        *(read_within_limit(f"{worktree.path}/{path}") for worktree in list_worktrees(repo)),
    ]
    blobs = {repo.tree(tip).blob(path) for tip in refs.all_tips(repo)} - {""}
    return [text for text in (*texts, *map(repo.objects.read, blobs)) if text is not None]


def next_record_id(repo: Repository, project: Project, kind: str) -> str:
    texts = versions_elsewhere(repo, project, journal.records_path(project, kind))
    heading = re.compile(rb"(?mi)^#[^\w\n]*%s-(\d{1,9})\b" % kind.encode())
    return (
        f"{kind}-{max((int(n) for text in texts for n in heading.findall(text)), default=0) + 1:03}"
    )


def at_last_log(repo: Repository, project: Project) -> Project:
    """The project as it was when a session log was last committed; empty if none ever was."""
    commits = activity.commits_touching(repo, journal.sessions_folder(project), 1)
    return Commits(repo, project.layout).project(next(iter(commits), None))


def files_changed_for(repo: Repository, change: Change, place: Place) -> list[str]:
    """Since the slice was planned, or another of its phase was last closed; without what other slices have claimed."""

    def state(commit: str | None) -> tuple[bool, set[str]]:
        checklist = repo.tree(commit).parse(place.path, parse_checklist)
        slices = checklist.slices if checklist else ()
        return any(s.number == place.task.slice for s in slices), {
            s.number for s in slices if s.mark == DONE
        }

    commits = activity.commits_touching(repo, place.path, activity.MOST_COMMITS)
    turning = (
        c for c in commits if state(c) != state(next(iter(repo.objects.commit(c).parents), None))
    )
    start = repo.tree(next(turning, repo.head))
    theirs = PathSet(
        p
        for c in held_claims(change)
        if not c.address.startswith(f"{place.address}.")
        for p in c.files
    )
    paths = {*start.differences(staged_tree(repo, allow_conflicts=True)), *uncommitted_paths(repo)}
    return sorted(path for path in paths if not change.is_bookkeeping(path) and path not in theirs)
