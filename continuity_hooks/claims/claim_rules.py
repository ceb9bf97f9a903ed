"""Rules on the claims themselves, and on the tasks that they are on."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from continuity_hooks.base.patterns import alternatives, folded, overlap, possible_overlaps
from continuity_hooks.base.wording import duration, quote, shorten, some
from continuity_hooks.claims.additions import additions
from continuity_hooks.claims.frozen import frozen_paths, is_shared, scripts_among
from continuity_hooks.claims.live import (
    ClaimLookup,
    claims_before,
    grants_in,
    grants_of,
    held_claims,
    integration_claims,
    is_own,
    known_claims,
    revoked_grants,
    without,
)
from continuity_hooks.claims.permissions import is_closed_to_nameless
from continuity_hooks.core.change import Change, State
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Finding, Project, Tree
from continuity_hooks.core.tasks import DONE, Claim
from continuity_hooks.tasks.sources import claims_in, tasks_like

_NAMELESS = "an agent with no name"


def overlapping_claims(state: State) -> Iterator[Finding]:
    """Two owners have live claims that can cover the same file.

    Then neither has the file to itself. Patterns such as `src/**` are compared as well as plain
    paths, and so are claims in different phases. A new claim on a branch is also compared with
    those on the integration branch.

    Two claims of the same owner may overlap.
    """
    live = without(claims_in(state.project), revoked_grants(state.upstream))
    near = _neighbours(live, live, state.project.tree)
    pairs = [(live[one], live[other]) for one, other in near if one < other]
    return _overlaps(pairs, state.project.tree, state.config)


def overlapping_integration_claims(change: Change) -> Iterator[Finding]:
    here = grants_in(change.after) | grants_of(claims_before(change.diff))
    elsewhere = without(integration_claims(change), here)
    if elsewhere:
        added = [addition.claim for addition in additions(change)]
        near = _neighbours(elsewhere, added, change.after.tree)
        pairs = [(elsewhere[old], added[new]) for old, new in near]
        yield from _overlaps(pairs, change.after.tree, change.config)


def frozen_file_claimed(state: State) -> Iterator[Finding]:
    """A claim lists a frozen file.

    A frozen file, such as `package.json`, affects everyone, and claiming it does not unfreeze it.
    To let a worker change it, a lead either grants a waiver with `continuity waive`, or adds it to
    `frozen.allow` in an earlier commit. The same goes for a script that the test command runs.

    A wide pattern such as `src/**` is fine. The frozen files under it simply stay frozen.
    """
    for claim in claims_in(state.project):
        yield from _frozen_in(claim, state.config)


def script_claimed(change: Change) -> Iterator[Finding]:
    """This judges a change, since a verdict on the files would be lost with every new stamp."""
    for addition in additions(change):
        yield from _scripts_in(addition.claim, change.config, change.before)


def frozen_files_in(claim: Claim, config: Config, project: Project) -> Iterator[Finding]:
    """Yields a finding for each pattern of a claim that names a frozen path or a test script."""
    yield from _frozen_in(claim, config)
    yield from _scripts_in(claim, config, project)


def _frozen_in(claim: Claim, config: Config) -> Iterator[Finding]:
    advice = "take it off the list; mark the need with a `// BOUNDARY:` stub for the lead to fill"
    for pattern in claim.files:
        named = alternatives(pattern)
        frozen = [path for path in named if path.rstrip("/") in frozen_paths(config)]
        if frozen:
            message = f"{claim.owner} claims {some(frozen)}, which is frozen"
            facts = ("frozen", claim.owner.casefold(), pattern)
            yield Finding(claim.path, claim.files_line, message, advice, facts)


def _scripts_in(claim: Claim, config: Config, project: Project) -> Iterator[Finding]:
    advice = "take it off the list; to change it, an agent needs a waiver of frozen-file-edited"
    named = [path for pattern in claim.files for path in alternatives(pattern)]
    for script in sorted(scripts_among(named, project, config)):
        message = f"{claim.owner} claims {script}, which the test command runs"
        facts = ("frozen", claim.owner.casefold(), script)
        yield Finding(claim.path, claim.files_line, message, advice, facts)


def stale_claim(state: State) -> Iterator[Finding]:
    """A claim has been idle for longer than `claims.stale_hours`.

    Its agent may have died. Claims never expire by themselves, so its files stay locked until
    someone ends the claim.

    A claim is idle since the last commit, on any branch, that changed its task or that its owner
    made. The answer depends on the clock, so only `continuity check --all` reports it.
    """
    for claim, idle in state.idle_claims:
        if idle > state.config.stale_seconds:
            message = f"{claim.owner}'s claim on {claim.address} has been idle for {duration(idle)}"
            advice = f"if the agent is gone: continuity recover {quote(claim.address)}"
            yield Finding(claim.path, claim.task.line, message, advice)


def claim_widened(change: Change) -> Iterator[Finding]:
    """A worker gives itself more files, or changes a claim's owner or branch.

    If that were allowed, a worker could undo any rejection by editing its `files:` line. A worker
    may still:

    - claim a task for itself, naming each file, if the task's box was `[ ]` and it is free on the
      integration branch;
    - claim a finished QA task for the second pass, if its name is `QA` or one such as `qa-1`;
    - narrow or release its own claim;
    - add single files that are neither claimed nor frozen, if `claims.self_service` is set.

    An agent with no name may write claims as the protocol has them, with no `branch:`. It may not
    make one for another branch, since only a lead dispatches others.
    """
    if change.actor.is_supervised:
        yield from _forbidden_additions(change)
        yield from _changed_branches(change)


def _forbidden_additions(change: Change) -> Iterator[Finding]:
    advice = f"take that out of the claim and ask the lead to add it on {change.integration_branch}"
    if change.actor.is_nameless_agent:
        advice = "leave out the branch, or ask the person you work for to start you as a lead"
    for claim, objection in additions(change):
        if objection:
            gift = f"{change.actor.name or _NAMELESS} gives {claim.owner} {some(claim.files)}"
            facts = ("widened", claim.owner, claim.files)
            yield Finding(claim.path, claim.files_line, f"{gift}, but {objection}", advice, facts)


def _changed_branches(change: Change) -> Iterator[Finding]:
    now = claims_in(change.after)
    known = ClaimLookup(known_claims(change))
    still_there = ClaimLookup(now)
    reworded = ClaimLookup([old for old in known.claims if not still_there.on_task_of(old)])
    for claim in now:
        earlier = [*known.on_task_of(claim), *reworded.sharing_a_grant_with(claim)]
        if earlier and all(old.branch != claim.branch for old in earlier):
            message = (
                f"{change.actor.name or _NAMELESS} changes the branch of {claim.owner}'s claim "
                f"to {claim.branch or 'none'}"
            )
            advice = "put the `branch:` line back; only a lead may change it"
            yield Finding(claim.path, claim.task.line, message, advice)


def foreign_task_edited(change: Change) -> Iterator[Finding]:
    """An agent changes a task that another has claimed, or one that is not its own.

    A tick on someone else's task reports work that nobody checked. The task's subtasks are
    protected too. Moving or reformatting the task is fine. An agent with no name is held to this
    for a claim that names another branch.

    A worker with a claim may not tick, drop, reopen or archive an unclaimed task either. Deleting
    a list drops its tasks, and so does striking one out. It may reword and add tasks, tick a parent
    whose subtasks are all done, and archive a finished list. An agent with no claim may re-plan: it
    gets a warning if it drops or archives an open task, or reopens a finished one.

    In the pull-request flow, a guest (someone with no name and no claim) may edit a claimed task,
    but may not finish it or any of its subtasks. A tick that still waits in the inbox, as an entry,
    counts like any other tick.
    """
    if not change.actor.is_supervised and not change.is_by_a_guest:
        return
    others = [claim for claim in held_claims(change) if not is_own(claim, change)]
    if change.actor.is_nameless_agent:
        others = [claim for claim in others if is_closed_to_nameless(claim, change)]
    foreign = [_in_this_branch(claim, change) for claim in others]
    one_for_each_task = {(claim.task_id, claim.owner): claim for claim in foreign}
    untouched = {claim.task.fingerprint for claim in claims_in(change.after)}
    here = ClaimLookup(claims_before(change.diff))
    for claim in one_for_each_task.values():
        if not _is_edited(claim, change, here, untouched):
            continue
        name = change.actor.name or ("a guest" if change.is_by_a_guest else _NAMELESS)
        title = shorten(claim.task.title)
        message = f'{name} changes "{title}", which {claim.owner} holds ({claim.place})'
        advice = f"put the task back as it was; only {claim.owner} or a lead may change it"
        now = tasks_like(claim, change.after)
        line = now[0].line if now else None
        yield Finding(claim.path, line, message, advice, ("task", claim.path, title))
    if change.actor.is_supervised:
        from continuity_hooks.claims.unheld_tasks import unheld_task_changes  # A person needs none.

        yield from unheld_task_changes(change, foreign, change.actor.name or _NAMELESS)


def _in_this_branch(claim: Claim, change: Change) -> Claim:
    """Returns the claim, pointing at its task's file as this branch has it.

    A list may be on its feature branch only, or have another path on the integration branch.
    """
    if claim.path in change.paths:
        return claim
    if not claim.anchor or not any(map(change.is_bookkeeping, change.paths)):
        return claim
    from continuity_hooks.tasks.outline import located  # A commit of code needs none.

    here = located(claim, change.before)
    return claim if here.path == claim.path else here._replace(ref=change.branch)


def _is_edited(claim: Claim, change: Change, here: ClaimLookup, untouched: set[str]) -> bool:
    """Tells whether the change alters or removes the claim's task."""
    if claim.task.fingerprint in untouched:
        return False
    copies = [*here.on_task_of(claim), *here.sharing_a_grant_with(claim)]
    if copies:
        return not any(old.task.fingerprint in untouched for old in copies)
    # The claim is not in these files, so its task is compared instead.
    if claim.path not in change.paths or change.is_conflicted(claim.path):
        return False
    if change.is_by_a_guest:
        return _gains_a_tick(claim, change)
    old_versions = {task.fingerprint for task in tasks_like(claim, change.before)}
    new_versions = {task.fingerprint for task in tasks_like(claim, change.after)}
    return not old_versions <= new_versions


def _gains_a_tick(claim: Claim, change: Change) -> bool:
    """Tells whether the change ticks the claim's task or one of its subtasks.

    Only for a claim on the claims branch.
    """
    from continuity_hooks.tasks.claimed import task_of
    from continuity_hooks.tasks.outline import Outline

    now = task_of(claim, change.after)
    if now is None:
        return False
    before = change.before.load(Outline)
    after = change.after.load(Outline)
    for item in (now, *after.descendants(now)):
        old = before.follow(after.anchor_of(item))
        if item.task.mark == DONE and (old is None or old.task.mark != DONE):
            return True
    return False


def shared_patterns(first: Claim, second: Claim, tree: Tree) -> Iterator[tuple[str, str]]:
    """Yields each pair of patterns, one from each claim, that can cover the same path."""
    for their_place, our_place in _possible_overlaps(first.files, second.files, tree):
        theirs = first.files[their_place]
        ours = second.files[our_place]
        if _overlap(theirs, ours, tree):
            yield theirs, ours


def _overlap(first: str, second: str, tree: Tree) -> bool:
    """Tells whether two patterns overlap. Git's settings are read only if spelling decides."""

    def when_folded(fold: Callable[[str], str]) -> bool:
        return overlap(fold(first), fold(second), _folder_test(tree, (first, second), fold))

    return when_folded(str) or (when_folded(folded) and when_folded(tree.folded))


def _possible_overlaps(
    first: Sequence[str], second: Sequence[str], tree: Tree
) -> list[tuple[int, int]]:
    """Returns the index pairs of the patterns that might overlap, in any spelling."""
    is_folder = _folder_test(tree, (*first, *second), folded)
    return possible_overlaps([*map(folded, first)], [*map(folded, second)], is_folder)


def _folder_test(
    tree: Tree, patterns: Sequence[str], fold: Callable[[str], str]
) -> Callable[[str], bool]:
    """Returns a test of whether a folded pattern names a folder, by how it was written."""
    written: dict[str, list[str]] = {}
    for pattern in patterns:
        for choice in alternatives(pattern):
            written.setdefault(fold(choice), []).append(choice)
    return lambda text: any(_is_folder(tree, choice) for choice in written.get(text, [text]))


def near_to(claim: Claim, others: Sequence[Claim], tree: Tree) -> list[Claim]:
    """Returns the other claims that might overlap `claim`. `shared_patterns` then decides."""
    return [others[at] for at, _ in _neighbours(others, [claim], tree)]


def _is_folder(tree: Tree, pattern: str) -> bool:
    if pattern.endswith("/") or tree.is_folder(pattern):
        return True
    has_extension = "." in pattern.rpartition("/")[2]
    return not has_extension and not tree.is_file(pattern)


def _neighbours(
    first: Sequence[Claim], second: Sequence[Claim], tree: Tree
) -> list[tuple[int, int]]:
    """Returns the index pairs of the claims in two lists that might overlap."""
    first_holders, first_patterns = _patterns_of(first)
    second_holders, second_patterns = _patterns_of(second)
    pairs = _possible_overlaps(first_patterns, second_patterns, tree)
    return sorted({(first_holders[one], second_holders[other]) for one, other in pairs})


def _patterns_of(claims: Sequence[Claim]) -> tuple[list[int], list[str]]:
    """Returns two parallel lists: the index of each pattern's claim, and the patterns."""
    holders = [at for at, claim in enumerate(claims) for _ in claim.files]
    return holders, [pattern for claim in claims for pattern in claim.files]


def under_which_tag(first: Claim, second: Claim) -> str:
    """Returns a clause on whose the shared files are: the tag that lists more files. Else ""."""
    fewer, more = sorted((first, second), key=lambda claim: len(claim.files))
    tags = {claim.task.tag.casefold() for claim in (first, second) if claim.task.tag}
    if len(tags) < 2 or len(fewer.files) == len(more.files):
        return ""
    return f"; {more.task.tag} lists the most files, so what they share is {more.task.tag}'s work"


def _overlaps(
    pairs: Iterable[tuple[Claim, Claim]], tree: Tree, config: Config
) -> Iterator[Finding]:
    for first, second in pairs:
        if first.is_held_by(second.owner):
            continue
        for theirs, ours in shared_patterns(first, second, tree):
            if is_shared(theirs, config) or is_shared(ours, config):
                continue
            message = (
                f"{second.owner} claims {ours}, but {first.owner} holds {theirs} ({first.place})"
            )
            advice = "give the path to one of them, or run the two tasks in turn"
            advice += under_which_tag(first, second)
            sides = sorted([(first.owner.casefold(), theirs), (second.owner.casefold(), ours)])
            yield Finding(second.path, second.files_line, message, advice, ("overlap", *sides))
