"""The verdict on a range: the writes of every commit, and the faults that are left at its tip."""

from functools import partial

from continuity_hooks.check.range import green_content
from continuity_hooks.check.range.bounds import Range, resolve_range
from continuity_hooks.check.range.claims import past_the_gate
from continuity_hooks.check.range.commit import PastCommit, PastWrites
from continuity_hooks.context.change import anonymous_change
from continuity_hooks.context.claims_branch import open_claims_branch
from continuity_hooks.context.commits import Commits, first_of
from continuity_hooks.context.content import content_digest
from continuity_hooks.context.here import lapses
from continuity_hooks.context.local_session import local_session
from continuity_hooks.context.lost_claims import why_claims_are_missing
from continuity_hooks.core.change import LEAD, Branch, Change, Diff, State, Upstream
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Finding, Skipped, Verdict
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    config_of,
    is_active,
    required_config,
    usable_config,
)
from continuity_hooks.engine.judge import (
    earlier_forms,
    judge_net_change,
    judge_state,
    make_verdict,
    unanswerable,
    unless_mended,
)
from continuity_hooks.git.history import open_history
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.modes import USES_MODES
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot

_NEED_SESSION = ("invalid-transition", "code-outside-implement", "corrupt-session-state")


def starts_of(commits: Commits, range_: Range) -> list[str]:
    """Returns the parents of a range's commits that lie outside the range."""
    parents = {parent for oid in range_.commits for parent in commits.objects.commit(oid).parents}
    return sorted(parents.difference(range_.commits))


def left_at_tip(commits: Commits, range_: Range, config: Config) -> list[Finding]:
    """Returns the faults in the files at a range's tip, and in its change from end to end."""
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
    """Returns a nameless branch with the live claims, for rules that compare two ends."""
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
    """Returns the findings, each new one with the commit that brought it in.

    It follows a fault back along first parents, as the hook of each commit saw it.
    """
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
    """Tells whether a commit is the one that adds the config to a project that had none.

    Faults from before it count as old, even in a push of the whole history.
    """
    before = (commits.tree(range_.base), commits.tree(parent))
    if any(tree.is_file(CONFIG_PATH) for tree in before):
        return False
    return commits.tree(commit).is_file(CONFIG_PATH)


def judge_range(
    repo: Repository,
    text: str,
    branch: str | None,
    imposed: Config | None = None,
    target: str = "",
    into: str = "",
) -> Verdict:
    """Judges the writes of every commit in BASE..TIP, and the faults left at its tip.

    `imposed` takes the place of the base's config, and of any other from before the range.
    """
    history = open_history(repo)
    range_ = resolve_range(repo, history, text, branch, imposed)._replace(target=target, into=into)
    where = f" in {range_.tip[:10]}"
    tip_config = required_config(repo.tree(range_.tip), where, "commit a correction")
    policy = imposed or usable_config(repo.tree(range_.base))
    config = policy or tip_config or DEFAULT_CONFIG
    commits = Commits(repo, config.layout, history)

    writes = _RangeWrites(commits, range_, policy)
    if imposed:
        writes.vetted &= {imposed}
    findings = []
    for oid in range_.commits:
        findings += writes.judge(commits.objects.commit(oid))

    left = left_at_tip(commits, range_, config)
    if left and tip_config and tip_config != config and tip_config in writes.vetted:
        left = _in_both(left, left_at_tip(commits, range_, tip_config))
    if _requires_green(config, tip_config) and not _has_red_commit(findings):
        left += green_content.unproven_tip(commits, range_, config)
    skipped = [*writes.skipped, *_beyond_a_range(repo, range_, tip_config or config)]
    verdict = make_verdict([*findings, *left], skipped, config, str(range_))
    if config is DEFAULT_CONFIG and not verdict.findings and not _has_project(commits, range_):
        from continuity_hooks.check.absent_project import why_nothing_was_checked

        verdict = verdict._replace(unchecked=why_nothing_was_checked(repo, range_.tip))
    return verdict._replace(span=(range_.base, range_.tip))


def _has_project(commits: Commits, range_: Range) -> bool:
    return any(is_active(commits.project(end)) for end in (range_.tip, range_.base))


def _requires_green(config: Config, tip_config: Config | None) -> bool:
    return config.require_green or (tip_config is not None and tip_config.require_green)


def _has_red_commit(findings: list[Finding]) -> bool:
    return any(finding.rule == green_content.RULE and finding.is_error for finding in findings)


class _RangeWrites:
    """A judge of a range's commits in turn, which tracks the config that each is judged by."""

    def __init__(self, commits: Commits, range_: Range, policy: Config | None) -> None:
        self._commits = commits
        self._range = range_
        self._policy = policy
        self._past = PastWrites(commits, range_)
        self._is_adoption = self._has_config(range_.tip) and not self._has_config(range_.base)
        # Configs that a hook may rightly have gone by: from before the range, or a lead's in it.
        self.vetted = {usable_config(commits.tree(oid)) for oid in starts_of(commits, range_)}
        self.skipped: list[Skipped] = []

    def judge(self, commit: Commit) -> list[Finding]:
        diff = self._past.diff_of(commit)
        if diff is None:
            return []
        parent = first_of(commit.parents)
        tree = self._commits.tree(commit.oid)
        diff = diff._replace(trail=partial(self._commits.trail, parent, tree, self._range.tip))
        own_config = usable_config(tree)
        hooks_config = usable_config(self._commits.tree(parent))
        policy = self._policy or hooks_config
        config = policy or own_config or DEFAULT_CONFIG
        is_green = self._is_green(commit) if config.require_green else None
        past = PastCommit(commit, diff, config, bool(policy), is_green)
        change, findings = self._past.judge(past)
        if hooks_config and hooks_config != config and hooks_config in self.vetted:
            change, still = self._past.judge(past._replace(config=hooks_config, has_policy=True))
            findings = _in_both(findings, still)
        if not any(finding.path == CONFIG_PATH and finding.is_error for finding in findings):
            self._accept(own_config, change, hooks_config)
        if self._is_before_adoption(commit):
            findings = [finding.as_warning() for finding in findings]  # No hook was there yet.
        findings = unless_mended(findings, change, self._commits.project(self._range.tip))
        self.skipped += unanswerable(change)
        return [finding._replace(commit=commit.oid) for finding in findings]

    def _accept(self, config: Config | None, change: Change, hooks_config: Config | None) -> None:
        is_by_lead = CONFIG_PATH in change.paths and change.actor.role == LEAD
        if self._policy is None or (is_by_lead and hooks_config in self.vetted):
            self.vetted.add(config)
        self._policy = self._policy or config

    def _is_before_adoption(self, commit: Commit) -> bool:
        if not self._is_adoption or self._has_config(commit.oid):
            return False
        return not self._has_config(first_of(commit.parents))

    def _has_config(self, commit: str | None) -> bool:
        return self._commits.tree(commit).is_file(CONFIG_PATH)

    def _is_green(self, commit: Commit) -> bool | None:
        tree = self._commits.tree(commit.oid)
        front = self._commits.project(commit.oid).load(load_snapshot)
        digest = content_digest(tree, config_of(tree), self._commits.repo.algorithm)
        if front.text("state_content") != digest:
            return None  # Its stamp is an earlier commit's.
        return baseline_of(front).is_a_pass_of(digest)


def _beyond_a_range(repo: Repository, range_: Range, config: Config) -> list[Skipped]:
    if not range_.commits:
        return []
    skipped = []
    if not range_.is_on_integration:
        skipped += lapses(repo, range_.integration_branch)
    if config.has_pull_requests:
        skipped += _lost_claims(repo, range_, config)
    if config[USES_MODES] or local_session(repo, config.layout):
        reason = "a commit does not record the mode it was made in"
        skipped += [Skipped(rule, reason) for rule in _NEED_SESSION]
    return skipped


def _lost_claims(repo: Repository, range_: Range, config: Config) -> list[Skipped]:
    branch = open_claims_branch(Commits(repo, config.layout), range_.integration_branch)
    sign = "" if branch.tip else why_claims_are_missing(branch, range_.tip)
    return [Skipped("claims", f"{sign}; it was deleted, or not fetched")] if sign else []


def _in_both(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    """Returns the findings that hold under two policies, each at the milder of its levels."""
    by_identity = {finding.identity: finding for finding in others}
    kept = []
    for finding in findings:
        if other := by_identity.get(finding.identity):
            kept.append(finding if other.is_error else finding.as_warning())
    return kept
