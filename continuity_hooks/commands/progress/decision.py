"""`continuity decision`"""

import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.commands import editing
from continuity_hooks.commands.progress.recording import with_new_record
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.journal import DECISION, REVIEW
from continuity_hooks.protocols.progress.journal_rules import FEWEST_OPTIONS, FIELDS
from continuity_hooks.protocols.progress.journal_writer import add_record, find_record
from continuity_hooks.reports.terminal import show

_TEMPLATE = """\
Record a decision only if changing it later would mean editing more than the current file.

Pass 1, the Philosopher
  1. Which of the project's rules, specs and patterns bear on this?                     --guidelines
  2. Within them, which ways are open? Name at least three.                             --option, for each
  3. What does each one gain and cost, concretely?
  4. Which is best, and why?                                                            --decision, --philosopher

Pass 2, the Devil's Advocate
  1. Which guideline did the first pass miss or misread?
  2. Which way did it overlook?
  3. Which cost did it play down, and which gain did it inflate?
  4. Do you agree? If not, say what is better and do pass 1 again.                      --advocate

Once both agree: continuity decision add TITLE, with those and --problem --upstream --downstream --reversibility"""


def configure(parser: ArgumentParser) -> None:
    actions = editing.Actions(parser)
    reasoning = {
        "philosopher": "the first pass's reasoning",
        "advocate": "the second pass's concurrence",
    }
    effects = {
        "upstream": "what it depends on",
        "downstream": "what it affects",
        "reversibility": "",
    }
    add = actions.add(
        "add",
        "record a decision",
        _add,
        "TITLE",
        problem="",
        guidelines="those checked",
        decision="",
        **reasoning,
        **effects,
    )
    add.add_argument(
        "--option",
        metavar="TEXT",
        action="append",
        type=editing.words,
        required=True,
        help="three times or more",
    )
    actions.add(
        "review",
        "revisit a decision with hindsight",
        _review,
        "ID",
        changed="what has changed",
        verdict="",
        action="",
    )
    actions.parsers.add_parser(
        "template", help="print the questions of the two passes"
    ).set_defaults(verb=None)


def run(options: Namespace) -> int:
    if options.verb:
        return editing.run_action(options)
    for line in _TEMPLATE.splitlines():
        show(line)
    return 0


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    choices = [choice for choice in dict.fromkeys(options.option) if re.search(r"\w", choice)]
    if len(choices) < FEWEST_OPTIONS:
        raise CannotCheck(
            "a decision weighs at least three different options", "give --option once for each"
        )
    considered = ("; " if any("," in choice for choice in choices) else ", ").join(choices)
    reasoning = (
        options.problem,
        options.guidelines,
        considered,
        options.decision,
        options.philosopher,
        options.advocate,
    )
    values = (*reasoning, options.upstream, options.downstream, options.reversibility)
    return with_new_record(
        repo, proposal, DECISION, options.title, dict(zip(FIELDS[DECISION], values, strict=True))
    )


def _review(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    record = find_record(project, DECISION, options.id)
    id_, title = f"{record.id}-REVIEW", re.sub(r"^\S+\s*|\s?\([\d-]+\)$", "", record.heading)
    fields = dict(
        zip(
            FIELDS[REVIEW],
            (f"{record.id} — {title}", options.changed, options.verdict, options.action),
            strict=True,
        )
    )
    proposal = proposal.with_files(
        add_record(project, REVIEW, id_, f"{title}, revisited", fields, editing.today())
    )
    return proposal._replace(subject=f"Review {record.id}").saying(id_)
