"""What `doctor` examines."""

import os
from collections.abc import Iterator
from itertools import pairwise

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import Listing
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import shorten
from continuity_hooks.changes.here import integration_branch, lapses
from continuity_hooks.changes.proofs import Proofs, quality_proofs
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import ERROR, WARNING, Project
from continuity_hooks.engine.config import DEFAULT_CONFIG, required_config
from continuity_hooks.formats.shell import commands
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.installing import clone, merge_drivers, refspecs
from continuity_hooks.installing.agent_diagnosis import diagnose_agents
from continuity_hooks.installing.hook_diagnosis import diagnose_hooks
from continuity_hooks.installing.results import INSTALL, OK, Result
from continuity_hooks.judging.ranges import FETCH_ALL
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot
from continuity_hooks.stamping.baseline import HOW_TO_SET_COMMAND

_DRIVER = "merge driver"
_VERIFICATION = "verification"
# A `;` before one of these is part of a loop or a condition, and joins nothing.
_SHELL_CLOSERS = ("then", "do", "done", "fi", "else", "elif", "esac", "}")


def diagnose(repo: Repository) -> Iterator[Result]:
    tree = DiskTree(repo)
    try:
        config = required_config(tree) or DEFAULT_CONFIG
    except CannotCheck as error:
        config = DEFAULT_CONFIG
        yield Result("config", ERROR, error.message, f"correct {CONFIG_PATH}")
    project = Project(tree, config.layout)
    listings = _listings(repo)
    is_listed_to_stamp = any(listing.is_stamping for listing in listings)
    needs_approval = not is_listed_to_stamp or clone.has_native_hooks(repo)

    yield from diagnose_hooks(repo, listings)
    for sample in merge_drivers.samples(project.layout):
        if tree.is_file(sample.place) or tree.is_folder(sample.place):
            yield _merge_driver(repo, sample)
    yield from _verification(repo, project, needs_approval)
    if needs_approval:
        yield from _quality_commands(repo, config)
    yield _history(repo)
    yield from _integration_branch(repo, config)
    if config.uses_claims_branch:
        yield from refspecs.diagnose(repo, config.integration_branch or refs.default_branch(repo))
    yield from diagnose_agents(repo, config)


def _listings(repo: Repository) -> list[Listing]:
    found = [framework.listing(repo) for framework in managers.frameworks()]
    return [listing for listing in found if listing]


def _merge_driver(repo: Repository, sample: merge_drivers.Sample) -> Result:
    name = sample.name
    command = repo.config(f"merge.{name}.driver")
    if "continuity" not in command:
        problem = f"{name} is missing or was replaced, so merges of {sample.place} will conflict"
        return Result(_DRIVER, ERROR, problem, INSTALL)
    python = merge_drivers.python_of(command, repo.common_dir)
    if python and not os.access(python, os.X_OK):
        return Result(_DRIVER, ERROR, f"{name} runs {python}, which is gone", INSTALL)
    _path, _attribute, driver, *_ = repo.git.fields("check-attr", "-z", "merge", "--", sample.path)
    if driver != name:
        problem = f".gitattributes does not give {sample.path} to {name}"
        return Result(_DRIVER, ERROR, problem, "continuity init")
    return Result(_DRIVER, OK, f"{name} is set up")


def _verification(repo: Repository, project: Project, needs_approval: bool) -> Iterator[Result]:
    front = project.load(load_snapshot)
    command = command_of(front)
    shown = f"`{shorten(command)}`"
    if front.problem:
        problem = f"{project.layout[STATE_FILE]}:{front.problem_line}: {front.problem}"
        yield Result("snapshot", ERROR, problem, "repair it by hand")
    elif not command:
        yield Result(_VERIFICATION, WARNING, f"no {COMMAND} is set", HOW_TO_SET_COMMAND)
    elif needs_approval and not Proofs(repo, command).is_approved:
        problem = f"{shown} is not approved, so no commit runs it"
        yield Result(_VERIFICATION, WARNING, problem, "continuity verify")
    else:
        yield Result(_VERIFICATION, OK, f"{shown} is approved")
    if _hides_failures(command):
        problem = f"{shown} joins commands with `;`, so only the last one's failure counts"
        yield Result(_VERIFICATION, WARNING, problem, f"join them with `&&`: {HOW_TO_SET_COMMAND}")


def _hides_failures(command: str) -> bool:
    parts = [(words, operator) for words, operator in commands(command) if words]
    if any(_sets_exit_on_error(words) for words, _ in parts):
        return False
    for (_, operator), (next_words, _) in pairwise(parts):
        if operator in (";", "\n") and next_words[0] not in _SHELL_CLOSERS:
            return True
    return False


def _sets_exit_on_error(words: list[str]) -> bool:
    match words:
        case ["set", flags, *_]:
            return "e" in flags
    return False


def _quality_commands(repo: Repository, config: Config) -> Iterator[Result]:
    if config[MEASURE_ON_COMMIT] and not quality_proofs(repo, config).is_approved:
        problem = "the quality commands are not approved, so no commit runs them"
        yield Result("quality", WARNING, problem, "continuity quality measure")


def _integration_branch(repo: Repository, config: Config) -> Iterator[Result]:
    if repo.head:
        for lapse in lapses(repo, integration_branch(repo, config)):
            problem, _, advice = lapse.reason.partition("; ")
            yield Result("claims", WARNING, problem, advice)


def _history(repo: Repository) -> Result:
    if not repo.shallow_commits:
        return Result("history", OK, "is complete")
    problem = "this clone is shallow, so a range may have no verdict"
    return Result("history", WARNING, problem, f"git fetch --unshallow {FETCH_ALL}")
