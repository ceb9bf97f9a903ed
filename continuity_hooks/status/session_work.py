"""What an agent has done to the code and the tests in one session, by what is on record."""

import zlib
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from continuity_hooks.base.wording import shorten, some
from continuity_hooks.context.agent_identity import on_disk
from continuity_hooks.context.base_run import Content as TestedContent
from continuity_hooks.context.content import Content
from continuity_hooks.context.trailers import waivers_in
from continuity_hooks.core.change import Change
from continuity_hooks.core.runs import Case, is_a_failure, is_a_pass
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import (
    holds_only_tests,
    is_part_of_the_tests,
    is_prose,
    is_test_source,
)
from continuity_hooks.status.own_commits import commit_before, own_commits, paths_of

_MOST_NAMES = 3
_OR_SAY_SO = "or say plainly what fails. Do not call the work done while it does."


class SessionWork:
    """The agent's own commits since a session began, and its changes on disk."""

    def __init__(
        self,
        repo: Repository,
        change: Change,
        tree: GitTree,
        start: str,
        is_as_found: Callable[[str], bool],
        result: str,
        failing_before: Collection[str] | None,
    ) -> None:
        """`tree` has the files on disk, whose `result` may be "". `start` was HEAD, if known.

        `failing_before` has the tests that had been seen to fail by then, if that is known.
        """
        self._failing_before = failing_before
        self._repo = repo
        self._tree = tree
        self._result = result
        disk = on_disk(repo, change.before)
        self._change = change.with_diff(before=disk, after=disk)
        self._commits = own_commits(repo, change, start)
        self._base = commit_before(repo, self._commits)
        content = Content(change.config)
        written = {*paths_of(repo, self._commits), *repo.tree(repo.head).differences(tree)}
        written = {path for path in written if path in content and not is_prose(path)}
        differing = repo.tree(self._base).differences(tree)
        self._paths = [path for path in differing if path in written and not is_as_found(path)]

    def duties(self, digest: str) -> dict[str, str]:
        """Returns what the agent must see to, each by a mark that stays while the matter does."""
        duties = {}
        if self._paths and not self._result:
            duties[digest] = (
                f"The tests have not run on your changes to {_names(self._paths)}. "
                f"Run `continuity verify`. If it fails, mend the code, {_OR_SAY_SO}"
            )
        elif self._paths and self._new_failures:
            duties[digest] = (
                f"The tests fail on your changes ({self._result}){_listed(self._new_failures)}. "
                f"Mend the code and run `continuity verify`, {_OR_SAY_SO}"
            )
        if touched := [*self._lost, *self._changed]:
            duties[f"{zlib.crc32(ascii(touched).encode()):08x}"] = (
                f"You changed existing tests: {_names(touched)}. "
                "Run `continuity review --verify`, and pass on what it says."
            )
        if self._given_up:
            duties[f"{zlib.crc32(ascii(self._given_up).encode()):08x}"] = (
                f"These tests failed, and were then removed: {_names(self._given_up)}. "
                "Put them back, or say why they went."
            )
        return duties

    def summary(self) -> list[str]:
        """Returns the parts of one line for the person. It has none if no code has changed."""
        if not self._paths:
            return []
        outcome = self._result.partition(": ")[2]
        if not self._result:
            parts = ["the tests have not run on the agent's changes"]
        elif self._has_passed:
            parts = [f"the tests pass ({outcome})"]
        else:
            parts = [f"the tests fail ({outcome}), {self._news_of_failures()}"]
        lists = {"lost": self._lost, "waived": self._waived(), "changed": self._changed}
        parts += [f"{label}: {_names(names)}" for label, names in lists.items() if names]
        if any(lists.values()):
            parts.append("see: continuity review")
        if self._given_up:
            parts.append(f"failed, and then removed: {_names(self._given_up)}")
        return parts

    def _news_of_failures(self) -> str:
        if self._new_failures:
            return f"new{_listed(self._new_failures)}"
        run = self._tested.run
        if run and run.is_cut_short:
            return "and an old failure ends the run early, so it may hide new ones"
        return "none of that new"

    @cached_property
    def _tested(self) -> TestedContent:
        return TestedContent(self._repo, self._tree, self._change.before.tree)

    @property
    def _has_passed(self) -> bool:
        return is_a_pass(self._result)

    @cached_property
    def _new_failures(self) -> list[Case]:
        if not is_a_failure(self._result):
            return []
        assert self._change.diff.past
        return list(self._change.diff.past(self._change).failures((), self._result).new)

    @cached_property
    def _lost(self) -> list[str]:
        """Returns the tests that are gone or switched off, by their source or by a run."""
        if not self._touches_tests:
            return []
        from continuity_hooks.stamp.lost_tests import working_losses

        gone, _ = self._in_the_source
        losses = working_losses(self._repo, self._change) if not gone else ()
        by_run = [name for loss in losses for name in loss.names or [f"some in {loss.path}"]]
        return list(dict.fromkeys([*gone, *by_run]))

    @cached_property
    def _given_up(self) -> list[str]:
        """Returns the tests that were written, seen to fail and removed, all in this session."""
        if self._failing_before is None or not self._paths or not self._has_passed:
            return []
        from continuity_hooks.context.runs import given_up, labels_seen_failing

        now = self._tested
        failing = labels_seen_failing(self._repo, now.proofs).difference(self._failing_before)
        base = TestedContent(self._repo, self._repo.tree(self._base)).run if failing else None
        if not base or not now.run:
            return []
        return [case.label for case in given_up(failing, base, now.run)]

    @cached_property
    def _changed(self) -> list[str]:
        return self._in_the_source[1] if self._touches_tests else []

    @cached_property
    def _touches_tests(self) -> bool:
        return any(is_part_of_the_tests(path, self._change.config) for path in self._paths)

    @cached_property
    def _in_the_source(self) -> tuple[list[str], list[str]]:
        """Returns the existing tests that are lost, and those that read otherwise."""
        from continuity_hooks.context.suite_changes import SuiteChanges

        config, base = self._change.config, self._repo.tree(self._base)
        suites = SuiteChanges([base], self._tree, config, self._change.before.tree)
        own = set(self._paths)
        lost = [case.name for case in suites.undeclared() if case.file in own]
        now = {(path, test.title): test for path, test in suites.after}
        changed = []
        for path, old in suites.before:
            new = now.get((path, old.title), old) if path in own else old
            if new.mark and not old.mark:
                lost.append(old.title)
            elif new.body != old.body:
                changed.append(old.title)
        unread = [path for path in self._paths if not is_test_source(path, config)]
        changed += [
            path for path in unread if holds_only_tests(path, config) and base.is_file(path)
        ]
        return lost, changed

    def _waived(self) -> list[str]:
        messages = (self._repo.objects.commit(commit).message for commit in self._commits)
        carried = [waiver for message in messages for waiver in waivers_in(message)]
        waivers = [*carried, *self._change.standing.waivers]
        return [f"{waiver.rule} on {waiver.path} ({waiver.reason})" for waiver in waivers]


def _names(names: Iterable[str]) -> str:
    return some([shorten(_brief(name), 120) for name in dict.fromkeys(names)], _MOST_NAMES)


def _brief(name: str) -> str:
    """Returns a test's name without its outer groups, which would push its own out of the line."""
    return " > ".join(name.split(" > ")[-2:])


def _listed(failures: Iterable[Case]) -> str:
    labels = [case.label for case in failures if case.label]
    return f": {_names(labels)}" if labels else ""
