"""The verdict of a CI job: on a push, a request to merge, or a merge queue's group."""

from continuity_hooks.adapters.forges.model import Fork, Job
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.check.range.bounds import FETCH_ALL, NO_BASE, Span, cut_short, resolve_range
from continuity_hooks.check.range.claims import RangeClaims
from continuity_hooks.check.range.verdict import judge_range, with_live_claims
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.claims_branch import file_of, open_claims_branch
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.here import integration_branch, integration_branch_by
from continuity_hooks.context.integration_branch import is_cut_from_an_ignored_branch
from continuity_hooks.context.lost_claims import (
    HOW_TO_RESTORE,
    has_workers_commits,
    why_claims_are_missing,
)
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Skipped, Verdict
from continuity_hooks.engine.config import DEFAULT_CONFIG, config_of, usable_config
from continuity_hooks.engine.judge import judge_files_of, make_verdict
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import Repository

_ORIGIN = "refs/remotes/origin"
_TARGET_PROJECT = "refs/continuity/target"
_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_WANTS_A_LOGIN = "terminal prompts disabled"  # Git does not translate this.


def complete_clone(repo: Repository, job: Job) -> list[Skipped]:
    """Fetches the branches and history that the job needs and its clone lacks.

    Returns what the job's log should say about anything that it could not fetch.
    """
    if job.fork and _is_clone_of(repo, job.fork):
        return _fetch_from_target(repo, job, job.fork)
    config = _known_config(repo, job)
    if not config.uses_claims_branch or not repo.config("remote.origin.url"):
        return []
    return _fetch_from_origin(repo, job, integration_branch(repo, config))


def _known_config(repo: Repository, job: Job) -> Config:
    """Returns the most trusted config at hand. A clone of depth 1 has only its checkout's."""
    target = job.target or refs.default_branch(repo)
    for name in (f"{_ORIGIN}/{target}", job.base, job.tip, "HEAD"):
        commit = repo.resolve(name) if name else None
        if config := usable_config(repo.tree(commit)):
            return config
    return DEFAULT_CONFIG


def _fetch_from_origin(repo: Repository, job: Job, integration: str) -> list[Skipped]:
    needed = _needed_branches(job, integration)
    missing = [name for name in needed if not repo.resolve(f"{_ORIGIN}/{name}")]
    if repo.shallow_commits:
        refusal = _fetch(repo, "origin", needed, _ORIGIN)
    elif missing:
        refusal = _fetch(repo, "origin", missing, _ORIGIN)
    else:
        return []
    if not refusal or CLAIMS_BRANCH not in missing:
        return []  # If history is still cut short, the range says where.
    if _WANTS_A_LOGIN in refusal and missing == [CLAIMS_BRANCH] and _is_full_clone(repo):
        # Only the checkout had a login, and it brought every branch that there was.
        reason = f"this full clone has no {CLAIMS_BRANCH}, and the job has no login to ask again"
        return [Skipped("claims", reason)]
    raise _cannot_tell("origin", refusal, "give the job a full clone, with every branch")


def _is_full_clone(repo: Repository) -> bool:
    refspecs = repo.git.line("config", "--get-all", "remote.origin.fetch", allow=[1]).split()
    return not repo.shallow_commits and f"+refs/heads/*:{_ORIGIN}/*" in refspecs


def _is_clone_of(repo: Repository, fork: Fork) -> bool:
    origin = repo.config("remote.origin.url").removesuffix(".git")
    return fork.runs_the_job or (bool(origin) and origin == fork.url.removesuffix(".git"))


def _fetch_from_target(repo: Repository, job: Job, fork: Fork) -> list[Skipped]:
    """Fetches the needed branches from the target project, for a job in a fork's clone.

    The fork's own copies are as old as the fork, or are its owner's own work.
    """
    config = _known_config(repo, job)
    needed = _needed_branches(job, integration_branch(repo, config))
    if repo.shallow_commits:
        _fetch(repo, "origin", [job.branch], _ORIGIN)
    refusal = _fetch(repo, fork.target_url, needed, _TARGET_PROJECT, fork.git_options)
    if refusal and config.uses_claims_branch:
        advice = "let this job read the target project, or run it there"
        raise _cannot_tell("the target project", refusal, advice)
    if refusal:
        reason = f"the target project cannot be read, so the fork's own {job.target} stands in"
        return [Skipped("newer claims", reason)]
    for name in needed:
        if commit := repo.resolve(f"{_TARGET_PROJECT}/{name}"):
            repo.incoming[name] = commit
    repo.incoming.setdefault(CLAIMS_BRANCH, "")
    return []


def _needed_branches(job: Job, integration: str) -> list[str]:
    return sorted({CLAIMS_BRANCH, integration, job.target} - {""})


def _fetch(
    repo: Repository, source: str, branches: list[str], into: str, options: tuple[str, ...] = ()
) -> str:
    """Fetches branches, and returns what git said if that failed, else "".

    A branch that the source lacks is no failure.
    """
    refspecs = [f"+refs/heads/{name}*:{into}/{name}*" for name in branches]
    depth = ["--unshallow"] if repo.shallow_commits else []
    status, output = repo.git.as_user(*options, *_FETCH, "--prune", *depth, "--", source, *refspecs)
    repo.forget_depth()
    if status:
        return output or "git fetch failed"
    return ""


def _cannot_tell(source: str, refusal: str, advice: str) -> CannotCheck:
    problem = f"could not fetch {CLAIMS_BRANCH} from {source}, so this job cannot tell the claims"
    return CannotCheck(problem, f"{advice}\n{refusal}")


def branch_of_request(repo: Repository, job: Job, span: str, config: Config) -> str:
    """Returns the branch name under which a request is judged.

    It is `fork/NAME` where the plain name would give a fork what is meant for the project's own
    branch.
    """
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
    """Tells whether a claim names a fork's branch, with no sign that its owner works there.

    An owner who works from a fork shows it by a commit's trailer or by a `done` entry.
    """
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


class JobResult(NamedTuple):
    verdict: Verdict
    span: Span | None = None  # What was judged, if anything.


def judge_job(repo: Repository, job: Job) -> JobResult:
    """Judges the push or request of a CI job, after fetching what the clone lacks."""
    if job.branch == CLAIMS_BRANCH and not job.target:
        return JobResult(Verdict(scope="nothing, since this branch holds only claims"))
    if not job.branch:
        return JobResult(Verdict(scope="nothing, since no branch gets a commit"))
    repo.forge_default = job.default_branch
    not_fetched = complete_clone(repo, job)
    tip = _required_commit(repo, job.tip, "the commit of this job")
    if job.target:
        missing = _missing_claims(repo, job, tip)
        not_fetched = not_fetched or missing
        verdict, span = _judge_request(repo, job, tip)
    else:
        span = _span_of_push(repo, job, tip)
        verdict = judge_range(repo, *span)
    return JobResult(verdict._replace(skipped=(*verdict.skipped, *not_fetched)), span)


def _missing_claims(repo: Repository, job: Job, tip: str) -> list[Skipped]:
    """Returns what a request's log should say of lost claims. Raises if they all are gone."""
    config = _known_config(repo, job)
    if not config.has_pull_requests:
        return []
    branch = open_claims_branch(Commits(repo, config.layout), integration_branch(repo, config))
    sign = why_claims_are_missing(branch, tip)
    if sign and not branch.tip:
        advice = f"{HOW_TO_RESTORE}\nif it is lost for good, the next claim starts a new one"
        raise CannotCheck(f"{sign}, so this job cannot tell the claims", advice)
    if sign:
        return [Skipped("earlier claims", f"{sign}; {HOW_TO_RESTORE}")]
    if branch.tip or not has_workers_commits(branch, tip, config):
        return []
    return [Skipped("claims", f"there is no {CLAIMS_BRANCH}: none was made yet, or it was deleted")]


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
    text = f"{fork or NO_BASE}..{tip}"
    span = Span(text, branch_of_request(repo, job, text, config), policy, job.target)
    verdict = judge_range(repo, *span)

    merge = repo.resolve(job.merge)
    if merge and tip in repo.objects.commit(merge).parents:
        findings = [*verdict.findings, *_only_after_merge(repo, merge, config, job.target)]
        verdict = verdict._replace(findings=make_verdict(findings, (), config).findings)
    return JobResult(verdict, span)


def _target_of(repo: Repository, job: Job) -> str:
    if job.target in repo.incoming:
        return repo.incoming[job.target]
    if fetched := repo.resolve(f"refs/remotes/origin/{job.target}"):
        return fetched
    if own := refs.branch_tip(repo, job.target):
        return own.commit
    return _required_commit(repo, job.base, f"the target branch {job.target}")


def _only_after_merge(repo: Repository, merge: str, config: Config, target: str) -> list[Finding]:
    """Returns the drift that appears only once the request is merged into its target."""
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


def _span_of_push(repo: Repository, job: Job, tip: str) -> Span:
    default = refs.branch_tip(repo, refs.default_branch(repo))
    candidates = [default.commit if default else None, repo.resolve(job.base), tip]
    name = integration_branch_by(repo, candidates)
    if job.branch == name:
        base = job.base or first_of(repo.objects.commit(tip).parents) or NO_BASE
        return Span(f"{base}..{tip}", job.branch)
    integration = refs.branch_tip(repo, name)
    if integration is None:
        raise _missing(repo, f"the integration branch {name}")
    policy = usable_config(repo.tree(integration.commit))
    if policy and job.has_request:
        is_a_hotfix = is_cut_from_an_ignored_branch(repo, policy, tip, integration.commit)
        return Span(f"{NO_BASE}..{tip}", job.branch, policy, "" if is_a_hotfix else name)
    if policy and policy.ignores_branch(job.branch):
        return Span(f"{job.base or NO_BASE}..{tip}", job.branch, policy)
    # A branch's latest pipeline may decide its request, so a harmless push must not turn it green.
    return Span(f"{NO_BASE}..{tip}", job.branch, policy)


def _required_commit(repo: Repository, name: str, what: str) -> str:
    commit = repo.resolve(name) if name else None
    if commit is None:
        raise _missing(repo, what)
    return commit


def _missing(repo: Repository, what: str) -> CannotCheck:
    if repo.shallow_commits:
        return cut_short(f"it lacks {what}")
    return CannotCheck(f"{what} is not in this clone", f"git fetch {FETCH_ALL}")
