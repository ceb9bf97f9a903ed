"""Whether the recorded baseline still holds for the files on disk."""

import re
from collections.abc import Sequence

from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple
from continuity_hooks.base.wording import some
from continuity_hooks.context.content import (
    Content,
    content_digest,
    why_incomplete,
    working_content,
)
from continuity_hooks.core.config import Config
from continuity_hooks.core.runs import Counts, counts_in
from continuity_hooks.formats.frontmatter import NONE, Frontmatter
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import Baseline, baseline_of, command_of
from continuity_hooks.stamp.baseline import Subject, committed_frontmatter, known_proof, was_typed

if TYPE_CHECKING:
    from continuity_hooks.stamp.failures import Failure

FRESH = "fresh"
FAILING = "failing"
STALE = "stale"
UNVERIFIED = "unverified"
_COMMIT_ID = r"[0-9a-fA-F]{4,64}"  # Whole or abbreviated.


class Freshness(NamedTuple):
    """The baseline's status for the files on disk, and the reason for it."""

    status: str
    detail: str
    command: str
    baseline: Baseline = Baseline()
    failures: "Sequence[Failure] | None" = None  # None if they are not known.

    @property
    def counts(self) -> Counts | None:
        return counts_in(self.baseline.result) if self.baseline.is_run else None


def working_subject(repo: Repository, config: Config, front: Frontmatter) -> Subject:
    """Returns the working tree's content as the subject of a stamp."""
    staged = staged_tree(repo, allow_conflicts=True)
    on_disk = working_content(repo, staged, config)
    committed = committed_frontmatter(repo, config.layout[STATE_FILE])
    return Subject(on_disk.digest, staged, config, front, committed, on_disk)


def freshness(repo: Repository, subject: Subject, hidden_edits: Sequence[str] = ()) -> Freshness:
    """Returns whether the baseline is fresh, failing, stale or unverified, and why.

    `hidden_edits` are unstaged paths that a hook runner has stashed for the moment.
    """
    command = command_of(subject.front)
    content = Content(subject.config)
    hidden = [path for path in hidden_edits if path in content]
    baseline = _recorded_baseline(repo, subject)
    if not hidden:
        baseline = known_proof(repo, subject) or baseline
    if not baseline.is_run:
        return Freshness(UNVERIFIED, "no run is recorded for this content", command)
    if hidden or not _is_of_this_content(repo, baseline, subject):
        return Freshness(STALE, _why_stale(repo, subject, content, hidden), command, baseline)
    if baseline.content != NONE and command and baseline.command != command:
        return Freshness(STALE, "the last run was of another command", command, baseline)
    if baseline.exit_status is None:
        return Freshness(UNVERIFIED, "the recorded result gives no exit status", command, baseline)
    status = FAILING if baseline.exit_status else FRESH
    return Freshness(status, baseline.result, command, baseline)


def with_failures(repo: Repository, config: Config, freshness: Freshness) -> Freshness:
    """Returns the freshness with its baseline's failures. Only a failing one reads the names."""
    status = freshness.baseline.exit_status
    if not status:
        return freshness._replace(failures=None if status is None else ())
    from continuity_hooks.stamp.failures import failures_of

    return freshness._replace(failures=failures_of(repo, config, freshness.baseline))


def _recorded_baseline(repo: Repository, subject: Subject) -> Baseline:
    """Returns the snapshot's baseline, without its digest if someone typed it."""
    baseline = baseline_of(subject.front)
    if was_typed(repo, baseline, baseline_of(subject.committed)):
        return baseline._replace(content=NONE)
    return baseline.without_output()


def _is_of_this_content(repo: Repository, baseline: Baseline, subject: Subject) -> bool:
    if not subject.digest:
        return False
    return digest_of(repo, baseline, subject.config) == subject.digest


def _why_stale(repo: Repository, subject: Subject, content: Content, hidden: list[str]) -> str:
    differences = subject.on_disk.differences if subject.on_disk else []
    if reason := why_incomplete(differences):
        return reason
    edited = [difference.path for difference in differences]
    staged = [path for path in repo.tree(repo.head).differences(subject.staged) if path in content]
    uncommitted = sorted({*hidden, *edited, *staged})
    reason = "the last run was on other content"
    if uncommitted:
        reason += f"; uncommitted: {some(uncommitted, 3)}"
    return reason


def digest_of(repo: Repository, baseline: Baseline, config: Config) -> str | None:
    """Returns the digest of the content that a baseline is about, or None if unknown.

    A baseline without a digest is about the commit that it names.
    """
    if baseline.content != NONE:
        return baseline.content
    if not re.fullmatch(_COMMIT_ID, baseline.commit):
        return None
    commit = repo.resolve(baseline.commit)
    return content_digest(repo.tree(commit), config, repo.algorithm) if commit else None
