"""`continuity whoami`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.identity import BOUND_NAME_FILE, bind_name, checked_name
from continuity_hooks.engine.config import (
    DEFAULT_CONFIG,
    open_project,
    required_config,
    usable_config,
)
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import open_repository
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
        if name:
            bind_name(repo, name)
        elif options.unset:
            storage.remove_file(repo.own_path(BOUND_NAME_FILE))
        change = empty_change(repo, open_project(head, config.layout), config)
        actor = change.actor
        if name and name.casefold() != actor.name.casefold():
            note(f"{name} is bound to this worktree, but {actor.source} comes first")
        for line in identity_lines(change):
            show(line)
    return 0
