"""The faults that a range leaves in the files, each put down to the commit that brought it."""

from continuity_hooks.changes.building import anonymous_change
from continuity_hooks.changes.claims_branch import open_claims_branch
from continuity_hooks.changes.commits import Commits
from continuity_hooks.core.change import Branch, Diff, State, Upstream
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Finding
from continuity_hooks.engine.judge import earlier_forms, judge_net_change, judge_state
from continuity_hooks.judging.ranges import Range
from continuity_hooks.judging.requests import past_the_gate


def starts_of(commits: Commits, range_: Range) -> list[str]:
    """The parents of its commits that lie outside it."""
    parents = {parent for oid in range_.commits for parent in commits.objects.commit(oid).parents}
    return sorted(parents.difference(range_.commits))


def left_at_tip(commits: Commits, range_: Range, config: Config) -> list[Finding]:
    if not range_.commits:
        return []
    tip = State(
        commits.project(range_.tip),
        config,
        range_.integration_branch,
        _upstream(commits, range_),
        changed=_changed(commits, range_.base, range_.tip),
    )
    starts = [commits.project(oid) for oid in starts_of(commits, range_)]
    starts = starts or [commits.project(None)]
    findings = judge_state(tip, [tip._replace(project=start) for start in starts])
    findings = _traced(findings, commits, range_, tip)

    branch = with_live_claims(commits, config, range_.integration_branch)
    if config.has_pull_requests:
        branch = branch._replace(upstream=tip.upstream)  # Entries may wait there.
    diffs = [Diff(start, tip.project, tip.changed or ()) for start in starts]
    first, *others = [judge_net_change(anonymous_change(diff, config, branch)) for diff in diffs]
    from_every_start = [finding for finding in first if all(finding in net for net in others)]
    findings += [finding._replace(commit=range_.tip) for finding in from_every_start]
    if config.has_pull_requests and range_.is_on_integration:
        return list(map(past_the_gate, findings))
    return findings


def with_live_claims(commits: Commits, config: Config, integration: str) -> Branch:
    """No branch in particular, for the rules that compare a range's two ends."""
    if not config.uses_claims_branch:
        return Branch(integration=integration)
    claims = open_claims_branch(commits, integration).as_seen_from("", None)
    return Branch(integration=integration, claims=claims)


def _upstream(commits: Commits, range_: Range) -> Upstream | None:
    if range_.integration is None:
        return None
    ref, tip = range_.integration
    fork = commits.history.merge_base(tip, range_.tip)
    return Upstream(ref, commits.project(tip), commits.project(fork))


def _changed(commits: Commits, old: str | None, new: str) -> tuple[str, ...]:
    return tuple(commits.tree(old).differences(commits.tree(new)))


def _traced(findings: list[Finding], commits: Commits, range_: Range, tip: State) -> list[Finding]:
    """Follows each new fault back along first parents, as the hook of each commit saw it."""
    traced = list(findings)
    trail = {at: finding for at, finding in enumerate(findings) if not finding.inherited}
    inside = set(range_.commits)
    step = range_.tip
    while trail:
        for at in trail:
            traced[at] = findings[at]._replace(commit=step)
        parent = commits.parent(step)
        older = judge_state(tip._replace(project=commits.project(parent)))
        forms = earlier_forms(list(trail.values()), older, _changed(commits, parent, step))
        trail = {at: form for at, form in zip(trail, forms, strict=True) if form}
        if parent is None or parent not in inside or _adopts(commits, range_, parent, step):
            break
        step = parent
    for at in trail:
        traced[at] = findings[at].as_inherited()
    return traced


def _adopts(commits: Commits, range_: Range, parent: str, commit: str) -> bool:
    """What was there before the hooks were is old, even in a push of the whole history."""
    before = (commits.tree(range_.base), commits.tree(parent))
    if any(tree.is_file(CONFIG_PATH) for tree in before):
        return False
    return commits.tree(commit).is_file(CONFIG_PATH)
