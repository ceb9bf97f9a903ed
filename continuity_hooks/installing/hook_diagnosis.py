"""Whether each git hook is in place, and reaches the checker."""

import os
from collections.abc import Iterator
from pathlib import Path

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import Listing, Wiring
from continuity_hooks.base import storage
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.model import ERROR, WARNING
from continuity_hooks.git.repository import Repository
from continuity_hooks.installing import clone, probing, shims, wiring
from continuity_hooks.installing.results import INSTALL, OK, UNPROVEN, Result

_MOST_OUTPUT = 200


def diagnose_hooks(repo: Repository, listings: list[Listing]) -> Iterator[Result]:
    folder = clone.hooks_folder(repo)
    is_native = any(shims.is_installed(folder, hook) for hook in shims.HOOKS)
    hooks = list(shims.HOOKS)
    listed = None  # Set if only a framework's list brings us in.
    if listings and not is_native:
        listed = listings[0]
        hooks.remove("post-commit")  # No hook id is for that one.
    unfired = {hook: _why_not_to_fire(repo, folder, hook, listed) for hook in hooks}
    to_fire = [hook for hook in hooks if not unfired[hook]]
    firings = probing.fire_hooks(repo, folder, to_fire, _configs_to_probe_with(listings))
    for hook in hooks:
        yield unfired[hook] or _result_of(hook, firings[hook], folder, is_native)


def _configs_to_probe_with(listings: list[Listing]) -> dict[str, str]:
    """A framework's hook fails without a config, even where it only has to run our shim."""
    files: dict[str, str] = {}
    for framework in managers.frameworks():
        files.update(framework.EMPTY_CONFIG)
    for listing in listings:
        files.update(listing.files)
    return files


def _why_not_to_fire(
    repo: Repository, folder: Path, hook: str, listed: Listing | None
) -> Result | None:
    """Only a hook that is meant to call us is run: a stranger's could do anything."""
    path = folder / hook
    if not path.is_file():
        advice = _how_to_install(hook, listed, wiring.of_managers(repo, folder, b""))
        return Result(hook, ERROR, f"is not installed in {folder}", advice)
    if not os.access(path, os.X_OK):
        problem = f"{path} is not executable, so git skips it"
        return Result(hook, ERROR, problem, f"chmod +x {quote(str(path))}")
    if shims.is_ours(path) or wiring.calls_us(hook, [path]):
        return None
    if shims.framework_of(path) and (listed or shims.is_installed(folder, hook)):
        return None
    managed = wiring.of_managers(repo, folder, storage.read_file(str(path)) or b"")
    calling = [one for one in managed if wiring.calls_us(hook, one.files_of(hook))]
    if not calling:
        problem = f"was replaced: {path} is another tool's, and does not call continuity"
        return Result(hook, ERROR, problem, _how_to_install(hook, listed, managed))
    if all(one.rewriter for one in calling):
        reason = "firing it elsewhere would rewrite the hooks"
        return Result(hook, UNPROVEN, f"{calling[0].rewriter}'s config calls continuity; {reason}")
    return None


def _how_to_install(hook: str, listed: Listing | None, managed: list[Wiring]) -> str:
    if listed:
        return f"{listed.install_command} {hook}"
    for one in managed:
        if one.generator:
            return one.generator
    return INSTALL


def _result_of(hook: str, firing: probing.Firing, folder: Path, is_native: bool) -> Result:
    if firing.is_reached and not firing.is_stopped and hook.startswith("pre-"):
        problem = "fires, but its refusal does not reach git"
        return Result(hook, ERROR, problem, "end its line with: || exit")
    if firing.is_reached:
        return Result(hook, OK, "fires")
    detail = f": {shorten(firing.output, _MOST_OUTPUT)}" if firing.output else ""
    unreached = f"git runs it, but it does not reach this release's checker{detail}"
    framework = shims.framework_of(folder / hook)
    if framework and not is_native:
        return Result(hook, ERROR, unreached, framework.HOW_TO_LIST)
    if framework or shims.is_installed(folder, hook):
        return Result(hook, ERROR, unreached, INSTALL)
    # Its other lines may need the project's files, which the scratch repository lacks.
    problem = f"it calls continuity, but that could not be proven{detail}"
    advice = f"make `continuity hook {hook}` its first command, and put `continuity` on PATH"
    return Result(hook, WARNING, problem, advice)
