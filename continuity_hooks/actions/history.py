"""What the verbs learn from history and from other branches."""

import re
from collections.abc import Iterator

from continuity_hooks.base.storage import read_within_limit
from continuity_hooks.context.commits import Commits
from continuity_hooks.core.model import Project
from continuity_hooks.git import activity, refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.progress.records import model as journal


def versions_elsewhere(repo: Repository, project: Project, path: str) -> list[bytes]:
    """Returns a file's bytes here, in every worktree and at the tip of every branch.

    The caller holds the clone's lock.
    """
    texts = [project.tree.read(path)]
    for worktree in list_worktrees(repo):
        texts.append(read_within_limit(f"{worktree.path}/{repo.from_top(path)}"))
    blobs = {repo.tree(tip).blob(path) for tip in refs.all_tips(repo)}
    texts += [repo.objects.read(blob) for blob in blobs if blob]
    return [text for text in texts if text is not None]


def committed_versions(repo: Repository, path: str) -> Iterator[bytes]:
    """Yields a file's bytes from each commit of this branch that changed it, newest first."""
    if repo.head is None:
        return
    for commit in repo.git.line("rev-list", repo.head, "--", path).split():
        if data := repo.tree(commit).read(path):
            yield data


def next_number(repo: Repository, project: Project, path: str, numbered: re.Pattern[bytes]) -> int:
    """Returns one more than the highest number that the pattern finds in any copy of a file."""
    highest = 0
    for text in versions_elsewhere(repo, project, path):
        for number in numbered.findall(text):
            highest = max(highest, int(number))
    return highest + 1


def next_record_id(repo: Repository, project: Project, kind: str) -> str:
    """Returns an id such as `DEC-013` that no worktree or branch has used."""
    # Such as `### DEC-012: Use SQLite`.
    words = [
        kind,
        *(word for word, its_kind in journal.KIND_OF_WORD.items() if its_kind == kind),
    ]
    heading = re.compile(rb"(?mi)^#[^\w\n]*(?:%s)-(\d{1,9})\b" % "|".join(words).encode())
    number = next_number(repo, project, journal.records_path(project, kind), heading)
    return f"{kind}-{number:03}"


def at_last_log(repo: Repository, project: Project) -> Project:
    """Returns the project as it was when a session log was last committed, or an empty one."""
    commits = activity.commits_touching(repo, journal.sessions_folder(project), 1)
    last = commits[0] if commits else None
    return Commits(repo, project.layout).project(last)
