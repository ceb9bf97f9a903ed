"""`continuity framework-hook ID`: the entries of `.pre-commit-hooks.yaml`."""

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers import pre_commit as framework
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes import trailer
from continuity_hooks.changes.staged import read_staged
from continuity_hooks.commands.hooks.git_hook import post_checkout
from continuity_hooks.commands.scopes import judge
from continuity_hooks.core.change import CLAIMS, DRIFT, FROZEN
from continuity_hooks.core.model import Verdict
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.this_commit import is_committing
from continuity_hooks.judging.staged import judge_staged
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import show_findings, show_scope


def run(arguments: list[str]) -> int:
    if arguments != ["refresh"]:  # It rejects nothing, so it proves nothing.
        managers.answer_probe()
    if arguments == ["resume"]:
        old_head = framework.head_before_checkout()
        return post_checkout(old_head, framework.checkout_flag(), framework.stashed_paths)
    with open_repository() as repo:
        match arguments:
            case [name] if name in ("check", FROZEN, CLAIMS, DRIFT):
                return _check(repo, name)
            case ["refresh"]:
                return _refresh(repo) if is_committing() else 0
            case ["trailer"]:
                from continuity_hooks.commands.hooks.commit_hooks import name_the_committer

                name_the_committer(repo, trailer.current_message_file(repo))
                return 0
    raise CannotCheck(f"these hooks take no `args`, and were given: {' '.join(arguments)}")


def _check(repo: Repository, group: str) -> int:
    range_ = framework.requested_range()
    if is_committing():
        verdict = judge_staged(read_staged(repo))
    else:
        verdict = judge(repo, framework.wants_all_files(), range_, framework.pushed_branch())
    if group != "check":
        verdict = _only_group(verdict, group)
    show_findings(verdict)
    if range_:
        show_scope(verdict)
    repo.cache.save()
    return int(verdict.failed)


def _only_group(verdict: Verdict, group: str) -> Verdict:
    if not verdict.findings and not verdict.skipped:  # Then the rules need not be loaded.
        return verdict
    names = {name for name, rule in all_rules().items() if rule.group == group}
    return verdict._replace(
        findings=tuple(finding for finding in verdict.findings if finding.rule in names),
        skipped=tuple(entry for entry in verdict.skipped if entry.rule in names),
    )


def _refresh(repo: Repository) -> int:
    from continuity_hooks.stamping.baseline import Runner
    from continuity_hooks.stamping.commit import finish_commit

    staged = read_staged(repo)
    if judge_staged(staged).failed:  # The framework goes on after a failed hook.
        note("not stamped: the commit breaks a rule; see: continuity check")
        return 0
    runner = Runner(note, lambda: framework.environment_for_commands(repo), is_trusted=True)
    verdict = finish_commit(
        repo, staged, runner, lambda path: framework.obstacle_to_stamping(repo, path)
    )
    show_findings(verdict)
    repo.cache.save()
    return int(verdict.failed)
