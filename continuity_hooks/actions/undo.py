"""Saves a checkpoint before an agent's command or script destroys work, and at each prompt."""

import os
from collections.abc import Iterator, Sequence

from continuity_hooks.adapters.clients.hazards import EVERY_STASH, Hazard, removal_of
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.git import unsaved_work
from continuity_hooks.git.ignored_files import ignored_work
from continuity_hooks.git.objects import SUBMODULE
from continuity_hooks.git.repository import Repository, open_repository, worktree_of
from continuity_hooks.git.status import Difference
from continuity_hooks.git.worktrees import list_worktrees

if TYPE_CHECKING:
    from continuity_hooks.git.checkpoints import Occasion

_LONGEST_NOTE = 200


def save_as_a_precaution(folder: str, script: str = "") -> None:
    """Saves the worktree that holds a folder, before a `script` runs or else at a prompt."""
    if top := worktree_of(os.path.realpath(folder)):
        _save(top, [], script)


def before_command(command: str, hazards: Sequence[Hazard], folder: str) -> list[str]:
    """Saves each worktree that is aimed at. Returns a line for each thing that was left out.

    `folder` is the session's. A folder that is removed may hold worktrees of its clone.
    """
    by_worktree: dict[str, list[Hazard]] = {}
    for hazard in (*hazards, *_on_whole_worktrees(hazards, folder)):
        if not hazard.worktree and (top := worktree_of(_real(hazard.folder))):
            by_worktree.setdefault(top, []).append(hazard)
    return [line for top, aimed in by_worktree.items() for line in _save(top, aimed, command)]


def _real(path: str) -> str:
    """Resolves the links in a path. One that it ends in stays, unless it leads to a folder."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def _on_whole_worktrees(hazards: Sequence[Hazard], folder: str) -> Iterator[Hazard]:
    """Yields a hazard for each worktree that may be removed with all that is in it."""
    folders = [_real(path) for hazard in hazards for path in hazard.doomed if os.path.isdir(path)]
    for path in _worktrees_beside(folder) if folders else ():
        if any(is_at_or_below(path, removed) for removed in folders):
            yield removal_of(path)
    for hazard in hazards:
        for path in _worktrees_beside(hazard.folder) if hazard.worktree else ():
            if _may_name(hazard, path):
                yield removal_of(path)


def _may_name(hazard: Hazard, worktree: str) -> bool:
    """Tells whether a command may mean a worktree: by its path, the end of that, or a variable."""
    typed = os.path.expanduser(hazard.worktree)
    if "$" in typed or worktree.endswith(f"/{typed}"):
        return True
    return worktree == os.path.realpath(os.path.join(hazard.folder, typed))


def _worktrees_beside(folder: str) -> list[str]:
    top = worktree_of(os.path.realpath(folder))
    if not top:
        return []
    with open_repository(top) as repo:
        return [worktree.path for worktree in list_worktrees(repo) if worktree.exists]


def _save(top: str, hazards: Sequence[Hazard], command: str) -> list[str]:
    with open_repository(top) as repo:
        whole = repo.whole
        unsaved_work.start_reading(whole)  # Git works while we import.
        from continuity_hooks.actions import checkpoints
        from continuity_hooks.git.checkpoints import COMMAND, PROMPT, SCRIPT, Occasion

        if not _is_adopted(repo):
            whole.git.drop_unasked()
            return []
        occasion = Occasion(PROMPT, "At a prompt")
        if command:
            occasion = Occasion(
                COMMAND if hazards else SCRIPT, f"Before: {command[:_LONGEST_NOTE]}"
            )
        _save_stashes(repo, hazards, occasion)
        places = _doomed_places(top, hazards)
        work = unsaved_work.store_unsaved(whole, ignored_work(repo, places), is_limited=True)
        checkpoints.save_for_undo(repo, work, occasion, may_lose_head="" in places)
        is_at_risk = any(_is_at_risk(missed, hazards, places) for missed in work.missed)
        return work.left_out if is_at_risk else []


def _is_at_risk(missed: Difference, hazards: Sequence[Hazard], places: Sequence[str]) -> bool:
    """Tells whether a command may destroy something that is not saved. Git spares a repository."""
    path = missed.path
    if any(is_at_or_below(path, place) or is_at_or_below(place, path) for place in places):
        return True
    return missed.mode != SUBMODULE and any(not hazard.doomed for hazard in hazards)


def _is_adopted(repo: Repository) -> bool:
    """Tells whether the clone uses us. In any other, no hook would keep a checkpoint private."""
    from continuity_hooks.core.config import CONFIG_PATH
    from continuity_hooks.engine.config import is_active, open_project
    from continuity_hooks.git.disk import DiskTree

    if os.path.isfile(os.path.join(repo.root, CONFIG_PATH)):
        return True
    trees = [repo.tree(worktree.head) for worktree in list_worktrees(repo)]
    return any(is_active(open_project(tree)) for tree in (*trees, DiskTree(repo)))


def _doomed_places(top: str, hazards: Sequence[Hazard]) -> list[str]:
    """Returns the paths, from the top, at which ignored files may go. The top itself is ""."""
    if any(hazard.takes_all_ignored for hazard in hazards):
        return [""]
    paths = {_real(path) for hazard in hazards for path in hazard.doomed}
    return [path[len(top) + 1 :] for path in paths if is_at_or_below(path, top)]


def _save_stashes(repo: Repository, hazards: Sequence[Hazard], occasion: "Occasion") -> None:
    from continuity_hooks.actions import checkpoints

    dropped = [hazard.stash for hazard in hazards if hazard.stash]
    if not dropped:
        return
    stashes = repo.git.line("stash", "list", "--format=%H").split()
    if len(dropped) == 1 and dropped != [EVERY_STASH]:  # After one drop, the numbers shift.
        stashes = stashes[int(dropped[0]) :][:1]
    checkpoints.save_stashes(repo, stashes[::-1], occasion.note)
