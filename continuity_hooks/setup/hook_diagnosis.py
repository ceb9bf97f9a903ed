"""Whether each git hook is in place, and reaches the checker when git fires it."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers import PROBE_PATH, git_config, husky_lines, worktrees
from continuity_hooks.adapters.managers.git_config import ConfiguredHook
from continuity_hooks.adapters.managers.model import HOOKS, PYTHON_KEY, Listing, Wiring, calls_us
from continuity_hooks.adapters.managers.scripts import script_calls_us, script_wiring
from continuity_hooks.base import invocation, storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.model import ERROR, WARNING
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.setup import clone, lasting_copy, manager_lines, manual_hooks, shims
from continuity_hooks.setup.diagnosis import INSTALL, OK, UNPROVEN, Result

_COMMIT_SETTINGS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "user.name=Doctor"),
    *("-c", "user.email=doctor@example.invalid"),
    *("-c", "commit.gpgSign=false"),
)
_MOST_OUTPUT = 200
_WITH_NO_ID = ("post-commit", "prepare-commit-msg")  # Among the framework's separate hook ids.
_INIT = "continuity init"


class Firing(NamedTuple):
    """What happened when git fired a hook with a probe."""

    is_reached: bool
    is_stopped: bool  # The checker answers a probe with a refusal.
    output: str


def fire_hooks(
    repo: Repository, options: list[str], hooks: Iterable[str], files: Mapping[str, str]
) -> dict[str, Firing]:
    """Has git fire each hook in a scratch repository, and returns what happened, by hook.

    `options` tell git where the hooks are, and `files` are those that they need to find.
    """
    firings = {}
    with tempfile.TemporaryDirectory(prefix="continuity-doctor-") as scratch:
        git = _scratch_repository(repo, scratch, files)
        head = git.line("rev-parse", "HEAD")
        probe = os.path.join(scratch, PROBE_PATH)
        for hook in hooks:
            storage.write_private(probe, b"")
            status, output = git.as_user(*options, *_trigger(hook, head))
            is_reached = bool(storage.read_file(probe))
            firings[hook] = Firing(is_reached, is_stopped=status != 0, output=output)
    return firings


def _trigger(hook: str, head: str) -> list[str]:
    """Returns the git command that fires a hook."""
    if hook == "pre-push":  # Only a push gives this hook its input.
        return ["push", "--dry-run", ".", "HEAD:refs/heads/probe"]
    arguments = {name: [".git/COMMIT_EDITMSG"] for name in ("prepare-commit-msg", "commit-msg")}
    arguments["post-checkout"] = [head, head, "1"]
    return ["hook", "run", hook, "--", *arguments.get(hook, ())]


def _scratch_repository(repo: Repository, scratch: str, files: Mapping[str, str]) -> Git:
    git = Git(scratch)
    git.environment = repo.environment_for_commands()
    git.run("init", "-q", "--template=")
    for name, text in files.items():
        Path(scratch, name).write_text(text, encoding="utf-8")
        git.run("add", "--force", name)
    # Not by `git commit`, which would run the hooks of the global config.
    commit = git.line(*_COMMIT_SETTINGS, "commit-tree", "-m", "Probe", git.line("write-tree"))
    git.run(*_COMMIT_SETTINGS, "update-ref", "HEAD", commit)
    # The shim of post-commit starts the checker only if there is work for it.
    storage.write_private(os.path.join(scratch, ".git/continuity/index-lacks-stamp"), b"")
    return git


def diagnose_hooks(repo: Repository, listings: list[Listing]) -> Iterator[Result]:
    """Yields whether each hook is in place and fires, and any other fault of the hooks."""
    folder = clone.hooks_folder(repo)
    hooks = list(HOOKS)
    listed = None  # Set if a framework's list, and no shim, brings us in before a commit.
    if listings and not shims.is_installed(folder, "pre-commit"):
        listed = listings[0]
    if listed and not listed.sets_up:
        hooks = [hook for hook in hooks if hook not in _WITH_NO_ID]
        yield from _unsigned_commits(folder)
    configured = git_config.configured_hooks(repo)
    ours = [entry for entry in configured if _is_meant_to_call_us(entry, listed)]
    unfired = {hook: _why_not_to_fire(repo, folder, hook, listed) for hook in hooks}
    firings = _fire(repo, folder, unfired, ours, configured, listings)
    for hook in hooks:
        fault = unfired[hook]
        if hook in firings and (not fault or firings[hook].is_reached):
            yield _result_of(hook, firings[hook], folder, listed)
        elif fault:
            yield _turned_off(hook, ours) or fault
    yield from _outdated_scripts(repo, folder)
    yield from _cached_copies(repo, folder)
    yield from _late_formatters(repo, folder)
    yield from _other_worktrees(repo, folder)


def _unsigned_commits(folder: Path) -> Iterator[Result]:
    hook = "prepare-commit-msg"
    if not shims.is_installed(folder, hook):
        problem = "is not installed, so CI takes an agent's --no-verify commit for a person's"
        yield Result(hook, WARNING, problem, INSTALL)


def _is_meant_to_call_us(entry: ConfiguredHook, listed: Listing | None) -> bool:
    if any(calls_us(entry.command, event) for event in entry.events):
        return True
    return bool(listed) and any(one.is_run_by(entry.command) for one in managers.frameworks())


def _fire(
    repo: Repository,
    folder: Path,
    unfired: dict[str, Result | None],
    ours: list[ConfiguredHook],
    configured: list[ConfiguredHook],
    listings: list[Listing],
) -> dict[str, Firing]:
    """Fires each hook from the hooks folder, or failing that from git's config."""
    enabled = [entry for entry in ours if not entry.switch]
    options = git_config.options_to_run_only(enabled, configured)
    if python := repo.config(PYTHON_KEY):
        options += ["-c", f"{PYTHON_KEY}={python}"]
    files = _configs_to_probe_with(listings)
    in_folder = [hook for hook in unfired if not unfired[hook]]
    firings = fire_hooks(repo, [*options, "-c", f"core.hooksPath={folder}"], in_folder, files)
    stopped = [hook for hook, one in firings.items() if one.is_stopped and not one.is_reached]
    firings |= _fire_only_our_lines(repo, folder, options, stopped, files)
    events = {event for entry in enabled for event in entry.events}
    in_config = [hook for hook in unfired if unfired[hook] and hook in events]
    if in_config:
        options += ["-c", f"core.hooksPath={os.devnull}"]
        firings |= fire_hooks(repo, options, in_config, files)
    return firings


def _fire_only_our_lines(
    repo: Repository, folder: Path, options: list[str], hooks: list[str], files: Mapping[str, str]
) -> dict[str, Firing]:
    """Fires a copy of husky's hooks without the user's lines, and returns those that reach us.

    A line such as `npm test` fails outside the project, before ours has run.
    """
    if not hooks or not husky_lines.is_running(repo, folder):
        return {}
    with tempfile.TemporaryDirectory(prefix="continuity-doctor-") as scratch:
        copy = husky_lines.copy_with_only_our_lines(folder, Path(scratch), hooks)
        firings = fire_hooks(repo, [*options, "-c", f"core.hooksPath={copy}"], hooks, files)
    return {hook: firing for hook, firing in firings.items() if firing.is_reached}


def _turned_off(hook: str, ours: list[ConfiguredHook]) -> Result | None:
    for entry in ours:
        if entry.switch and hook in entry.events:
            advice = f"git config {quote(entry.switch)} true"
            return Result(hook, ERROR, "is turned off in git's config", advice)
    return None


def _outdated_scripts(repo: Repository, folder: Path) -> Iterator[Result]:
    if hooks := shims.outdated_hooks(folder):
        problem = f"these scripts are outdated, or were edited: {', '.join(hooks)}"
        yield Result("hooks", WARNING, problem, INSTALL)
    for path in manager_lines.outdated_launchers(repo):
        yield Result("hooks", WARNING, f"{path} is outdated, or was edited", _INIT)


def _cached_copies(repo: Repository, folder: Path) -> Iterator[Result]:
    pythons = (shims.python_of(folder, "pre-commit"), repo.config(PYTHON_KEY))
    if cached := next(filter(invocation.is_cached, pythons), ""):
        problem = f"they run {cached}, which its cache may delete"
        yield Result("hooks", ERROR, problem, lasting_copy.how_to_get(cached, INSTALL))


def _late_formatters(repo: Repository, folder: Path) -> Iterator[Result]:
    managed = manual_hooks.of_managers(repo, folder, shims.foreign_hooks(folder))
    for one in managed or [script_wiring(folder, folder)]:
        if late := one.late_formatter:
            yield Result("stamp", WARNING, f"can be stale: {late.problem}", late.remedy)


def _other_worktrees(repo: Repository, folder: Path) -> Iterator[Result]:
    advice = worktrees.how_to_share(folder)
    if problem := clone.why_worktrees_lack_hooks(repo, folder):
        yield Result("worktrees", ERROR, problem, advice)
        return
    path = worktrees.relative_hooks_path(repo)
    if not path or not folder.is_dir():
        return
    for worktree in list_worktrees(repo):
        own = worktrees.given_hooks_path(repo, worktree.git_dir) or path
        if worktree.exists and not Path(worktree.path, own).is_dir():
            problem = f"no hook runs in {worktree.path}, which lacks {own}"
            yield Result("worktrees", ERROR, problem, advice)


def _configs_to_probe_with(listings: list[Listing]) -> dict[str, str]:
    """Returns the frameworks' config files for the scratch repository, by name.

    A framework's hook fails without a config, even where it only has to run our shim.
    """
    files: dict[str, str] = {}
    for framework in managers.frameworks():
        files.update(framework.EMPTY_CONFIG)
    for listing in listings:
        files.update(listing.files)
    return files


def _why_not_to_fire(
    repo: Repository, folder: Path, hook: str, listed: Listing | None
) -> Result | None:
    """Returns why a hook must not be fired, or None if it is meant to call us.

    A stranger's hook could do anything.
    """
    path = folder / hook
    if not path.is_file():
        advice = _how_to_install(hook, listed, manual_hooks.of_managers(repo, folder, b""))
        return Result(hook, ERROR, f"is not installed in {folder}", advice)
    if not os.access(path, os.X_OK):
        problem = f"{path} is not executable, so git skips it"
        return Result(hook, ERROR, problem, f"chmod +x {quote(str(path))}")
    if shims.is_ours(path) or script_calls_us(path, hook):
        return None
    if shims.framework_of(path) and (listed or shims.is_installed(folder, hook)):
        return None
    return _why_not_to_fire_anothers(repo, path, listed)


def _why_not_to_fire_anothers(
    repo: Repository, path: Path, listed: Listing | None
) -> Result | None:
    """Returns why another tool's hook must not be fired, or None if its config calls us."""
    hook = path.name
    managed = manual_hooks.of_managers(repo, path.parent, storage.read_file(str(path)) or b"")
    calling = [one for one in managed if one.is_wired(hook)]
    if managed and not calling:
        problem = f"{path} is a hook manager's, which does not always call continuity"
        return Result(hook, ERROR, problem, _INIT)
    if not calling:
        problem = f"was replaced: {path} is another tool's, and does not call continuity"
        return Result(hook, ERROR, problem, _how_to_install(hook, listed, managed))
    if all(one.rewriter for one in calling):
        reason = "firing it elsewhere would rewrite the hooks"
        return Result(hook, UNPROVEN, f"{calling[0].rewriter}'s config calls continuity; {reason}")
    return None


def _how_to_install(hook: str, listed: Listing | None, managed: list[Wiring]) -> str:
    if listed and (hook == "pre-commit" or not listed.sets_up):
        return f"{listed.install_command} {hook}"
    for one in managed:
        if one.generator:
            return one.generator
    return INSTALL


def _result_of(hook: str, firing: Firing, folder: Path, listed: Listing | None) -> Result:
    if firing.is_reached and not firing.is_stopped and hook.startswith("pre-"):
        problem = "fires, but its refusal does not reach git"
        return Result(hook, ERROR, problem, "end its line with: || exit")
    if firing.is_reached:
        return Result(hook, OK, "fires")
    detail = f": {shorten(firing.output, _MOST_OUTPUT)}" if firing.output else ""
    unreached = f"git runs it, but it does not reach this release's checker{detail}"
    framework = shims.framework_of(folder / hook)
    if framework and listed and not shims.is_installed(folder, hook):
        return Result(hook, ERROR, unreached, framework.HOW_TO_LIST)
    if framework or shims.is_installed(folder, hook):
        return Result(hook, ERROR, unreached, INSTALL)
    if not invocation.is_on_path():
        return Result(hook, WARNING, f"it calls continuity{detail}", "put `continuity` on PATH")
    # Its other lines may need the project's files, which the scratch repository lacks.
    problem = f"it calls continuity, but stops before that line outside the project{detail}"
    return Result(hook, UNPROVEN, problem)
