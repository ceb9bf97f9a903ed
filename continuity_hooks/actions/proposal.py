"""A verb's edits, laid over a project and judged as a commit would be, before any is written."""

import time
from collections.abc import Mapping, Sequence

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.claims import waivers
from continuity_hooks.claims.write_rules import or_say_you_lead
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.model import Edit, Finding, Project, Verdict, apply_edits
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.tasks import DOING
from continuity_hooks.engine.judge import (
    judge_change,
    judge_files_of,
    judge_net_change,
    make_verdict,
)
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.rollup import drift_to_mend
from continuity_hooks.protocols.progress.specs.model import load_tracker, tracker_path
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.upkeep import date_edits, status_edits
from continuity_hooks.protocols.progress.waiver_file import render_waivers


def require_lead(change: Change, deed: str, advice: str = "ask the lead") -> None:
    """Refuses anyone but a lead. `deed` completes the words "only a lead may"."""
    if change.actor.role != LEAD:
        problem = f"only a lead may {deed}; you are {change.actor.name or 'unidentified'}"
        raise Refused(problem, or_say_you_lead(advice, change))


def require_lead_for_shared_files(change: Change, verb: str, advice: str) -> None:
    """Refuses anyone but a lead, for a verb that edits files that all branches share."""
    require_lead(change, f"run `{verb}`, because it edits files that all branches share", advice)


def require_lead_for_requests(change: Change, verb: str) -> None:
    """Refuses anyone but a lead in the pull-request flow, for a verb that edits shared files.

    A forge merges with no driver, so two requests that edit one of those files may conflict.
    """
    if change.config.has_pull_requests:
        advice = "leave the lead a log: continuity session close --next 'TEXT'"
        require_lead_for_shared_files(change, verb, advice)


class Proposal(NamedTuple):
    """The edits that a verb wants to make, with their report and their commit's subject."""

    change: Change  # Its `after` has the files.
    files: Mapping[str, bytes | None] = {}
    subject: str = ""  # Of its commit.
    report: tuple[str, ...] = ()
    paths: frozenset[str] = frozenset()  # To commit, even if an earlier run wrote them.
    unlinked: frozenset[str] = frozenset()  # Where a link is replaced, and not written through.
    whole: frozenset[str] = frozenset()  # To commit as on disk, with a person's unstaged edits.
    warnings: tuple[Finding, ...] = ()  # From what the verb has checked by itself.

    def with_files(self, files: Mapping[str, bytes | None]) -> "Proposal":
        """Returns the proposal with these files replaced. None removes a file."""
        before = self.change.before
        proposed = {**self.files, **files}
        changed = {path: data for path, data in proposed.items() if data != before.tree.read(path)}
        after = before.with_tree(ProposedTree(before.tree, changed))
        change = self.change.with_diff(after=after, paths=tuple(sorted(changed)))
        return self._replace(change=change, files=changed, paths=self.paths.union(files))

    def with_edits(self, edits: Sequence[Edit]) -> "Proposal":
        """Returns the proposal with edits made to the files as proposed so far."""
        files = {}
        for path in sorted({edit.path for edit in edits}):
            data = self.change.after.tree.read(path) or b""
            files[path] = apply_edits(data, [edit for edit in edits if edit.path == path])
        return self.with_files(files)

    def with_subject(self, subject: str) -> "Proposal":
        return self._replace(subject=subject)

    def judged_against(self, files: Mapping[str, bytes | None]) -> "Proposal":
        """Returns the proposal, judged as if these files were there before it.

        It is for a rule that compares with the parent commit, from which the working file may
        differ.
        """
        project = self.change.before
        before = project.with_tree(ProposedTree(project.tree, files))
        return self._replace(change=self.change.with_diff(before=before))

    def rolled_up(self) -> "Proposal":
        """Returns the proposal with the progress files' derived values brought up to date."""
        drifts = drift_to_mend(self.change.after, self.change.config)
        mended = self.with_edits([drift.edit for drift in drifts])
        return mended.saying(*map(str, drifts))

    def touching(self, *paths: str) -> "Proposal":
        """Returns the proposal with more paths to commit, even if it does not write them."""
        return self._replace(paths=self.paths.union(paths))

    def taking_whole(self, *paths: str) -> "Proposal":
        """Returns the proposal with more paths to commit, whoever has edited them."""
        return self.touching(*paths)._replace(whole=self.whole.union(paths))

    def saying(self, *lines: str) -> "Proposal":
        """Returns the proposal with lines added to its report."""
        return self._replace(report=(*self.report, *lines))

    def saying_only(self, *lines: str) -> "Proposal":
        return self._replace(report=lines)


class Rejected(Refused):
    """The error for a proposal that breaks a rule. It carries the verdict."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__("nothing was written")
        self.verdict = verdict


def require_readable(project: Project) -> None:
    """Refuses if a progress file or the tracker is unreadable, since it may hold a claim."""
    notes = [
        *project.load(load_progress).unreadable(),
        (tracker_path(project), project.load(load_tracker).unreadable),
    ]
    for path, note in notes:
        if note:
            raise Refused(f"{path}:{note.line}: {note.text}", "repair it by hand")


def start_proposal(change: Change) -> Proposal:
    """Returns a proposal with no edits. Refuses if a progress file is unreadable."""
    require_readable(change.before)
    return Proposal(change)


def checked(proposal: Proposal) -> tuple[Proposal, Verdict]:
    """Judges a proposal, and returns it as it is to be written, with its warnings.

    Raises `Rejected` if it brings in an error.
    """
    if not proposal.files:
        return _touching_statuses(proposal), Verdict(proposal.warnings)
    proposal = _without_ended_waivers(_dated(_with_statuses(proposal)))
    change = proposal.change.with_diff(undo=lambda path: f"leave {path} as it is")
    findings = [*judge_change(change), *judge_net_change(change), *judge_files_of(change)]
    introduced = [finding for finding in findings if not finding.inherited]
    verdict = make_verdict([*proposal.warnings, *introduced], (), change.config)
    if verdict.failed:
        raise Rejected(verdict)
    return proposal, verdict


def _with_statuses(proposal: Proposal) -> Proposal:
    """Returns the proposal with the slices and phases that it begins marked as in progress."""
    change = proposal.change
    if change.branch != change.integration_branch:
        return proposal  # All branches share those lines, so their merges would conflict.
    return proposal.with_edits(list(status_edits(change.before, change.after)))


def _touching_statuses(proposal: Proposal) -> Proposal:
    """Returns a repeated verb's proposal, which also commits the statuses of its first run."""
    progress = proposal.change.before.load(load_progress)
    for phase, item, own in progress.slices():
        paths = [phase.path, own.path] if own else [phase.path]
        if item.mark == DOING and proposal.paths.intersection(paths):
            proposal = proposal.touching(progress.index_path, *paths)
    return proposal


def _dated(proposal: Proposal) -> Proposal:
    """Returns the proposal with `Last updated` set to today, in the index and the spec tracker.

    On a side branch, a file is dated only if the verb changes it anyway.
    """
    change = proposal.change
    progress = change.after.load(load_progress)
    changed = set(proposal.files)
    is_plan_changed = any(sheet.path in changed for sheet in progress.sheets)
    if is_plan_changed and change.branch == change.integration_branch:
        changed.add(progress.index_path)
    today = time.strftime("%Y-%m-%d")
    paths = changed & {progress.index_path, tracker_path(change.after)}
    edits = [edit for path in paths for edit in date_edits(change.after, path, today)]
    return proposal.with_edits(edits)


def _without_ended_waivers(proposal: Proposal) -> Proposal:
    change = proposal.change
    if change.branch != change.integration_branch:
        return proposal  # Here, removing one would make merges conflict.
    kept = waivers.still_wanted(change.before, change.after)
    if len(kept) == len(waivers.recorded(change.after)):
        return proposal
    return proposal.with_files({store.waivers_path(change.after.layout): render_waivers(kept)})
