"""`continuity plan`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.limits import MAX_FILE_BYTES
from continuity_hooks.base.wording import count, shorten, some
from continuity_hooks.commands import editing
from continuity_hooks.core.model import Project
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.editing.shared_files import require_lead_for_requests
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import FILE_OF, records_path
from continuity_hooks.protocols.progress.journal_writer import missing_memory_files
from continuity_hooks.protocols.progress.plan_reader import Plan, read_plan
from continuity_hooks.protocols.progress.plan_writer import planned_files
from continuity_hooks.protocols.progress.specs import load_tracker
from continuity_hooks.protocols.progress.tree import load_progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="Markdown, with `# Phase N: Name` and `## Slice N: Name (S|M|L)`",
    )
    editing.add_arguments(parser, None)


def run(options: Namespace) -> int:
    with open(options.file, "rb") as file:
        plan = read_plan(options.file, file.read(MAX_FILE_BYTES + 1))
    return editing.edit(lambda repo, start: _plan(repo, start, plan, options.file), options)


def _plan(repo: Repository, proposal: Proposal, plan: Plan, source: str) -> Proposal:
    require_lead_for_requests(proposal.change, "plan")
    project = proposal.change.before
    incomplete = project.load(load_tracker).incomplete
    if incomplete:
        raise Refused(
            f"these shards lack a spec: {some(incomplete)}", "continuity spec done SHARD ia|be|fe"
        )
    files, reopened = planned_files(project, plan, os.path.basename(repo.root), editing.today())
    proposal = proposal.with_files({**missing_memory_files(project), **files}).rolled_up()
    proposal = proposal.touching(*_left_by_earlier_run(repo, project))

    report = [f"reopened, since it has a new task: {title}" for title in reopened]
    for line in plan.unused:
        report.append(f"{source}:{line.number}: not used: {shorten(line.text.strip())}")
    summary = f"phase {plan.number}: {count(len(plan.slices), 'slice')} planned"
    if not proposal.files:
        summary += ", none new"
    return proposal.with_subject(f"Plan phase {plan.number}").saying_only(*report, summary)


def _left_by_earlier_run(repo: Repository, project: Project) -> list[str]:
    """The files that a run without `--commit` may have written, and this one must commit."""
    head = repo.tree(repo.head)
    records = [records_path(project, kind) for kind in FILE_OF]
    never_committed = [path for path in records if not head.is_file(path)]
    return [project.load(load_progress).index_path, *never_committed]
