"""Gives a worktree that we make what git does not check out: its hooks, and Spec Kit's files."""

import filecmp
import os
import shutil
from itertools import chain
from pathlib import Path

from continuity_hooks.adapters import spec_kit
from continuity_hooks.adapters.managers.worktrees import ensure_guarded
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.tasks.claimed import is_done_in


def prepare_worktree(here: Repository, there: Repository) -> list[str]:
    """Prepares a new or reused worktree from this checkout. Returns what the user should know."""
    notes = [ensure_guarded(here, there), _prepare_spec_kit(here, there)]
    return [note for note in notes if note]


def _prepare_spec_kit(here: Repository, there: Repository) -> str:
    task_file = _task_file_of(there)
    root = spec_kit.root_for(here, task_file)
    if root is None:
        return ""
    for path in spec_kit.ignored_files(here, root):
        target = Path(there.root, path)
        if not os.path.lexists(target) and there.is_ignored(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(Path(here.root, path), target, follow_symlinks=False)
    if spec_kit.root_for(there, task_file) != root:
        return "Spec Kit's commands will not run there until its files are committed"
    return spec_kit.point_at(there, root, task_file)


def _task_file_of(there: Repository) -> str:
    """Returns the file of the task that is claimed for a worktree's branch, or ""."""
    try:
        change = working_change(there)
    except CannotCheck:  # A checkpoint may hold a config that was half edited.
        return ""
    for claim in held_claims(change):
        if claim.branch == there.branch and not is_done_in(claim, change.before):
            return claim.path
    return ""


def holds_only_copies(there: Repository, path: str) -> bool:
    """Tells whether an ignored file or folder holds only what `prepare_worktree` put there.

    `path` is from the top. A copy counts only while the main checkout has the same bytes.
    """
    main = list_worktrees(there)[0].path
    place = Path(there.top, path)
    files = (file for file in chain([place], place.rglob("*")) if not _is_real_folder(file))
    return all(_is_a_copy(file, Path(main, file.relative_to(there.top))) for file in files)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_a_copy(file: Path, original: Path) -> bool:
    if file.match(spec_kit.POINTER):
        return True
    if not file.is_file() or not original.is_file() or original.samefile(file):
        return False
    return filecmp.cmp(file, original, shallow=False)
