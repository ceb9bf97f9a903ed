"""`continuity framework-hook ID`: the entries of `.pre-commit-hooks.yaml`."""

from functools import cache

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers import pre_commit as framework
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.core.change import CLAIMS, DRIFT, FROZEN, PROOF_RULE
from continuity_hooks.core.model import Verdict
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.this_commit import is_committing
from continuity_hooks.reports.terminal import note

if TYPE_CHECKING:
    from continuity_hooks.stamp.baseline import Runner

_NOT_SET_UP = (
    "nothing is guarded yet; to set this project up, run: "
    "continuity init --no-install --verify 'YOUR TEST COMMAND'"
)


def run(arguments: list[str]) -> int:
    """Runs one hook id, importing only what that id needs."""
    if arguments != ["refresh"]:  # It rejects nothing, so it proves nothing.
        managers.answer_probe()
    if arguments == ["resume"]:
        from continuity_hooks.commands.hooks.git_hook import post_checkout

        old_head = framework.head_before_checkout()
        return post_checkout(old_head, framework.checkout_flag(), framework.stashed_paths)
    with open_repository() as repo:
        match arguments:
            case ["all"]:
                return _all(repo)
            case [name] if name in ("check", FROZEN, CLAIMS, DRIFT):
                return _check(repo, name)
            case ["refresh"]:
                return _refresh(repo) if is_committing() else 0
            case ["trailer"]:
                from continuity_hooks.commands.hooks.commit_hooks import name_the_committer
                from continuity_hooks.context.trailers import current_message_file

                name_the_committer(repo, current_message_file(repo))
                return 0
    raise CannotCheck(f"these hooks take no `args`, and were given: {' '.join(arguments)}")


def _all(repo: Repository) -> int:
    """Runs the id `continuity`: sets the clone up, then guards and stamps the commit.

    Outside a commit it checks, and only mends a set-up that a commit has made.
    """
    if not is_committing():
        if framework.has_set_up_before(repo):
            _set_up(repo)
        return _check(repo, "check")
    index.start_reading(repo)  # Git works while we import.
    from continuity_hooks.commands.hooks.commit_hooks import guard_and_stamp
    from continuity_hooks.context.staged import read_staged

    staged = read_staged(repo)
    if staged is None:
        note(_NOT_SET_UP)
        return 0
    _set_up(repo)
    return guard_and_stamp(repo, staged, _runner(repo), framework.obstacle_to_stamping)


def _set_up(repo: Repository) -> None:
    if framework.is_set_up(repo):
        return
    from continuity_hooks.setup.framework import set_up

    for line in set_up(repo):
        note(line)


def _runner(repo: Repository) -> "Runner":
    from continuity_hooks.stamp.baseline import Runner

    return Runner(
        cache(note), lambda: framework.environment_for_commands(repo), is_framework=True, doubts={}
    )


def _check(repo: Repository, group: str) -> int:
    if is_committing():
        return _check_commit(repo, group)
    from continuity_hooks.commands.hooks.hook_output import unshown
    from continuity_hooks.reports.verdict import show_findings, show_scope

    if arguments := _push_of_several_refs(repo):
        from continuity_hooks.commands.hooks.push_hooks import judge_rehearsal, report

        return report(repo, (_only_group(one, group) for one in judge_rehearsal(repo, arguments)))
    _require_no_checkpoint(repo)
    verdict = _only_group(_verdict(repo), group)
    show_findings(unshown(repo, verdict) if framework.pushed_branch() else verdict)
    if framework.requested_range():
        show_scope(verdict)
    repo.cache.save()
    return int(verdict.failed)


def _require_no_checkpoint(repo: Repository) -> None:
    ref = framework.pushed_branch()
    if not ref:
        return
    from continuity_hooks.check.pushes import Update, require_no_checkpoint

    old, _, new = (framework.requested_range() or "").partition("..")
    require_no_checkpoint(repo, [Update(ref, old, new or framework.pushed_source())])


def _push_of_several_refs(repo: Repository) -> list[str]:
    """Returns the arguments of `git push` if it pushes several refs and we have no shim.

    The framework tells a hook of the first ref alone. Our own shim is told of all.
    """
    if not framework.pushed_branch() or framework.has_our_shim(repo, "pre-push"):
        return []
    from continuity_hooks.git import this_push

    arguments = this_push.push_arguments() or []
    return arguments if this_push.names_several_refs(arguments) else []


def _check_commit(repo: Repository, group: str) -> int:
    from continuity_hooks.check.staged import judge_staged
    from continuity_hooks.commands.hooks.hook_output import show_verdict
    from continuity_hooks.context.staged import read_staged

    staged = read_staged(repo)
    if staged is None:
        note(_NOT_SET_UP)
    verdict = _only_group(judge_staged(staged), group)
    show_verdict(repo, staged, verdict)
    repo.cache.save()
    return int(verdict.failed)


def _verdict(repo: Repository) -> Verdict:
    from continuity_hooks.commands.scopes import judge
    from continuity_hooks.engine.config import is_active, open_project
    from continuity_hooks.git.disk import DiskTree

    if not is_active(open_project(DiskTree(repo))):
        note(_NOT_SET_UP)
    range_ = framework.requested_range()
    return judge(repo, framework.wants_all_files(), range_, framework.pushed_branch())


def _only_group(verdict: Verdict, group: str) -> Verdict:
    if group == "check":
        return verdict
    if not verdict.findings and not verdict.skipped:  # Then the rules need not be loaded.
        return verdict
    from continuity_hooks.engine.protocols import all_rules

    names = {name for name, rule in all_rules().items() if rule.group == group}
    return verdict._replace(
        findings=tuple(finding for finding in verdict.findings if finding.rule in names),
        skipped=tuple(entry for entry in verdict.skipped if entry.rule in names),
    )


def _refresh(repo: Repository) -> int:
    from continuity_hooks.check.staged import judge_staged
    from continuity_hooks.commands.hooks.commit_hooks import approve_own_commands, judge_commit
    from continuity_hooks.commands.hooks.hook_output import show_verdict
    from continuity_hooks.context.staged import read_staged
    from continuity_hooks.stamp.commit import finish_commit

    staged = read_staged(repo)
    checked = judge_staged(staged)
    if checked.failed:  # The framework goes on after a failed hook.
        note("not stamped: the commit breaks a rule; see: continuity check")
        return 0
    runner = _runner(repo)
    if staged:
        approve_own_commands(repo, staged.change, runner)
    if any(entry.rule == PROOF_RULE for entry in checked.skipped):
        # Only this hook runs the verification, so only it can judge a tick by that run.
        findings = judge_commit(repo, staged, runner).findings
        of_ticks = Verdict(tuple(found for found in findings if found.rule == PROOF_RULE))
        show_verdict(repo, staged, of_ticks)
        if of_ticks.failed:
            return 1
    verdict = finish_commit(
        repo, staged, runner, lambda path: framework.obstacle_to_stamping(repo, path)
    )
    show_verdict(repo, staged, verdict)
    repo.cache.save()
    return int(verdict.failed)
