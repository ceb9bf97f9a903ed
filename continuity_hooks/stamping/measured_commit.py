"""Measures the commit that git is about to make, judges the result, and stages it beside the stamp."""

import os
from collections.abc import Callable

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.identity import session_id
from continuity_hooks.changes.staged import Staged, read_staged
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Verdict
from continuity_hooks.engine.config import open_project
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git import index
from continuity_hooks.git.objects import LINK, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_path_commit
from continuity_hooks.judging.staged import judge_staged
from continuity_hooks.protocols.quality import QUALITY_COMMANDS, QUALITY_FILE
from continuity_hooks.protocols.quality.model import (
    ACCEPTED,
    Values,
    parse_quality,
    with_measurement,
    with_values_of,
)
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.stamping.attempt import (
    MEASUREMENT,
    Attempt,
    record_attempt,
    unfinished_attempt,
)
from continuity_hooks.stamping.baseline import Runner, content_to_run_on, now
from continuity_hooks.stamping.commit import (
    is_empty_commit,
    is_on_a_parallel_branch,
    refuse_empty_commit,
    stamp_commit,
    subject_of,
)
from continuity_hooks.stamping.proofs import quality_proofs


def measure_and_stamp(
    repo: Repository, staged: Staged, runner: Runner, obstacle: Callable[[str], str]
) -> Verdict:
    """Nothing is staged until the measurement and the baseline have both passed."""
    layout = staged.change.after.layout
    path, hindrance = layout[QUALITY_FILE], obstacle(layout[QUALITY_FILE])
    if not hindrance and (leftover := unfinished_attempt(repo, staged.tree, MEASUREMENT)):
        staged = _take_back(repo, staged, leftover)
    entry, measured = staged.tree.file_entry(path), _measured_file(repo, staged, runner)
    if entry is None or measured is None:
        return stamp_commit(repo, staged, runner, obstacle(layout[STATE_FILE]))
    result = Entry(entry.mode, index.store_blob(repo, measured))
    verdict = _judge(staged, result)
    if verdict.failed:
        return verdict
    stamped = stamp_commit(repo, staged, runner, obstacle(layout[STATE_FILE]))
    if not stamped.failed and not is_on_a_parallel_branch(staged.change):
        if hindrance:
            runner.say(f"the measurement is not staged: {hindrance}")
        else:
            _stage(
                repo,
                Attempt(repo.head or "", path, entry.oid, result.oid, not runner.is_trusted),
                entry.mode,
                runner,
            )
    return verdict._replace(findings=(*stamped.findings, *verdict.findings))


def _measured_file(repo: Repository, staged: Staged, runner: Runner) -> bytes | None:
    """The staged quality state with this content's values; None if there are none, or it has them."""
    path = staged.change.after.layout[QUALITY_FILE]
    entry, data = staged.tree.file_entry(path), staged.tree.read(path)
    if is_empty_commit(repo, staged.tree):
        return None
    if entry is None or data is None or entry.mode == LINK or parse_quality(data).problem:
        why = "is not in the commit" if data is None else "is unreadable, or a link"
        runner.say(f"not measured: {path} {why}; run: continuity quality measure")
        return None
    if (
        path in staged.change.paths
        and all(map(staged.change.is_bookkeeping, staged.change.paths))
        and not repo.merge_heads
    ):
        return None  # Its values may be those of code that the next commit brings, as after `quality accept --commit`.
    values = _measurement(repo, staged, runner)
    if isinstance(values, str):
        runner.say(f"not measured: {values}")
        return None
    measured = with_measurement(data, values, now(), session_id(staged.change.actor) or "none")
    return None if measured == data else measured


def _measurement(repo: Repository, staged: Staged, runner: Runner) -> Values | str:
    """Or why there is none."""
    subject = subject_of(repo, staged, Frontmatter())
    if not subject.config[QUALITY_COMMANDS]:
        return "the config has no [quality.commands]"
    proofs = quality_proofs(repo, subject.config)
    if known := proofs.find_measurement(subject.digest):
        return known
    content = content_to_run_on(repo, proofs, subject, runner, "continuity quality measure")
    if isinstance(content, str):
        return content
    from continuity_hooks.stamping.measuring import Unmeasured, measure
    from continuity_hooks.stamping.verification import Job

    version, job = (
        index.index_version(repo),
        Job(proofs, subject.config, staged.tree, content, runner.environment()),
    )
    try:
        values: Values | str = measure(repo, job, subject.config.commit_seconds)
    except Unmeasured as error:
        values = error.message
    if index.index_version(repo) != version and (
        late := list(staged.tree.differences(index.staged_tree(repo)))
    ):
        raise Refused(
            f"{some(late)} was staged while the commands ran, after the rules were checked",
            "commit again",
        )
    return values


def _judge(staged: Staged, entry: Entry) -> Verdict:
    layout = staged.change.after.layout
    after = open_project(staged.tree.with_changes({layout[QUALITY_FILE]: entry}), layout)

    def with_result(change: Change) -> Change:
        return change.with_diff(after=after, paths=(layout[QUALITY_FILE],))

    amended = with_result(staged.amended) if staged.amended else None
    findings = judge_staged(
        staged._replace(change=with_result(staged.change), amended=amended)
    ).findings
    return Verdict(tuple(finding for finding in findings if finding.path == layout[QUALITY_FILE]))


def _stage(repo: Repository, attempt: Attempt, mode: str, runner: Runner) -> None:
    with repo.snapshot_lock():
        record_attempt(repo, attempt, is_path_commit(), MEASUREMENT)
        if not _carry_over(repo, attempt.path, attempt.original, attempt.stamped):
            runner.say(
                f"the commit has the measurement; the working {attempt.path} has edits to it, and is untouched"
            )
    index.stage_entry(repo, attempt.path, Entry(mode, attempt.stamped))


def _take_back(repo: Repository, staged: Staged, attempt: Attempt) -> Staged:
    """What an aborted commit staged was measured on that commit's content."""
    entry = staged.tree.file_entry(attempt.path)
    assert entry
    with repo.snapshot_lock():
        _carry_over(repo, attempt.path, attempt.stamped, attempt.original)
    index.stage_entry(repo, attempt.path, Entry(entry.mode, attempt.original))
    staged = read_staged(repo) or staged
    if is_empty_commit(repo, staged.tree):
        refuse_empty_commit(f"{attempt.path} held only the measurement of an aborted commit")
    return staged


def _carry_over(repo: Repository, path: str, old_blob: str, new_blob: str) -> bool:
    """Makes the index's step in the working file too. False if that holds an acceptance that is not staged."""
    working, old, new = (
        repo.read_working(path),
        repo.objects.read(old_blob),
        repo.objects.read(new_blob),
    )
    if working is None:
        return True
    if os.path.islink(os.path.join(repo.root, path)) or parse_quality(working).problem:
        return False
    if working.replace(b"\r\n", b"\n") == old.replace(b"\r\n", b"\n"):
        repo.write_working(
            path, new.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") if b"\r\n" in working else new
        )
    elif parse_quality(working).values.get(ACCEPTED) == parse_quality(old).values.get(ACCEPTED):
        repo.write_working(path, with_values_of(working, new))
    else:
        return False
    return True
