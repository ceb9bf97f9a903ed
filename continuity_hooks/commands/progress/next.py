"""`continuity next`"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from continuity_hooks.actions.claim.branch_store import home_of_claims
from continuity_hooks.actions.proposal import require_readable
from continuity_hooks.actions.transaction import Outcome
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import git_on_path, quote
from continuity_hooks.claims.live import require_readable_claims
from continuity_hooks.commands import edits
from continuity_hooks.commands.claims import claim
from continuity_hooks.context.other_worktrees import all_live_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import LEAD, Change
from continuity_hooks.core.items import Item
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.progress.order import CONTRACT, stage_of
from continuity_hooks.protocols.task_lists.unread_lines import unread_notes
from continuity_hooks.reports import claims as report
from continuity_hooks.reports.terminal import note, show
from continuity_hooks.setup.lessons import lessons_for
from continuity_hooks.status.dispatch import dispatchable
from continuity_hooks.tasks.claimed import still_locks, task_of
from continuity_hooks.tasks.outline import Outline
from continuity_hooks.tasks.units import Units

_CLAIM_FLAGS = ("files", "agent", "branch", "worktree", "push", "commit")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--claim", action="store_true", help="claim the first; the flags below are for that"
    )
    claim.add_terms(parser)


def run(options: Namespace) -> int:
    if options.claim:
        _claim_first(options)
        claim.set_up(options.worktree)
        return 0
    for flag in _CLAIM_FLAGS:
        if getattr(options, flag):
            raise CannotCheck(f"--{flag} is for a claim", "add: --claim")
    hint = ""
    with open_repository() as repo:
        change, live = _look(repo)
        ready = _ready(repo, change, live)
        may_need_a_claim = options.format == "text" and not change.actor.is_nameless_agent
        if may_need_a_claim and (section := _section_around(ready, change, live)):
            hint = f"to take its whole section: continuity claim {quote(section.address)}"
        if not ready:  # Which may only seem so.
            for line in unread_notes(change.before):
                note(line)
        has_plan = lessons_for(change.before.tree, change.config).has_plan
    if options.format == "json":
        report.show_next_as_json(ready)
    elif not has_plan and not ready:
        show("there is no plan; to have one, put `- [ ]` boxes in TODO.md, then: continuity init")
    else:
        report.show_next(ready)
    if hint:
        note(hint)
    return 0


def _look(repo: Repository) -> tuple[Change, list[Claim]]:
    change = working_change(repo)
    require_readable(change.before)
    require_readable_claims(change)
    return change, all_live_claims(repo, change)


def _ready(repo: Repository, change: Change, live: list[Claim]) -> list[Item]:
    """Returns what can be handed out, and names any list that git ignores instead."""
    ready = dispatchable(change, live)
    committed = repo.tree(repo.head)
    paths = sorted({item.path for item in ready if item.stands_alone})
    ignored = [path for path in paths if not committed.is_file(path) and repo.is_ignored(path)]
    for path in ignored:
        problem = f"git ignores {path}, so no commit or worktree has its tasks"
        note(f"{problem}; to hand them out, commit it: {git_on_path('add -f', path)}")
    return [item for item in ready if item.path not in ignored]


def _section_around(ready: list[Item], change: Change, live: list[Claim]) -> Item | None:
    """Returns the section of the first ready task, if it has more to do and nobody is in it."""
    if not ready or ready[0].members or not ready[0].stands_alone:
        return None
    outline = change.before.load(Outline)
    tasks = sorted(outline.items_of_file(ready[0].path), key=lambda item: item.task.line)
    section = Units(tasks).section_of(ready[0])
    held = filter(None, (task_of(claim, change.before) for claim in live))
    is_entered = any(box in section.boxes for item in held for box in item.boxes)
    left = [box for box in section.boxes if not outline.is_done(box)]
    return section if len(left) > 1 and not is_entered else None


def _claim_first(options: Namespace) -> int:
    tried: list[Item] = []
    if options.format == "text":
        return edits.carry_out(lambda repo: _take(repo, options, tried))
    with redirect_stdout(sys.stderr):
        edits.carry_out(lambda repo: _take(repo, options, tried))
    report.show_next_as_json(tried[-1:])
    return 0


def _take(repo: Repository, options: Namespace, tried: list[Item]) -> Outcome:
    """Claims the first ready task, and chooses again if another clone gets it first.

    The lock orders the agents of one clone.
    """
    with repo.progress_lock():
        change = working_change(repo)
        if change.config.uses_claims_branch:
            home_of_claims(repo, change.integration_branch, options.push).fetch()
        item = _choose(repo, options)
        while True:
            tried.append(item)
            try:
                return claim.take(repo, item.address, options)
            except Refused:
                item = _choose(repo, options)
                if item in tried:
                    raise


def _choose(repo: Repository, options: Namespace) -> Item:
    change, live = _look(repo)
    # So that running it again finishes a run that was killed, and takes no second task.
    owner = options.agent or change.actor.name
    files = set(claim.patterns_typed(repo, options.files))
    for held in live:
        is_the_same = held.is_held_by(owner) and (set(held.files) == files or not files)
        if is_the_same and still_locks(held, change.before):
            return change.before.load(Outline).find(held.address)
    ready = _ready(repo, change, live)
    if not ready:
        raise Refused("no task is ready to be claimed", "see: continuity status")
    if _is_for_a_lead(change, options):
        return ready[0]
    for item in ready:
        if stage_of(item.task) != CONTRACT:
            return item
    advice = "ask the lead"
    if change.actor.role == LEAD:
        advice = f"write it first, or hand it out by name: continuity claim {ready[0].address}"
    raise Refused(f"only a contract is ready, and that is the lead's: {ready[0]}", advice)


def _is_for_a_lead(change: Change, options: Namespace) -> bool:
    if options.agent:
        return change.config.is_lead(options.agent)
    return change.actor.role == LEAD and not options.worktree
