"""`continuity plan`"""

import difflib
import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.history import committed_versions
from continuity_hooks.actions.proposal import (
    Proposal,
    checked,
    require_lead_for_requests,
    start_proposal,
)
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.limits import MAX_FILE_BYTES
from continuity_hooks.base.wording import count, shorten, some
from continuity_hooks.commands import edits
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.model import Project
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.plan.reader import Plan, read_plans
from continuity_hooks.protocols.progress.plan.replan import (
    with_known_numbers,
    with_known_titles,
    without_changed_tasks,
)
from continuity_hooks.protocols.progress.plan.writer import phase_path_of, planned_files
from continuity_hooks.protocols.progress.records.model import FILE_OF, records_path
from continuity_hooks.protocols.progress.records.writer import missing_memory_files
from continuity_hooks.protocols.progress.specs.rules import closed_gate
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.setup import agents
from continuity_hooks.setup.lessons import has_tree


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="Markdown, with `# Phase N: Name` and `## Slice N: Name (S|M|L)`",
    )
    parser.add_argument("--diff", action="store_true", help="show the changes, and write nothing")
    edits.add_arguments(parser, None)


def run(options: Namespace) -> int:
    with open(options.file, "rb") as file:
        plans = read_plans(options.file, file.read(MAX_FILE_BYTES + 1))
    if not options.diff:
        return edits.edit(lambda repo, start: _plan(repo, start, plans, options.file), options)
    if options.commit:
        raise CannotCheck("--diff writes nothing, so there is nothing to --commit")
    return edits.carry_out(lambda repo: _preview(repo, plans, options.file))


def _preview(repo: Repository, plans: list[Plan], source: str) -> Outcome:
    proposal, verdict = checked(_plan(repo, start_proposal(working_change(repo)), plans, source))
    lines: list[str] = []
    for path, new in proposal.files.items():
        old = proposal.change.before.tree.read(path)
        lines += difflib.unified_diff(
            _lines(old), _lines(new), f"a/{path}", f"b/{path}", lineterm=""
        )
    return Outcome(proposal.saying_only(*lines, *proposal.report, "nothing was written"), verdict)


def _lines(data: bytes | None) -> list[str]:
    return (data or b"").decode("utf-8-sig", "replace").expandtabs().splitlines()


def _plan(repo: Repository, proposal: Proposal, plans: list[Plan], source: str) -> Proposal:
    require_lead_for_requests(proposal.change, "plan")
    project = proposal.change.before
    if gate := closed_gate(project, proposal.change.config):
        raise Refused(*gate)
    report = []
    for plan in plans:
        plan, notes = with_known_numbers(proposal.change.after, plan)
        before = proposal.change.after
        plan, reworded = with_known_titles(before, plan)
        versions = committed_versions(repo, phase_path_of(before, plan))
        plan, left_out = without_changed_tasks(before, plan, versions)
        notes += reworded + left_out
        files, reopened = planned_files(before, plan, os.path.basename(repo.root), edits.today())
        files = {**missing_memory_files(before), **files}
        proposal = proposal.with_files(files).rolled_up()
        report += [*notes, *(f"reopened, since it has a new task: {title}" for title in reopened)]
        for line in plan.unused:
            report.append(f"{source}:{line.number}: not used: {shorten(line.text.strip())}")
        if plan.ticked:
            lines = some([str(number) for number in plan.ticked])
            report.append(
                f"{source}:{lines}: a tick is not used; to finish a task: continuity done"
            )
        summary = f"phase {plan.number}: {count(len(plan.slices), 'slice')} planned"
        if all(before.tree.read(path) == data for path, data in files.items()):
            summary += ", none new"
        report.append(summary)
    if not has_tree(project.tree, proposal.change.config) and agents.installed(repo):
        report.append("your agents have not been taught this plan yet: continuity init")
    proposal = proposal.touching(*_left_by_earlier_run(repo, project))
    numbers = ", ".join(plan.number for plan in plans)
    return proposal.with_subject(f"Plan phase {numbers}").saying_only(*report)


def _left_by_earlier_run(repo: Repository, project: Project) -> list[str]:
    """Returns the files that a run without `--commit` may have left for this one to commit."""
    head = repo.tree(repo.head)
    records = [records_path(project, kind) for kind in FILE_OF]
    never_committed = [path for path in records if not head.is_file(path)]
    return [project.load(load_progress).index_path, *never_committed]
