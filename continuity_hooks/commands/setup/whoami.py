"""`continuity whoami`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.identity import (
    BOUND_NAME_FILE,
    VARIABLE,
    bind_name,
    bound_name,
    checked_name,
)
from continuity_hooks.core.change import Change
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    open_project,
    required_config,
    usable_config,
)
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.identity import identity_lines
from continuity_hooks.reports.terminal import note, show


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--set", metavar="NAME", help="bind a name to this worktree")
    action.add_argument("--unset", action="store_true", help="forget this worktree's name")


def run(options: Namespace) -> int:
    name = checked_name(options.set or "", "the name")
    if options.set is not None and not name:
        raise CannotCheck("the name is empty", "to forget the name: continuity whoami --unset")
    with open_repository() as repo:
        head = repo.tree(repo.head)
        config = usable_config(head) or required_config(DiskTree(repo)) or DEFAULT_CONFIG
        project = open_project(head, config.layout)
        if name or options.unset:
            _require_no_promotion(repo, empty_change(repo, project, config), name)
        if name:
            bind_name(repo, name)
        elif options.unset:
            storage.remove_file(repo.own_path(BOUND_NAME_FILE))
        change = empty_change(repo, project, config)
        actor = change.actor
        if name and name.casefold() != actor.name.casefold():
            note(f"{name} is bound to this worktree, but {actor.source} comes first")
        for line in identity_lines(change):
            show(line)
    return 0


def _require_no_promotion(repo: Repository, change: Change, name: str) -> None:
    """Refuses an agent that would take a lead's name, or take it from a person.

    `name` is empty for `--unset`. A person may change any name, also in a worker's worktree.
    """
    if not change.actor.is_agent or change.actor.is_lead_agent:
        return
    is_lead = change.config.is_lead
    for_a_person = "a person runs this in a terminal of their own"
    if is_lead(name):
        raise Refused("an agent cannot make itself a lead", f"go on as you are; {for_a_person}")
    if is_lead(bound_name(repo)):
        advice = f"an agent needs no name to work alone; {for_a_person}"
        raise Refused(f"this worktree is bound to {bound_name(repo)}, a lead", advice)
    if not name and is_lead(os.environ.get(VARIABLE, "").strip()):
        problem = "without its own name, this agent would inherit that of its lead"
        raise Refused(problem, f"keep the name; {for_a_person}")
