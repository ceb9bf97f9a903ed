"""Applies `tests-lost` to work whose run is on record."""

from continuity_hooks.context.base_run import Ancestry, Content
from continuity_hooks.context.lost_tests import RunAgainstBase, parents_of_commit
from continuity_hooks.context.runs import find_run
from continuity_hooks.context.staged import Staged
from continuity_hooks.core.change import LOST_RULE, SKIPPED_RULE, Change
from continuity_hooks.core.model import Finding, has_error
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import is_part_of_the_tests
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.stamp.baseline import Runner, make_stamp
from continuity_hooks.stamp.freshness import working_subject


def judge_run(repo: Repository, staged: Staged, is_final: bool = True) -> list[Finding]:
    """Returns the findings on the staged content's run, or none if it has no run.

    `is_final` means that the commit is made unless they refuse it. It then becomes the next base.
    """
    content = Content(repo, staged.tree)
    if content.run is None:
        return []
    against = RunAgainstBase(repo, staged.change, parents_of_commit(repo), content, content.run)
    findings = findings_of(staged.change, against)
    if is_final and not has_error(findings):
        against.accept()
    return findings


def judge_working_run(repo: Repository, change: Change, runner: Runner) -> list[Finding]:
    """Returns the findings on the run of the files on disk, which `change.before` holds.

    If there is no run, and the tests have changed since the base run, it makes one.
    """
    front = change.before.load(load_snapshot)
    if not command_of(front) or not repo.head:
        return []
    subject = working_subject(repo, change.config, front)
    assert subject.on_disk
    if not subject.digest:
        return []
    tree = subject.staged.with_changes(working_entries(repo, subject.on_disk.differences))
    content = Content(repo, tree, change.before.tree)
    parents = [repo.head, *repo.merge_heads]
    run = content.run
    if run is None and _changes_tests(repo, change, parents, tree):
        make_stamp(repo, subject, runner)
        run = find_run(content.proofs, content.digest)
    return findings_of(change, RunAgainstBase(repo, change, parents, content, run)) if run else []


def findings_of(change: Change, against: RunAgainstBase) -> list[Finding]:
    """Returns the findings of `tests-lost`, at the config's level and with waivers applied."""
    if not against.losses():
        return []
    from continuity_hooks.protocols.snapshot.suite_rules import switched_off

    # What `test-skipped` has reported is not said again, unless it was only allowed to warn.
    is_lenient = change.actor.is_supervised and SKIPPED_RULE in change.config.levels
    said = [] if is_lenient else [one.test.name for one in switched_off(change)]
    findings = judge_change(change._replace(losses=against.losses(said)))
    return [finding for finding in findings if finding.rule == LOST_RULE]


def _changes_tests(repo: Repository, change: Change, parents: list[str], tree: GitTree) -> bool:
    bases = map(repo.tree, Ancestry(repo, change).base(parents).commits)
    paths = (path for base in bases for path in base.differences(tree))
    return any(is_part_of_the_tests(path, change.config) for path in paths)
