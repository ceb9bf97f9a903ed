"""Whether the recorded baseline still holds for the files on disk."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from continuity_hooks.base.wording import some
from continuity_hooks.changes.content import Content, content_digest, working_content
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, parse_frontmatter
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import Baseline, baseline_of, command_of
from continuity_hooks.stamping.baseline import SPARSE_NOTE, Subject, known_proof, was_typed

FRESH, FAILING, STALE, UNVERIFIED = "fresh", "failing", "stale", "unverified"


class Freshness(NamedTuple):
    status: str
    detail: str
    command: str
    baseline: Baseline = Baseline()


def working_subject(repo: Repository, config: Config, front: Frontmatter) -> Subject:
    staged = staged_tree(repo, allow_conflicts=True)
    on_disk = working_content(repo, staged, config)
    committed = (
        repo.tree(repo.head).parse(config.layout[STATE_FILE], parse_frontmatter) or Frontmatter()
    )
    return Subject(on_disk.digest, staged, config, front, committed, on_disk)


def freshness(repo: Repository, subject: Subject, hidden_edits: Sequence[str] = ()) -> Freshness:
    """`hidden_edits` are unstaged paths that a hook runner has stashed for the moment."""
    command, content = command_of(subject.front), Content(subject.config)
    hidden = [path for path in hidden_edits if path in content]
    baseline = baseline_of(subject.front)
    if was_typed(repo, baseline, baseline_of(subject.committed)):
        baseline = baseline._replace(content=NONE)
    if not hidden and (proof := known_proof(repo, subject)):
        baseline = proof
    if not baseline.is_run:
        return Freshness(UNVERIFIED, "no run is recorded for this content", command)
    if hidden or not subject.digest or digest_of(repo, baseline, subject.config) != subject.digest:
        differences = subject.on_disk.differences if subject.on_disk else []
        if any(difference.is_left_out for difference in differences):
            return Freshness(STALE, SPARSE_NOTE, command, baseline)
        edited = [*hidden, *(difference.path for difference in differences)]
        staged = [
            path for path in repo.tree(repo.head).differences(subject.staged) if path in content
        ]
        uncommitted = sorted({*edited, *staged})
        detail = f"; uncommitted: {some(uncommitted, 3)}" if uncommitted else ""
        return Freshness(STALE, f"the last run was on other content{detail}", command, baseline)
    if baseline.content != NONE and command and baseline.command != command:
        return Freshness(STALE, "the last run was of another command", command, baseline)
    if baseline.exit_status is None:
        return Freshness(UNVERIFIED, "the recorded result gives no exit status", command, baseline)
    return Freshness(FAILING if baseline.exit_status else FRESH, baseline.result, command, baseline)


def digest_of(repo: Repository, baseline: Baseline, config: Config) -> str | None:
    """A baseline without a digest is about the commit that it names."""
    if baseline.content != NONE:
        return baseline.content
    commit = (
        repo.resolve(baseline.commit)
        if re.fullmatch(r"[0-9a-fA-F]{4,64}", baseline.commit)
        else None
    )
    return content_digest(repo.tree(commit), config, repo.algorithm) if commit else None
