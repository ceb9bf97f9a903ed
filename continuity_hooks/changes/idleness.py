"""How long each claim has gone without a commit."""

import time
from collections.abc import Sequence
from functools import cache

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.changes.identity import name_in_trailer
from continuity_hooks.core.model import Project, Upstream
from continuity_hooks.git.activity import Work, last_change, work_since
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.model import Claim, parse_tasks


def idle_seconds(
    repo: Repository, claims: Sequence[Claim], project: Project, upstream: Upstream | None
) -> list[int]:
    """Since the task's lines last changed, or its owner last committed on any branch."""
    later_work, now = cache(lambda commit: work_since(repo, commit)), int(time.time())

    def idle(claim: Claim) -> int:
        ref, side = (
            (upstream.ref, upstream.tip)
            if upstream and claim.ref == upstream.ref
            else ("", project)
        )
        tasks = side.tree.parse(claim.path, parse_tasks) or ()
        below = [
            t.line
            for t in tasks
            if t.slice == claim.task.slice and t.position.startswith(f"{claim.task.position}.")
        ]
        change = last_change(
            repo, ref, claim.path, claim.task.line, max(claim.files_line, *below, claim.task.line)
        )
        if change is None:
            return 0
        files = PathSet(claim.files)
        return max(
            now
            - max([change[1], *(w.time for w in later_work(change[0]) if _is_on(w, claim, files))]),
            0,
        )

    return list(map(idle, claims))


def age_seconds(repo: Repository, claim: Claim, upstream: Upstream | None) -> int:
    """Since the line with its flag was committed."""
    ref = upstream.ref if upstream and claim.ref == upstream.ref else ""
    change = last_change(repo, ref, claim.path, claim.task.line, claim.task.line)
    return max(int(time.time()) - change[1], 0) if change else 0


def _is_on(work: Work, claim: Claim, files: PathSet) -> bool:
    signer = name_in_trailer(work.message)
    return claim.is_held_by(signer) if signer else any(path in files for path in work.paths)
