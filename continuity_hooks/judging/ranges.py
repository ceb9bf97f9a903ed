"""Works out which commits a range means, and refuses one that the clone cannot answer."""

import re
from typing import NamedTuple

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import count, quote
from continuity_hooks.changes.policy import integration_branch, usable_config
from continuity_hooks.core.config import Config
from continuity_hooks.git import refs
from continuity_hooks.git.history import History
from continuity_hooks.git.repository import Repository

FETCH_ALL = "origin '+refs/heads/*:refs/remotes/origin/*'"


class Range(NamedTuple):
    base: str | None  # None: from the first commit.
    tip: str
    commits: list[str]  # Parents first.
    branch: str
    integration_branch: str
    integration: (
        tuple[str, str] | None
    )  # Its ref and commit, if the range is off it and the clone has it.

    @property
    def is_on_integration(self) -> bool:
        return self.branch == self.integration_branch or not self.integration_branch

    def __str__(self) -> str:
        span = (
            f"{self.base[:10]}..{self.tip[:10]}"
            if self.base
            else f"the whole history of {self.tip[:10]}"
        )
        return f"{count(len(self.commits), 'commit')} in {span}" + (
            f" on {self.branch}" if self.branch else ""
        )


def resolve_range(
    repo: Repository, history: History, text: str, branch: str | None, policy: Config | None
) -> Range:
    ends = re.fullmatch(r"([^-].*?)?\.\.\.?([^-.].*)?", text)
    if not ends or not any(ends.groups()):
        raise CannotCheck(
            f"the range {quote(text)} is not of the form BASE..TIP",
            "for example: --range main..HEAD",
        )
    base_name, tip_name = (end or "HEAD" for end in ends.groups())
    tip, given = repo.resolve(tip_name), repo.resolve(base_name)
    # A full id that names nothing is what a forge sends for a new or a force-pushed branch.
    is_forge_id = re.fullmatch(r"0{7,}|[0-9a-f]{40}|[0-9a-f]{64}", base_name)
    if tip is None or (given is None and not is_forge_id):
        unknown = f"{base_name if tip else tip_name}, in the range {text}, names no commit"
        raise (
            cut_short(unknown)
            if repo.shallow_commits
            else CannotCheck(unknown, "check the name, or fetch it")
        )
    config = policy or usable_config(repo.tree(given)) or usable_config(repo.tree(tip)) or Config()
    integration = integration_branch(repo, config)
    tips = refs.branch_tips(repo, integration)
    branch = _short_name(repo, branch) if branch else _branch_of(repo, tip_name, tip, integration)
    resolved = Range(None, tip, [], branch, integration, next(iter(tips), None))
    if resolved.is_on_integration:
        resolved = resolved._replace(integration=None)
    base = _base(repo, history, resolved, given)
    hidden = [*filter(None, [base]), *(commit for _, commit in tips if resolved.integration)]
    commits = history.walk(tip, hidden)
    for commit in repo.shallow_commits.intersection(commits):
        if history.objects.commit(commit).parents:
            raise cut_short(f"the parent of {commit[:10]} is missing")
    return resolved._replace(base=base, commits=commits)


def _base(repo: Repository, history: History, range_: Range, given: str | None) -> str | None:
    common = history.merge_base(given, range_.tip) if given else None
    fork = history.merge_base(range_.integration[1], range_.tip) if range_.integration else None
    if repo.shallow_commits and range_.integration and not fork:
        raise cut_short(f"it does not reach where this branch left {range_.integration_branch}")
    if given and common == given:
        return given
    if range_.integration:
        return fork
    if not common and repo.shallow_commits:
        raise cut_short("it does not reach the base of the range")
    if not common and not range_.is_on_integration:
        name = range_.integration_branch
        problem = f"the base of the range is unusable, and the integration branch {name} is not in this clone"
        raise CannotCheck(
            problem, f"git fetch origin {quote(f'{name}:refs/remotes/origin/{name}')}"
        )
    return common


def cut_short(detail: str) -> CannotCheck:
    return CannotCheck(
        f"this clone is shallow, and its history is cut short: {detail}",
        f"git fetch --unshallow {FETCH_ALL}",
    )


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
