"""The tests' part in `done`, which runs them if no proof holds, and refuses new failures."""

from collections.abc import Callable, Sequence

from continuity_hooks.actions.done_checks import was_done
from continuity_hooks.actions.proposal import Rejected
from continuity_hooks.base.wording import shorten
from continuity_hooks.claims.live import held_claims
from continuity_hooks.claims.waivers import waived
from continuity_hooks.context import commit_waivers
from continuity_hooks.context.proofs import Proofs, has_approved_any
from continuity_hooks.core.change import PROOF_RULE, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import ERROR, Finding, Verdict, has_error
from continuity_hooks.core.runs import is_a_failure, result_of
from continuity_hooks.engine.judge import at_level_of
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.snapshot.tick_rules import own_findings
from continuity_hooks.stamp.baseline import known_proof, litter_note
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.stamp.lost_tests import bases_to_run, judge_working_run
from continuity_hooks.stamp.verification import Job, run_verification
from continuity_hooks.tasks.claimed import is_on
from continuity_hooks.tasks.final_ticks import is_a_step

Say = Callable[[str], None]


def require_proof(repo: Repository, change: Change, item: Item, say: Say) -> tuple[Finding, ...]:
    """Refuses to finish an item if the files on disk have new failures, or have lost tests.

    Returns the warnings. It may take as long as the tests do.
    """
    if not is_held_to_the_tests(change):
        return ()
    tasks = _tasks_to_prove(repo, change, item)
    result = _result_on_disk(repo, change, say) if tasks else ""
    for commit in bases_to_run(repo, change) if change.actor.is_supervised else ():
        _make_base_run(repo, change, commit, say)
    findings = judge_working_run(repo, change)
    if is_a_failure(result):
        findings += _judge_failures(repo, change, tasks, result, say)
    if has_error(findings):
        raise Rejected(Verdict(tuple(findings)))
    if any(finding.is_waived for finding in findings):
        commit_waivers.note_use(repo, findings)
    return tuple(findings)


def is_held_to_the_tests(change: Change) -> bool:
    """Tells whether there are tests, and `done` runs them for this actor."""
    if not command_of(change.before.load(load_snapshot)):
        return False
    return not change.actor.is_person or change.config.levels.get(PROOF_RULE) == ERROR


def _tasks_to_prove(repo: Repository, change: Change, item: Item) -> Sequence[Item]:
    """Returns the item's tasks. Without a claim, a step or a task that was done before has none."""
    project = change.before
    head = project.with_tree(repo.tree(repo.head))
    is_claimed = any(is_on(claim, item, project) for claim in held_claims(change))
    if not is_claimed and (is_a_step(item) or was_done(item, project, head)):
        return ()
    return item.required_boxes


def _result_on_disk(repo: Repository, change: Change, say: Say) -> str:
    """Returns the result for the files on disk, from a proof or a new run. "" if there is none."""
    subject = working_subject(repo, change.config, change.before.load(load_snapshot))
    assert subject.on_disk
    proofs = Proofs(repo, command_of(subject.front))
    known = known_proof(repo, subject)
    # A stamp from another clone gives a failure without its names.
    if known and (not known.exit_status or proofs.find(subject.digest)):
        return known.result
    if not _may_run(repo, proofs, say):
        return ""
    say(f"running: {shorten(proofs.command, 200)}")
    job = Job(
        proofs, change.config, subject.staged, subject.on_disk, repo.environment_for_commands()
    )
    outcome = run_verification(repo, job, None)
    if outcome.needs_second_run:
        outcome = run_verification(repo, job, None)
    if outcome.litter:
        say(litter_note(outcome.litter))
    if outcome.proof:
        return outcome.proof.result
    say(f"not verified: {outcome.doubt}")
    return result_of(outcome.run) if outcome.run and outcome.run.has_failed else ""


def _may_run(repo: Repository, proofs: Proofs, say: Say) -> bool:
    """Tells whether the command is approved. Refuses one that is new to a clone that is set up."""
    if has_approved_any(repo):
        proofs.require_approval("continuity verify")
    if not proofs.is_approved:
        say("not verified: this clone is not set up; to do so, run: continuity install")
    return proofs.is_approved


def _judge_failures(
    repo: Repository, change: Change, tasks: Sequence[Item], result: str, say: Say
) -> list[Finding]:
    assert change.diff.past
    failures = change.diff.past(change).failures(tasks, result)
    if (
        failures.unrun
        and change.actor.is_supervised
        and _make_base_run(repo, change, failures.unrun, say)
    ):
        failures = change.diff.past(change).failures(tasks, result)
    findings = at_level_of(PROOF_RULE, own_findings(change, tasks, result, failures), change.config)
    if not findings:
        say(f"the tests still fail ({result}), but none of that stops this task")
    return [waived(change, finding) for finding in findings]


def _make_base_run(repo: Repository, change: Change, commit: str, say: Say) -> bool:
    """Runs the tests on an earlier commit, in a copy. Returns whether a run was stored."""
    from continuity_hooks.review.tests import checked_base_run  # Few tasks need it.
    from continuity_hooks.stamp.scratch_runs import Allowance

    if not Proofs(repo, command_of(change.before.load(load_snapshot))).is_approved:
        return False
    return checked_base_run(repo, commit, Allowance(say)) is not None
