"""`continuity review`"""

import time
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck, describe
from continuity_hooks.base.storage import NOTICEABLE_SECONDS
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.review import as_markdown, show_fact, show_review, show_review_as_json
from continuity_hooks.reports.review_facts import rewritten_facts
from continuity_hooks.reports.terminal import note, show
from continuity_hooks.review.evidence import Answer
from continuity_hooks.review.scope import scope_named
from continuity_hooks.review.summary import review_scope
from continuity_hooks.review.tests import rewritten_here
from continuity_hooks.stamp.scratch_runs import Allowance


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "work",
        metavar="BRANCH|BASE..TIP",
        nargs="?",
        help="default: this branch since its fork, or all since the last commit by a person",
    )
    parser.add_argument(
        "--verify", action="store_true", help="make the missing test runs, in a scratch copy"
    )
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")


def show_rewritten(repo: Repository) -> None:
    """Tells an agent that has finished a task which existing tests its work has rewritten."""
    noticed = time.monotonic() + NOTICEABLE_SECONDS

    def say_if_slow(line: str) -> None:
        if time.monotonic() > noticed:
            note(f"replaying the old tests; {line.strip()}")

    try:
        answer = rewritten_here(repo, say_if_slow)
    except (CannotCheck, OSError) as error:  # The task is done whatever this finds.
        answer = Answer(None, describe(error))
    if answer is None:
        return
    for fact in rewritten_facts(answer.tests or ()):
        show_fact(fact)
    if answer.tests:
        show("tell the person why those tests had to change; if they did not, put them back")
    elif answer.tests is None:
        reason = "they do not fit in commit_seconds" if answer.needs_a_run else answer.note
        show(f"the old tests were not replayed: {reason}; run: continuity review --verify")
    else:
        show("no old test was rewritten to pass")


def run(options: Namespace) -> int:
    allowance = Allowance(note) if options.verify else None
    with open_repository() as repo:
        review, verdict = review_scope(repo, scope_named(repo, options.work), allowance)
        repo.cache.save()
    if options.format == "json":
        show_review_as_json(review, verdict)
    elif options.format == "markdown":
        print(as_markdown(review, verdict))
    else:
        show_review(review, verdict)
    return int(verdict.failed)
