"""`continuity check`"""

import sys

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.light_typing import TYPE_CHECKING, TextIO
from continuity_hooks.core.model import Verdict
from continuity_hooks.git import index
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports import verdict as report

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from continuity_hooks.check.range.bounds import Span
    from continuity_hooks.review.summary import Review


def configure(parser: "ArgumentParser") -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--all", action="store_true", help="judge the files on disk, old faults included"
    )
    scope.add_argument("--range", metavar="BASE..TIP", help="judge these commits one by one")
    scope.add_argument(
        "--ci", action="store_true", help="judge the range of this GitHub, GitLab or Gitea job"
    )
    parser.add_argument("--branch", metavar="NAME", help="the branch that the range was made on")
    parser.add_argument(
        "--verify", action="store_true", help="run the tests, and judge by that run"
    )
    parser.add_argument(
        "--format", choices=("text", "json", "github", "gitlab", "sarif"), default="text"
    )


def run_without_options() -> int:
    """Runs a plain `continuity check` without argparse, which would be a fifth of its time."""
    with open_repository() as repo:
        index.start_reading(repo)
        from continuity_hooks.commands.scopes import judge

        verdict = judge(repo, all_files=False, range_=None)
        repo.cache.save()
    report.show_text(verdict)
    return int(verdict.failed)


def run(options: "Namespace") -> int:
    if options.branch is not None and options.range is None:
        raise CannotCheck("--branch needs --range")
    needs_no_files = options.range is not None and not options.verify
    with open_repository(allow_bare=needs_no_files) as repo:
        verdict, review = _judge(repo, options)
        repo.cache.save()
    if options.format == "text":
        _show_text(verdict, review, sys.stdout)
    elif options.format == "json":
        report.show_as_json(verdict)
        if options.range or options.ci:
            report.show_scope(verdict)
    else:
        _show_for_ci(verdict, review, options.format)
    return int(verdict.failed)


def _show_for_ci(verdict: Verdict, review: "Review | None", form: str) -> None:
    from continuity_hooks.reports import ci

    if form == "github":
        ci.show_github(verdict, review)
        return
    if form == "gitlab":
        ci.show_gitlab(verdict)
    else:
        ci.show_sarif(verdict)
    # Standard output goes to a file, and the job's log should say why it failed.
    _show_text(verdict, review, sys.stderr)


def _show_text(verdict: Verdict, review: "Review | None", stream: TextIO) -> None:
    if review is None:
        report.show_text(verdict, stream)
        return
    from continuity_hooks.reports.review import show_review

    show_review(review, verdict, stream=stream)


def _judge(repo: Repository, options: "Namespace") -> "tuple[Verdict, Review | None]":
    if options.ci:
        return _judge_job(repo, options)
    from continuity_hooks.commands.scopes import judge

    verdict = judge(repo, options.all, options.range, options.branch)
    if not options.verify:
        return verdict, None
    from continuity_hooks.check.range.bounds import span_by_hand

    span = None if options.range is None else span_by_hand(repo, options.range, options.branch)
    return _with_own_run(repo, verdict, span, is_a_job=False)


def _judge_job(repo: Repository, options: "Namespace") -> "tuple[Verdict, Review | None]":
    from continuity_hooks.adapters.forges.jobs import current_job
    from continuity_hooks.check.ci import judge_job
    from continuity_hooks.review.scope import Scope
    from continuity_hooks.review.summary import review_of

    verdict, span = judge_job(repo, current_job())
    review = None
    if span and options.verify:
        verdict, review = _with_own_run(repo, verdict, span, is_a_job=True)
    if span and not review and options.format != "json":
        review = review_of(repo, Scope(span))
    return verdict, review


def _with_own_run(
    repo: Repository, verdict: Verdict, span: "Span | None", is_a_job: bool
) -> "tuple[Verdict, Review | None]":
    from continuity_hooks.reports.terminal import Echo, note
    from continuity_hooks.review.job_run import judge_by_own_run

    with Echo(sys.stderr) as echo:
        return judge_by_own_run(repo, verdict, span, is_a_job, echo, note)
