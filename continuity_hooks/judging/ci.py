"""Judges what a CI job is about: a push, a request to merge, or a merge queue's group."""

from continuity_hooks.adapters.forges.jobs import Job
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.changes.building import anonymous_change
from continuity_hooks.changes.commits import Commits, first_of
from continuity_hooks.changes.here import integration_branch, integration_branch_by
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.config import config_of, usable_config
from continuity_hooks.engine.judge import judge_files_of, make_verdict
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.forks import branch_of_request
from continuity_hooks.judging.history import judge_range
from continuity_hooks.judging.job_clone import complete_clone
from continuity_hooks.judging.range_tip import with_live_claims
from continuity_hooks.judging.ranges import FETCH_ALL, NO_BASE, cut_short
from continuity_hooks.judging.review import Review, review_request


class JobResult(NamedTuple):
    verdict: Verdict
    review: Review | None = None  # For a request, where claims have their own branch.


def judge_job(repo: Repository, job: Job) -> JobResult:
    if job.branch == CLAIMS_BRANCH and not job.target:
        return JobResult(Verdict(scope="nothing, since this branch holds only claims"))
    if not job.branch:
        return JobResult(Verdict(scope="nothing, since no branch gets a commit"))
    repo.forge_default = job.default_branch
    not_fetched = complete_clone(repo, job)
    tip = _required_commit(repo, job.tip, "the commit of this job")
    if job.target:
        verdict, review = _judge_request(repo, job, tip)
    else:
        verdict = _judge_push(repo, job, tip)
        review = None
    return JobResult(verdict._replace(skipped=(*verdict.skipped, *not_fetched)), review)


def _judge_request(repo: Repository, job: Job, tip: str) -> JobResult:
    target = _target_of(repo, job)
    policy = usable_config(repo.tree(target))
    fork = repo.merge_base(target, tip)
    if fork is None and repo.shallow_commits:
        raise cut_short(f"it does not reach where this branch left {job.target}")
    if fork == tip and (base := repo.resolve(job.base)):  # The job is run again after the merge.
        target = base
        fork = repo.merge_base(base, tip)
    # A runner's own branch of that name may be a fork's, or old.
    repo.incoming[job.target] = target
    config = policy or config_of(repo.tree(tip))
    span = f"{fork or NO_BASE}..{tip}"
    branch = branch_of_request(repo, job, span, config)
    verdict = judge_range(repo, span, branch, policy, job.target)

    merge = repo.resolve(job.merge)
    if merge and tip in repo.objects.commit(merge).parents:
        findings = [*verdict.findings, *_only_after_merge(repo, merge, config, job.target)]
        verdict = verdict._replace(findings=make_verdict(findings, (), config).findings)
    if not config.has_pull_requests:
        return JobResult(verdict)
    return JobResult(verdict, review_request(repo, span, branch, config))


def _target_of(repo: Repository, job: Job) -> str:
    if job.target in repo.incoming:
        return repo.incoming[job.target]
    if fetched := repo.resolve(f"refs/remotes/origin/{job.target}"):
        return fetched
    if own := refs.branch_tip(repo, job.target):
        return own.commit
    return _required_commit(repo, job.base, f"the target branch {job.target}")


def _only_after_merge(repo: Repository, merge: str, config: Config, target: str) -> list[Finding]:
    """Drift that neither side has. It would turn the target red."""
    commits = Commits(repo, config.layout)
    parents = repo.objects.commit(merge).parents
    merged = commits.project(merge)
    if commits.is_idle(parents, merged):
        return []
    diff = commits.diff(parents, commits.tree(merge), merged)
    branch = with_live_claims(commits, config, integration_branch(repo, config))
    findings = []
    for finding in judge_files_of(anonymous_change(diff, config, branch)):
        if not finding.inherited:
            message = f"once merged into {target}: {finding.message}"
            advice = f"merge {target}, then: {finding.help}"
            findings.append(finding._replace(message=message, help=advice))
    return findings


def _judge_push(repo: Repository, job: Job, tip: str) -> Verdict:
    default = refs.branch_tip(repo, refs.default_branch(repo))
    candidates = [default.commit if default else None, repo.resolve(job.base), tip]
    name = integration_branch_by(repo, candidates)
    if job.branch == name:
        base = job.base or first_of(repo.objects.commit(tip).parents) or NO_BASE
        return judge_range(repo, f"{base}..{tip}", job.branch)
    integration = refs.branch_tip(repo, name)
    if integration is None:
        raise _missing(repo, f"the integration branch {name}")
    policy = usable_config(repo.tree(integration.commit))
    return judge_range(repo, f"{job.base or NO_BASE}..{tip}", job.branch, policy)


def _required_commit(repo: Repository, name: str, what: str) -> str:
    commit = repo.resolve(name) if name else None
    if commit is None:
        raise _missing(repo, what)
    return commit


def _missing(repo: Repository, what: str) -> CannotCheck:
    if repo.shallow_commits:
        return cut_short(f"it lacks {what}")
    return CannotCheck(f"{what} is not in this clone", f"git fetch {FETCH_ALL}")
