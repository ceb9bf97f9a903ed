"""Hooks for new worktrees, which may lack the folder that a relative `core.hooksPath` names."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from continuity_hooks.adapters.managers import lefthook, pre_commit
from continuity_hooks.adapters.managers.model import ALL_HOOKS, LAUNCHER
from continuity_hooks.adapters.managers.scripts import script_calls_us
from continuity_hooks.base import storage
from continuity_hooks.base.wording import quote
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees

_SETTING_FILE = "continuity/hooks.config"  # In a worktree's git directory, so it goes with it.
_INCLUDES = r"^includeif\.gitdir:worktrees/.*\.path$"
_OWN_HOOK = '#!/bin/sh\nexec {python} -EP -m continuity_hooks hook {hook} "$@"\n'


def relative_hooks_path(repo: Repository) -> str:
    path = repo.stored_hooks_path() or ""
    return "" if os.path.isabs(path) else path


def how_to_share(folder: Path) -> str:
    """Returns the command that makes every worktree use one hooks folder."""
    return f"git config core.hooksPath {quote(str(folder))}"


def guard_worktree(repo: Repository) -> str:
    """Gives a new worktree the hooks that husky generates. Returns a warning if it has none."""
    path = relative_hooks_path(repo)
    if not path:
        return ""
    own = Path(repo.root, path)
    folders = [Path(worktree.path, path) for worktree in list_worktrees(repo)]
    sources = [folder for folder in folders if folder != own and _has_hook(folder)]
    if not sources:
        return ""
    source = sources[0]
    if _is_generated(source):
        if _has_hook(own.parent) and not own.exists():
            shutil.copytree(source, own)
        is_guarded = _has_hook(own) and _has_hook(own.parent)
    else:
        is_guarded = _has_hook(own)
    if is_guarded:
        return ""
    problem = f"no hook guards {repo.root}, which lacks the hooks of {path}"
    return f"{problem}; to share them, run: {how_to_share(source)}"


def ensure_guarded(here: Repository, there: Repository) -> str:
    """Makes a worktree run our hooks, if those that it has checked out would not call us.

    `here` is the checkout from which it was made. Returns a line that says what was done, or "".
    """
    guard_worktree(there)
    if source := _folder_to_share(there, here):
        _set_hooks_path(there, source)
        return f"it runs the hooks in {source}, since its branch lacks them"
    if there.stored_hooks_path() is not None or pre_commit.has_our_shim(there, "pre-commit"):
        return ""
    if _is_called_by_a_config(here) and not _is_called_by_a_config(there):
        _set_hooks_path(there, _write_own_hooks(there))
        return "only our hooks run in it, since its hook manager's config does not call us"
    return ""


def _folder_to_share(repo: Repository, caller: Repository) -> Path | None:
    """Returns the main checkout's hooks folder or the caller's, if it guards more than ours."""
    path = relative_hooks_path(repo)
    if not path:
        return None
    own = _guards_in(Path(repo.top, path))
    for top in (list_worktrees(repo)[0].path, caller.top):  # The first is the likeliest to stay.
        if not _guards_in(Path(top, path)) <= own:
            return Path(top, path)
    return None


def _guards_in(folder: Path) -> set[str]:
    """Returns the hooks that git would run in a folder, and those whose script calls us."""
    if not _has_hook(folder):
        return set()
    scripts = folder.parent if _is_generated(folder) else folder
    present = {name for name in (*ALL_HOOKS, LAUNCHER) if (scripts / name).is_file()}
    calling = {f"{hook} calls us" for hook in ALL_HOOKS if script_calls_us(scripts / hook, hook)}
    return present | calling


def _is_called_by_a_config(repo: Repository) -> bool:
    """Tells whether the config of the manager that owns the clone's `pre-commit` hook names us."""
    folder = Path(repo.common_dir, "hooks")
    script = storage.read_file(str(folder / "pre-commit")) or b""
    if pre_commit.has_written(script):
        return pre_commit.listing(repo) is not None
    wiring = lefthook.wiring(repo.whole, folder, script)
    return wiring is not None and wiring.is_wired("pre-commit")


def _write_own_hooks(repo: Repository) -> Path:
    folder = Path(repo.own_path("own-hooks"))
    for hook in ALL_HOOKS:
        script = _OWN_HOOK.format(python=shlex.quote(sys.executable), hook=hook)
        storage.write_private(str(folder / hook), os.fsencode(script), 0o777)
    return folder


def _set_hooks_path(repo: Repository, folder: Path) -> None:
    """Sets `core.hooksPath` for one linked worktree.

    It uses an include, because `git config --worktree` would change the format of the whole clone.
    """
    forget_hooks_paths(repo, only_of_removed_worktrees=True)
    file = os.path.join(repo.git_dir, _SETTING_FILE)
    os.makedirs(os.path.dirname(file), exist_ok=True)
    repo.git.run("config", "--file", file, "core.hooksPath", str(folder))
    place = f"worktrees/{os.path.basename(repo.git_dir)}"
    repo.git.run("config", "--local", f"includeIf.gitdir:{place}.path", f"{place}/{_SETTING_FILE}")


def forget_hooks_paths(repo: Repository, only_of_removed_worktrees: bool = False) -> None:
    """Takes out of git's config the hooks folders that we gave to single worktrees."""
    for entry in repo.git.fields("config", "--local", "-z", "--get-regexp", _INCLUDES, allow=[1]):
        key, _, file = entry.partition("\n")
        is_kept = only_of_removed_worktrees and os.path.exists(os.path.join(repo.common_dir, file))
        if file.endswith(_SETTING_FILE) and not is_kept:
            repo.git.run("config", "--local", "--unset-all", key)


def given_hooks_path(repo: Repository, git_dir: str) -> str:
    """Returns the hooks folder that we gave to the worktree with this git directory, or ""."""
    file = os.path.join(git_dir, _SETTING_FILE)
    return repo.config("core.hooksPath", "--file", file) if os.path.exists(file) else ""


def _has_hook(folder: Path) -> bool:
    return (folder / "pre-commit").is_file()


def _is_generated(folder: Path) -> bool:
    """Tells whether husky generated a hooks folder.

    Git ignores all of such a folder, and its hooks call the scripts one folder up.
    """
    return folder.name == "_" and (folder / ".gitignore").is_file()
