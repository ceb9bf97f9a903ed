"""`continuity checkpoint`"""

import os
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions import checkpoints as checkpoint_actions
from continuity_hooks.actions.claim import worktrees
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import quote
from continuity_hooks.commands.edits import Actions
from continuity_hooks.git.checkpoints import drop_checkpoint, find_checkpoint, list_checkpoints
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports import checkpoints as report
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    actions = Actions(parser)
    save = actions.add_plain(
        "save", "keep the working tree, the mode and a note; it changes no file", _save
    )
    save.add_argument(
        "name", metavar="NAME", nargs="?", default="", help="without one, only the newest are kept"
    )
    save.add_argument("--note", metavar="TEXT", default="")
    listing = actions.add_plain("list", "list them, newest first", _list)
    one = actions.add_plain(
        "show", "show one, with the files that differ from its commit", _show, "NAME"
    )
    for reader in (listing, one):
        reader.add_argument("--format", choices=("text", "json"), default="text")
    fork = actions.add_plain("fork", "open one in a new worktree", _fork, "NAME", "DIR")
    fork.add_argument(
        "--branch", metavar="NAME", default="", help="the new branch; default: fork/NAME"
    )
    actions.add_plain("drop", "delete one", _drop, "NAME")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        options.verb(repo, options)
    return 0


def _save(repo: Repository, options: Namespace) -> None:
    checkpoint, notes = checkpoint_actions.save(repo, options.name, options.note.strip())
    how_to_open = f"continuity checkpoint fork {quote(checkpoint.name)} DIR"
    show(f"saved {checkpoint.name}; to open it: {how_to_open}")
    for line in notes:
        show(line)


def _list(repo: Repository, options: Namespace) -> None:
    checkpoints = list_checkpoints(repo)
    if options.format == "json":
        report.show_list_as_json(checkpoints)
    else:
        report.show_list(checkpoints)


def _show(repo: Repository, options: Namespace) -> None:
    checkpoint = find_checkpoint(repo, options.name)
    paths = list(repo.tree(checkpoint.parent).differences(repo.tree(checkpoint.commit)))
    if options.format == "json":
        report.show_one_as_json(checkpoint, paths)
    else:
        report.show_one(checkpoint, paths)


def _fork(repo: Repository, options: Namespace) -> None:
    checkpoint = find_checkpoint(repo, options.name)
    folder = os.path.realpath(options.dir)
    branch = options.branch
    if not branch:
        branch = checkpoint_actions.unused_name(repo, "refs/heads/", f"fork/{checkpoint.name}")
    worktrees.require_branch_name(repo, branch)
    if repo.resolve(f"refs/heads/{branch}"):
        raise Refused(f"there is a branch {branch} already", "name another with --branch")
    worktrees.require_room(repo, folder, branch)
    checkpoint_actions.fork(repo, checkpoint, folder, branch)
    line = f"{checkpoint.name} is open in {folder}, on {branch}"
    mode = checkpoint.text("mode")
    if mode:
        line += f", in {mode} mode"
    show(line)


def _drop(repo: Repository, options: Namespace) -> None:
    checkpoint = find_checkpoint(repo, options.name)
    drop_checkpoint(repo, checkpoint)
    show(f"dropped {checkpoint.name}; it was commit {checkpoint.commit}")
