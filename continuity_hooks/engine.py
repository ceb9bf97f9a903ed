"""Runs the rules, gives their findings a level, and tells new faults from old ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from continuity_hooks.config import Config
from continuity_hooks.model import ERROR, OFF, UNIDENTIFIED, WARNING, Change, Finding, Project, Skipped, State, Verdict
from continuity_hooks.protocols.progress.ledger import held_claims
from continuity_hooks.protocols.progress.rollup import Drift, find_drift
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.progress.waivers import apply_waivers
from continuity_hooks.rules import PACKS, Pack, Rule

Subject = TypeVar("Subject", State, Change)


def judge_state(state: State, parents: Iterable[State] = ()) -> list[Finding]:
    """Faults of the files. One that a parent has too, with the same values, is inherited and only warns."""
    findings = _run(state, lambda rule: rule.of_state)
    old: Counter[object] = Counter()
    for parent in parents if findings else ():
        old |= Counter(finding.identity for finding in _run(parent, lambda rule: rule.of_state))
    for at, finding in enumerate(findings):
        if old[finding.identity]:
            old[finding.identity] -= 1
            findings[at] = finding._replace(severity=WARNING, inherited=True)
    return findings


def judge_files_of(change: Change) -> list[Finding]:
    """The state that a change leaves, against its parents."""
    sides = (change.after, *(change.merge.parents if change.merge else [change.before]))
    state, *parents = (
        State(side, change.config, change.integration_branch, change.upstream, changed=change.touched) for side in sides
    )
    return judge_state(state, parents)


def drift_to_mend(project: Project, config: Config) -> list[Drift]:
    return [drift for drift in project.load(find_drift) if not is_off(drift.rule, config)]


def judge_change(change: Change) -> list[Finding]:
    return [apply_waivers(change, finding) for finding in _run(change, lambda rule: rule.of_change)]


def unless_mended(findings: list[Finding], change: Change, tip: Project) -> list[Finding]:
    """A fall that a later commit made good, or that a lead has accepted since, only warns."""
    if not any(finding.severity == ERROR for finding in findings):
        return findings
    mendable = {rule.name for rule in _rules_for(change) if rule.is_mendable_later}
    at_tip = _run(change._replace(after=tip), lambda rule: rule.of_change if rule.is_mendable_later else ())
    lasting = {finding.identity for finding in at_tip if finding.severity == ERROR}
    return [
        finding._replace(severity=WARNING, help="nothing to do: a later commit mends it")
        if finding.severity == ERROR and finding.rule in mendable and finding.identity not in lasting
        else finding
        for finding in findings
    ]


def judge_net_change(change: Change) -> list[Finding]:
    return _run(change, lambda rule: rule.of_net_change)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """The rules that had something to judge in this change, and lacked their input."""
    progress = change.before.load(load_progress)
    for path, _ in progress.unreadable():
        if path != progress.index_path:
            yield Skipped("write-to-foreign-claim", f"claims in {path} may be missed: it is unreadable")
    if change.actor.role == UNIDENTIFIED and not change.exempt:
        touched = [claim for claim in held_claims(change) if claim.path in change.paths]
        for rule in ("claim-widened", "foreign-task-edited", "slice-closed-by-worker") if touched else ():
            yield Skipped(rule, "nobody is named as the committer")
    for pack in PACKS:
        if pack.unanswerable and _is_needed(pack, change):
            yield from pack.unanswerable(change)
    if progress.claims:
        yield Skipped("stale-claim", "it depends on the clock, so only `check --all` judges it", is_routine=True)


def verdict(findings: Iterable[Finding], skipped: Iterable[Skipped], config: Config, scope: str = "") -> Verdict:
    ordered = sorted(findings, key=lambda f: (f.severity != ERROR, f.path, f.line or 0, f.rule))
    listed = (entry for entry in dict.fromkeys(skipped) if not is_off(entry.rule, config))
    return Verdict(tuple(ordered), tuple(listed), scope)


def is_off(rule: str, config: Config) -> bool:
    return (rule, OFF) in config.levels


def rules_in_use(state: State) -> list[Rule]:
    return _rules_for(state._replace(changed=None))


def _run(subject: Subject, checks: Callable[[Rule], Iterable[Callable[[Subject], Iterator[Finding]]]]) -> list[Finding]:
    findings, levels = [], dict(subject.config.levels)
    for rule in _rules_for(subject):
        for check in checks(rule):
            level = levels.get(rule.name, rule.level)
            for finding in () if level == OFF else check(subject):
                # A rule may soften a case, such as a lead's write; no level hardens that.
                severity = WARNING if finding.severity == WARNING else level
                findings.append(finding._replace(rule=rule.name, severity=severity))
    return findings


def _rules_for(subject: State | Change) -> list[Rule]:
    return [rule for pack in PACKS if _is_needed(pack, subject) for rule in pack.rules()]


def _is_needed(pack: Pack, subject: State | Change) -> bool:
    if pack.places is None:
        return True
    if isinstance(subject, Change):
        places = (*pack.places(subject.before.layout), *pack.places(subject.after.layout))
        return _any_in(subject.touched, places) or (pack.reads_session and subject.session is not None)
    tree, places = subject.project.tree, pack.places(subject.project.layout)
    if subject.changed is None:
        return any(tree.is_file(place) or tree.is_folder(place) for place in places)
    return _any_in(subject.changed, places)


def _any_in(paths: Iterable[str], places: tuple[str, ...]) -> bool:
    folders = tuple(f"{place}/" for place in places)
    return any(f"{path}/".startswith(folders) for path in paths)
