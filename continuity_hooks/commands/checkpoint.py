"""`continuity checkpoint`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.actions import checkpoints as checkpoint_actions
from continuity_hooks.actions import new_worktrees
from continuity_hooks.actions.claim import worktrees
from continuity_hooks.actions.restore import Plan, Restoring
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.wording import git_on_path, quote, some
from continuity_hooks.commands.edits import Actions
from continuity_hooks.git.checkpoints import (
    Checkpoint,
    drop_checkpoint,
    find_checkpoint,
    is_orphan,
    list_checkpoints,
)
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
    restore = actions.add_plain("restore", "put lost files back; it deletes nothing", _restore)
    restore.add_argument(
        "name",
        metavar="NAME",
        nargs="?",
        default="",
        help="default: the newest of this worktree that holds something which the files lack",
    )
    restore.add_argument("paths", metavar="PATH", nargs="*", help="only these files or folders")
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
    name = quote(checkpoint.name)
    show(f"saved {checkpoint.name}; to go back: continuity checkpoint restore {name}")
    for line in notes:
        show(line)


def _restore(repo: Repository, options: Namespace) -> None:
    named = [saved for saved in list_checkpoints(repo) if saved.name == options.name]
    typed = options.paths if named or not options.name else [options.name, *options.paths]
    restoring = Restoring(repo, [_path_from_top(repo, path) for path in typed])
    plans = iter([restoring.plan_for(named[0])]) if named else restoring.losses()
    _require_known(restoring, typed, named)
    plan = next(plans, None)
    if plan is None:
        raise _nothing_lost(restoring)
    older = _with_more_that_is_gone(restoring, plan, plans)
    before = restoring.carry_out(plan) if plan.files or plan.staged else None
    report.show_restored(plan, before, older, repo.top)
    if plan.blocked:
        problem = f"not put back, since something else is in the way: {some(plan.blocked)}"
        again = f"continuity checkpoint restore {quote(plan.checkpoint.name)}"
        raise Refused(problem, f"move that aside, then: {again}")


def _path_from_top(repo: Repository, typed: str) -> str:
    folder, name = os.path.split(os.path.abspath(typed))
    path = os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(repo.top))
    if path.split("/")[0] == "..":
        raise CannotCheck(f"{quote(typed)} is not in this worktree")
    return "" if path == "." else path


def _require_known(restoring: Restoring, typed: list[str], named: list[Checkpoint]) -> None:
    repo = restoring.repo
    trees = [repo.whole_tree(saved.commit) for saved in named or list_checkpoints(repo)]
    if not named:
        trees.append(restoring.head)
    for word, path in zip(typed, restoring.places, strict=True):
        if path and not any(tree.entry(path) for tree in trees):
            problem = f"{quote(word)} is no checkpoint, and is in none"
            if named:
                problem = f"{quote(word)} is not in {named[0].name}"
            raise CannotCheck(problem, "see: continuity checkpoint list")


def _nothing_lost(restoring: Restoring) -> Refused:
    advice = ["see: continuity checkpoint list"]
    for path, entry in restoring.work.files.items():
        if entry is None and restoring.covers(path) and restoring.head.entry(path):
            here = os.path.relpath(os.path.join(restoring.repo.top, path))
            advice = [f"a deleted file that was committed: {git_on_path('restore -s HEAD', here)}"]
    for orphan in list(filter(is_orphan, list_checkpoints(restoring.repo)))[:1]:
        fork = f"continuity checkpoint fork {quote(orphan.name)} DIR"
        advice.append(f"{orphan.text('worktree')} is gone; to open what was in it: {fork}")
    problem = "no checkpoint of this worktree holds anything that the files lack"
    return Refused(problem, "\n".join(advice))


def _with_more_that_is_gone(restoring: Restoring, plan: Plan, older: Iterator[Plan]) -> Plan | None:
    """Returns the next plan with other files of which nothing uncommitted is left, cut to those."""
    for other in older:
        paths = set(other.files).difference(plan.files)
        present = restoring.on_disk(sorted(paths))
        gone = [path for path in present if present[path] in (None, restoring.head.entry(path))]
        if gone:
            return Plan(other.checkpoint, {path: other.files[path] for path in gone}, {}, [], [])
    return None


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
    with open_repository(folder) as there:
        show("; ".join([line, *new_worktrees.prepare_worktree(repo, there)]))


def _drop(repo: Repository, options: Namespace) -> None:
    checkpoint = find_checkpoint(repo, options.name)
    drop_checkpoint(repo, checkpoint)
    show(f"dropped {checkpoint.name}; it was commit {checkpoint.commit}")
