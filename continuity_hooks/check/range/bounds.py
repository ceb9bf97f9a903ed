"""Works out which commits a range means, and refuses one that the clone cannot answer."""

import re

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import count, quote
from continuity_hooks.context.here import integration_branch
from continuity_hooks.core.config import Config
from continuity_hooks.engine.config import config_of, usable_config
from continuity_hooks.git import refs
from continuity_hooks.git.history import History
from continuity_hooks.git.refs import Tip
from continuity_hooks.git.repository import Repository

FETCH_ALL = "origin '+refs/heads/*:refs/remotes/origin/*'"
NO_BASE = "0" * 40  # What git and the forges give as the old commit of a new branch.
_ENDS = r"([^-].*?)?\.\.\.?([^-.].*)?"  # BASE..TIP, where neither may look like an option.
_FULL_ID = r"0{7,}|[0-9a-f]{40}|[0-9a-f]{64}"


class Span(NamedTuple):
    """A range as it was asked for. The fields are the arguments of `judge_range`."""

    text: str
    branch: str | None = None
    imposed: Config | None = None
    target: str = ""


class Range(NamedTuple):
    """The commits to judge, and the branches that they are on and headed for."""

    base: str | None  # None: from the first commit.
    tip: str
    commits: list[str]  # Parents first.
    branch: str
    integration_branch: str
    integration: Tip | None  # Given if the range is off that branch, and the clone has it.
    target: str = ""  # The branch that a request asks to be merged into, if that is known.
    into: str = ""  # The branch that `continuity merge` is about to merge it into.

    @property
    def is_on_integration(self) -> bool:
        return self.integration_branch in ("", self.branch)

    def __str__(self) -> str:
        span = f"the whole history of {self.tip[:10]}"
        if self.base:
            span = f"{self.base[:10]}..{self.tip[:10]}"
        where = f" on {self.branch}" if self.branch else ""
        return f"{count(len(self.commits), 'commit')} in {span}{where}"


def resolve_range(
    repo: Repository, history: History, text: str, branch: str | None, policy: Config | None
) -> Range:
    """Returns the range that BASE..TIP means. Raises `CannotCheck` if the clone cannot tell."""
    base_name, tip_name = _names_of_ends(text)
    tip = _required_commit(repo, tip_name, text)
    given = repo.resolve(base_name)
    # A full id that names nothing is what a forge sends for a new or a force-pushed branch.
    if given is None and not re.fullmatch(_FULL_ID, base_name):
        _required_commit(repo, base_name, text)
    integration = integration_branch(repo, policy or config_of(repo.tree(given), repo.tree(tip)))
    branch = _short_name(repo, branch) if branch else _branch_of(repo, tip_name, tip, integration)
    tips = [] if integration in ("", branch) else refs.branch_tips(repo, integration)
    range_ = Range(None, tip, [], branch, integration, tips[0] if tips else None)
    base = _base(repo, history, range_, given)
    hidden = [known.commit for known in tips]
    if base:
        hidden.append(base)
    commits = history.walk(tip, hidden)
    for commit in repo.shallow_commits.intersection(commits):
        if history.objects.commit(commit).parents:
            raise cut_short(f"the parent of {commit[:10]} is missing")
    return range_._replace(base=base, commits=commits)


def span_by_hand(repo: Repository, text: str, branch: str | None) -> Span:
    """Returns the span of `--range`, which gives a request's job's verdict where it repeats one.

    It does if it starts at the integration branch, and names its branch or is in that flow.
    """
    base_name, _ = _names_of_ends(text)
    base = repo.resolve(base_name)
    policy = usable_config(repo.tree(base))
    if policy is None or not (branch or policy.has_pull_requests):
        return Span(text, branch)
    target = integration_branch(repo, policy)
    if target not in (base_name, refs.branch_name(base_name), base_name.removeprefix("origin/")):
        return Span(text, branch)
    return Span(text, branch, policy, target)


def resolve_span(repo: Repository, history: History, span: Span) -> Range:
    range_ = resolve_range(repo, history, span.text, span.branch, span.imposed)
    return range_._replace(target=span.target)


def cut_short(detail: str) -> CannotCheck:
    """Returns the error for a shallow clone that lacks the history that is needed."""
    problem = f"this clone is shallow, and its history is cut short: {detail}"
    return CannotCheck(problem, f"git fetch --unshallow {FETCH_ALL}")


def _names_of_ends(text: str) -> tuple[str, str]:
    ends = re.fullmatch(_ENDS, text)
    if not ends or not any(ends.groups()):
        problem = f"the range {quote(text)} is not of the form BASE..TIP"
        raise CannotCheck(problem, "for example: --range main..HEAD")
    return ends[1] or "HEAD", ends[2] or "HEAD"


def _required_commit(repo: Repository, name: str, text: str) -> str:
    if commit := repo.resolve(name):
        return commit
    problem = f"{name}, in the range {text}, names no commit"
    if repo.shallow_commits:
        raise cut_short(problem)
    raise CannotCheck(problem, "check the name, or fetch it")


def _base(repo: Repository, history: History, range_: Range, given: str | None) -> str | None:
    common = history.merge_base(given, range_.tip) if given else None
    is_usable = given is not None and common == given
    if range_.integration:
        fork = history.merge_base(range_.integration.commit, range_.tip)
        if repo.shallow_commits and not fork:
            raise cut_short(f"it does not reach where this branch left {range_.integration_branch}")
        return given if is_usable else fork
    if common:
        return common
    if repo.shallow_commits:
        raise cut_short("it does not reach the base of the range")
    if not range_.is_on_integration:
        name = range_.integration_branch
        problem = f"the integration branch {name} is not in this clone"
        refspec = quote(f"{name}:refs/remotes/origin/{name}")
        raise CannotCheck(
            f"the base of the range is unusable, and {problem}", f"git fetch origin {refspec}"
        )
    return None


def _short_name(repo: Repository, branch: str) -> str:
    if branch.startswith("origin/") and not repo.resolve(f"refs/heads/{branch}"):
        return branch.removeprefix("origin/")
    return refs.branch_name(branch)


def _branch_of(repo: Repository, tip_name: str, tip: str, integration: str) -> str:
    if named := refs.branch_named_by(repo, tip_name):
        return named
    holders = refs.branches(repo, "contains", tip)
    if integration in holders:
        return integration
    candidates = refs.branches(repo, "points-at", tip) or holders
    if repo.branch in candidates:
        return repo.branch
    return candidates.pop() if len(candidates) == 1 else ""
