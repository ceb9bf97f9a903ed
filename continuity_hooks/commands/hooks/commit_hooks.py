"""What the hooks around a commit do."""

import os
from collections.abc import Callable
from functools import cache

from continuity_hooks.adapters import managers
from continuity_hooks.base import storage
from continuity_hooks.check.staged import judge_staged
from continuity_hooks.context import trailers
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.identity import WAIVERS_FILE
from continuity_hooks.context.staged import Staged, read_staged
from continuity_hooks.core.change import LEAD, PROOF_RULE, Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.config import DEFAULT_CONFIG, is_active, open_project, usable_config
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_replaying, mark_as_judged
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import has_lines
from continuity_hooks.stamp.attempt import finish_path_commit
from continuity_hooks.stamp.baseline import Runner
from continuity_hooks.stamp.commit import finish_commit, judge_unstamped


def judge_commit(repo: Repository, staged: Staged | None, runner: Runner) -> Verdict:
    """Judges the staged commit, running the verification if a tick waits for its result."""
    verdict = judge_staged(staged)
    is_waiting = any(entry.rule == PROOF_RULE for entry in verdict.skipped)
    if staged is None or verdict.failed or not is_waiting:
        return verdict
    from continuity_hooks.stamp.tick_proof import run_for_ticks

    run_for_ticks(repo, staged, runner)
    return judge_staged(staged)


def _runner(repo: Repository) -> Runner:
    """Returns a runner that does each thing once, though a tick and the stamp may both ask."""
    return Runner(cache(note), repo.environment_for_commands, doubts={})


def pre_commit(repo: Repository) -> int:
    """Runs the `pre-commit` hook, and returns its exit status."""
    return guard_and_stamp(repo, read_staged(repo), _runner(repo), managers.obstacle_to_stamping)


def guard_and_stamp(
    repo: Repository,
    staged: Staged | None,
    runner: Runner,
    obstacle: Callable[[Repository, str], str],
) -> int:
    """Judges the staged commit, stamps it if it passes, and returns the hook's status."""
    if staged:
        approve_own_commands(repo, staged.change, runner)
    verdict = judge_commit(repo, staged, runner)
    _show(repo, staged, verdict)
    findings = list(verdict.findings)
    if not verdict.failed:  # The guards go first, so that a rejection leaves no stamp.
        verdict = finish_commit(repo, staged, runner, lambda path: obstacle(repo, path))
        _show(repo, staged, verdict)
    if not verdict.failed:
        _leave_signature(repo, staged, [*findings, *verdict.findings])
    repo.cache.save()
    return int(verdict.failed)


def approve_own_commands(repo: Repository, change: Change, runner: Runner) -> None:
    """Approves the commands that a lead is committing, unless they come from others' commits.

    The framework needs no `install`, so under it any person counts as a lead.
    """
    may_approve = change.actor.role == LEAD or (runner.is_framework and change.actor.is_person)
    files = {CONFIG_PATH, change.after.layout[STATE_FILE]}
    if not may_approve or files.isdisjoint(change.paths):
        return
    if repo.merge_heads or repo.is_rebasing or is_replaying(repo):
        return
    from continuity_hooks.context.approvals import new_commands
    from continuity_hooks.context.proofs import Proofs

    for command in new_commands(repo.tree(repo.head), change.after.tree):
        Proofs(repo, command).approve()


def _show(repo: Repository, staged: Staged | None, verdict: Verdict) -> None:
    if has_lines(verdict):
        from continuity_hooks.commands.hooks.hook_output import show_verdict

        show_verdict(repo, staged, verdict)


def _leave_signature(repo: Repository, staged: Staged | None, findings: list[Finding]) -> None:
    mark_as_judged(repo)
    if staged is None:
        trailers.leave_for_shim(repo, [])
        return
    change = staged.change
    if os.path.exists(repo.own_path(WAIVERS_FILE)):
        from continuity_hooks.context.commit_waivers import note_use  # It drops the spent ones too.

        note_use(repo, findings)
    if change.config.require_green or change.standing.waivers:
        trailers.leave_nothing_for_shim(repo)  # The message may have more to carry.
    else:
        trailers.leave_for_shim(repo, trailers.signature(change, trailers.saw_for(change)))


def post_commit(repo: Repository) -> None:
    """Runs the `post-commit` hook, which updates the index after `git commit PATH`."""
    finish_path_commit(repo)


def pre_merge_commit(repo: Repository) -> int:
    """Judges a merge that git has made, which takes no stamp, and returns the hook's status."""
    staged = read_staged(repo)
    runner = _runner(repo)
    verdict = judge_commit(repo, staged, runner)
    _show(repo, staged, verdict)
    if staged and not verdict.failed:
        verdict = judge_unstamped(repo, staged, runner)
        _show(repo, staged, verdict)
    mark_as_judged(repo)
    return int(verdict.failed)


def sign_unjudged(repo: Repository, message_file: str, is_reused: bool) -> None:
    """Signs a commit for which git runs no `commit-msg`, such as one with `--no-verify`."""
    if is_replaying(repo):
        name_the_committer(repo, message_file)
        return
    staged = staged_tree(repo)
    change = _committer(repo, staged)
    if change is None:
        return
    lines = trailers.signature(change, waivers=_waivers(repo, change, staged))
    if lines or is_reused:  # Otherwise a person has typed the message, and it is left to them.
        trailers.sign(repo, message_file, lines)


def name_the_committer(repo: Repository, message_file: str) -> None:
    """Adds the trailers to a commit message: the committer, and any waivers and proof."""
    from continuity_hooks.adapters.managers import lefthook
    from continuity_hooks.stamp import commit

    staged = staged_tree(repo)
    change = _committer(repo, staged)
    if change is None:
        return
    if displacement := lefthook.displacement(repo):
        note(displacement)
    if commit.is_spoiled(repo, staged, change.after):
        note(commit.SPOILED)
    if not _is_better_left_signed(repo, change, message_file):
        waivers = _waivers(repo, change, staged)
        lines = trailers.signature(change, trailers.saw_for(change), waivers)
        trailers.sign(repo, message_file, lines)
    if change.config.require_green:
        from continuity_hooks.stamp.proof_trailer import carry_proof

        carry_proof(repo, staged, change.after, message_file)


def _committer(repo: Repository, staged: GitTree) -> Change | None:
    """Returns a change that says who commits, and lists no paths. None if no protocol is in use."""
    head = repo.tree(repo.head)
    config = usable_config(head) or usable_config(staged) or DEFAULT_CONFIG
    before = open_project(head, config.layout)
    after = open_project(staged, config.layout)
    if not is_active(before) and not is_active(after):
        return None
    change = empty_change(repo, before, config).with_diff(after=after)
    return trailers.with_inherited_waivers(repo, change)


def _waivers(repo: Repository, change: Change, staged: GitTree) -> list[str]:
    if not change.standing.waivers:
        return []
    from continuity_hooks.context.commit_waivers import carried_by

    return carried_by(repo, change, staged)


def _is_better_left_signed(repo: Repository, change: Change, message_file: str) -> bool:
    """Tells whether a lead's commit should keep another agent's name, as it fails otherwise.

    A lead may cherry-pick what only its author may write, such as a signed team decision.
    """
    if change.actor.role != LEAD:
        return False
    signer = trailers.name_in_trailer(os.fsdecode(storage.read_file(message_file) or b""))
    return signer not in ("", change.actor.name) and judge_staged(read_staged(repo)).failed
