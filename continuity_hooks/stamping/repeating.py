"""Runs the verification command again, to test a baseline that claims a pass."""

from collections.abc import Callable

from continuity_hooks.base import posix
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.building import anonymous_change
from continuity_hooks.changes.content import content_digest
from continuity_hooks.core.change import Diff
from continuity_hooks.core.model import Skipped, Verdict
from continuity_hooks.engine.config import DEFAULT_CONFIG, open_project, usable_config
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import baseline_of, command_of, load_snapshot
from continuity_hooks.stamping.freshness import digest_of, working_subject
from continuity_hooks.stamping.verification import Tail

RULE = "baseline-not-repeatable"


def judge_claimed_pass(
    repo: Repository, base: str | None, tip: str | None, echo: Callable[[bytes], object]
) -> Verdict:
    """Of the baseline at `tip`, or on disk. The command runs on what is checked out: that, or a merge of it."""
    if tip and (
        repo.head is None or tip not in (repo.head, *repo.objects.commit(repo.head).parents[1:])
    ):
        raise CannotCheck(
            f"--verify runs on the working tree, and {tip[:10]} is not checked out",
            f"git switch -d {tip}",
        )
    tree = repo.tree(tip) if tip else DiskTree(repo)
    config = usable_config(tree) or DEFAULT_CONFIG
    before, after = (open_project(side, config.layout) for side in (repo.tree(base), tree))
    front = after.load(load_snapshot)
    baseline = baseline_of(front)
    digest = (
        content_digest(repo.tree(tip), config, repo.algorithm)
        if tip
        else working_subject(repo, config, front).digest
    )
    is_claimed = (
        baseline != baseline_of(before.load(load_snapshot))
        or digest_of(repo, baseline, config) == digest
    )
    if baseline.exit_status != 0 or not is_claimed:
        return Verdict(
            skipped=(
                Skipped(RULE, "the baseline claims no pass for this content, so nothing was run"),
            )
        )
    tail = Tail(echo)
    status = posix.run_shell(
        command_of(front) or baseline.command,
        repo.root,
        repo.environment_for_commands(),
        None,
        tail.add,
    )
    policy = usable_config(repo.tree(base)) or config
    change = anonymous_change(
        Diff(after, after), policy, rerun=f"exit {status}: {tail.last_line}".rstrip()
    )
    findings = [finding for finding in judge_change(change) if finding.rule == RULE]
    if tip and tip != repo.head:
        advice = "this run was on the trial merge; merge the target branch, then: continuity verify"
        findings = [finding._replace(help=advice) for finding in findings]
    return Verdict(tuple(findings))
