"""Makes the stamp for some content, with the best baseline that is true of it."""

import time
from collections.abc import Callable, Mapping

from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple
from continuity_hooks.base.wording import shorten, some
from continuity_hooks.context.content import (
    WorkingContent,
    content_digest,
    differing_content,
    why_incomplete,
)
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, parse_frontmatter
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import (
    COMMAND,
    LAST_VERIFIED,
    Baseline,
    Stamp,
    baseline_of,
    command_of,
    is_hand_written,
)

if TYPE_CHECKING:
    from continuity_hooks.context.staged import Staged

HOW_TO_SET_COMMAND = "continuity init --verify 'COMMAND'"


class Subject(NamedTuple):
    """The content to stamp, and the snapshots that go with it."""

    digest: str
    staged: GitTree
    config: Config
    front: Frontmatter
    committed: Frontmatter  # HEAD's.
    # Given if the content is the working tree's, not the index's.
    on_disk: WorkingContent | None = None


class Runner(NamedTuple):
    """How a hook reports, and the environment in which it runs commands."""

    say: Callable[[str], None]
    environment: Callable[[], Mapping[str, str]]
    is_framework: bool = False  # The pre-commit framework runs this hook.
    # Why each content got no proof, by its digest. A hook that may ask twice gives an empty dict.
    doubts: dict[str, str] | None = None


def now() -> str:
    """Returns the current time in UTC, as a stamp writes it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def subject_of(repo: Repository, staged: "Staged", front: Frontmatter) -> Subject:
    """Returns the staged content as the subject of a stamp."""
    change = staged.change
    config = staged.own_config.with_value(Config.commit_seconds, change.config.commit_seconds)
    committed = committed_frontmatter(repo, change.before.layout[STATE_FILE])
    digest = content_digest(staged.tree, config, repo.algorithm)
    return Subject(digest, staged.tree, config, front, committed)


def committed_frontmatter(repo: Repository, path: str) -> Frontmatter:
    return repo.tree(repo.head).parse(path, parse_frontmatter) or Frontmatter()


def is_on_a_parallel_branch(change: Change) -> bool:
    """Tells whether the change is on a side branch where hooks must not write a stamp.

    What a hook wrote on each of several branches would make their merges conflict.
    """
    is_parallel = change.actor.role == WORKER or change.config.refresh == "integration"
    return is_parallel and change.branch != change.integration_branch


def make_stamp(repo: Repository, subject: Subject, runner: Runner) -> Stamp:
    """Returns a stamp for the content, running the command if that is needed and allowed."""
    baseline = _best_baseline(repo, subject, runner)
    last_verified = None
    if baseline is None:
        baseline = Baseline()
        last_verified = _last_run(subject)
    elif baseline.exit_status and baseline.content != NONE:
        _say_failing(repo, subject.config, baseline, runner)
    return Stamp(now(), repo.head or NONE, subject.digest or NONE, baseline, last_verified)


def _say_failing(repo: Repository, config: Config, baseline: Baseline, runner: Runner) -> None:
    from continuity_hooks.stamp.failures import failure_lines  # Only a failure reads the names.

    runner.say(f"the baseline is failing, {baseline.result}")
    for line in failure_lines(repo, config, baseline):
        runner.say(f"  {line}")


def _best_baseline(repo: Repository, subject: Subject, runner: Runner) -> Baseline | None:
    """Returns a known run, else a new one, else a baseline that someone typed.

    With none of them, it says why and returns None.
    """
    known = known_proof(repo, subject)
    if known is not None:
        return known
    doubts = {} if runner.doubts is None else runner.doubts
    if subject.digest not in doubts:
        proof, doubt = _run_now(repo, subject, runner)
        if proof is not None:
            return proof
        doubts[subject.digest] = doubt
    present = baseline_of(subject.front)
    if was_typed(repo, present, baseline_of(subject.committed)):
        return present._replace(content=NONE)
    runner.say(f"not verified: {doubts[subject.digest]}")
    return None


def _last_run(subject: Subject) -> Baseline | None:
    newest_first = (
        baseline_of(subject.front),
        baseline_of(subject.front, LAST_VERIFIED),
        baseline_of(subject.committed),
    )
    for baseline in newest_first:
        if baseline.is_run:
            return baseline.without_output()
    return None


def known_proof(repo: Repository, subject: Subject) -> Baseline | None:
    """Returns a run of this command on this content, from this clone or from HEAD's stamp."""
    command = command_of(subject.front)
    stored = Proofs(repo, command).find(subject.digest)
    carried = (baseline_of(subject.committed), baseline_of(subject.committed, LAST_VERIFIED))
    for run in (stored, *carried):
        if run is None or run.exit_status is None:
            continue
        if run.command == command and run.content == subject.digest:
            return run.without_output()
    return None


def was_typed(repo: Repository, baseline: Baseline, previous: Baseline) -> bool:
    """Tells whether someone wrote the baseline by hand, and no stored run matches it."""
    if not is_hand_written(baseline, previous):
        return False
    return not Proofs(repo, baseline.command).holds(baseline)


def _run_now(repo: Repository, subject: Subject, runner: Runner) -> tuple[Baseline | None, str]:
    proofs = Proofs(repo, command_of(subject.front))
    if not proofs.command:
        return None, f"no {COMMAND} is set; set one with: {HOW_TO_SET_COMMAND}"
    content = content_to_run_on(repo, proofs, subject, runner, "continuity verify")
    if isinstance(content, str):
        return None, content
    # Most commits run nothing.
    from continuity_hooks.stamp.verification import Job, run_within

    job = Job(proofs, subject.config, subject.staged, content, runner.environment(), runner.say)
    if content.differences and not subject.on_disk:
        from continuity_hooks.stamp.partial_commit import verify_in_a_copy

        outcome = verify_in_a_copy(repo, job, subject.config.commit_seconds)
    else:
        outcome = run_within(repo, job, subject.config.commit_seconds)
    if outcome.litter:
        runner.say(litter_note(outcome.litter))
    return outcome.proof, outcome.doubt


def content_to_run_on(
    repo: Repository, proofs: Proofs, subject: Subject, runner: Runner, remedy: str
) -> WorkingContent | str:
    """Returns the content to run the command on, or why a commit may not run it now.

    For a commit, its `differences` are what the working tree has besides.
    """
    limit = subject.config.commit_seconds
    if not limit:
        return f"commit_seconds is 0; run: {remedy}"
    if not _is_approved(repo, proofs, runner):
        return f"this clone has not approved `{shorten(proofs.command)}`; to do so, run: {remedy}"
    if proofs.is_too_slow(limit, subject.digest):
        return f"the last run did not fit in {limit:g} s (commit_seconds); run: {remedy}"
    if subject.on_disk:
        return subject.on_disk
    differences = differing_content(repo, subject.staged, subject.config)
    if reason := why_incomplete(differences):
        return reason
    return WorkingContent(subject.digest, differences)


def _is_approved(repo: Repository, proofs: Proofs, runner: Runner) -> bool:
    """Tells whether a hook may run a command. The framework's may if no pull brought it."""
    if proofs.is_approved:
        return True
    from continuity_hooks.context.approvals import granted_to_the_framework

    if not runner.is_framework or proofs.command not in granted_to_the_framework(repo):
        return False
    proofs.approve()
    runner.say(f"approved for commits in this clone: {proofs.command}")
    return True


def litter_note(paths: tuple[str, ...]) -> str:
    return (
        f"the run left {some(paths)} untracked; "
        "until ignored or removed, that counts as unverified content"
    )
