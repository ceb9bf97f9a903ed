"""`continuity plan`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.limits import MAX_FILE_BYTES
from continuity_hooks.base.wording import count, some
from continuity_hooks.commands import editing
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import FILE_OF, records_path
from continuity_hooks.protocols.progress.journal_writer import missing_memory_files
from continuity_hooks.protocols.progress.plan_reader import read_plan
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

    def verb(repo: Repository, proposal: Proposal) -> Proposal:
        project = proposal.change.before
        if incomplete := project.load(load_tracker).incomplete:
            raise Refused(
                f"these shards lack a spec: {some(incomplete)}",
                "continuity spec done SHARD ia|be|fe",
            )
        files, reopened = planned_files(project, plan, os.path.basename(repo.root), editing.today())
        proposal = proposal.with_files({**missing_memory_files(project), **files}).rolled_up()
        memory = (records_path(project, kind) for kind in FILE_OF)
        proposal = proposal.touching(
            project.load(load_progress).index_path,
            *(p for p in memory if not repo.tree(repo.head).is_file(p)),
        )
        report = [f"reopened, since it has a new task: {title}" for title in reopened]
        report.append(
            f"phase {plan.number}: {count(len(plan.slices), 'slice')} planned"
            + ", none new" * (not proposal.files)
        )
        return proposal._replace(subject=f"Plan phase {plan.number}", report=tuple(report))

    return editing.edit(verb, options)
