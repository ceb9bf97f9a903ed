"""Judges what a CI job is about: a push, a request to merge, or a merge queue's group."""

from continuity_hooks.adapters.forges.jobs import UNKNOWN, Job
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.policy import integration_branch, integration_branch_by, usable_config
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.judge import judge_files_of, make_verdict
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.history import judge_range
from continuity_hooks.judging.ranges import FETCH_ALL, cut_short


def judge_job(repo: Repository, job: Job) -> Verdict:
    if not job.branch:
        return Verdict(scope="nothing, since no branch gets a commit")
    repo.forge_default = job.default_branch
    tip = _commit(repo, job.tip, "the commit of this job")
    return _request(repo, job, tip) if job.target else _push(repo, job, tip)


def _request(repo: Repository, job: Job, tip: str) -> Verdict:
    found = refs.branch_tip(repo, job.target)
    target = repo.resolve(f"refs/remotes/origin/{job.target}") or (found[1] if found else None)
    target = target or _commit(repo, job.base, f"the target branch {job.target}")
    repo.incoming[job.target] = (
        target  # A runner's own branch of that name may be a fork's, or old.
    )
    policy, fork = usable_config(repo.tree(target)), repo.merge_base(target, tip)
    if fork is None and repo.shallow_commits:
        raise cut_short(f"it does not reach where this branch left {job.target}")
    if fork == tip and (base := repo.resolve(job.base)):  # A job that is run again after the merge.
        repo.incoming[job.target], fork = base, repo.merge_base(base, tip)
    branch = f"fork:{job.branch}" if job.branch == job.target else job.branch
    verdict = judge_range(repo, f"{fork or UNKNOWN}..{tip}", branch, policy)
    config, merge = policy or usable_config(repo.tree(tip)) or Config(), repo.resolve(job.merge)
    if merge and tip in repo.objects.commit(merge).parents:
        findings = [*verdict.findings, *_only_after_merge(repo, merge, config, job.target)]
        return verdict._replace(findings=make_verdict(findings, (), config).findings)
    return verdict


def _only_after_merge(repo: Repository, merge: str, config: Config, target: str) -> list[Finding]:
    """Drift that neither side has. It would turn the target red."""
    commits, parents = Commits(repo, config.layout), repo.objects.commit(merge).parents
    change = commits.change(parents, commits.tree(merge), commits.project(merge), config)
    if change is None:
        return []
    findings = judge_files_of(change._replace(integration_branch=integration_branch(repo, config)))
    return [
        finding._replace(
            message=f"once merged into {target}: {finding.message}",
            help=f"merge {target}, then: {finding.help}",
        )
        for finding in findings
        if not finding.inherited
    ]


def _push(repo: Repository, job: Job, tip: str) -> Verdict:
    default = refs.branch_tip(repo, refs.default_branch(repo))
    name = integration_branch_by(repo, [*(default or ())[1:], repo.resolve(job.base), tip])
    integration = None if job.branch == name else refs.branch_tip(repo, name)
    if job.branch != name and integration is None:
        _commit(repo, "", f"the integration branch {name}")
    base = job.base or (
        UNKNOWN if integration else next(iter(repo.objects.commit(tip).parents), UNKNOWN)
    )
    policy = usable_config(repo.tree(integration[1])) if integration else None
    return judge_range(repo, f"{base}..{tip}", job.branch, policy)


def _commit(repo: Repository, name: str, what: str) -> str:
    commit = repo.resolve(name) if name else None
    if commit is None and repo.shallow_commits:
        raise cut_short(f"it lacks {what}")
    if commit is None:
        raise CannotCheck(f"{what} is not in this clone", f"git fetch {FETCH_ALL}")
    return commit
