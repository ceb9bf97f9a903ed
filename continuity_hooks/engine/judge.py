"""Runs the rules, gives their findings a level, and tells new faults from old ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from continuity_hooks.claims.live import held_claims, revoked_grants
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import (
    ERROR,
    OFF,
    UNIDENTIFIED,
    WARNING,
    Change,
    Finding,
    Project,
    Skipped,
    State,
    Tree,
    Verdict,
)
from continuity_hooks.engine.rules import PACKS, ChangeCheck, Pack, Rule
from continuity_hooks.protocols.progress.tree import load_progress

Subject = TypeVar("Subject", State, Change)


def judge_state(
    state: State, parents: Iterable[State] = (), only_touched: bool = False
) -> list[Finding]:
    """Faults of the files. One that a parent has too, with the same values, is inherited and only warns."""
    findings = _judge_files(state, only_touched)
    old: Counter[object] = Counter()
    for parent in parents if findings else ():
        old |= Counter(finding.identity for finding in _judge_files(parent, only_touched))
    for at, finding in enumerate(findings):
        if old[finding.identity]:
            old[finding.identity] -= 1
            findings[at] = finding._replace(severity=WARNING, inherited=True)
    return findings


def judge_files_of(change: Change, only_touched: bool = False) -> list[Finding]:
    """The state that a change leaves, against its parents. `only_touched` spares the packs whose files it leaves."""
    sides = (change.after, *(change.merge.parents if change.merge else [change.before]))
    changed = tuple(sorted({*change.touched, *(change.merge.brought if change.merge else ())}))
    state, *parents = (
        State(side, change.config, change.integration_branch, change.upstream, changed=changed)
        for side in sides
    )
    return judge_state(state, parents, only_touched)


def judge_change(change: Change) -> list[Finding]:
    findings = _run(change, lambda rule: rule.of_change)
    if not findings:
        return []
    from continuity_hooks.claims.waivers import apply_waivers

    return [apply_waivers(change, finding) for finding in findings]


def unless_mended(findings: list[Finding], change: Change, tip: Project) -> list[Finding]:
    """A fall that a later commit made good, or that a lead has accepted since, only warns."""
    if not any(finding.severity == ERROR for finding in findings):
        return findings
    mendable = {rule.name for rule in _rules_for(change) if rule.is_mendable_later}
    at_tip = _run(
        change._replace(after=tip), lambda rule: rule.of_change if rule.is_mendable_later else ()
    )
    lasting = {finding.identity for finding in at_tip if finding.severity == ERROR}
    return [
        finding._replace(severity=WARNING, help="nothing to do: a later commit mends it")
        if finding.severity == ERROR
        and finding.rule in mendable
        and finding.identity not in lasting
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
            yield Skipped(
                "write-to-foreign-claim", f"claims in {path} may be missed: it is unreadable"
            )
    if change.actor.role == UNIDENTIFIED and not change.exempt:
        touched = [claim for claim in held_claims(change) if claim.path in change.paths]
        for rule in (
            ("claim-widened", "foreign-task-edited", "slice-closed-by-worker") if touched else ()
        ):
            yield Skipped(rule, "nobody is named as the committer")
    for pack in PACKS:
        if pack.unanswerable and _is_needed(pack, change):
            yield from pack.unanswerable(change)
    if progress.claims:
        yield Skipped(
            "stale-claim",
            "it depends on the clock, so only `check --all` judges it",
            is_routine=True,
        )


def make_verdict(
    findings: Iterable[Finding], skipped: Iterable[Skipped], config: Config, scope: str = ""
) -> Verdict:
    ordered = sorted(findings, key=lambda f: (f.severity != ERROR, f.path, f.line or 0, f.rule))
    listed = (entry for entry in dict.fromkeys(skipped) if not is_off(entry.rule, config))
    return Verdict(tuple(ordered), tuple(listed), scope)


def is_off(rule: str, config: Config) -> bool:
    return (rule, OFF) in config.levels


def rules_of_changes_only(state: State) -> list[str]:
    """Those of the protocols in use that files alone give nothing to judge."""
    packs = (
        pack for pack in PACKS if not pack.places(state.project.layout) or _is_needed(pack, state)
    )
    rules = (rule for pack in packs for rule in pack.rules())
    names = (
        rule.name for rule in rules if not (rule.of_state or rule.of_net_change or rule.part_of)
    )
    return [
        name for name in names if name != "baseline-not-repeatable"
    ]  # That one is asked for, with --verify.


def _judge_files(state: State, only_touched: bool) -> list[Finding]:
    """A pack's findings are remembered with what it read, so a commit of code need not even import it."""
    findings: list[Finding] = []
    for pack in (pack for pack in PACKS if _is_needed(pack, state)):

        def judge(tree: Tree, pack: Pack = pack) -> tuple[Finding, ...]:
            project = (
                state.project if tree is state.project.tree else Project(tree, state.project.layout)
            )
            return tuple(
                _apply(pack.rules(), state._replace(project=project), lambda rule: rule.of_state)
            )

        places = pack.places(state.project.layout)
        if state.changed is None or _any_in(state.changed, places):
            findings += judge(state.project.tree)
        elif not only_touched:
            inputs = (
                state.config,
                state.integration_branch,
                sorted(revoked_grants(state.upstream)),
            )
            findings += state.project.tree.remember(places, inputs, judge)
    return findings


def _run(change: Change, checks: Callable[[Rule], Iterable[ChangeCheck]]) -> list[Finding]:
    return _apply(_rules_for(change), change, checks)


def _apply(
    rules: Iterable[Rule],
    subject: Subject,
    checks: Callable[[Rule], Iterable[Callable[[Subject], Iterator[Finding]]]],
) -> list[Finding]:
    findings, levels = [], dict(subject.config.levels)
    for rule in rules:
        for check in checks(rule):
            for finding in check(subject) if not levels or levels.get(rule.name) != OFF else ():
                # A rule may soften a case, such as a lead's write; no level hardens that.
                severity = (
                    WARNING if finding.severity == WARNING else levels.get(rule.name, rule.level)
                )
                findings.append(finding._replace(rule=rule.name, severity=severity))
    return findings


def _rules_for(change: Change) -> list[Rule]:
    return [rule for pack in PACKS if _is_needed(pack, change) for rule in pack.rules()]


def _is_needed(pack: Pack, subject: State | Change) -> bool:
    if isinstance(subject, Change):
        layouts = {subject.before.layout, subject.after.layout}
        return any(
            _any_in(subject.touched, pack.places(layout)) for layout in layouts
        ) or pack.also_judges(subject)
    tree, places = subject.project.tree, pack.places(subject.project.layout)
    if pack.watches_state or subject.changed is not None:
        return pack.watches_state or _any_in(subject.changed or (), places)
    return any(tree.is_file(place) or tree.is_folder(place) for place in places)


def _any_in(paths: Iterable[str], places: tuple[str, ...]) -> bool:
    folders = tuple(f"{place}/" for place in places)
    return any(f"{path}/".startswith(folders) for path in paths)
