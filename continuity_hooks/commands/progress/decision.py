"""`continuity decision`"""

import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.commands import edits
from continuity_hooks.commands.progress.records import record_named, with_follow_up, with_new_record
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.records.model import DECISION, REVIEW
from continuity_hooks.protocols.progress.records.rules import FEWEST_OPTIONS, FIELDS, is_dissent
from continuity_hooks.protocols.progress.records.writer import add_records, review_of
from continuity_hooks.reports.terminal import show

_INTRODUCTION = (
    "Record a decision only if changing it later would mean editing more than the current file."
)
# Each question, with the flags that take its answer.
_PASSES = {
    "Pass 1, the Philosopher": [
        ("Which of the project's rules, specs and patterns bear on this?", "--guidelines"),
        ("Within them, which ways are open? Name at least three.", "--option, for each"),
        ("What does each one gain and cost, concretely?", ""),
        ("Which is best, and why?", "--decision, --philosopher"),
    ],
    "Pass 2, the Devil's Advocate": [
        ("Which guideline did the first pass miss or misread?", ""),
        ("Which way did it overlook?", ""),
        ("Which cost did it play down, and which gain did it inflate?", ""),
        ("Do you agree? If not, say what is better and do pass 1 again.", "--advocate"),
    ],
}
_QUESTION_WIDTH = 83
_CONCLUSION = (
    "Once both agree: continuity decision add TITLE, "
    "with those and --problem --upstream --downstream --reversibility"
)

_WORD_CHARACTER = re.compile(r"\w")


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    add = actions.add(
        "add",
        "record a decision",
        _add,
        "TITLE",
        problem="",
        guidelines="those checked",
        decision="",
        philosopher="the first pass's reasoning",
        advocate="the second pass's concurrence",
        upstream="what it depends on",
        downstream="what it affects",
        reversibility="",
    )
    add.add_argument(
        "--option",
        metavar="TEXT",
        action="append",
        type=edits.words,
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
    template = actions.parsers.add_parser("template", help="print the questions of the two passes")
    template.set_defaults(verb=None)


def run(options: Namespace) -> int:
    if options.verb:
        return edits.run_action(options)
    _show_template()
    return 0


def _show_template() -> None:
    show(_INTRODUCTION)
    for title, questions in _PASSES.items():
        show("")
        show(title)
        for number, (question, flags) in enumerate(questions, start=1):
            show(f"  {number}. {question.ljust(_QUESTION_WIDTH)}{flags}".rstrip())
    show("")
    show(_CONCLUSION)


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    if is_dissent(options.advocate):
        raise Refused(
            "the second pass does not agree, so there is no decision to record yet",
            "take its objection back to the first pass: continuity decision template",
        )
    values = (
        options.problem,
        options.guidelines,
        _options_considered(options.option),
        options.decision,
        options.philosopher,
        options.advocate,
        options.upstream,
        options.downstream,
        options.reversibility,
    )
    fields = dict(zip(FIELDS[DECISION], values, strict=True))
    return with_new_record(repo, proposal, DECISION, options.title, fields)


def _options_considered(typed: list[str]) -> str:
    choices = [choice for choice in dict.fromkeys(typed) if _WORD_CHARACTER.search(choice)]
    if len(choices) < FEWEST_OPTIONS:
        raise CannotCheck(
            "a decision weighs at least three different options", "give --option once for each"
        )
    separator = "; " if any("," in choice for choice in choices) else ", "
    return separator.join(choices)


def _review(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    record = record_named(proposal, DECISION, options.id)
    fields = {"What changed": options.changed, "Verdict": options.verdict, "Action": options.action}
    review = review_of(record, fields, edits.today())
    if proposal.change.config.has_pull_requests:
        proposal = with_follow_up(proposal, record, fields)
    else:
        proposal = proposal.with_files(add_records(proposal.change.before, REVIEW, [review]))
    return proposal.with_subject(f"Review {record.id}").saying(review.id)
