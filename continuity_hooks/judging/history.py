"""Judges a range: the writes of every commit, and the drift that is left at its tip."""

from functools import partial

from continuity_hooks import engine
from continuity_hooks.config import CONFIG_PATH, Config
from continuity_hooks.git.history import open_history
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.judging.commits import Commits
from continuity_hooks.judging.origins import find_origins
from continuity_hooks.judging.past_writes import PastWrites
from continuity_hooks.judging.policy import required_config, usable_config
from continuity_hooks.judging.ranges import Range, resolve_range
from continuity_hooks.judging.staged import missing_integration_branch
from continuity_hooks.model import ERROR, LEAD, Change, Finding, Skipped, State, Verdict
from continuity_hooks.protocols.snapshot.model import baseline_of, load_snapshot
from continuity_hooks.stamping.content import content_digest
from continuity_hooks.wording import git_on_path


def judge_range(repo: Repository, text: str, branch: str | None) -> Verdict:
    history = open_history(repo)
    range_ = resolve_range(repo, history, text, branch)
    tip_config = required_config(repo.tree(range_.tip), f" in {range_.tip[:10]}", "commit a correction")
    base_config = usable_config(repo.tree(range_.base))
    config = base_config or tip_config or Config()
    commits = Commits(repo, config.layout, history)
    findings, skipped = _judge_writes(commits, range_, base_config)
    if range_.commits and not range_.is_on_integration and not range_.integration:
        skipped.append(missing_integration_branch(range_.integration_branch))
    return engine.verdict([*findings, *_judge_tip(commits, range_, config)], skipped, config, str(range_))


def _judge_writes(commits: Commits, range_: Range, policy: Config | None) -> tuple[list[Finding], list[Skipped]]:
    findings: list[Finding] = []
    skipped: list[Skipped] = []
    origins, writes = find_origins(commits, range_), PastWrites(commits, range_)
    leads_policies = set()
    for commit in map(commits.objects.commit, range_.commits):
        tree, parent = commits.tree(commit.oid), next(iter(commit.parents), None)
        own_config, parents_config = usable_config(tree), usable_config(commits.tree(parent))
        config = policy or parents_config or own_config or Config()
        change = commits.change(commit.parents, tree, commits.project(commit.oid), config)
        if change is None:
            continue
        change = change._replace(
            integration_branch=range_.integration_branch,
            undo=partial(_undo, commit.oid),
            green=_stamp_is_green(commits, commit, own_config or Config()) if config.require_green else None,
        )
        has_policy = bool(policy or parents_config)
        judged, found = writes.judge(commit, change, origins[commit.oid], has_policy)
        if found and parents_config in leads_policies and parents_config and parents_config != config:
            # A lead changed the policy earlier in the range, and this commit's hook went by the new one.
            _, still = writes.judge(commit, change._replace(config=parents_config), origins[commit.oid], True)
            found = [f for f in found if (f.identity, f.severity) in {(s.identity, s.severity) for s in still}]
        if CONFIG_PATH in change.paths and judged.actor.role == LEAD:
            leads_policies.add(own_config)
        if policy is None and not any(f.path == CONFIG_PATH and f.severity == ERROR for f in found):
            policy = own_config
        findings += [finding._replace(commit=commit.oid) for finding in found]
        skipped += engine.unanswerable(judged)
    return findings, skipped


def _undo(commit: str, path: str) -> str:
    return f"take it out of the commit ({git_on_path(f'show {commit[:10]}', path)})"


def _stamp_is_green(commits: Commits, commit: Commit, config: Config) -> bool | None:
    front = commits.project(commit.oid).load(load_snapshot)
    digest = content_digest(commits.tree(commit.oid), config, commits.repo.algorithm)
    if front.text("state_content") != digest:
        return None  # Its stamp is an earlier commit's.
    baseline = baseline_of(front)
    return baseline.content == digest and baseline.exit_status == 0


def _judge_tip(commits: Commits, range_: Range, config: Config) -> list[Finding]:
    def state(commit: str | None) -> State:
        return State(commits.project(commit), config, range_.integration_branch)

    if not range_.commits:
        return []
    inside = set(range_.commits)
    outside = {parent for oid in inside for parent in commits.objects.commit(oid).parents} - inside
    tip, starts = state(range_.tip), [state(parent) for parent in sorted(outside)] or [state(None)]
    nets = [
        engine.judge_net_change(Change(start.project, tip.project, (), config, "", "", lambda _: "restore it"))
        for start in starts
    ]
    findings = engine.judge_state(tip, starts) + [f for f in nets[0] if all(f in net for net in nets)]
    # Each new fault is put down to the commit from which it has been there without a break.
    blamed = {finding.identity: range_.tip for finding in findings if not finding.inherited}
    lasting, step = set(blamed), range_.tip
    while lasting and (step := next(iter(commits.objects.commit(step).parents), "")) in inside:
        lasting &= {finding.identity for finding in engine.judge_state(state(step))}
        blamed.update(dict.fromkeys(lasting, step))
    return [finding._replace(commit=blamed.get(finding.identity)) for finding in findings]
