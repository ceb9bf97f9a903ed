"""Applies `tests-lost` to work whose run is on record."""

from collections.abc import Sequence

from continuity_hooks.context.base_run import Content, working_content_of
from continuity_hooks.context.lost_tests import RunAgainstBase, parents_of_commit
from continuity_hooks.context.staged import Staged
from continuity_hooks.core.change import LOST_RULE, SKIPPED_RULE, Change, LostTests
from continuity_hooks.core.model import Finding, has_error
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository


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


def judge_working_run(repo: Repository, change: Change) -> list[Finding]:
    """Returns the findings on the run of the files on disk, or none if they have no run."""
    against = _working_run(repo, change)
    return findings_of(change, against) if against else []


def working_losses(repo: Repository, change: Change) -> tuple[LostTests, ...]:
    """Returns the tests that the run of the files on disk has lost, if they have a run."""
    against = _working_run(repo, change)
    return against.losses() if against else ()


def bases_to_run(repo: Repository, change: Change) -> Sequence[str]:
    """Returns the commits whose run is missing, and could show a loss in the files on disk."""
    against = _working_run(repo, change)
    return against.bases_to_run if against else ()


def _working_run(repo: Repository, change: Change) -> RunAgainstBase | None:
    content = working_content_of(repo, change)
    if content.run is None or not repo.head:
        return None
    return RunAgainstBase(repo, change, [repo.head, *repo.merge_heads], content, content.run)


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
