"""Runs the rules, gives their findings a level, and tells new faults from old ones."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.claims.live import revoked_grants
from continuity_hooks.core.change import Change, Rule, State, StateCheck
from continuity_hooks.core.config import Config, Layout
from continuity_hooks.core.declaration import INBOX, Pack
from continuity_hooks.core.model import OFF, Finding, Project, Skipped, Tree, Verdict, has_error
from continuity_hooks.engine.protocols import PACKS, all_rules, rules_of


def judge_change(change: Change) -> list[Finding]:
    """Returns what the author of a change does wrong, with any waivers applied."""
    rules = _rules_for(change)
    findings = _done_wrong(rules, change)
    if any(path.startswith(INBOX) for path in change.paths):
        from continuity_hooks.engine.entry_edits import edit_of_entries  # Most commits add none.

        # An entry is judged as the edit that it stands for.
        if edit := edit_of_entries(change):
            of_edit = [rule for rule in _rules_for(edit.change) if not rule.spares_entries]
            findings += map(edit.blamed, _done_wrong(of_edit, edit.change))
            rules += of_edit
    if not has_error(findings):
        return findings

    from continuity_hooks.claims import waivers  # Only a rejection pays for it.

    findings = [waivers.waived(change, finding) for finding in findings]
    if change.standing.branch.claims:
        waivable = {rule.name for rule in rules if rule.is_waivable}
        for at, finding in enumerate(findings):
            if finding.is_error and finding.rule in waivable:
                findings[at] = waivers.with_ways_out(change, finding)
    return findings


def _done_wrong(rules: Sequence[Rule], change: Change) -> list[Finding]:
    findings = _of_change(rules, change)
    if not has_error(findings):
        return findings
    # What the rules also find when nothing changes was there before, and is nobody's doing.
    old = {finding.identity for finding in _of_change(rules, _nothing_in_place_of(change))}
    return [finding for finding in findings if finding.identity not in old]


def judge_net_change(change: Change) -> list[Finding]:
    """Returns the findings of the rules that judge a range from end to end."""
    findings = []
    for rule in _switched_on(_rules_for(change), change.config):
        for check in rule.of_net_change:
            findings += _labelled(check(change), rule, change.config)
    return findings


def judge_state(
    state: State, parents: Iterable[State] = (), only_touched: bool = False
) -> list[Finding]:
    """Returns the faults in the files. One that a parent has too is inherited, and warns.

    An inherited fault that was only ever a warning is left out, unless the change touches its file.
    """
    findings = _judge_files(state, only_touched)
    if not findings:
        return []
    inherited: set[int] = set()
    for parent in parents:
        forms = earlier_forms(findings, _judge_files(parent, only_touched), state.changed)
        inherited.update(at for at, form in enumerate(forms) if form)
    judged = []
    for at, finding in enumerate(findings):
        if at not in inherited:
            judged.append(finding)
        elif finding.is_error or state.changed is None or finding.path in state.changed:
            judged.append(finding.as_inherited())
    return judged


def earlier_forms(
    findings: Sequence[Finding], older: Iterable[Finding], changed: Iterable[str] | None
) -> list[Finding | None]:
    """Returns, for each finding, the same fault among `older`, or None."""
    unmatched: dict[object, list[Finding]] = {}
    for old in older:
        unmatched.setdefault(old.identity, []).append(old)
    forms = [_take(unmatched, finding.identity) for finding in findings]
    if changed is None:
        return forms
    # A line that was wrong and was left alone is the same fault, even if the right value has moved.
    touched = set(changed)
    by_line: dict[object, list[Finding]] = {}
    for old in itertools.chain.from_iterable(unmatched.values()):
        if old.path not in touched and not old.facts:
            by_line.setdefault((old.rule, old.path, old.line), []).append(old)
    for at, finding in enumerate(findings):
        forms[at] = forms[at] or _take(by_line, (finding.rule, finding.path, finding.line))
    return forms


def judge_files_of(change: Change, only_touched: bool = False) -> list[Finding]:
    """Returns the faults in the files after a change, compared with its parents.

    `only_touched` skips the packs whose files the change leaves alone.
    """
    changed = set(change.touched)
    parents: Sequence[Project] = [change.before]
    if change.merge:
        changed.update(change.merge.brought)
        parents = change.merge.parents
    state = State(
        change.after,
        change.config,
        change.integration_branch,
        change.upstream,
        changed=tuple(sorted(changed)),
    )
    return judge_state(state, [state._replace(project=parent) for parent in parents], only_touched)


def unless_mended(findings: list[Finding], change: Change, tip: Project) -> list[Finding]:
    """Returns the findings as they stand at `tip`. A mended error warns, and a mended warning goes.

    It applies to rules that are mendable later, such as a fall in quality that a later commit made
    good or a lead has since accepted.
    """
    if not findings:
        return findings
    mendable = [rule for rule in _rules_for(change) if rule.is_mendable_later]
    names = {rule.name for rule in mendable}
    if not any(finding.rule in names for finding in findings):
        return findings
    at_tip = _of_change(mendable, change.with_diff(after=tip))
    lasting = {finding.identity for finding in at_tip if finding.is_error}
    still_found = {finding.identity for finding in at_tip}
    judged = []
    for finding in findings:
        if not finding.is_error and finding.rule in names and finding.identity not in still_found:
            continue
        if finding.is_error and finding.rule in names and finding.identity not in lasting:
            advice = "nothing to do: a later commit mends it"
            finding = finding.as_warning()._replace(help=advice, more_help=())
        judged.append(finding)
    return judged


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Yields the rules that had something to judge in a change, but lacked their input."""
    for pack in PACKS:
        if pack.unanswerable and _concerns(pack, change):
            yield from load(pack.unanswerable)(change)


def make_verdict(
    findings: Iterable[Finding], skipped: Iterable[Skipped], config: Config, scope: str = ""
) -> Verdict:
    """Returns a verdict with errors first, and each skipped rule that is on listed once."""
    listed = [entry for entry in dict.fromkeys(skipped) if not is_off(entry.rule, config)]
    return Verdict(tuple(sorted(findings, key=_errors_first)), tuple(listed), scope)


def at_level_of(name: str, findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Gives findings a rule's name and configured level. Returns none if the rule is off.

    It is for a verb that checks what no commit will hold.
    """
    if is_off(name, config):
        return []
    return _labelled(findings, all_rules()[name], config)


def is_off(rule: str, config: Config) -> bool:
    return config.levels.get(rule) == OFF


def rules_of_changes_only(state: State) -> list[str]:
    """Returns the names of the rules in use that need a commit, and not only files."""
    names = []
    for pack in PACKS:
        if pack.places and not _judges_files(pack, state):
            continue
        for rule in rules_of(pack):
            if not (rule.of_state or rule.of_net_change or rule.part_of or rule.is_on_request):
                names.append(rule.name)
    return names


def _take(groups: dict[object, list[Finding]], key: object) -> Finding | None:
    group = groups.get(key)
    return group.pop() if group else None


def _errors_first(finding: Finding) -> tuple[bool, str, int, str]:
    return (not finding.is_error, finding.path, finding.line or 0, finding.rule)


def _nothing_in_place_of(change: Change) -> Change:
    unchanged = change.with_diff(after=change.before, paths=(), merge=None)
    return unchanged._replace(green=None, rerun="", losses=())


def _of_change(rules: Iterable[Rule], change: Change) -> list[Finding]:
    # Two packs may share a check.
    checks = {
        check: rule for rule in _switched_on(rules, change.config) for check in rule.of_change
    }
    findings = []
    for check, rule in checks.items():
        findings += _labelled(check(change), rule, change.config)
    return findings


def _of_state(rules: Iterable[Rule], state: State) -> list[Finding]:
    findings = []
    for rule in _switched_on(rules, state.config):
        for check in rule.of_state:
            found = list(check(state))
            if found and rule.sees_entries:
                found = _despite_entries(found, check, state)
            findings += _labelled(found, rule, state.config)
    return findings


def _despite_entries(findings: list[Finding], check: StateCheck, state: State) -> list[Finding]:
    """Returns the findings that remain once the waiting ticks are applied.

    It is called only on a fault, so a clean commit never reads those ticks.
    """
    if not state.project.tree.is_folder(INBOX):
        return findings
    from continuity_hooks.core.applied_entries import with_ticks

    ticked = state._replace(project=with_ticks(state.project))
    lasting = {finding.identity for finding in check(ticked)}
    return [finding for finding in findings if finding.identity in lasting]


def _switched_on(rules: Iterable[Rule], config: Config) -> Iterable[Rule]:
    if not config.levels:
        return rules
    return [rule for rule in rules if not is_off(rule.name, config)]


def _labelled(findings: Iterable[Finding], rule: Rule, config: Config) -> list[Finding]:
    labelled = []
    for finding in findings:
        # A rule may soften a case, such as a lead's write; no level hardens that.
        if finding.is_error:
            finding = finding._replace(severity=config.levels.get(rule.name, rule.level))
        labelled.append(finding._replace(rule=rule.name))
    return labelled


def _judge_files(state: State, only_touched: bool) -> list[Finding]:
    findings: list[Finding] = []
    for pack in PACKS:
        if not _judges_files(pack, state):
            continue
        if state.changed is None or _touches(state.changed, pack, state.project.layout):
            findings += _of_state(rules_of(pack), state)
        elif not only_touched:
            findings += _recalled(pack, state)
    return findings


def _recalled(pack: Pack, state: State) -> Sequence[Finding]:
    """Returns a pack's findings on the files, from the cache if what it read is unchanged.

    So a commit of code need not even import the pack.
    """

    def judge(tree: Tree) -> tuple[Finding, ...]:
        project = state.project.with_tree(tree)
        return tuple(_of_state(rules_of(pack), state._replace(project=project)))

    inputs = (state.config, state.integration_branch, sorted(revoked_grants(state.upstream)))
    return state.project.tree.remember(_places(pack, state.project.layout), inputs, judge)


def _rules_for(change: Change) -> list[Rule]:
    return [rule for pack in PACKS if _concerns(pack, change) for rule in rules_of(pack)]


def _concerns(pack: Pack, change: Change) -> bool:
    if pack.also_judges and pack.also_judges(change):
        return True
    layouts = {change.before.layout, change.after.layout}
    return any(_touches(change.touched, pack, layout) for layout in layouts)


def _judges_files(pack: Pack, state: State) -> bool:
    if pack.watches_state:
        return True
    if state.changed is not None:
        return _touches(state.changed, pack, state.project.layout)
    tree = state.project.tree
    places = _places(pack, state.project.layout)
    return any(tree.is_file(place) or tree.is_folder(place) for place in places)


def _touches(paths: Iterable[str], pack: Pack, layout: Layout) -> bool:
    folders = tuple(f"{place}/" for place in _places(pack, layout))
    return any(f"{path}/".startswith(folders) for path in paths)


def _places(pack: Pack, layout: Layout) -> Sequence[str]:
    return pack.places(layout) if pack.places else ()
