"""Stamps the commit that git is about to make, once the guards have passed."""

from collections.abc import Callable, Sequence

from continuity_hooks.context.content import content_digest
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.context.staged import Staged
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project, Verdict
from continuity_hooks.engine.config import DEFAULT_CONFIG, config_of
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git import index
from continuity_hooks.git.objects import LINK, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_committing, is_path_commit
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot import STATE_FILE, is_part_of_the_tests
from continuity_hooks.protocols.snapshot.model import (
    LAST_VERIFIED,
    Baseline,
    Stamp,
    baseline_of,
    command_of,
    load_snapshot,
)
from continuity_hooks.stamp.attempt import (
    Attempt,
    ask_to_clear_up,
    drop_stamp,
    has_stamped_on_head,
    is_empty_commit,
    record_attempt,
    refuse_empty_commit,
    refuse_late_staging,
    unfinished_attempt,
)
from continuity_hooks.stamp.baseline import (
    Runner,
    Subject,
    is_on_a_parallel_branch,
    known_proof,
    make_stamp,
    subject_of,
)
from continuity_hooks.stamp.writer import (
    Unstampable,
    frontmatter_of,
    stage_bytes,
    stamp_working_file,
    stamped,
)

SPOILED = (
    "this commit's stamp is stale: a hook that ran after ours changed what is staged; "
    "run formatters before ours, and now run: continuity verify"
)
_GREEN_RULE = "baseline-not-green"


def is_spoiled(repo: Repository, staged: GitTree, project: Project) -> bool:
    """Tells whether the staged content changed after we stamped it.

    A formatter may have rewritten the snapshot too, so this goes by the stamp's values.
    """
    stamp = project.load(load_snapshot)
    if stamp.text("state_head") != repo.head or not has_stamped_on_head(repo):
        return False
    return stamp.text("state_content") != content_digest(staged, config_of(staged), repo.algorithm)


def finish_commit(
    repo: Repository, staged: Staged | None, runner: Runner, obstacle: Callable[[str], str]
) -> Verdict:
    """Stamps the commit, measures it if the config asks, and judges the results.

    `obstacle` returns why a path is unsafe to write now, or "".
    """
    if not is_committing() or repo.is_rebasing:
        return Verdict()
    if staged is None:
        _mention_untracked(repo, DEFAULT_CONFIG.layout[STATE_FILE], runner)
        return Verdict()
    if repo.automatic_merge_heads:  # Git has fixed its tree already.
        return judge_unstamped(repo, staged, runner)
    path = staged.change.after.layout[STATE_FILE]

    def obstacle_to(file: str) -> str:
        reason = obstacle(file)
        if reason:
            ask_to_clear_up(repo)
        return reason

    def stamp(commit: Staged) -> Verdict:
        return stamp_commit(repo, commit, runner, obstacle_to(path))

    if staged.change.config[MEASURE_ON_COMMIT] or staged.own_config[MEASURE_ON_COMMIT]:
        from continuity_hooks.stamp.quality import measure_and_stamp

        return measure_and_stamp(repo, staged, runner, obstacle_to, stamp)
    return stamp(staged)


def stamp_commit(repo: Repository, staged: Staged, runner: Runner, obstacle: str) -> Verdict:
    """Stamps the staged snapshot where a stamp is wanted, and judges the baseline.

    `obstacle` is a reason why writing is unsafe. With one, the baseline is still judged.
    """
    change = staged.change
    path = change.after.layout[STATE_FILE]
    entry = _stampable_entry(repo, staged, path, runner)
    if entry is None:
        return Verdict()
    attempt = unfinished_attempt(repo, staged.tree)
    original = Entry(entry.mode, attempt.original) if attempt else entry
    if is_empty_commit(repo, staged.tree.with_changes({path: original})):
        if attempt and not obstacle:
            drop_stamp(repo, attempt, entry.mode)
            refuse_empty_commit(repo, f"{path} held only the stamp of an aborted commit")
        return Verdict()

    front = change.after.load(load_snapshot)
    if not wants_stamp(change):
        return judge_unstamped(repo, staged, runner)
    if front.problem:
        runner.say(f"not stamped: {path}:{front.problem_line}: {front.problem}")
        return judge_baseline(change, Baseline(), "")
    if not front.end:
        return Verdict()

    subject = subject_of(repo, staged, front)
    if _is_stamped_by_native_hook(subject, attempt, runner):
        runner.say("the stamp is already there")
        return judge_baseline(change, baseline_of(front), subject.digest)
    return _stamp_anew(repo, staged, subject, original, runner, obstacle)


def _stampable_entry(repo: Repository, staged: Staged, path: str, runner: Runner) -> Entry | None:
    entry = staged.tree.file_entry(path)
    if entry is None:
        _mention_untracked(repo, path, runner)
        return None
    if entry.mode == LINK:
        runner.say(f"nothing is stamped while {path} is a link; set paths.state to the file itself")
        return None
    return entry


def _mention_untracked(repo: Repository, path: str, runner: Runner) -> None:
    working = repo.read_working(path) or b""
    if frontmatter_of(repo, working).end:
        runner.say(f"nothing is stamped while {path} is untracked")


def _is_stamped_by_native_hook(subject: Subject, attempt: Attempt | None, runner: Runner) -> bool:
    """Tells whether our own hook has stamped this commit before a hook manager's ran."""
    if attempt is None or not attempt.is_native:
        return False
    return runner.is_framework and subject.front.text("state_content") == subject.digest


def _stamp_anew(
    repo: Repository,
    staged: Staged,
    subject: Subject,
    original: Entry,
    runner: Runner,
    obstacle: str,
) -> Verdict:
    """Makes a stamp, judges its baseline, and writes it to the index and the working file.

    `original` is the snapshot as the committer staged it, without an aborted commit's stamp.
    """
    change = staged.change
    if obstacle and not change.config.require_green and not _must_run_tests(repo, change):
        runner.say(f"not stamped: {obstacle}")
        return Verdict()
    data = repo.objects.read(original.oid)
    version = index.index_version(repo)
    stamp = make_stamp(repo, subject._replace(front=frontmatter_of(repo, data)), runner)
    refuse_late_staging(repo, subject.staged, version, "the command")
    verdict = judge_baseline(change, stamp.baseline, subject.digest)
    needs_names = not verdict.failed and not _is_as_before(repo, change, stamp.baseline, subject)
    if needs_names and _has_counted_tests(repo, stamp.baseline, subject):
        verdict = _with_lost_tests(repo, staged, verdict)
    if verdict.failed:
        return verdict
    if obstacle:
        runner.say(f"not stamped: {obstacle}")
        return verdict

    path = change.after.layout[STATE_FILE]
    try:
        result = stamped(repo, path, data, stamp)
    except Unstampable as error:
        runner.say(f"not stamped: {error.message}")
        return verdict
    with repo.snapshot_lock():
        is_native = not runner.is_framework
        attempt = Attempt(repo.head or "", path, original.oid, repo.blob_id(result), is_native)
        record_attempt(repo, attempt, is_path_commit())
        _stamp_on_disk(repo, path, stamp, baseline_of(subject.front), runner)
    # Without the lock, which whoever has the index may be waiting for.
    stage_bytes(repo, path, original.mode, result)
    return verdict


def _stamp_on_disk(
    repo: Repository, path: str, stamp: Stamp, replacing: Baseline, runner: Runner
) -> None:
    try:
        stamp_working_file(repo, path, stamp, replacing)
    except Unstampable as error:
        runner.say(f"the commit is stamped, the working file is not: {error.message}")


def wants_stamp(change: Change) -> bool:
    """Tells whether a commit gets a stamp, by `state.refresh` and by its branch."""
    return change.config.refresh != "never" and not is_on_a_parallel_branch(change)


def is_on_integration(change: Change) -> bool:
    return change.integration_branch in ("", change.branch)


def judge_unstamped(repo: Repository, staged: Staged, runner: Runner) -> Verdict:
    """Applies `require_green` and `tests-lost` to a commit that gets no stamp.

    Off the integration branch a failure blocks nothing, but a pass lets the work land as it is.
    """
    change = staged.change
    if not change.config.require_green and not _must_run_tests(repo, change):
        is_on_record = not change.actor.is_person and _has_telling_proof(repo, staged)
        return _with_lost_tests(repo, staged, Verdict()) if is_on_record else Verdict()
    from continuity_hooks.stamp.proof_trailer import baseline_without_stamp

    run = baseline_without_stamp(repo, staged, runner)
    if run is None:
        return Verdict()
    verdict = judge_baseline(change, *run) if is_on_integration(change) else Verdict()
    return verdict if verdict.failed else _with_lost_tests(repo, staged, verdict)


def _must_run_tests(repo: Repository, change: Change) -> bool:
    """Tells whether an agent changes the tests, or a merge lands such a change that never ran."""
    if not command_of(change.after.load(load_snapshot)):
        return False
    if not change.actor.is_person and _has_tests(change.paths, change):
        return True
    if change.merge is None or not _has_tests(change.merge.brought, change):
        return False
    from continuity_hooks.context.lost_tests import lands_unjudged_work, parents_of_commit

    return lands_unjudged_work(repo, change, parents_of_commit(repo))


def _has_telling_proof(repo: Repository, staged: Staged) -> bool:
    """Tells whether the staged content has had a run, as by `verify`, that may show a loss."""
    front = staged.change.after.load(load_snapshot)
    if not command_of(front):
        return False
    subject = subject_of(repo, staged, front)
    proof = known_proof(repo, subject)
    if proof is None or proof.result == baseline_of(subject.committed).result:
        return False
    return _has_counted_tests(repo, proof, subject)


def _is_as_before(repo: Repository, change: Change, baseline: Baseline, subject: Subject) -> bool:
    """Tells whether a commit leaves the tests alone, and passes with the counts of its parent.

    Such a commit has lost nothing, so it need not read any names.
    """
    if change.merge or baseline.exit_status != 0 or not repo.head:
        return False
    if baseline.result != baseline_of(subject.committed).result:
        return False
    was_stamped = subject.committed.text("state_head") in repo.objects.commit(repo.head).parents
    return was_stamped and not _has_tests(change.paths, change)


def _has_tests(paths: Sequence[str], change: Change) -> bool:
    return any(is_part_of_the_tests(path, change.config) for path in paths)


def _has_counted_tests(repo: Repository, baseline: Baseline, subject: Subject) -> bool:
    """Tells whether any known run has counted its tests. Otherwise none can be seen to be lost."""
    from continuity_hooks.core.runs import counts_in

    earlier = (baseline_of(subject.committed), baseline_of(subject.committed, LAST_VERIFIED))
    if any(counts_in(one.result) for one in (baseline, *earlier)):
        return True
    return Proofs(repo, command_of(subject.front)).has_counted_tests


def _with_lost_tests(repo: Repository, staged: Staged, verdict: Verdict) -> Verdict:
    from continuity_hooks.stamp.lost_tests import judge_run

    return verdict._replace(findings=(*verdict.findings, *judge_run(repo, staged)))


def judge_baseline(change: Change, baseline: Baseline, digest: str) -> Verdict:
    """Returns the verdict of `require_green` on a baseline, for the content with `digest`."""
    if not change.config.require_green:
        return Verdict()
    findings = judge_change(change._replace(green=baseline.is_a_pass_of(digest)))
    return Verdict(tuple(finding for finding in findings if finding.rule == _GREEN_RULE))
