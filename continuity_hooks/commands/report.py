"""`continuity report`"""

import os
import time
from argparse import ArgumentParser, Namespace

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.context.idle_claims import age_seconds
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.page import TITLE_END, AgedClaim, Report, render
from continuity_hooks.reports.review_facts import Fact, all_facts
from continuity_hooks.reports.terminal import show
from continuity_hooks.review.scope import scope_named
from continuity_hooks.review.summary import review_scope
from continuity_hooks.status import trends
from continuity_hooks.status.claim_status import standings
from continuity_hooks.status.summary import summarise

MOST_POINTS = 200
MOST_BASELINES = 96


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", required=True, help="the HTML file to write"
    )


def run(options: Namespace) -> int:
    path = os.path.realpath(options.output)
    if options.output == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise CannotCheck(f"{options.output} is not a file")
    _require_replaceable(path, options.output)
    with open_repository() as repo:
        page = render(_gather(repo))
    _require_replaceable(path, options.output)  # A long history gives time to save a file there.
    storage.write_output(path, page.encode(), repo.git_dir)
    show(f"wrote {options.output}")
    return 0


def _require_replaceable(path: str, typed: str) -> None:
    old = storage.read_file(path)
    if old and f"{TITLE_END}</title>".encode() not in old:
        problem = f"{typed} exists and is not a report, so it was not replaced"
        raise Refused(problem, "name another file")


def _gather(repo: Repository) -> Report:
    change = working_change(repo)
    layout = change.before.layout
    claims = []
    for status in standings(repo, change, all_live_claims(repo, change)):
        claims.append(AgedClaim(status, age_seconds(repo, status.claim, change.upstream)))
    return Report(
        title=os.path.basename(repo.root),
        head=repo.head or "",
        time=int(time.time()),
        summary=summarise(repo),
        claims=claims,
        stale_seconds=change.config.stale_seconds,
        slices=trends.slice_trend(repo, layout, MOST_POINTS),
        baselines=trends.baseline_trend(repo, layout, MOST_BASELINES),
        quality=trends.quality_trend(repo, layout, MOST_POINTS, is_mainline=True),
        review=_review_facts(repo),
    )


def _review_facts(repo: Repository) -> list[Fact]:
    """Returns what `continuity review` would say, or why it can say nothing."""
    if repo.head is None:
        return []
    try:
        return all_facts(*review_scope(repo, scope_named(repo, None)))
    except CannotCheck as error:
        return [Fact("Not known", error.message)]
