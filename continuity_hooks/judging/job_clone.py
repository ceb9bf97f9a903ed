"""Fetches what a CI job's clone lacks: the claims, the history, or a fork's target project."""

from continuity_hooks.adapters.forges.model import Fork, Job
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.here import integration_branch
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Skipped
from continuity_hooks.engine.config import DEFAULT_CONFIG, usable_config
from continuity_hooks.git import refs
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import Repository

_ORIGIN = "refs/remotes/origin"
_TARGET_PROJECT = "refs/continuity/target"
_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_WANTS_A_LOGIN = "terminal prompts disabled"  # Git does not translate this.


def complete_clone(repo: Repository, job: Job) -> list[Skipped]:
    """Returns what the job's log should say about anything that it could not fetch."""
    if job.fork and _is_clone_of(repo, job.fork):
        return _fetch_from_target(repo, job, job.fork)
    config = _known_config(repo, job)
    if not config.uses_claims_branch or not repo.config("remote.origin.url"):
        return []
    return _fetch_from_origin(repo, job, integration_branch(repo, config))


def _known_config(repo: Repository, job: Job) -> Config:
    """The most trusted one at hand. A clone of depth 1 has only what it has checked out."""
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
    """A fork's own copies of these branches are as old as the fork, or its owner's own work."""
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
    """Returns what git said if it failed. A branch that the source lacks is no failure."""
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
