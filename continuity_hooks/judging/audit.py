"""Replays history through the engine: what each commit's hook said, or would have said."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from continuity_hooks.adapters.forges.jobs import UNKNOWN
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.policy import usable_config
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Skipped
from continuity_hooks.engine.judge import judge_files_of, judge_net_change, unanswerable
from continuity_hooks.git.history import History, open_history
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.history import undo_in_history
from continuity_hooks.judging.origins import Origin, find_origins
from continuity_hooks.judging.past_writes import PastWrites
from continuity_hooks.judging.ranges import Range, resolve_range
from continuity_hooks.protocols.snapshot.rules import is_only_stamped


class Record(NamedTuple):
    """Of one agent; or of one author, for commits that name no agent."""

    name: str
    role: str
    commits: int
    findings: list[Finding]


class Audit(NamedTuple):
    scope: str
    records: list[Record]
    idle_commits: int  # Made while no protocol was in use.
    skipped: Counter[Skipped]


def audit(repo: Repository, text: str, on_progress: Callable[[int, int], None]) -> Audit:
    history = open_history(repo)
    ranges = list(_ranges(repo, history, text))
    total, done = sum(len(range_.commits) for range_ in ranges), 0
    records: dict[tuple[str, str], Record] = {}
    skipped: Counter[Skipped] = Counter()
    for range_ in ranges:
        commits = Commits(repo, (usable_config(repo.tree(range_.tip)) or Config()).layout, history)
        origins, writes = find_origins(commits, range_), PastWrites(commits, range_)
        for oid in range_.commits:
            replayed = _replay(
                commits, writes, range_, commits.objects.commit(oid), origins[oid], skipped
            )
            if replayed:
                old = records.setdefault(
                    key := (replayed.name.casefold(), replayed.role),
                    replayed._replace(commits=0, findings=[]),
                )
                old.findings.extend(replayed.findings)
                records[key] = old._replace(commits=old.commits + 1)
            on_progress(done := done + 1, total)
    ordered = sorted(records.values(), key=lambda record: (-len(record.findings), record.name))
    scope = " and ".join(str(range_) for range_ in ranges if range_.commits) or str(ranges[-1])
    return Audit(scope, ordered, total - sum(record.commits for record in ordered), skipped)


def _ranges(repo: Repository, history: History, text: str) -> Iterator[Range]:
    """A range off the integration branch leaves that branch's commits out, and a whole history must not."""
    if ".." in text:
        yield resolve_range(repo, history, text, None, None)
        return
    if text.startswith("-") or not repo.resolve(text):
        raise CannotCheck(f"{text} names no commit", "check the name, or fetch it")
    own = resolve_range(repo, history, f"{UNKNOWN}..{text}", None, None)
    if own.integration and own.base:
        yield resolve_range(repo, history, f"{UNKNOWN}..{own.base}", own.integration_branch, None)
    yield own


def _replay(
    commits: Commits,
    writes: PastWrites,
    range_: Range,
    commit: Commit,
    origin: Origin,
    skipped: Counter[Skipped],
) -> Record | None:
    tree, policy = (
        commits.tree(commit.oid),
        usable_config(commits.tree(next(iter(commit.parents), None))),
    )
    config = policy or usable_config(tree) or Config()
    change = commits.change(commit.parents, tree, commits.project(commit.oid), config)
    if change is None:
        return None
    change = change._replace(
        integration_branch=range_.integration_branch,
        undo=lambda path: undo_in_history(commit.oid, path),
    )
    change, findings = writes.judge(commit, change, origin, bool(policy))
    skipped.update({entry for entry in unanswerable(change) if not entry.is_routine})
    state = change.after.layout.state
    change = change._replace(
        paths=tuple(path for path in change.paths if path != state or not is_only_stamped(change))
    )
    findings += judge_net_change(change)
    removes_nothing = all(
        map(tree.is_file, change.paths)
    )  # A removal can break a link from anywhere.
    findings += (
        finding for finding in judge_files_of(change, removes_nothing) if not finding.inherited
    )
    name = change.actor.name or commit.author_email
    return Record(
        name, change.actor.role, 1, [finding._replace(commit=commit.oid) for finding in findings]
    )
