"""`require_green` for a range: the content that it leaves on the integration branch has passed.

Git runs no hook for a fast-forward, a cherry-pick or a rebase, so they are first seen here.
"""

from continuity_hooks.adapters.forges import is_made_by_a_forge
from continuity_hooks.check.range.bounds import Range
from continuity_hooks.check.range.claims import RangeClaims
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.trailers import verified_in_trailers
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import INBOX, RESULT, Entry, is_tick, readable_entries
from continuity_hooks.core.model import Finding
from continuity_hooks.engine.config import config_of
from continuity_hooks.engine.judge import at_level_of
from continuity_hooks.git import refs
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.protocols.snapshot.rules import needs_no_run
from continuity_hooks.protocols.snapshot.tick_rules import is_planned_to_fail
from continuity_hooks.protocols.task_lists.ticks import ticks_in_lists
from continuity_hooks.tasks.outline import Outline

RULE = "baseline-not-green"


def unproven_tip(commits: Commits, range_: Range, config: Config) -> list[Finding]:
    """Returns a finding if the range's content needs a passing run and no commit records one."""
    if not _must_pass(commits, range_, config) or _has_passed(commits, range_):
        return []
    message = (
        "require_green is set, and no commit records a passing run "
        f"for the content that this brings to {range_.integration_branch or 'its branch'}"
    )
    advice = "on that branch: continuity verify && git commit --allow-empty -m 'Record a pass'"
    finding = Finding(config.layout[STATE_FILE], None, message, advice, commit=range_.tip)
    job = "or let the job run the tests: add --verify to its `continuity check`"
    return at_level_of(RULE, [finding._replace(more_help=(job,))], config)


def failing_tip(commits: Commits, range_: Range, config: Config, result: str) -> list[Finding]:
    """Returns a finding if the range's content needs a pass, and a job's run gave `result`."""
    changed = commits.tree(range_.base).differences(commits.tree(range_.tip))
    if all(needs_no_run(path, config.layout) for path in changed):
        return []
    if not _must_pass(commits, range_, config):
        return []
    message = f"require_green is set, and this run gives `{result}`"
    advice = "mend the code or the tests, then: continuity verify"
    finding = Finding(config.layout[STATE_FILE], None, message, advice, commit=range_.tip)
    return at_level_of(RULE, [finding], config)


def _must_pass(commits: Commits, range_: Range, config: Config) -> bool:
    if not range_.commits or not commits.project(range_.tip).load(load_snapshot).end:
        return False
    ticks = _ticks_of(commits, range_)
    is_at_the_gate = _is_at_the_gate(commits, range_, config, ticks)
    return is_at_the_gate and not _finishes_a_red_task(commits, range_, config, ticks)


def _is_at_the_gate(commits: Commits, range_: Range, config: Config, ticks: list[Entry]) -> bool:
    """Tells whether the range is about to land on the integration branch, and so must pass.

    Work in progress may be red, and what a forge has merged was judged as a request.
    """
    if not range_.is_on_integration:
        if range_.target:
            return range_.target == range_.integration_branch
        return any(tick.claim for tick in ticks) or bool(RangeClaims(commits, range_).finished_here)
    if not config_of(commits.tree(range_.tip)).require_green:
        return False  # The range turns it off.
    return not (config.has_pull_requests and _is_on_the_forge(commits, range_))


def _is_on_the_forge(commits: Commits, range_: Range) -> bool:
    repo = commits.repo
    if repo.is_bare:
        return True
    _remote, _branch, tracking_ref = refs.remote_of(repo, range_.integration_branch)
    fetched = repo.resolve(tracking_ref)
    return fetched is not None and repo.merge_base(fetched, range_.tip) == range_.tip


def _ticks_of(commits: Commits, range_: Range) -> list[Entry]:
    """Returns the `done` entries that a request brings, including those of earlier pushes."""
    if range_.integration is None:
        return []
    fork = commits.history.merge_base(range_.integration.commit, range_.tip)
    changed = commits.tree(fork).differences(commits.tree(range_.tip), INBOX)
    return readable_entries(commits.project(range_.tip), list(filter(is_tick, changed)))


def _finishes_a_red_task(
    commits: Commits, range_: Range, config: Config, ticks: list[Entry]
) -> bool:
    """Tells whether a tick finishes a task whose tests are meant to fail.

    It goes by the integration branch's plan, so that a request cannot label its own task.
    """
    if range_.integration is None:
        return False
    plan = commits.project(range_.integration.commit)
    tip = commits.project(range_.tip)
    fork = commits.project(commits.history.merge_base(range_.integration.commit, range_.tip))
    anchors = [tick.task for tick in ticks if tick.task]
    if config.has_pull_requests:
        anchors += map(tip.load(Outline).anchor_of, ticks_in_lists(fork, tip))
    for anchor in anchors:
        item = plan.load(Outline).follow(anchor)
        if item and is_planned_to_fail(item, plan, config):
            return True
    return False


def _has_passed(commits: Commits, range_: Range) -> bool:
    """Tells whether the tip's code has a recorded pass, or needs none.

    It looks back from the tip, through the commits that need no run of their own.
    """
    inside = set(range_.commits)
    ticks = _ticks_of(commits, range_)
    passed = {tick.fields.get("content") for tick in ticks if _is_a_pass(tick)}
    pending = [range_.tip]
    seen = set()
    while pending:
        oid = pending.pop()
        if oid not in inside:
            return True
        if oid in seen:
            continue
        seen.add(oid)
        if range_.is_on_integration and _was_not_bound(commits, oid):
            return True
        if _records_a_pass(commits, oid, passed):
            return True
        pending += _parents_with_the_same_code(commits, oid)
    return False


def _is_a_pass(tick: Entry) -> bool:
    return tick.fields.get(RESULT, "").startswith("exit 0:")


def _was_not_bound(commits: Commits, oid: str) -> bool:
    """Tells whether `require_green` did not apply when a commit was made.

    A hook goes by the parent's config, and a forge runs no hook.
    """
    if is_made_by_a_forge(commits.objects.commit(oid)):
        return True
    return not config_of(commits.tree(commits.parent(oid))).require_green


def _records_a_pass(commits: Commits, oid: str, passed: set[str | None]) -> bool:
    tree = commits.tree(oid)
    digest = content_digest(tree, config_of(tree), commits.repo.algorithm)
    if digest in passed or digest in verified_in_trailers(commits.objects.commit(oid).message):
        return True
    return baseline_of(commits.project(oid).load(load_snapshot)).is_a_pass_of(digest)


def _parents_with_the_same_code(commits: Commits, oid: str) -> list[str]:
    layout = commits.project(oid).layout
    parents = []
    for parent in commits.objects.commit(oid).parents:
        changed = commits.tree(parent).differences(commits.tree(oid))
        if all(needs_no_run(path, layout) for path in changed):
            parents.append(parent)
    return parents
