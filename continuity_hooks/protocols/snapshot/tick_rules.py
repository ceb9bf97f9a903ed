"""The rule that holds a tick to the tests, in a list or in the progress tree."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.patterns import covers
from continuity_hooks.base.wording import as_argument, quote, shorten, some
from continuity_hooks.core.change import CLAIMS, PROOF_RULE, WORKER, Change, Rule
from continuity_hooks.core.config import Config
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import ERROR, Finding, Project, Skipped
from continuity_hooks.core.proofs import UNNAMED, Failures
from continuity_hooks.core.runs import Case, is_a_failure
from continuity_hooks.protocols.snapshot import holds_only_tests
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.tasks.changes import changes_made_by, is_so_upstream
from continuity_hooks.tasks.final_ticks import finished_between, tick_that_settles, ticked_slices
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.work import files_of

_MOST_SHOWN = 3
_SEND_BACK = "leave the work unmerged, and have its agent mend it"


def tick_without_proof(change: Change) -> Iterator[Finding]:
    """A task is ticked, and tests fail that it answers for.

    New failures refuse an agent's tick, by `continuity done` or by hand. Failures that came with
    someone else's commit do not, unless they break off the run. A task that writes the tests first
    may leave them failing. They are then owed, and stop only QA's GREEN, or the last task of their
    slice, story or list.

    A lead or a person gets a warning, unless the config sets this rule to `error`. Two things
    refuse a lead too: merging an agent's tick that brings new failures, and an agent's tick of a
    slice with failures owed.

    The rule needs a run. `done` makes one. A tick by hand waits for its commit's run, for `merge`
    or for `check --verify`, and until then the rule is reported as skipped.
    """
    if change.diff.trail is None and not change.diff.result():
        return  # A verb's edit, which has no run.
    ticks = ticks_to_prove(change)
    result = change.diff.result() if ticks else ""
    if not is_a_failure(result) or change.diff.past is None:
        return
    past = change.diff.past(change)
    brought = _brought_among(ticks, change)
    if own := [tick for tick in ticks if tick not in brought]:
        yield from own_findings(change, own, result, past.failures(own, result))
    if brought:
        is_landing = change.branch == change.integration_branch
        yield from landing_findings(change, brought, result, is_landing)


def own_findings(
    change: Change, ticks: Sequence[Item], result: str, failures: Failures
) -> Iterator[Finding]:
    """Yields the findings on ticks that the change's author makes, on content that fails."""
    actor = change.actor
    counted = [*failures.new, *failures.old] if actor.is_person else _stopping(failures)
    for stopped, cases, is_owed in _stopped(change, ticks, counted, failures):
        finding = _finding(change, stopped, result, cases, is_owed, failures)
        if failures.unrun and not is_owed and change.diff.trail and not actor.is_person:
            check = f"continuity done {quote(stopped[0].address)}"
            way = f"if it failed before your work, this finds that out: {check}"
            finding = finding._replace(more_help=(*finding.more_help, way))
        is_bound = actor.is_supervised or (actor.is_agent and is_owed and stopped[0].is_group)
        yield _graded(finding, change, is_bound)


def landing_findings(
    change: Change, ticks: Sequence[Item], result: str, is_landing: bool
) -> Iterator[Finding]:
    """Yields the findings on ticks that a merge brings, on content that fails.

    Only a merge that is landing on the integration branch is refused for them.
    """
    assert change.diff.past
    past = change.diff.past(change)
    failures = past.landing_failures(result)
    unproven = past.unproven_ticks() if is_landing else set()
    stopping = _stopping(failures)
    counted = stopping or (failures.old if change.actor.is_person and _is_strict(change) else ())
    for stopped, cases, is_owed in _stopped(change, ticks, counted, failures):
        is_bound = bool(is_owed or stopping) and not unproven.isdisjoint(stopped)
        finding = _finding(change, stopped, result, cases, is_owed, failures)
        if is_bound:
            way = f"or accept it as it is: {_waiver(finding.path)}"
            finding = finding._replace(help=_SEND_BACK, more_help=(way,))
        yield _graded(finding, change, is_bound)


def ticks_to_prove(change: Change) -> list[Item]:
    """Returns the tasks and slices that a change ticks, with those that a merge brings in."""
    before = change.merge.parents[0] if change.merge else change.before
    written = {*change.touched, *change.merge.brought} if change.merge else change.paths
    paths = sorted(filter(change.is_bookkeeping, written))
    # A person's box that arrives ticked may tell of old work. An agent's claims its own.
    counts_arrivals = change.is_after_adoption and (change.merge or not change.actor.is_person)
    ticks = []
    for found in finished_between(before, change.after, paths):
        if (found.old or counts_arrivals) and not is_so_upstream(found, change):
            ticks.append(found.item)
    return ticks + ticked_slices(change.before, change.after, paths)


def unanswerable(change: Change) -> Iterator[Skipped]:
    """Reports `tick-without-proof` as skipped if there are ticks, but no known test result."""
    ticks = ticks_to_prove(change)
    if not ticks or change.diff.result():
        return
    is_in_a_list = any(tick.stands_alone for tick in ticks)
    if is_in_a_list or command_of(change.after.load(load_snapshot)):
        reason = "no run of the verification is known for the ticked content"
        yield Skipped(PROOF_RULE, reason, is_routine=not is_in_a_list)


def is_planned_to_fail(item: Item, project: Project, config: Config) -> bool:
    """Tells whether a task says that its tests fail, or names no other files than tests."""
    named = [holds_only_tests(name, config) for name in files_of(item)]
    outline = project.load(Outline)
    if outline.is_meant_to_pass(item):
        return False
    return outline.is_meant_to_fail(item) or (bool(named) and all(named))


def _stopping(failures: Failures) -> Sequence[Case]:
    """Returns the failures that stop an agent: the new ones, or old ones that broke off the run."""
    return failures.new or (failures.old if failures.is_cut_short else ())


def _brought_among(ticks: Sequence[Item], change: Change) -> list[Item]:
    if change.merge is None:
        return []
    made = {found.new for found in changes_made_by(change)}
    return [tick for tick in ticks if tick not in made and not tick.is_group]


def _stopped(
    change: Change, ticks: Sequence[Item], counted: Sequence[Case], failures: Failures
) -> Iterator[tuple[list[Item], Sequence[Case], bool]]:
    """Yields the ticks that fail, with their failures and whether those are owed."""
    if counted:
        for path in dict.fromkeys(tick.path for tick in ticks):
            yield [tick for tick in ticks if tick.path == path], counted, False
    outline = change.after.load(Outline)
    debtors = {debtor for tasks in failures.owed.values() for debtor in tasks}
    settling = {debtor: tick_that_settles(debtor, ticks, outline) for debtor in debtors}
    due: dict[Item, list[Case]] = {}
    for case, tasks in failures.owed.items():
        if tick := next(filter(None, map(settling.get, tasks)), None):
            due.setdefault(tick, []).append(case)
    yield from (([tick], cases, True) for tick, cases in due.items())


def _finding(
    change: Change,
    ticks: Sequence[Item],
    result: str,
    cases: Sequence[Case],
    is_owed: bool,
    failures: Failures,
) -> Finding:
    first = ticks[0]
    named = some([str(tick) for tick in ticks], _MOST_SHOWN)
    message = f"the verification fails ({shorten(result)}) with a tick on {named}"
    if is_owed:
        message += ", by which the tests that were written first must pass"
    elif failures.is_cut_short and not failures.new:
        message += ", and an old failure broke off the run, so the other tests are unknown"
    if labels := [shorten(case.label, 120) for case in cases if case != UNNAMED]:
        message += f": {some(list(dict.fromkeys(labels)))}"
    path = _waived_test_file(change, cases) or first.path
    line = first.task.line if path == first.path else None
    advice, *more = _ways_on(change, path)
    facts = ("no proof", first.path, is_owed)
    return Finding(path, line, message, advice, facts, more_help=tuple(more))


def _waived_test_file(change: Change, cases: Sequence[Case]) -> str:
    """Returns a failing file if waivers name them all, which does as well as the task's file."""
    patterns = [waiver.path for waiver in change.standing.waivers if waiver.rule == PROOF_RULE]
    files = sorted({case.file for case in cases})
    is_waived = all(file and any(covers(one, file) for one in patterns) for file in files)
    return files[0] if is_waived else ""


def _graded(finding: Finding, change: Change, is_bound: bool) -> Finding:
    """Returns an error for whoever is bound. A past commit was judged when it was made."""
    is_error = _is_strict(change) or (is_bound and not change.diff.is_committed)
    return finding if is_error else finding.as_warning()


def _is_strict(change: Change) -> bool:
    """Tells whether the config itself makes the rule an error, which then binds everyone."""
    return change.config.levels.get(PROOF_RULE) == ERROR


def _ways_on(change: Change, path: str) -> list[str]:
    if change.actor.is_person:
        return ["open the box again", "or make this pass: continuity verify"]
    who = "ask the lead to run this in your worktree" if change.actor.role == WORKER else "run"
    return [
        "mend the code, and check it: continuity verify",
        "or leave the task open, commit your work, and say what still fails",
        f"or, if the task is done despite that, {who}: {_waiver(path)}",
    ]


def _waiver(path: str) -> str:
    return f"continuity waive {PROOF_RULE} {as_argument(path)} --reason 'TEXT'"


RULES = (Rule(CLAIMS, of_change=(tick_without_proof,), is_self_waivable=True),)
