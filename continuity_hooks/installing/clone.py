"""Sets one clone up: its hooks, its merge drivers, and its approval of the commands that a commit runs."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.changes.identity import BOUND_NAME_FILE
from continuity_hooks.core.change import State
from continuity_hooks.git.repository import Repository
from continuity_hooks.installing import shims
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.stamping.proofs import Proofs, quality_proofs

STATE_DRIVER, PROGRESS_DRIVER = "continuity-state", "continuity-progress"
MEMORY_DRIVER, QUALITY_DRIVER = "continuity-memory", "continuity-quality"
_MERGE_DRIVERS = {
    STATE_DRIVER: ("keep our stamp, merge the rest", "merge-state %O %A %B %L"),
    PROGRESS_DRIVER: ("merge item by item", "merge-progress %O %A %B %L %P"),
    MEMORY_DRIVER: ("merge row by row, and keep both appends", "merge-memory %O %A %B %L %P"),
    QUALITY_DRIVER: ("add both measurements up", "merge-quality %O %A %B %L %P"),
}
_ALL_ARGUMENTS = '"$@"'
_LEFTHOOK_CONFIGS = ("lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook-local.yml")


def install(repo: Repository, state: State) -> Iterator[str]:
    """Yields what was done, as it is done."""
    for key, value in _merge_driver_settings():
        repo.git.run("config", "--local", key, value)
    quality = [quality_proofs(repo, state.config)] * state.config[MEASURE_ON_COMMIT]
    for proofs in (Proofs(repo, command_of(state.project.load(load_snapshot))), *quality):
        if proofs.command:
            proofs.approve()
            yield f"approved for commits in this clone: {proofs.command}"
    folder = hooks_folder(repo)
    if b"lefthook" in shims.foreign_hooks(folder):
        configs = lefthook_configs(repo)
        lines = [
            f"{hook}: {{commands: {{continuity: {{run: {_call(hook, '{0}')}{_lefthook_input(hook)}}}}}}}"
            for hook in shims.HOOKS
        ]
        _require_calls(
            dict.fromkeys(shims.HOOKS, configs),
            "lefthook rewrites this clone's hooks",
            "its config",
            lines,
        )
        _require_executables(folder, "lefthook install")
        yield "lefthook runs the hooks"
    elif not folder.is_relative_to(repo.common_dir):
        scripts = (
            folder.parent if folder.name == "_" else folder
        )  # husky generates `_` and calls its parent.
        lines = [f"{scripts / hook}: {_call(hook, _ALL_ARGUMENTS)} || exit" for hook in shims.HOOKS]
        problem = (
            f"git runs the hooks in {folder}, which is tracked or shared with other repositories"
        )
        _require_calls(
            {hook: [scripts / hook] for hook in shims.HOOKS},
            problem,
            "these executable files",
            lines,
        )
        _require_executables(folder, repair_of(folder) or "create it, or: chmod +x")
        yield f"the hooks in {scripts} call continuity"
    else:
        with storage.locked(repo.shared_path("install.mutex")):
            notes = shims.install_shims(folder, shims.HOOKS)
        yield f"installed {', '.join(shims.HOOKS)} in {folder}"
        yield from notes


def uninstall(repo: Repository) -> Iterator[str]:
    for folder in {hooks_folder(repo), Path(repo.common_dir, "hooks").resolve()}:
        yield from shims.remove_shims(folder)
    for name in _MERGE_DRIVERS:
        repo.git.run("config", "--local", "--remove-section", f"merge.{name}", allow=[128])
    own_files = Path(repo.shared_path(""))
    for entry in own_files.iterdir() if own_files.is_dir() else ():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name != BOUND_NAME_FILE:  # The framework's hooks go on using the name.
            entry.unlink()
    with suppress(OSError):
        own_files.rmdir()
    yield "removed the hooks and the merge drivers from this clone"


def install_on_server(repo: Repository) -> Iterator[str]:
    folder = hooks_folder(repo)
    if not repo.is_bare:
        raise Refused(
            "--server is for a bare repository", "run it there; in a clone, run: continuity install"
        )
    if not folder.is_relative_to(repo.common_dir):
        problem = f"git runs the hooks in {folder}, which may be shared with other repositories"
        line = f"{folder / 'pre-receive'}: {_call('pre-receive', _ALL_ARGUMENTS)} || exit"
        _require_calls(
            {"pre-receive": [folder / "pre-receive"]}, problem, "this executable file", [line]
        )
        _require_executables(folder, "chmod +x", shims.SERVER_HOOKS)
        return
    notes = shims.install_shims(folder, shims.SERVER_HOOKS)
    yield f"installed pre-receive in {folder}"
    yield from notes


def has_native_hooks(repo: Repository) -> bool:
    return shims.is_installed(hooks_folder(repo), "pre-commit")


def merge_driver_options() -> list[str]:
    """For one git command, in a clone that may not have run `install`."""
    return [word for key, value in _merge_driver_settings() for word in ("-c", f"{key}={value}")]


def hooks_folder(repo: Repository) -> Path:
    return Path(repo.root, repo.git.line("rev-parse", "--git-path", "hooks")).resolve()


def _merge_driver_settings() -> Iterator[tuple[str, str]]:
    python = shlex.quote(sys.executable).replace("%", "%%")
    for name, (purpose, call) in _MERGE_DRIVERS.items():
        # If the checker is gone, the merge must still be git's own, or the other side's text would be lost.
        yield (
            f"merge.{name}.driver",
            (
                f"if {python} -EP -c 'import continuity_hooks' 2>/dev/null; "
                f"then {python} -EP -m continuity_hooks {call}; "
                "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi"
            ),
        )
        yield f"merge.{name}.name", purpose


def _lefthook_input(hook: str) -> str:
    return ", use_stdin: true" if hook == "pre-push" else ""


def _call(hook: str, arguments: str) -> str:
    program = (
        "continuity"
        if shutil.which("continuity")
        else f"{shlex.quote(sys.executable)} -m continuity_hooks"
    )
    call = f"{program} hook {hook} {arguments}"
    return call if arguments == _ALL_ARGUMENTS else f'"{call}"'


def repair_of(folder: Path) -> str:
    """husky generates its folder, and a new worktree starts without it."""
    return "npx husky" if folder.parts[-2:] == (".husky", "_") else ""


def lefthook_configs(repo: Repository) -> list[Path]:
    return [Path(repo.root, name) for name in _LEFTHOOK_CONFIGS]


def calls_us(hook: str, paths: list[Path]) -> bool:
    text = b"".join(storage.read_file(str(path)) or b"" for path in paths)
    return any(
        f"{name} hook {hook}".encode() in text for name in ("continuity", "continuity_hooks")
    )


def _require_calls(
    places: dict[str, list[Path]], problem: str, where: str, lines: list[str]
) -> None:
    if not all(calls_us(hook, paths) for hook, paths in places.items()):
        raise Refused(
            f"no hook was installed: {problem}", "\n".join([f"add these lines to {where}:", *lines])
        )


def _require_executables(folder: Path, advice: str, hooks: tuple[str, ...] = shims.HOOKS) -> None:
    for hook in hooks:
        if not os.access(folder / hook, os.X_OK):
            raise Refused(
                f"git will not run {folder / hook}: it is missing or not executable", advice
            )
