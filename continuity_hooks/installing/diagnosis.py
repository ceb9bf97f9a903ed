"""What `doctor` examines."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import quote, shorten
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import ERROR, WARNING, Project
from continuity_hooks.engine.config import DEFAULT_CONFIG, required_config
from continuity_hooks.formats.shell import commands
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.installing import agent_settings, clone, probing, shims
from continuity_hooks.judging.ranges import FETCH_ALL
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT, QUALITY_FILE
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.stamping.baseline import HOW_TO_SET_COMMAND
from continuity_hooks.stamping.proofs import Proofs, quality_proofs

OK, UNPROVEN = "ok", "unproven"
_INSTALL = "continuity install"


class Result(NamedTuple):
    subject: str
    status: str
    message: str
    help: str = ""


def diagnose(repo: Repository) -> Iterator[Result]:
    tree = DiskTree(repo)
    try:
        config = required_config(tree) or DEFAULT_CONFIG
    except CannotCheck as error:
        config = DEFAULT_CONFIG
        yield Result("config", ERROR, error.message, f"correct {CONFIG_PATH}")
    project = Project(tree, config.layout)
    yield from _hooks(repo)
    yield from _merge_drivers(repo, project)
    yield from _commands(repo, project, config)
    if repo.shallow_commits:
        yield Result(
            "history",
            WARNING,
            "this clone is shallow, so a range may have no verdict",
            f"git fetch --unshallow {FETCH_ALL}",
        )
    else:
        yield Result("history", OK, "is complete")
    for tool, path in agent_settings.SETTINGS.items():
        if agent_settings.is_installed(repo, tool):
            fault = agent_settings.fault_of(repo, tool)
            yield (
                Result(tool, ERROR, *fault)
                if fault
                else Result(tool, OK, f"{path} calls agent-hook")
            )


def _hooks(repo: Repository) -> Iterator[Result]:
    folder, has_framework = clone.hooks_folder(repo), bool(probing.our_framework_repos(repo))
    is_native = any(shims.is_installed(folder, hook) for hook in shims.HOOKS)
    hooks = [
        hook for hook in shims.HOOKS if is_native or not has_framework or hook != "post-commit"
    ]
    absent = {
        hook: result
        for hook in hooks
        if (result := _why_absent(repo, folder, hook, has_framework and not is_native))
    }
    said = probing.fire_hooks(repo, folder, [hook for hook in hooks if hook not in absent])
    for hook in hooks:
        if hook in absent:
            yield absent[hook]
        else:
            yield _result_of(hook, said[hook], folder, is_native)


def _result_of(hook: str, firing: probing.Firing, folder: Path, is_native: bool) -> Result:
    if firing.is_reached and not firing.is_stopped and hook.startswith("pre-"):
        return Result(
            hook, ERROR, "fires, but its refusal does not reach git", "end its line with: || exit"
        )
    if firing.is_reached:
        return Result(hook, OK, "fires")
    detail = f": {shorten(firing.output, 200)}" if firing.output else ""
    if shims.is_installed(folder, hook) or shims.is_pre_commits(folder / hook):
        advice = (
            _INSTALL
            if is_native
            else "list our hooks in .pre-commit-config.yaml as the README does"
        )
        return Result(
            hook,
            ERROR,
            f"git runs it, but it does not reach this release's checker{detail}",
            advice,
        )
    # Its other lines may need the project's files, which the scratch repository lacks.
    advice = f"make `continuity hook {hook}` its first command, and put `continuity` on PATH"
    return Result(
        hook, WARNING, f"it calls continuity, but that could not be proven{detail}", advice
    )


def _why_absent(repo: Repository, folder: Path, hook: str, is_framework: bool) -> Result | None:
    """Only a hook that is meant to call us is run: a stranger's could do anything."""
    path = folder / hook
    install = (
        f"pre-commit install --hook-type {hook}"
        if is_framework
        else clone.repair_of(folder) or _INSTALL
    )
    if not path.is_file():
        return Result(hook, ERROR, f"is not installed in {folder}", install)
    if not os.access(path, os.X_OK):
        return Result(
            hook,
            ERROR,
            f"{path} is not executable, so git skips it",
            f"chmod +x {quote(str(path))}",
        )
    if shims.is_ours(path) or (
        shims.is_pre_commits(path) and (is_framework or shims.is_installed(folder, hook))
    ):
        return None
    scripts = [path, *[folder.parent / hook] * (folder.name == "_")]
    if clone.calls_us(hook, scripts):
        return None
    if b"lefthook" in (storage.read_file(str(path)) or b"") and clone.calls_us(
        hook, clone.lefthook_configs(repo)
    ):
        return Result(
            hook,
            UNPROVEN,
            "lefthook's config calls continuity; firing it elsewhere would rewrite the hooks",
        )
    return Result(
        hook,
        ERROR,
        f"was replaced: {path} is another tool's, and does not call continuity",
        install,
    )


def _merge_drivers(repo: Repository, project: Project) -> Iterator[Result]:
    layout, tree = project.layout, project.tree
    samples = {
        clone.STATE_DRIVER: (layout[STATE_FILE], layout[STATE_FILE]),
        clone.PROGRESS_DRIVER: (layout[PROGRESS_FOLDER], f"{layout[PROGRESS_FOLDER]}/index.md"),
        clone.QUALITY_DRIVER: (layout[QUALITY_FILE], layout[QUALITY_FILE]),
        clone.MEMORY_DRIVER: (layout[TEAM_FOLDER], f"{layout[TEAM_FOLDER]}/tasks/registry.md"),
    }
    for driver, (place, path) in samples.items():
        if not tree.is_file(place) and not tree.is_folder(place):
            continue
        words = next(commands(command := repo.config(f"merge.{driver}.driver")))[0]
        if "continuity" not in command:
            yield Result(
                "merge driver",
                ERROR,
                f"{driver} is missing or was replaced, so merges of {place} will conflict",
                _INSTALL,
            )
        elif words[:1] == ["if"] and words[1:] and not os.access(words[1], os.X_OK):
            yield Result(
                "merge driver", ERROR, f"{driver} runs {words[1]}, which is gone", _INSTALL
            )
        elif repo.git.fields("check-attr", "-z", "merge", "--", path)[2] != driver:
            yield Result(
                "merge driver",
                ERROR,
                f".gitattributes does not give {path} to {driver}",
                "continuity init",
            )
        else:
            yield Result("merge driver", OK, f"{driver} is set up")


def _commands(repo: Repository, project: Project, config: Config) -> Iterator[Result]:
    front, path = project.load(load_snapshot), project.layout[STATE_FILE]
    command, is_listed = (
        command_of(front),
        "continuity-refresh" in str(probing.our_framework_repos(repo)),
    )
    is_trusted = is_listed and not clone.has_native_hooks(repo)
    if front.problem:
        yield Result(
            "snapshot", ERROR, f"{path}:{front.problem_line}: {front.problem}", "repair it by hand"
        )
    elif not command:
        yield Result("verification", WARNING, f"no {COMMAND} is set", HOW_TO_SET_COMMAND)
    elif not is_trusted and not Proofs(repo, command).is_approved:
        yield Result(
            "verification",
            WARNING,
            f"`{shorten(command)}` is not approved, so no commit runs it",
            "continuity verify",
        )
    else:
        yield Result("verification", OK, f"`{shorten(command)}` is approved")
    if _hides_failures(command):
        message = (
            f"`{shorten(command)}` joins commands with `;`, so only the last one's failure counts"
        )
        yield Result("verification", WARNING, message, f"join them with `&&`: {HOW_TO_SET_COMMAND}")
    if (
        config[MEASURE_ON_COMMIT]
        and not is_trusted
        and not quality_proofs(repo, config).is_approved
    ):
        message = "the quality commands are not approved, so no commit runs them"
        yield Result("quality", WARNING, message, "continuity quality measure")


def _hides_failures(command: str) -> bool:
    """A `;` that is part of a loop or a condition joins nothing, and `set -e` mends the rest."""
    parts = [(words, operator) for words, operator in commands(command) if words]
    if any(words[0] == "set" and "e" in "".join(words[1:2]) for words, _ in parts):
        return False
    closers = ("then", "do", "done", "fi", "else", "elif", "esac", "}")
    return any(
        op in (";", "\n") and words[0] not in closers for (_, op), (words, _) in pairwise(parts)
    )
