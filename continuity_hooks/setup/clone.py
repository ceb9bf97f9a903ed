"""Sets one clone up: its hooks, its merge drivers, and its approval of what a commit runs."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from continuity_hooks.adapters.managers import git_config, pre_commit, worktrees
from continuity_hooks.adapters.managers.model import ALL_HOOKS, PYTHON_KEY, Wiring, calls_us
from continuity_hooks.adapters.managers.scripts import script_wiring
from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.context.identity import BOUND_NAME_FILE
from continuity_hooks.context.proofs import Proofs, quality_proofs
from continuity_hooks.core.change import State
from continuity_hooks.git import claims_ref
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.setup import manual_hooks, merge_drivers, refspecs, shims

# A framework's hooks go on using the name, and live claims go on naming the clone.
_KEPT_FILES = (BOUND_NAME_FILE, claims_ref.CLONE_ID_FILE)
_NO_SUCH_KEY = 5  # The status of `git config --unset-all`.


def install(
    repo: Repository,
    state: State,
    hooks: tuple[str, ...] = ALL_HOOKS,
    may_approve: Callable[[str], bool] = bool,
) -> Iterator[str]:
    """Sets up a clone's merge drivers, approvals and hooks, and yields each step as done."""
    for key, value in merge_drivers.settings(repo.common_dir):
        repo.git.run("config", "--local", key, value)
    merge_drivers.prepare_for_a_tree(repo, state.project)
    repo.git.run("config", "--local", PYTHON_KEY, sys.executable)
    if state.config.uses_claims_branch:
        yield from refspecs.add_missing(repo, state.integration_branch)
        claims_ref.note_first_sight(repo, state.integration_branch)
    yield from _approve_commands(repo, state, may_approve)
    yield from _install_hooks(repo, hooks)


def hooks_beside_framework(repo: Repository) -> tuple[str, ...]:
    """Returns the hooks to install, without `pre-commit` if a framework runs ours there.

    A native `pre-commit` would judge each commit a second time.
    """
    hooks = ALL_HOOKS
    if has_native_hooks(repo) or not _framework_judges_commits(repo):
        return hooks
    return tuple(hook for hook in hooks if hook != "pre-commit")


def _framework_judges_commits(repo: Repository) -> bool:
    if not pre_commit.has_set_up_before(repo):
        return False
    listing = pre_commit.listing(repo)
    if not listing or not listing.sets_up:
        return False
    if shims.framework_of(hooks_folder(repo) / "pre-commit"):
        return True
    entries = [entry for entry in git_config.configured_hooks(repo) if not entry.switch]
    commands = [entry.command for entry in entries if "pre-commit" in entry.events]
    return any(map(pre_commit.is_run_by, commands))


def _approve_commands(
    repo: Repository, state: State, may_approve: Callable[[str], bool]
) -> Iterator[str]:
    all_proofs = [Proofs(repo, command_of(state.project.load(load_snapshot)))]
    if state.config[MEASURE_ON_COMMIT]:
        all_proofs.append(quality_proofs(repo, state.config))
    for proofs in all_proofs:
        if may_approve(proofs.command):
            proofs.approve()
            yield f"approved for commits in this clone: {proofs.command}"
    if may_approve(state.config.setup):
        Proofs(repo, state.config.setup).approve()
        yield f"approved for new worktrees in this clone: {state.config.setup}"


def _install_hooks(repo: Repository, hooks: tuple[str, ...]) -> Iterator[str]:
    folder = hooks_folder(repo)
    if configured := _called_by_git_config(repo, hooks):
        yield f"git's config calls continuity for {', '.join(configured)}"
    hooks = tuple(hook for hook in hooks if hook not in configured)
    if not hooks:
        return
    if needed := _needed_wiring(repo, folder):
        notes = manual_hooks.require(needed, folder, hooks)
        yield from [needed.summary, *notes]
        return
    with storage.locked(repo.shared_path("install.mutex")):
        notes = shims.install_shims(folder, hooks)
    yield from [f"installed {', '.join(hooks)} in {folder}", *notes]
    if problem := why_worktrees_lack_hooks(repo, folder):
        raise Refused(problem, worktrees.how_to_share(folder))


def _called_by_git_config(repo: Repository, hooks: tuple[str, ...]) -> list[str]:
    called = set()
    for entry in git_config.configured_hooks(repo):
        if not entry.switch:
            called |= {event for event in entry.events if calls_us(entry.command, event)}
    return [hook for hook in hooks if hook in called]


def why_worktrees_lack_hooks(repo: Repository, folder: Path) -> str:
    """Returns why no hook runs in the clone's other worktrees, or "".

    In a linked worktree `.git` is a file, so a relative path through it leads nowhere.
    """
    path = worktrees.relative_hooks_path(repo)
    if not path or not folder.is_relative_to(repo.common_dir):
        return ""
    return f"core.hooksPath is the relative path {path}, so no hook runs in another worktree"


def _needed_wiring(repo: Repository, folder: Path) -> Wiring | None:
    """Returns the wiring that the user must add by hand, or None if our shims will do.

    They do if the folder is this clone's own, and nothing rewrites it.
    """
    is_shared = not folder.is_relative_to(repo.common_dir)
    for managed in manual_hooks.of_managers(repo, folder, shims.foreign_hooks(folder)):
        if managed.rewriter or is_shared:
            return managed
    if is_shared:
        return script_wiring(folder, folder)
    return None


def install_on_server(repo: Repository) -> list[str]:
    """Installs `pre-receive` in a bare repository, and returns the lines to report."""
    if not repo.is_bare:
        raise Refused(
            "--server is for a bare repository", "run it there; in a clone, run: continuity install"
        )
    folder = hooks_folder(repo)
    if folder.is_relative_to(repo.common_dir):
        notes = shims.install_shims(folder, shims.SERVER_HOOKS)
        return [f"installed pre-receive in {folder}", *notes]
    needed = script_wiring(folder, folder)._replace(
        reason=f"git runs the hooks in {folder}, which may be shared with other repositories",
    )
    manual_hooks.require(needed, folder, shims.SERVER_HOOKS)
    return []


def uninstall(repo: Repository) -> Iterator[str]:
    """Removes our hooks, merge drivers and private files from a clone, and yields a report."""
    for folder in {hooks_folder(repo), Path(repo.common_dir, "hooks").resolve()}:
        yield from shims.remove_shims(folder)
    for name in merge_drivers.names():
        repo.git.run("config", "--local", "--remove-section", f"merge.{name}", allow=[128])
    merge_drivers.set_local_attributes(repo, [])
    repo.git.run("config", "--local", "--unset-all", PYTHON_KEY, allow=[_NO_SUCH_KEY])
    refspecs.remove_added(repo)
    worktrees.forget_hooks_paths(repo)
    _remove_our_files(Path(repo.shared_path("")))
    yield "removed the hooks and the merge drivers from this clone"
    folder = hooks_folder(repo)
    wiring = _needed_wiring(repo, folder)
    if wiring and any(map(wiring.is_wired, ALL_HOOKS)):
        yield f"the hooks in {folder} still call continuity, by lines that you added; delete those"


def _remove_our_files(folder: Path) -> None:
    if not folder.is_dir():
        return
    for entry in folder.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name not in _KEPT_FILES:
            entry.unlink()
    with suppress(OSError):
        folder.rmdir()


def has_native_hooks(repo: Repository) -> bool:
    return shims.is_installed(hooks_folder(repo), "pre-commit")


def hooks_folder(repo: Repository) -> Path:
    """Returns the folder from which git runs this worktree's hooks."""
    path = repo.stored_hooks_path()
    if path is None:
        return Path(repo.common_dir, "hooks").resolve()
    return Path(repo.top, path).resolve()
