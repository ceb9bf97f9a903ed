"""Judges a range: the writes of every commit, and the drift that is left at its tip."""

from functools import partial

from continuity_hooks.base.wording import git_on_path
from continuity_hooks.changes.commits import Commits
from continuity_hooks.changes.content import content_digest
from continuity_hooks.changes.local_session import local_session
from continuity_hooks.changes.policy import required_config, usable_config
from continuity_hooks.changes.staged import missing_integration_branch
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import (
    ERROR,
    LEAD,
    WARNING,
    Change,
    Finding,
    Skipped,
    State,
    Upstream,
    Verdict,
)
from continuity_hooks.engine.judge import (
    judge_net_change,
    judge_state,
    make_verdict,
    unanswerable,
    unless_mended,
)
from continuity_hooks.git.history import open_history
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.origins import find_origins
from continuity_hooks.judging.past_writes import PastWrites
from continuity_hooks.judging.ranges import Range, resolve_range
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot

_NEED_SESSION = ("invalid-transition", "code-outside-implement", "corrupt-session-state")


def judge_range(
    repo: Repository, text: str, branch: str | None, policy: Config | None = None
) -> Verdict:
    """`policy` takes the place of the base's config, and of any other from before the range."""
    history = open_history(repo)
    range_ = resolve_range(repo, history, text, branch, policy)
    tip_config = required_config(
        repo.tree(range_.tip), f" in {range_.tip[:10]}", "commit a correction"
    )
    is_imposed, policy = policy is not None, policy or usable_config(repo.tree(range_.base))
    config = policy or tip_config or Config()
    judge = _RangeJudge(Commits(repo, config.layout, history), range_, policy, tip_config)
    if is_imposed:
        judge.vetted &= {policy}
    findings = [
        finding
        for oid in range_.commits
        for finding in judge.writes_of(judge.commits.objects.commit(oid))
    ]
    left = judge.left_at_tip(config)
    if left and tip_config and tip_config != config and tip_config in judge.vetted:
        left = _in_both(left, judge.left_at_tip(tip_config))
    if range_.commits and not range_.is_on_integration and not range_.integration:
        judge.skipped.append(missing_integration_branch(range_.integration_branch))
    if range_.commits and ((tip_config or config).uses_modes or local_session(repo, config.layout)):
        judge.skipped += (
            Skipped(rule, "a commit does not record the mode it was made in")
            for rule in _NEED_SESSION
        )
    return make_verdict([*findings, *left], judge.skipped, config, str(range_))._replace(
        span=(range_.base, range_.tip)
    )


class _RangeJudge:
    def __init__(
        self, commits: Commits, range_: Range, policy: Config | None, tip_config: Config | None
    ) -> None:
        self.commits, self._range, self._policy = commits, range_, policy
        self._is_adoption = tip_config is not None and not commits.tree(range_.base).is_file(
            CONFIG_PATH
        )
        self._origins, self._writes = find_origins(commits, range_), PastWrites(commits, range_)
        self._inside = set(range_.commits)
        self._starts = sorted(
            {p for oid in self._inside for p in commits.objects.commit(oid).parents} - self._inside
        )
        # Configs that a hook may rightly have gone by: from before the range, or brought by a lead within it.
        self.vetted = {usable_config(commits.tree(start)) for start in self._starts}
        self.skipped: list[Skipped] = []

    def writes_of(self, commit: Commit) -> list[Finding]:
        commits, origin = self.commits, self._origins[commit.oid]
        tree, parent_tree = commits.tree(commit.oid), commits.tree(next(iter(commit.parents), None))
        own_config, hooks_config = usable_config(tree), usable_config(parent_tree)
        config = self._policy or hooks_config or own_config or Config()
        change = commits.change(commit.parents, tree, commits.project(commit.oid), config)
        if change is None:
            return []
        change = change._replace(
            integration_branch=self._range.integration_branch,
            undo=partial(undo_in_history, commit.oid),
            green=_stamp_is_green(commits, commit, own_config or Config())
            if config.require_green
            else None,
        )
        judged, found = self._writes.judge(
            commit, change, origin, bool(self._policy or hooks_config)
        )
        if hooks_config and hooks_config != config and hooks_config in self.vetted:
            judged, still = self._writes.judge(
                commit, change._replace(config=hooks_config), origin, True
            )
            found = _in_both(found, still)
        if not any(finding.path == CONFIG_PATH and finding.severity == ERROR for finding in found):
            is_by_lead = (
                CONFIG_PATH in change.paths
                and judged.actor.role == LEAD
                and hooks_config in self.vetted
            )
            if is_by_lead or self._policy is None:
                self.vetted.add(own_config)
            self._policy = self._policy or own_config
        if (
            self._is_adoption
            and not tree.is_file(CONFIG_PATH)
            and not parent_tree.is_file(CONFIG_PATH)
        ):
            found = [
                finding._replace(severity=WARNING) for finding in found
            ]  # No hook was there to stop it.
        found = unless_mended(found, judged, commits.project(self._range.tip))
        self.skipped += unanswerable(judged)
        return [finding._replace(commit=commit.oid) for finding in found]

    def left_at_tip(self, config: Config) -> list[Finding]:
        if not self._inside:
            return []
        commits, upstream = self.commits, None
        if self._range.integration:
            ref, integration = self._range.integration
            fork = commits.history.merge_base(integration, self._range.tip)
            upstream = Upstream(ref, commits.project(integration), commits.project(fork))

        changed = tuple(commits.tree(self._range.base).differences(commits.tree(self._range.tip)))

        def state(commit: str | None) -> State:
            return State(
                commits.project(commit),
                config,
                self._range.integration_branch,
                upstream,
                changed=changed,
            )

        tip, starts = (
            state(self._range.tip),
            [state(start) for start in self._starts] or [state(None)],
        )
        nets = [
            judge_net_change(
                Change(start.project, tip.project, changed, config, "", "", lambda _: "restore it")
            )
            for start in starts
        ]
        findings = judge_state(tip, starts) + [f for f in nets[0] if all(f in net for net in nets)]
        # Each new fault is put down to the commit from which it has been there without a break.
        blamed = {
            finding.identity: self._range.tip for finding in findings if not finding.inherited
        }
        lasting, step = set(blamed), self._range.tip
        while (
            lasting
            and (step := next(iter(commits.objects.commit(step).parents), "")) in self._inside
        ):
            lasting &= {finding.identity for finding in judge_state(state(step))}
            blamed.update(dict.fromkeys(lasting, step))
        return [finding._replace(commit=blamed.get(finding.identity)) for finding in findings]


def _in_both(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    """The findings that hold under two policies, each at the milder of its levels."""
    severities = {finding.identity: finding.severity for finding in others}
    kept = (finding for finding in findings if finding.identity in severities)
    return [f._replace(severity=WARNING) if severities[f.identity] == WARNING else f for f in kept]


def undo_in_history(commit: str, path: str) -> str:
    return f"take it out of the commit ({git_on_path(f'show {commit[:10]}', path)})"


def _stamp_is_green(commits: Commits, commit: Commit, config: Config) -> bool | None:
    front = commits.project(commit.oid).load(load_snapshot)
    digest = content_digest(commits.tree(commit.oid), config, commits.repo.algorithm)
    if front.text("state_content") != digest:
        return None  # Its stamp is an earlier commit's.
    baseline = baseline_of(front)
    return baseline.content == digest and baseline.exit_status == 0
