"""`continuity framework-hook ID`: the entries of `.pre-commit-hooks.yaml`."""

import os

from continuity_hooks.commands.hook import name_the_committer, post_checkout
from continuity_hooks.errors import CannotCheck
from continuity_hooks.git.index import is_committing
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.installing import framework, trailer
from continuity_hooks.judging.modes import judge
from continuity_hooks.judging.staged import judge_staged, read_staged
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import show_findings, show_scope
from continuity_hooks.rules import CLAIMS, DRIFT, FROZEN, RULES
from continuity_hooks.stamping.baseline import Runner
from continuity_hooks.stamping.commit import stamp_commit

_GROUPS = {"check": (FROZEN, CLAIMS, DRIFT), "frozen": (FROZEN,), "claims": (CLAIMS,), "drift": (DRIFT,)}


def run(arguments: list[str]) -> int:
    if arguments == ["resume"]:
        old_head, flag = (os.environ.get(f"PRE_COMMIT_{name}", "") for name in ("FROM_REF", "CHECKOUT_TYPE"))
        return post_checkout(old_head, flag, framework.stashed_paths)
    with open_repository() as repo:
        match arguments:
            case [name] if name in _GROUPS:
                return _check(repo, _GROUPS[name])
            case ["refresh"]:
                return _refresh(repo) if is_committing() else 0
            case ["trailer"]:
                name_the_committer(repo, trailer.current_message_file(repo))
                return 0
    raise CannotCheck(f"these hooks take no `args`, and were given: {' '.join(arguments)}")


def _check(repo: Repository, groups: tuple[str, ...]) -> int:
    range_ = framework.requested_range()
    verdict = (
        judge_staged(read_staged(repo))
        if is_committing()
        else judge(repo, framework.wants_all_files(), range_, framework.pushed_branch())
    )
    verdict = verdict._replace(
        findings=tuple(finding for finding in verdict.findings if RULES[finding.rule].group in groups),
        skipped=tuple(entry for entry in verdict.skipped if RULES[entry.rule].group in groups),
    )
    show_findings(verdict)
    if range_:
        show_scope(verdict)
    repo.cache.save()
    return int(verdict.failed)


def _refresh(repo: Repository) -> int:
    staged = read_staged(repo)
    if judge_staged(staged).failed:  # The framework goes on after a failed hook.
        note("not stamped: the commit breaks a rule; see: continuity check")
        return 0
    obstacle = framework.obstacle_to_stamping(repo, staged.change.after.layout.state) if staged else ""
    runner = Runner(note, lambda: framework.environment_for_commands(repo), is_trusted=True)
    verdict = stamp_commit(repo, staged, runner, obstacle)
    show_findings(verdict)
    repo.cache.save()
    return int(verdict.failed)
