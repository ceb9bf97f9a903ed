"""Which branch a request counts as. A fork's owner may name a branch anything."""

from continuity_hooks.adapters.forges.model import Job
from continuity_hooks.changes.claims_branch import file_of
from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.here import integration_branch
from continuity_hooks.changes.trailer import name_in_trailer
from continuity_hooks.core.config import Config
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.ranges import resolve_range
from continuity_hooks.judging.requests import RangeClaims


def branch_of_request(repo: Repository, job: Job, span: str, config: Config) -> str:
    """`fork/NAME`, where the name would give a fork what is meant for the project's own branch."""
    apart = f"fork/{job.branch}"
    if job.branch == job.target:
        return apart
    if job.fork is None:
        return job.branch
    if job.branch == integration_branch(repo, config) or config.ignores_branch(job.branch):
        return apart
    if config.uses_claims_branch and _only_shares_a_claims_name(repo, job.branch, span, config):
        return apart
    return job.branch


def _only_shares_a_claims_name(repo: Repository, branch: str, span: str, config: Config) -> bool:
    """An owner who works from a fork shows it, by a commit's trailer or by a `done` entry."""
    commits = Commits(repo, config.layout)
    range_ = resolve_range(repo, commits.history, span, branch, config)
    claims = RangeClaims(commits, range_)
    named = claims.own(branch, range_.tip)
    signers = {name_in_trailer(commits.objects.commit(oid).message) for oid in range_.commits}
    finished = {file_of(claim).id for claim in claims.finished_here}
    for claim in named:
        if file_of(claim).id in finished or any(map(claim.is_held_by, signers)):
            return False
    return bool(named)
