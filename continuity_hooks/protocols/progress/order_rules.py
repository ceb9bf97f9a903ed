"""Rules on how a slice's work is divided and sequenced."""

from collections import Counter
from collections.abc import Iterator

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.wording import as_argument, some
from continuity_hooks.claims.additions import additions, live_claims
from continuity_hooks.claims.live import ClaimLookup, claims_before, integration_claims
from continuity_hooks.claims.permissions import covering, denials
from continuity_hooks.core.change import CLAIMS, WORKER, Change, Rule
from continuity_hooks.core.items import Item
from continuity_hooks.core.model import Finding, Project
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.protocols.progress.addresses import slice_of
from continuity_hooks.protocols.progress.model import Slice
from continuity_hooks.protocols.progress.order import (
    BUILD,
    GREEN,
    Siblings,
    awaited,
    governing,
    is_qa,
    stage_of,
    unwritten_tests,
)
from continuity_hooks.protocols.progress.tree import address_for, load_progress
from continuity_hooks.tasks.changes import TICKED, changes_made_by
from continuity_hooks.tasks.claimed import task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.sources import claims_in


def tdd_order(change: Change) -> Iterator[Finding]:
    """A task is claimed or finished before the tasks that should come first are done.

    Code that is written before its tests gets tests that fit it. So the tasks of a slice are
    claimed in this order:

    - First the contract, which is the task with no tag that starts with `Contract`.
    - Then a `QA` task labelled RED, which writes the failing tests.
    - Then the `BE` and `FE` tasks, which write the code.
    - Last a `QA` task labelled GREEN, which sees the tests pass.

    New claims are judged, and so is an agent's tick of a task that nobody claimed. A task counts as
    done if it is done here or on the integration branch. A QA task with no label may be either
    pass, so claiming BE or FE before any such task is done only warns.
    """
    begun = {old.address for old in claims_before(change.diff)}
    for claim in _new_claims(change):
        waiting = [str(item) for item in awaited_by(claim, change)]
        if not waiting and claim.address not in begun:
            yield from ahead_of_tests(claim, change.after, *_integration(change))
        if not waiting:
            continue
        message = f"{claim.owner} claims {claim.address} before {some(waiting)} is done"
        advice = "take the claim back until then; for what can start now: continuity next"
        identity = ("order", claim.path, claim.task.title)
        yield Finding(claim.path, claim.task.line, message, advice, identity)


def ticked_out_of_order(change: Change) -> Iterator[Finding]:
    """Yields the ticks by which an agent skips `claim`, and the order that it would have met."""
    if not change.actor.is_supervised or change.standing.is_adoption:
        return
    ticks = [found for found in changes_made_by(change) if found.kind == TICKED and found.old]
    if not ticks:
        return
    before, after = change.before.load(Outline), change.after.load(Outline)
    claimed = {task_of(claim, change.before) for claim in live_claims(change)}
    for _, old, item in ticks:
        assert old and item
        if not item.is_work or not claimed.isdisjoint([old, *before.ancestors(old)]):
            continue
        waiting = [str(one) for one in after.awaited(item) if not _is_done_upstream(one, change)]
        if waiting:
            message = f"{item} is ticked before {some(waiting)} is done"
            advice = "leave it open until then; for what can start now: continuity next"
            yield Finding(
                item.path, item.task.line, message, advice, ("order", item.path, item.name)
            )


def _is_done_upstream(item: Item, change: Change) -> bool:
    if change.upstream is None:
        return False
    outline = change.upstream.tip.load(Outline)
    there = outline.follow_claim(change.after.load(Outline).anchor_of(item))
    return there is not None and outline.is_done(there)


def ahead_of_tests(claim: Claim, *states: Project) -> Iterator[Finding]:
    """Yields a warning if a BE or FE task is claimed before an unlabelled QA task is done.

    It is enough that the tests are written in any one of these states.
    """
    unwritten: list[Item] = []
    for project in states:
        siblings = slice_of(claim, project)
        unwritten = unwritten_tests(claim.task, siblings) if siblings.items else unwritten
        if not unwritten:
            return
    message = f"{claim.owner} claims {claim.address} before {unwritten[0]} is done"
    advice = "let QA write the failing tests first; if that task comes last, label it GREEN"
    identity = ("order", claim.path, claim.task.title)
    yield Finding(claim.path, claim.task.line, message, advice, identity).as_warning()


def _integration(change: Change) -> list[Project]:
    return [change.upstream.tip] if change.upstream else []


def _new_claims(change: Change) -> Iterator[Claim]:
    """Yields the claims that a change adds. A claim that was only reworded is not new."""
    if change.standing.is_adoption:
        return
    known = ClaimLookup([*claims_before(change.diff), *integration_claims(change)])
    unknown = [claim for claim in claims_in(change.after) if not known.on_task_of(claim)]
    if not unknown:
        return
    gained = {(gain.claim.path, gain.claim.task) for gain in additions(change)}
    busier = _holdings(claims_in(change.after)) - _holdings(claims_before(change.diff))
    for claim in unknown:
        if (claim.path, claim.task) in gained or claim.owner.casefold() in busier:
            yield claim


def awaited_by(claim: Claim, change: Change) -> list[Item]:
    """Returns the tasks that must come before a claim's, and are not done here or upstream."""
    done_there = slice_of(claim, change.upstream.tip).done_titles if change.upstream else set()
    waiting = awaited(claim.task, slice_of(claim, change.after))
    return [item for item in waiting if item.task.title not in done_there]


def _holdings(claims: list[Claim]) -> Counter[str]:
    return Counter(claim.owner.casefold() for claim in claims)


def test_edited_by_implementer(change: Change) -> Iterator[Finding]:
    """An agent that writes the code edits or deletes an existing test.

    This applies to an agent on a back-end (`BE`) or front-end (`FE`) task, in a slice that also has
    a `QA` task. There, the tests are QA's statement of what must hold. When they fail, it is the
    code that has to change. An agent with no claim is held to the files that QA's RED task wrote,
    until every task of that slice is done.

    Adding a new test file is fine. `claims.tests` in the config says which paths are tests.
    """
    if not change.actor.is_supervised:
        return
    edited = _edited_tests(change)
    if not edited:
        return
    mine = [claim for claim in live_claims(change) if _binds_the_committer(claim, change)]
    unclaimed = [path for path in edited if not covering(mine, path, change.before.tree)]
    locked = _tests_of_red(change) if unclaimed else {}
    for path in edited:
        claims = covering(mine, path, change.before.tree)
        if claims and all(_implements_beside_qa(claim, change) for claim in claims):
            owner, address = claims[0].owner, claims[0].address
            message = f"{owner} implements {address}, and its slice leaves the tests to QA"
        elif not claims and path in locked:
            message = f"QA wrote this for {locked[path]}, and that slice is not finished"
        else:
            continue
        yield Finding(path, None, message, _instead_of_editing(path, change), ("write", path))


def _binds_the_committer(claim: Claim, change: Change) -> bool:
    if change.actor.is_nameless_agent:
        return not claim.branch
    return claim.is_held_by(change.actor.name)


def _instead_of_editing(path: str, change: Change) -> str:
    start = f"{change.undo(path)}; change the code, or"
    if change.actor.role == WORKER:
        return f"{start} tell the lead why the test is wrong"
    waiver = f"continuity waive test-edited-by-implementer {as_argument(path)} --reason 'TEXT'"
    return f"{start} say why the test is wrong: {waiver}"


def _tests_of_red(change: Change) -> dict[str, Item]:
    """Returns the test files that QA wrote first for the unfinished slices, each with its task."""
    outline = change.before.load(Outline)
    tasks = [item for item in outline.work() if not item.stands_alone]
    built = {item.slice_address for item in tasks if stage_of(item.task) == BUILD}
    unfinished = built & {item.slice_address for item in tasks if not outline.is_done(item)}
    of_qa = [item for item in tasks if item.slice_address in unfinished and is_qa(item.task)]
    red = [item for item in of_qa if stage_of(item.task) != GREEN and outline.is_done(item)]
    if not red or change.diff.past is None:
        return {}
    return change.diff.past(change.with_diff(after=change.before)).tests_written_for(red)


def _edited_tests(change: Change) -> list[str]:
    """Returns the existing tests that a change edits, but not those that another rule refuses."""
    tests = PathSet(change.config.test_patterns)
    denied = {denial.path for denial in denials(change)}
    allowed = [path for path in change.paths if path in tests and path not in denied]
    return [path for path in allowed if change.before.tree.is_file(path)]


def _implements_beside_qa(claim: Claim, change: Change) -> bool:
    siblings = slice_of(claim, change.before)
    if change.upstream:
        siblings = Siblings(siblings.items + slice_of(claim, change.upstream.tip).items)
    if stage_of(governing(claim.task, siblings)) != BUILD:
        return False
    return any(is_qa(item.task) for item in siblings.items)


def slice_closed_by_worker(change: Change) -> Iterator[Finding]:
    """A worker ticks a slice.

    A slice is a piece of a phase, made of tasks. Workers finish the tasks, and the lead decides
    whether the slice as a whole is done.
    """
    if change.actor.role != WORKER:
        return
    closed: set[tuple[str, str]] = set()
    for project in change.known_states:
        closed |= _closed_slices(project)
    for phase, item, _ in change.after.load(load_progress).slices():
        if item.mark == DONE and closed.isdisjoint(_keys_of(phase.phase, item)):
            address = address_for(phase.phase, item.number)
            message = f"{change.actor.name} ticks slice {address}, which only a lead may do"
            advice = "put its box back, and tell the lead that the tasks are done"
            yield Finding(phase.path, item.line, message, advice)


def _closed_slices(project: Project) -> set[tuple[str, str]]:
    closed: set[tuple[str, str]] = set()
    for phase, item, _ in project.load(load_progress).slices():
        if item.mark == DONE:
            closed |= _keys_of(phase.phase, item)
    return closed


def _keys_of(phase: str, item: Slice) -> set[tuple[str, str]]:
    """Returns a slice's keys, by number and by name, so that it is known after renumbering."""
    keys = {(phase, item.number)}
    _label, _, name = item.title.partition(":")
    if name:
        keys.add((phase, name))
    return keys


TEST_RULES = (Rule(CLAIMS, of_change=(test_edited_by_implementer,), is_self_waivable=True),)
