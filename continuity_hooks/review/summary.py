"""Gathers a whole review: the tasks, the tests, the claims, the waivers and the findings."""

from collections.abc import Iterable, Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.check.range.bounds import NO_BASE, Range, resolve_span
from continuity_hooks.check.range.verdict import judge_range
from continuity_hooks.claims.waivers import recorded
from continuity_hooks.context import commit_waivers, trailers
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.here import change_on_head
from continuity_hooks.core.applied_entries import with_ticks
from continuity_hooks.core.change import PROOF_RULE, Diff
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import is_entry
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Verdict
from continuity_hooks.core.waivers import Waiver
from continuity_hooks.engine.config import config_of, is_guarded, open_project
from continuity_hooks.engine.judge import judge_change, judge_files_of, make_verdict
from continuity_hooks.git.history import open_history
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree
from continuity_hooks.review.claims import RequestClaims, claims_of_request
from continuity_hooks.review.scope import Scope, Work, base_of, committed_work
from continuity_hooks.review.sides import Sides
from continuity_hooks.review.stubs import Stub, new_stubs
from continuity_hooks.review.tests import SuiteReview, review_tests
from continuity_hooks.stamp.scratch_runs import Allowance
from continuity_hooks.tasks.changes import ARCHIVED, DROPPED, TICKED, task_changes
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import missing_files, untouched_files

_KINDS = {ARCHIVED: DROPPED}  # An open task that is archived will not be done.


class TaskReview(NamedTuple):
    item: Item
    change: str  # Ticked, dropped or reopened.
    missing_files: Sequence[str]
    untouched_files: Sequence[str]  # All that a ticked task names, if this work changed none.


class GivenWaiver(NamedTuple):
    rule: str
    path: str
    reason: str
    by: str


class Review(NamedTuple):
    """What some work did. The findings on it are in its `Verdict`."""

    argument: str  # It makes `continuity review` cover the same work.
    tasks: Sequence[TaskReview]
    tests: SuiteReview
    claims: RequestClaims | None  # Given for a branch in the pull-request flow.
    waivers: Sequence[GivenWaiver]
    stubs: Sequence[Stub]  # Looked for only if a task is ticked.


def review_scope(
    repo: Repository, scope: Scope, allowance: Allowance | None = None
) -> tuple[Review, Verdict]:
    """Judges and reviews a scope. With an allowance, it makes the runs that are missing."""
    verdict = judge_range(repo, *scope.span)
    if scope.work and scope.work.uncommitted:
        verdict = _with_uncommitted(repo, verdict, scope.work)
    # The review's own line on the tests says whether there is a run.
    skipped = tuple(entry for entry in verdict.skipped if entry.rule != PROOF_RULE)
    return review_of(repo, scope, allowance), verdict._replace(skipped=skipped)


def review_of(
    repo: Repository,
    scope: Scope,
    allowance: Allowance | None = None,
    tests: SuiteReview | None = None,
) -> Review:
    """Reviews a scope. `tests` is that part of the review, if the caller has it."""
    history = open_history(repo)
    range_ = resolve_span(repo, history, scope.span)
    base = base_of(repo, range_)
    work = scope.work or committed_work(repo, range_.tip)
    config = scope.span.imposed or config_of(repo.tree(base), work.files)
    commits = Commits(repo, config.layout, history)
    claims = None
    if config.uses_claims_branch:
        claims = claims_of_request(commits, range_, config, work.uncommitted)
    tasks = _tasks(commits, base, range_.tip, work)
    has_ticks = any(task.change == TICKED for task in tasks)
    waivers = [*_waivers(commits, range_, work), *_given(claims.waivers if claims else ())]
    is_a_request = config.has_pull_requests and not range_.is_on_integration
    return Review(
        argument=scope.argument if scope.argument is not None else _argument_for(range_),
        tasks=tasks,
        tests=tests or review_tests(repo, base, work, allowance, range_.commits),
        claims=claims if is_a_request else None,
        waivers=list(dict.fromkeys(waivers)),
        stubs=_stubs(repo.tree(base), work, config) if has_ticks else [],
    )


def _stubs(base: GitTree, work: Work, config: Config) -> list[Stub]:
    return list(new_stubs(base, work.files, Sides(base, work, config).sources))


def _argument_for(range_: Range) -> str:
    return f"{(range_.base or NO_BASE)[:10]}..{range_.tip[:10]}"


def _tasks(commits: Commits, base: str | None, tip: str, work: Work) -> list[TaskReview]:
    before, after = commits.project(base), open_project(work.files, commits.layout)
    paths = list(commits.tree(base).differences(work.tree))
    is_in_the_inbox = any(map(is_entry, paths))  # Then any file may have a tick.
    known = None if is_in_the_inbox else [p for p in paths if p in after.layout.bookkeeping]
    changes = task_changes(with_ticks(before), with_ticks(after), known)
    ticked = [found.item for found in changes if found.kind == TICKED]
    missing = missing_files(ticked, work.files, commits.trail(tip, work.tree)) if ticked else {}
    outline = with_ticks(after).load(Outline)
    untouched = {item: untouched_files(item, outline, work.files, paths) for item in ticked}
    return [
        TaskReview(
            found.item,
            _KINDS.get(found.kind, found.kind),
            missing.get(found.item, ()),
            untouched.get(found.item, ()),
        )
        for found in changes
    ]


def _waivers(commits: Commits, range_: Range, work: Work) -> Iterator[GivenWaiver]:
    messages = [commits.objects.commit(oid).message for oid in range_.commits]
    singles = [waiver for message in messages for waiver in trailers.waivers_in(message)]
    singles += commit_waivers.waiting(commits.repo) if work.is_on_disk else ()
    for single in singles:
        yield GivenWaiver(single.rule, single.path, single.reason, single.giver)

    # Those in the files end with their claim, so every state is read.
    signers = {trailers.name_in_trailer(message).casefold() for message in messages}
    upstream = range_.integration.commit if range_.integration else None
    earlier = {*recorded(commits.project(range_.base)), *recorded(commits.project(upstream))}
    states = (range_.base, upstream, *range_.commits)
    waivers = (waiver for oid in states for waiver in recorded(commits.project(oid)))
    yield from _given(w for w in waivers if w.agent.casefold() in signers or w not in earlier)


def _given(waivers: Iterable[Waiver | WaiverFile]) -> list[GivenWaiver]:
    return [GivenWaiver(one.rule, one.path, one.reason, one.by) for one in waivers]


def _with_uncommitted(repo: Repository, verdict: Verdict, work: Work) -> Verdict:
    """Adds what a commit of the uncommitted work would be told, if it were made here and now."""
    config = config_of(repo.tree(repo.head), work.files)
    head = open_project(repo.tree(repo.head), config.layout)
    disk = open_project(work.files, config.layout)
    diff = Diff(head, disk, work.uncommitted, is_guarded=is_guarded(head) or is_guarded(disk))
    change = change_on_head(repo, diff, config)
    findings = make_verdict([*judge_change(change), *judge_files_of(change)], (), config).findings
    known = {finding.identity for finding in verdict.findings}
    new = [finding for finding in findings if finding.identity not in known]
    has_commits = verdict.span != (repo.head, repo.head)
    scope = f"{verdict.scope}, and the uncommitted work" if has_commits else "the uncommitted work"
    return verdict._replace(findings=(*verdict.findings, *new), scope=scope)
