"""A verb's edits, laid over a project and judged as a commit would be, before anything is written."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from continuity_hooks.base.errors import Refused
from continuity_hooks.claims import waivers
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Edit, Project, Verdict, apply_edits
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.judge import judge_change, judge_files_of, make_verdict
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.rollup import drift_to_mend
from continuity_hooks.protocols.progress.specs import load_tracker, tracker_path
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.waiver_file import render_waivers


class Proposal(NamedTuple):
    change: Change  # Its `after` has the files.
    files: Mapping[str, bytes | None] = {}
    subject: str = ""  # Of its commit.
    report: tuple[str, ...] = ()
    paths: frozenset[str] = (
        frozenset()
    )  # To commit: those that an earlier run has written already too.
    unlinked: frozenset[str] = frozenset()  # Where a link is replaced, and not written through.

    def with_files(self, files: Mapping[str, bytes | None]) -> "Proposal":
        before, paths = self.change.before, self.paths.union(files)
        files = {
            path: data
            for path, data in {**self.files, **files}.items()
            if data != before.tree.read(path)
        }
        after = Project(ProposedTree(before.tree, files), before.layout)
        return self._replace(
            change=self.change.with_diff(after=after, paths=tuple(sorted(files))),
            files=files,
            paths=paths,
        )

    def with_edits(self, edits: Sequence[Edit]) -> "Proposal":
        """The edits are to the files as proposed so far."""
        tree, paths = self.change.after.tree, {edit.path for edit in edits}
        return self.with_files(
            {p: apply_edits(tree.read(p) or b"", [e for e in edits if e.path == p]) for p in paths}
        )

    def judged_against(self, files: Mapping[str, bytes | None]) -> "Proposal":
        """For a rule that compares with the parent commit, which the working file may have left already."""
        before = self.change.before
        return self._replace(
            change=self.change.with_diff(
                before=Project(ProposedTree(before.tree, files), before.layout)
            )
        )

    def rolled_up(self) -> "Proposal":
        drifts = drift_to_mend(self.change.after, self.change.config)
        return self.with_edits([drift.edit for drift in drifts]).saying(*map(str, drifts))

    def touching(self, *paths: str) -> "Proposal":
        return self._replace(paths=self.paths.union(paths))

    def saying(self, *lines: str) -> "Proposal":
        return self._replace(report=(*self.report, *lines))


class Rejected(Refused):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__("nothing was written")
        self.verdict = verdict


def require_readable(project: Project) -> None:
    """No verb can work beside a file that cannot be read: it may hold a claim."""
    notes = [
        *project.load(load_progress).unreadable(),
        (tracker_path(project), project.load(load_tracker).unreadable),
    ]
    for path, note in ((path, note) for path, note in notes if note):
        raise Refused(f"{path}:{note.line}: {note.text}", "repair it by hand")


def start_proposal(change: Change) -> Proposal:
    require_readable(change.before)
    return Proposal(change)


def checked(proposal: Proposal) -> tuple[Proposal, Verdict]:
    """The proposal as it is to be written, and its warnings."""
    if not proposal.files:
        return proposal, Verdict()
    proposal = _without_ended_waivers(proposal)
    change = proposal.change.with_diff(undo=lambda path: f"leave {path} as it is")
    findings = [*judge_change(change), *judge_files_of(change)]
    verdict = make_verdict(
        (finding for finding in findings if not finding.inherited), (), change.config
    )
    if verdict.failed:
        raise Rejected(verdict)
    return proposal, verdict


def _without_ended_waivers(proposal: Proposal) -> Proposal:
    """Or one would come back with the agent's next claim on that task. Elsewhere, this would make merges conflict."""
    change = proposal.change
    ended = set(waivers.recorded(change.before)) - set(waivers.in_force(change.before))
    kept = [waiver for waiver in waivers.in_force(change.after) if waiver not in ended]
    if change.branch != change.integration_branch or len(kept) == len(
        waivers.recorded(change.after)
    ):
        return proposal
    return proposal.with_files({store.waivers_path(change.after.layout): render_waivers(kept)})
