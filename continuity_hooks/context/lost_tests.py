"""Compares a run with its base run: which tests are lost, and whose the failures are."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from continuity_hooks.context.base_run import (
    Accepted,
    Ancestry,
    Base,
    Content,
    answers_for,
    author_of,
)
from continuity_hooks.context.runs import seen_failing
from continuity_hooks.context.suite_changes import SuiteChanges
from continuity_hooks.core.change import TEST_RULES, Change, LostTests
from continuity_hooks.core.run_comparison import (
    GONE,
    NOW_SKIPPED,
    Circumstances,
    Comparison,
    Loss,
    compare_runs,
    excused,
    short_name,
)
from continuity_hooks.core.runs import FAILED, NOT_RUN, Case, Counts, Run, count_outcomes
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import is_amending
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import is_part_of_the_tests


class RunAgainstBase:
    """A run of `content`, which is work on top of `parents` by the author of `change`."""

    def __init__(
        self, repo: Repository, change: Change, parents: Sequence[str], content: Content, run: Run
    ) -> None:
        self._repo = repo
        self._change = change
        self._content = content
        self._run = run
        self._parents = parents
        self._ancestry = Ancestry(repo, change)
        self.base = self._ancestry.base(parents)
        if not content.config.record_tests:  # The names are off, and no test went with them.
            self.base = self.base._replace(run=None)
        self._authors = self.base.authors

    @property
    def is_estimate(self) -> bool:
        """Tells whether this clone lacks the base's run, so an old failure may count as new."""
        return self.base.run is None

    @property
    def bases_to_run(self) -> Sequence[str]:
        """Returns the base's commits if only their run could show a loss.

        The source shows a test that was taken out. It does not show what a config, a helper or a
        condition leaves out.
        """
        if not self.is_estimate or self.base.counts or not self._content.config.record_tests:
            return ()
        changes, config = self._changes, self._change.config
        is_steered = any(is_part_of_the_tests(path, config) for path in changes.configs)
        if not (is_steered or changes.adds_words_that_skip()):
            return ()
        bases = {
            commit: Content(self._repo, self._repo.tree(commit)) for commit in self.base.commits
        }
        return [commit for commit, base in bases.items() if base.run is None]

    @cached_property
    def comparison(self) -> Comparison:
        base, run = self.base.run or self._estimated_base(), self._without_untracked_tests()
        if self.base.run:
            comparison = compare_runs(base, run)
            if not (comparison.gone or comparison.lost or comparison.carried):
                return comparison  # So most commits read no test's source.
        failing = seen_failing(self._repo, self._content.proofs)
        return compare_runs(base, run, self._changes.circumstances(failing))

    def losses(self, reported: Sequence[str] = ()) -> tuple[LostTests, ...]:
        """Returns the losses by file. `reported` are the tests that `test-skipped` has named."""
        if not self.base.commits:
            return ()
        said = set(map(short_name, reported))
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for case, fate in self.comparison.lost or self._lost_by_counts():
            is_said = short_name(case.name) in said if case.name else fate == NOW_SKIPPED
            if not (said and is_said):
                groups[self._changes.file_of(case), fate].append(case.name)
        is_merged_in = bool(groups) and lands_unjudged_work(self._repo, self._change, self._parents)
        return tuple(
            LostTests(path, fate, len(names), tuple(filter(None, names)), is_merged_in)
            for (path, fate), names in groups.items()
        )

    def new_failures(self) -> list[Case]:
        """Returns the failures that came neither with someone else's commit nor with the fork."""
        actor = self._change.actor
        old = self.comparison.old_failures
        at_fork = self._failures_at_fork() if self._run.failures else set()
        new = []
        for case in self._run.failures:
            author = self._author_of(case)
            is_anothers = author is not None and not answers_for(actor, author)
            if not is_anothers and old.get(case, case).key not in at_fork:
                new.append(case)
        return new

    def accept(self) -> None:
        """Records that the content has passed `tests-lost`, so that later work is held to it."""
        carried = self.comparison.carried
        own = author_of(self._change.actor)
        authors = {
            case.key: self._authors[case.key] for case in carried if case.key in self._authors
        }
        authors |= {case.key: self._author_of(case) or own for case in self._run.failures}
        inherited = tuple(excused(carried, self._changes.circumstances())) if carried else ()
        is_waived = any(waiver.rule in TEST_RULES for waiver in self._change.standing.waivers)
        if is_waived or not self._change.actor.is_supervised:
            self._content.accept(Accepted(inherited, inherited, (), authors))
            return
        before, after = sum(self.base.counts or ()), sum(self._run.counts or ())
        is_blind = self.is_estimate and self._run.has_failed and after < before
        is_any_hidden = is_blind or any(case.outcome != NOT_RUN for case in carried)
        since = self.base.commits if is_any_hidden else ()
        self._content.accept(Accepted(carried, inherited, since, authors, is_blind))

    @cached_property
    def _changes(self) -> SuiteChanges:
        return self._changes_between(self.base.commits, self._content)

    def _without_untracked_tests(self) -> Run:
        """Returns the run without the passes of files that left git, and ran as ignored files."""
        tree, run = self._content.tree, self._run
        removed = {path for path in self._changes.edited if not tree.is_file(path)}
        kept = [c for c in run.tests or () if c.file not in removed or c.outcome == FAILED]
        if len(kept) == len(run.tests or ()):
            return run
        return run._replace(tests=tuple(kept), counts=count_outcomes(kept))

    def _changes_between(self, commits: Sequence[str], content: Content) -> SuiteChanges:
        bases = list(map(self._repo.tree, commits))
        return SuiteChanges(bases, content.tree, self._change.config, content.files)

    def _author_of(self, failure: Case) -> str | None:
        """Returns whose commit brought a failure, or None if the base run did not have it."""
        earlier = self.comparison.old_failures.get(failure)
        return self._authors.get(earlier.key) if earlier else None

    def _failures_at_fork(self) -> set[str]:
        upstream = self._change.upstream
        if upstream is None or self._change.branch == self._change.integration_branch:
            return set()
        assert isinstance(upstream.fork.tree, GitTree), "a commit's tree is git's"
        run = Content(self._repo, upstream.fork.tree).run
        return {case.key for case in run.failures} if run else set()

    def _estimated_base(self) -> Run:
        commits, has_names = self.base.commits, self._run.tests is not None
        is_counted_only = self.base.counts or not self._content.config.record_tests
        if not commits or (is_counted_only and not has_names):
            return Run(0)
        older = self._ancestry.older_base(commits[0]) if len(commits) == 1 else Base()
        if older.run is None:
            return (
                self._changes.estimated_base(self._run, Run(0), Circumstances())
                if has_names
                else Run(0)
            )
        self._authors = {**older.authors, **self._authors}
        at_base = Content(self._repo, self._repo.tree(commits[0]))
        by_others = self._changes_between(older.commits, at_base).circumstances()
        return self._changes.estimated_base(self._run, older.run, by_others)

    def _lost_by_counts(self) -> list[Loss]:
        """Returns a loss for each test that the counts miss. It has a name if the source tells."""
        before, run = self.base.counts, self._run
        if not self.is_estimate or before is None or run.is_damaged:
            return []
        after = run.counts or Counts()
        fewer = sum(before) - sum(after)
        skipped = min(after.skipped - before.skipped, _ran(before) - _ran(after))
        if fewer <= 0 and skipped <= 0:
            return []
        changes = self._changes
        unknown = Case("", "", "", NOT_RUN)
        if fewer <= 0:
            return [Loss(unknown, NOW_SKIPPED)] * skipped if changes.adds_words_that_skip() else []
        named = list(changes.undeclared())[:fewer]
        if run.has_failed:  # The rest may not have been reached.
            return [Loss(case, GONE) for case in named if after.passed and not run.broken_files]
        if not changes.circumstances().touches(unknown):
            return []
        return [Loss(case, GONE) for case in named + [unknown] * (fewer - len(named))]


def _ran(counts: Counts) -> int:
    return counts.passed + counts.failed


def lands_unjudged_work(repo: Repository, change: Change, parents: Sequence[str]) -> bool:
    """Tells whether a merge brings the integration branch an agent's commit that ran nothing.

    What a pull brings has landed already.
    """
    if len(parents) < 2 or change.branch != change.integration_branch:
        return False
    landed = [tip.commit for tip in refs.branch_tips(repo, change.integration_branch)]
    arriving = [oid for oid in parents[1:] if not any(repo.is_ancestor(oid, tip) for tip in landed)]
    return Ancestry(repo, change).base(arriving).follows_unjudged


def parents_of_commit(repo: Repository) -> list[str]:
    """Returns the parents that a commit made now would have."""
    if not repo.head:
        return []
    if is_amending(repo):
        return list(repo.objects.commit(repo.head).parents)
    return [repo.head, *(repo.merge_heads or repo.automatic_merge_heads)]
