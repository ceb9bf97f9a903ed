"""For `audit`: the ticks in lists that a commit's own config did not name."""

from continuity_hooks.base.patterns import path_set
from continuity_hooks.changes.commits import Commits, first_of
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.engine.config import config_of
from continuity_hooks.git.objects import Commit
from continuity_hooks.judging.past_writes import PastCommit, PastWrites
from continuity_hooks.protocols.task_lists import LIST_PATHS
from continuity_hooks.protocols.task_lists.discovery import discover
from continuity_hooks.protocols.task_lists.rules import RULES

RULE_NAMES = frozenset(rule.name for rule in RULES if not rule.part_of)


class UnadoptedLists:
    def __init__(self, commits: Commits, writes: PastWrites, tip: str) -> None:
        self._commits = commits
        self._writes = writes
        self._patterns = config_of(commits.tree(tip))[LIST_PATHS]
        if not self._patterns:
            paths = commits.repo.git.fields("ls-tree", "-r", "-z", "--name-only", tip)
            self._patterns = tuple(discover(paths).lists)

    def judge(self, commit: Commit) -> tuple[Change, list[Finding]] | None:
        """None if it edits no such list. A merge's ticks were judged where they were made."""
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
