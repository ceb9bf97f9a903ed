"""Rules on the claims themselves."""

import itertools
from collections.abc import Iterable, Iterator

from continuity_hooks.base.patterns import overlap
from continuity_hooks.base.wording import duration, shorten, some
from continuity_hooks.claims.additions import gains
from continuity_hooks.claims.frozen import frozen_paths
from continuity_hooks.claims.live import (
    claims_before,
    claims_in,
    grants_of,
    held_claims,
    integration_claims,
    is_same_task,
    narrowed,
    revoked_grants,
    tasks_like,
)
from continuity_hooks.core.model import WORKER, Change, Finding, State, Tree
from continuity_hooks.protocols.progress.model import Claim
from continuity_hooks.protocols.progress.tree import load_progress


def overlapping_claims(state: State) -> Iterator[Finding]:
    """The live claims of two owners can cover one path.

    It holds across phases, for patterns as for plain paths, and for a new claim on a branch against those of the
    integration branch. One owner's claims may overlap.
    """
    revoked = revoked_grants(state.upstream)
    live = [narrowed(claim, claim.grants - revoked) for claim in claims_in(state.project)]
    return _overlaps(itertools.combinations(live, 2), state.project.tree)


def overlapping_integration_claims(change: Change) -> Iterator[Finding]:
    here = grants_of(claims_in(change.after)) | grants_of(claims_before(change))
    elsewhere = [narrowed(claim, claim.grants - here) for claim in integration_claims(change)]
    added = [gain.claim for gain in gains(change)] if elsewhere else []
    return _overlaps(itertools.product(elsewhere, added), change.after.tree)


def frozen_file_claimed(state: State) -> Iterator[Finding]:
    """A claim's `files:` names a frozen path.

    No claim can unfreeze a file: that takes `frozen.allow`, in an earlier commit, or a waiver. A wide pattern such as
    `src/**` is fine: the frozen files under it stay frozen.
    """
    for claim in claims_in(state.project):
        for pattern in claim.files:
            if pattern.rstrip("/") in frozen_paths(state.config):
                message = f"{claim.owner} claims {pattern}, which is frozen"
                advice = "take it off the list; mark the need with a `// BOUNDARY:` stub for the lead to fill"
                yield Finding(
                    claim.path,
                    claim.files_line,
                    message,
                    advice,
                    ("frozen", claim.owner.casefold(), pattern),
                )


def malformed_claim(state: State) -> Iterator[Finding]:
    """A `[!]` has no readable `files:`, is on a task that is not `[/]`, is on a slice, is inside another claim, or
    has the integration branch as its `branch:`.

    Its author believes that files are locked, and they are not. With only the `branch:` wrong the lock holds, but
    identifies nobody. To write about the flag, put it in a code span.
    """
    for claim in state.project.load(load_progress).flagged:
        subject = f'the [!] of "{shorten(claim.task.title)}"'
        if claim.flaw:
            advice = "a claim is a `[/]` task that ends in [!], above `- files: PATH, PATH`; else remove the [!]"
            yield Finding(claim.path, claim.task.line, f"{subject} {claim.flaw}", advice)
        elif claim.branch and claim.branch == state.integration_branch:
            message = f"{subject} names the integration branch, {claim.branch}, as its own"
            yield Finding(
                claim.path,
                claim.task.line,
                message,
                "remove the `branch:` line, or name the agent's branch",
            )


def leftover_files_block(state: State) -> Iterator[Finding]:
    """A `files:` line stands under a task that has no `[!]`.

    It locks nothing, but reads as if it did. `fix` removes it, with any `owner:` and `branch:`.
    """
    for sheet in state.project.load(load_progress).sheets:
        for line, title, _ in sheet.checklist.leftover_blocks:
            message = f'"{shorten(title)}" has a `files:` line but no [!], so it locks nothing'
            yield Finding(
                sheet.path,
                line,
                message,
                "continuity fix, or add the [!] if it is meant as a claim",
            )


def stale_claim(state: State) -> Iterator[Finding]:
    """A claim has been idle for longer than `claims.stale_hours`.

    Its agent may have died, and its files stay locked: claims never expire by themselves. Idle time runs from the
    last commit that changed the task or was its owner's, on any branch. It depends on the clock, so only
    `check --all` judges it.
    """
    for claim in claims_in(state.project):
        idle = state.idle_seconds.get((claim.path, claim.task.line), 0)
        if idle > state.config.stale_hours * 3600:
            message = f"{claim.owner}'s claim on {claim.address} has been idle for {duration(idle)}"
            yield Finding(
                claim.path,
                claim.task.line,
                message,
                f"if the agent is gone: continuity recover {claim.address}",
            )


def claim_widened(change: Change) -> Iterator[Finding]:
    """A worker gains paths other than by claiming a free task, or changes a claim's owner or branch.

    Otherwise any rejection could be undone by editing `files:`. A worker may claim, for itself and file by file, a
    task that was `[ ]` and is free on the integration branch. It may also narrow or release its claim.
    """
    if change.actor.role != WORKER:
        return
    for claim, objection in gains(change):
        if objection:
            message = (
                f"{change.actor.name} gives {claim.owner} {some(claim.files)}, but {objection}"
            )
            advice = f"take that out of the claim and ask the lead to add it on {change.integration_branch}"
            yield Finding(
                claim.path, claim.files_line, message, advice, ("widened", claim.owner, claim.files)
            )
    known = [*claims_before(change), *integration_claims(change)]
    now = claims_in(change.after)
    reworded = [old for old in known if not any(is_same_task(old, claim) for claim in now)]
    for claim in now:
        earlier = [
            old
            for old in known
            if is_same_task(old, claim) or (old in reworded and old.grants & claim.grants)
        ]
        if earlier and all(old.branch != claim.branch for old in earlier):
            message = f"{change.actor.name} changes the branch of {claim.owner}'s claim to {claim.branch or 'none'}"
            yield Finding(
                claim.path,
                claim.task.line,
                message,
                "put the `branch:` line back; only a lead may change it",
            )


def foreign_task_edited(change: Change) -> Iterator[Finding]:
    """A worker changes or removes a task that another agent has claimed, or one of its subtasks.

    A tick on someone else's task reports work that nobody checked. Moving or reformatting the task is fine.
    """
    if change.actor.role != WORKER:
        return
    held = [claim for claim in held_claims(change) if not claim.is_held_by(change.actor.name)]
    before = claims_before(change)
    kept = {claim.task.fingerprint for claim in claims_in(change.after)}
    for claim in {
        (claim.path, claim.task.slice, claim.task.title, claim.owner): claim for claim in held
    }.values():
        if claim.task.fingerprint in kept:
            continue
        if copies := [
            old for old in before if old.grants & claim.grants or is_same_task(old, claim)
        ]:
            is_edited = not any(old.task.fingerprint in kept for old in copies)
        else:  # Claimed on the integration branch since this one forked.
            old, new = (
                {task.fingerprint for task in tasks_like(claim, side)}
                for side in (change.before, change.after)
            )
            is_edited = (
                claim.path in change.paths and not old <= new and not _is_conflicted(claim, change)
            )
        if is_edited:
            title = shorten(claim.task.title)
            message = (
                f'{change.actor.name} changes "{title}", which {claim.owner} holds ({claim.place})'
            )
            now = tasks_like(claim, change.after)
            advice = f"put the task back as it was; only {claim.owner} or a lead may change it"
            yield Finding(
                claim.path,
                now[0].line if now else None,
                message,
                advice,
                ("task", claim.path, title),
            )


def _is_conflicted(claim: Claim, change: Change) -> bool:
    return change.merge is not None and claim.path in change.merge.conflicted


def shared_patterns(first: Claim, second: Claim, tree: Tree) -> Iterator[tuple[str, str]]:
    """The pairs of their patterns that can cover one path."""

    def is_folder(pattern: str) -> bool:
        if pattern.endswith("/") or tree.is_folder(pattern):
            return True
        return "." not in pattern.rpartition("/")[2] and not tree.is_file(pattern)

    return (
        pair for pair in itertools.product(first.files, second.files) if overlap(*pair, is_folder)
    )


def _overlaps(pairs: Iterable[tuple[Claim, Claim]], tree: Tree) -> Iterator[Finding]:
    for first, second in pairs:
        for theirs, ours in (
            () if first.is_held_by(second.owner) else shared_patterns(first, second, tree)
        ):
            message = (
                f"{second.owner} claims {ours}, but {first.owner} holds {theirs} ({first.place})"
            )
            sides = sorted([(first.owner.casefold(), theirs), (second.owner.casefold(), ours)])
            advice = "give the path to one of them, or run the two tasks in turn"
            yield Finding(second.path, second.files_line, message, advice, ("overlap", *sides))
