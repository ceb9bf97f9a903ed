"""Replays history through the engine: what each commit's hook said, or would have said."""

from collections import Counter
from collections.abc import Callable

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import path_set
from continuity_hooks.check.absent_project import why_nothing_was_checked
from continuity_hooks.check.range.bounds import NO_BASE, Range, resolve_range
from continuity_hooks.check.range.commit import PastCommit, PastWrites
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.evidence import removed_paths
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project, Skipped, files_below
from continuity_hooks.engine.config import config_of, is_active, open_project, usable_config
from continuity_hooks.engine.judge import judge_files_of, judge_net_change, unanswerable
from continuity_hooks.git.history import History, open_history
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.rules import is_only_stamped
from continuity_hooks.protocols.task_lists import LIST_PATHS
from continuity_hooks.protocols.task_lists.checklists import plans_among
from continuity_hooks.protocols.task_lists.discovery import discover
from continuity_hooks.protocols.task_lists.rules import RULES

RULE_NAMES = frozenset(rule.name for rule in RULES if not rule.part_of)


class UnadoptedLists:
    """A judge of the ticks in task lists, for commits whose config named no lists yet."""

    def __init__(self, commits: Commits, writes: PastWrites, tip: str) -> None:
        self._commits = commits
        self._writes = writes
        self._patterns = _lists_in_history(commits, tip)

    def judge(self, commit: Commit) -> tuple[Change, list[Finding]] | None:
        """Returns a commit's change and its findings, or None if it edits no such list.

        A merge gives None too: its ticks were judged where they were made.
        """
        if not self._patterns or len(commit.parents) != 1:
            return None
        commits = self._commits
        tree = commits.tree(commit.oid)
        config = config_of(tree)
        if config[LIST_PATHS]:
            return None
        changed = commits.tree(first_of(commit.parents)).differences(tree)
        if not any(path in path_set(self._patterns) for path in changed):
            return None
        config = config.with_value(LIST_PATHS, self._patterns)
        diff = commits.diff(commit.parents, tree, Project(tree, config.layout))
        diff = diff._replace(before=Project(diff.before.tree, config.layout))
        change, findings = self._writes.judge(PastCommit(commit, diff, config, has_policy=True))
        return change, [finding for finding in findings if finding.rule in RULE_NAMES]


def _lists_in_history(commits: Commits, tip: str) -> tuple[str, ...]:
    """Returns the patterns of the lists at `tip`, and of those that were removed before it."""
    configured = config_of(commits.tree(tip))[LIST_PATHS]
    paths = removed_paths(commits.repo, tip)
    if not configured:
        paths += files_below(commits.tree(tip), "")
    return tuple(dict.fromkeys([*configured, *discover(paths).lists, *plans_among(paths)]))


class Record(NamedTuple):
    """The commits and findings of one agent, or of one author if the commits name no agent."""

    name: str
    role: str
    commits: int
    findings: list[Finding]


class Audit(NamedTuple):
    """The result of replaying history."""

    scope: str
    records: list[Record]
    idle_commits: int  # Made while no protocol was in use.
    skipped: Counter[Skipped]
    unchecked: str = ""  # Why no commit was judged, if there is no project.


def audit(repo: Repository, text: str, on_progress: Callable[[int, int], None]) -> Audit:
    """Judges every commit of a range, or of a commit's history, and groups them by agent."""
    history = open_history(repo)
    ranges = _ranges(repo, history, text)
    total = sum(len(range_.commits) for range_ in ranges)
    replay = _Replay()
    for range_ in ranges:
        commits = Commits(repo, config_of(repo.tree(range_.tip)).layout, history)
        writes = PastWrites(commits, range_)
        lists = UnadoptedLists(commits, writes, ranges[-1].tip)
        for oid in range_.commits:
            replay.add(commits, writes, lists, commits.objects.commit(oid))
            on_progress(replay.seen, total)
    records = sorted(replay.records.values(), key=_most_findings_first)
    scope = " and ".join(str(range_) for range_ in ranges if range_.commits) or str(ranges[-1])
    found = Audit(scope, records, total - sum(record.commits for record in records), replay.skipped)
    tip = ranges[-1].tip
    if records or is_active(open_project(repo.tree(tip))):
        return found
    return found._replace(unchecked=why_nothing_was_checked(repo, tip))


def _ranges(repo: Repository, history: History, text: str) -> list[Range]:
    if ".." in text:
        return [resolve_range(repo, history, text, None, None)]
    if text.startswith("-") or not repo.resolve(text):
        raise CannotCheck(f"{text} names no commit", "check the name, or fetch it")
    own = resolve_range(repo, history, f"{NO_BASE}..{text}", None, None)
    if not own.integration or not own.base:
        return [own]
    # A range off the integration branch leaves that branch's commits out. A history must not.
    shared = resolve_range(repo, history, f"{NO_BASE}..{own.base}", own.integration_branch, None)
    return [shared, own]


def _most_findings_first(record: Record) -> tuple[int, str]:
    return (-len(record.findings), record.name)


class _Replay:
    def __init__(self) -> None:
        self.seen = 0
        self.records: dict[tuple[str, str], Record] = {}
        self.skipped: Counter[Skipped] = Counter()

    def add(
        self, commits: Commits, writes: PastWrites, lists: UnadoptedLists, commit: Commit
    ) -> None:
        self.seen += 1
        changes = []
        findings: list[Finding] = []
        if diff := writes.diff_of(commit):
            policy = usable_config(commits.tree(first_of(commit.parents)))
            config = policy or config_of(diff.after.tree)
            change, findings = writes.judge(PastCommit(commit, diff, config, bool(policy)))
            findings += _new_in_files(change)
            changes.append(change)
        if judged := lists.judge(commit):
            change, of_ticks = judged
            # Once the tip names the lists, the commit's own judgment may have these too.
            known = {(finding.rule, finding.identity) for finding in findings}
            findings += [tick for tick in of_ticks if (tick.rule, tick.identity) not in known]
            changes.append(change)
        if changes:
            skipped = {entry for change in changes for entry in unanswerable(change)}
            self.skipped.update(entry for entry in skipped if not entry.is_routine)
            self._record(commit, changes[0], findings)

    def _record(self, commit: Commit, change: Change, findings: list[Finding]) -> None:
        name = change.actor.name or commit.author_email
        key = (name.casefold(), change.actor.role)
        record = self.records.get(key) or Record(name, change.actor.role, 0, [])
        record.findings.extend(finding._replace(commit=commit.oid) for finding in findings)
        self.records[key] = record._replace(commits=record.commits + 1)


def _new_in_files(change: Change) -> list[Finding]:
    snapshot = change.after.layout[STATE_FILE]
    if snapshot in change.paths and is_only_stamped(change):  # Spares most commits a YAML parse.
        change = change.with_diff(paths=tuple(path for path in change.paths if path != snapshot))
    # A removal can break a link from anywhere.
    removes_nothing = all(map(change.after.tree.is_file, change.paths))
    in_files = judge_files_of(change, only_touched=removes_nothing)
    return judge_net_change(change) + [finding for finding in in_files if not finding.inherited]
