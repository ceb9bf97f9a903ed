"""Stamps the commit that git is about to make. The guards have passed by now."""

from collections.abc import Callable

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.content import content_digest
from continuity_hooks.changes.staged import Staged
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.engine.config import DEFAULT_CONFIG
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.formats.frontmatter import Frontmatter, parse_frontmatter
from continuity_hooks.git import index
from continuity_hooks.git.objects import LINK, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import commit_options, is_committing, is_path_commit
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import Baseline, baseline_of, load_snapshot
from continuity_hooks.stamping.attempt import (
    Attempt,
    drop_stamp,
    record_attempt,
    unfinished_attempt,
)
from continuity_hooks.stamping.baseline import Runner, Subject, make_stamp
from continuity_hooks.stamping.writer import (
    Unstampable,
    frontmatter_of,
    stage_bytes,
    stamp_working_file,
    stamped,
)

_GREEN_RULE = "baseline-not-green"


def finish_commit(
    repo: Repository, staged: Staged | None, runner: Runner, obstacle: Callable[[str], str]
) -> Verdict:
    """`obstacle` says of a path why it is unsafe to write now, if so."""
    is_measured = staged and (
        staged.change.config[MEASURE_ON_COMMIT] or staged.own_config[MEASURE_ON_COMMIT]
    )
    if staged and is_measured and is_committing() and not repo.is_rebasing:
        from continuity_hooks.stamping.measured_commit import measure_and_stamp

        return measure_and_stamp(repo, staged, runner, obstacle)
    return stamp_commit(
        repo, staged, runner, obstacle(staged.change.after.layout[STATE_FILE]) if staged else ""
    )


def stamp_commit(
    repo: Repository, staged: Staged | None, runner: Runner, obstacle: str = ""
) -> Verdict:
    """With an `obstacle`, a reason why it is unsafe to write, the baseline is still judged."""
    path = (staged.change.after.layout if staged else DEFAULT_CONFIG.layout)[STATE_FILE]
    if not is_committing() or repo.is_rebasing:
        return Verdict()
    entry = staged.tree.file_entry(path) if staged else None
    if staged is None or entry is None:
        if frontmatter_of(repo, repo.read_working(path) or b"").end:
            runner.say(f"nothing is stamped while {path} is untracked")
        return Verdict()
    if entry.mode == LINK:
        runner.say(f"nothing is stamped while {path} is a link; set paths.state to the file itself")
        return Verdict()
    attempt = unfinished_attempt(repo, staged.tree)
    original = Entry(entry.mode, attempt.original) if attempt else entry
    if is_empty_commit(repo, staged.tree.with_changes({path: original})):
        if attempt and not obstacle:
            drop_stamp(repo, attempt, entry.mode)
            refuse_empty_commit(f"{path} held only the stamp of an aborted commit")
        return Verdict()
    front = staged.change.after.load(load_snapshot)
    if not wants_stamp(staged.change) or not (front.end or front.problem):
        return Verdict()
    if front.problem:
        runner.say(f"not stamped: {path}:{front.problem_line}: {front.problem}")
        return judge_baseline(staged.change, Baseline(), "")
    subject = subject_of(repo, staged, front)
    if (
        attempt
        and attempt.is_native
        and runner.is_trusted
        and front.text("state_content") == subject.digest
    ):
        runner.say("the stamp is already there")
        return judge_baseline(staged.change, baseline_of(front), subject.digest)
    if obstacle and not staged.change.config.require_green:
        runner.say(f"not stamped: {obstacle}")
        return Verdict()
    data = repo.objects.read(original.oid)
    version = index.index_version(repo)
    stamp = make_stamp(repo, subject._replace(front=frontmatter_of(repo, data)), runner)
    if index.index_version(repo) != version and (
        late := list(staged.tree.differences(index.staged_tree(repo)))
    ):
        raise Refused(
            f"{some(late)} was staged while the command ran, after the rules were checked",
            "commit again",
        )
    verdict = judge_baseline(staged.change, stamp.baseline, subject.digest)
    if verdict.failed:
        return verdict
    try:
        if obstacle:
            raise Unstampable(obstacle)
        result = stamped(repo, path, data, stamp)
    except Unstampable as error:
        runner.say(f"not stamped: {error.message}")
        return verdict
    with repo.snapshot_lock():
        attempt = Attempt(
            repo.head or "", path, original.oid, repo.blob_id(result), not runner.is_trusted
        )
        record_attempt(repo, attempt, is_path_commit())
        try:
            stamp_working_file(repo, path, stamp, baseline_of(front))
        except Unstampable as error:
            runner.say(f"the commit is stamped, the working file is not: {error.message}")
    stage_bytes(
        repo, path, entry.mode, result
    )  # Without the lock, which whoever has the index may be waiting for.
    return verdict


def is_empty_commit(repo: Repository, tree: GitTree) -> bool:
    return not any(repo.tree(repo.head).differences(tree)) and not repo.merge_heads


def refuse_empty_commit(reason: str) -> None:
    """Git has counted our leftover as a change by now, and would make an empty commit."""
    if not {"--amend", "--allow-empty"} & set(commit_options()):
        raise Refused(f"nothing to commit: {reason}, now dropped")


def wants_stamp(change: Change) -> bool:
    return change.config.refresh != "never" and not is_on_a_parallel_branch(change)


def is_on_a_parallel_branch(change: Change) -> bool:
    """What a hook wrote on each of several branches would make their merges conflict."""
    is_parallel = change.actor.role == WORKER or change.config.refresh == "integration"
    return is_parallel and change.branch != change.integration_branch


def subject_of(repo: Repository, staged: Staged, front: Frontmatter) -> Subject:
    config = staged.own_config.with_value(
        Config.commit_seconds, staged.change.config.commit_seconds
    )
    committed = repo.tree(repo.head).parse(
        staged.change.before.layout[STATE_FILE], parse_frontmatter
    )
    digest = content_digest(staged.tree, config, repo.algorithm)
    return Subject(digest, staged.tree, config, front, committed or Frontmatter())


def judge_baseline(change: Change, baseline: Baseline, digest: str) -> Verdict:
    findings: list[Finding] = []
    if change.config.require_green:
        is_green = baseline.content == digest and baseline.exit_status == 0
        findings = judge_change(change._replace(green=is_green))
    return Verdict(tuple(finding for finding in findings if finding.rule == _GREEN_RULE))
