"""Makes the stamp for some content, with the best baseline that is true of it."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from continuity_hooks.base.wording import shorten, some
from continuity_hooks.changes.content import WorkingContent, differing_content
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import NONE, Frontmatter
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import (
    COMMAND,
    LAST_VERIFIED,
    Baseline,
    baseline_of,
    command_of,
    is_hand_written,
)
from continuity_hooks.protocols.snapshot.stamp import Stamp
from continuity_hooks.stamping.proofs import Proofs

HOW_TO_SET_COMMAND = "continuity init --verify 'COMMAND'"
SPARSE_NOTE = (
    "a sparse checkout is only part of the content; to verify it all: git sparse-checkout disable"
)


class Subject(NamedTuple):
    """The content to stamp, and the snapshots that go with it."""

    digest: str
    staged: GitTree
    config: Config
    front: Frontmatter
    committed: Frontmatter  # HEAD's.
    on_disk: WorkingContent | None = (
        None  # Given if the content is the working tree's, not the index's.
    )


class Runner(NamedTuple):
    say: Callable[[str], None]
    environment: Callable[[], Mapping[str, str]]
    is_trusted: bool = False  # Listing the hook in a pre-commit config approves the command.


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def make_stamp(repo: Repository, subject: Subject, runner: Runner) -> Stamp:
    baseline, doubt = known_proof(repo, subject), ""
    if baseline is None:
        baseline, doubt = _run_now(repo, subject, runner)
    present = baseline_of(subject.front)
    if baseline is None and was_typed(repo, present, baseline_of(subject.committed)):
        baseline = present._replace(content=NONE)
    last_verified = None
    if baseline is None:
        runner.say(f"not verified: {doubt}")
        earlier = (
            present,
            baseline_of(subject.front, LAST_VERIFIED),
            baseline_of(subject.committed),
        )
        last_verified = next((run for run in earlier if run.is_run), None)
    elif baseline.exit_status and baseline.content != NONE:
        runner.say(f"the baseline is failing, {baseline.result}")
    return Stamp(
        now(), repo.head or NONE, subject.digest or NONE, baseline or Baseline(), last_verified
    )


def known_proof(repo: Repository, subject: Subject) -> Baseline | None:
    """A run of this command on this content: stored in this clone, or carried by HEAD's stamp."""
    command = command_of(subject.front)
    carried = (baseline_of(subject.committed), baseline_of(subject.committed, LAST_VERIFIED))
    for run in (Proofs(repo, command).find(subject.digest), *carried):
        if (
            run
            and (run.command, run.content) == (command, subject.digest)
            and run.exit_status is not None
        ):
            return run
    return None


def was_typed(repo: Repository, baseline: Baseline, previous: Baseline) -> bool:
    return (
        is_hand_written(baseline, previous)
        and Proofs(repo, baseline.command).find(baseline.content) != baseline
    )


def _run_now(repo: Repository, subject: Subject, runner: Runner) -> tuple[Baseline | None, str]:
    proofs = Proofs(repo, command_of(subject.front))
    if not proofs.command:
        return None, f"no {COMMAND} is set; set one with: {HOW_TO_SET_COMMAND}"
    content = content_to_run_on(repo, proofs, subject, runner, "continuity verify")
    if isinstance(content, str):
        return None, content
    from continuity_hooks.stamping.verification import (  # Most commits run nothing.
        Job,
        run_verification,
    )

    job = Job(proofs, subject.config, subject.staged, content, runner.environment())
    outcome = run_verification(repo, job, subject.config.commit_seconds)
    if outcome.litter:
        runner.say(litter_note(outcome.litter))
    return outcome.proof, outcome.doubt + "; run: continuity verify" * (outcome.status is None)


def content_to_run_on(
    repo: Repository, proofs: Proofs, subject: Subject, runner: Runner, remedy: str
) -> WorkingContent | str:
    """Or why a commit may not run this command now."""
    limit = subject.config.commit_seconds
    if not limit:
        return f"commit_seconds is 0; run: {remedy}"
    if not runner.is_trusted and not proofs.is_approved:
        return f"this clone has not approved `{shorten(proofs.command)}`; to do so, run: {remedy}"
    if proofs.last_seconds > limit:
        return f"the last run did not fit in {limit:g} s (commit_seconds); run: {remedy}"
    if subject.on_disk:
        return subject.on_disk
    differences = differing_content(repo, subject.staged, subject.config)
    if any(difference.is_left_out for difference in differences):
        return SPARSE_NOTE
    if differences:
        return f"the working tree differs from the commit in {some([d.path for d in differences])}"
    return WorkingContent(subject.digest, [])


def litter_note(paths: tuple[str, ...]) -> str:
    return f"the run left {some(paths)} untracked; until ignored or removed, that counts as unverified content"
