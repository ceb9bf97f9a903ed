"""What `doctor` examines: the config, the clone, and the coding agents that are set up."""

import os
import shutil
from collections.abc import Iterator

from continuity_hooks.adapters import managers
from continuity_hooks.adapters.clients import CLIENTS, Client, client_named
from continuity_hooks.adapters.managers.model import Listing
from continuity_hooks.base import invocation
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.check.range.bounds import FETCH_ALL
from continuity_hooks.context.approvals import granted_to_the_framework
from continuity_hooks.context.here import integration_branch, lapse_of
from continuity_hooks.context.proofs import quality_proofs
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import ERROR, WARNING, Project
from continuity_hooks.engine.config import DEFAULT_CONFIG, required_config
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.worktrees import list_worktrees
from continuity_hooks.protocols.quality import MEASURE_ON_COMMIT
from continuity_hooks.setup import agent_instructions, clone, merge_drivers, refspecs
from continuity_hooks.setup.diagnosis import INSTALL, OK, Result
from continuity_hooks.setup.hook_diagnosis import diagnose_hooks
from continuity_hooks.setup.suite_diagnosis import diagnose_suite

_DRIVER = "merge driver"


def diagnose_agents(repo: Repository, config: Config) -> Iterator[Result]:
    """Yields the state of each coding agent's hooks and instructions."""
    reported = set()  # Several agents read the same instruction file.
    for name in agent_instructions.AGENTS:
        try:
            if name in CLIENTS:
                yield from _hooks(repo, name)
            for path in agent_instructions.outdated_files(repo, name, config):
                problem = f"our block in {path} is missing or out of date"
                yield Result(name, WARNING, problem, f"{INSTALL} --agent {name}")
        except CannotCheck as fault:
            if fault.message not in reported:
                yield Result(name, ERROR, fault.message, fault.help)
            reported.add(fault.message)


def _hooks(repo: Repository, name: str) -> Iterator[Result]:
    client = client_named(name)
    settings = repo.read_working(client.settings_path) or b""
    if not client.has_hooks(settings):
        return
    client.check_settings(settings)
    if faults := list(_faults(repo, name, client)):
        yield from faults
    else:
        message = f"{client.settings_path} calls agent-hook; doctor cannot see {client.unseen}"
        yield Result(name, OK, message)


def _faults(repo: Repository, name: str, client: Client) -> Iterator[Result]:
    if not shutil.which("continuity"):
        yield Result(name, ERROR, "`continuity` is not on PATH", invocation.how_to_put_on_path())
    for obstacle in client.obstacles(repo.root, _main_root(repo)):
        yield Result(name, obstacle.status, obstacle.message, obstacle.help)
    if repo.is_ignored(client.settings_path):
        problem = f"git ignores {client.settings_path}, so a new worktree or clone will lack it"
        yield Result(name, WARNING, problem, f"git add -f {client.settings_path}")


def _main_root(repo: Repository) -> str:
    if repo.git_dir == repo.common_dir or repo.config("core.bare") == "true":
        return repo.root
    main_worktree, *_ = list_worktrees(repo)
    return os.path.normpath(os.path.join(main_worktree.path, repo.folder))


def diagnose(repo: Repository) -> Iterator[Result]:
    """Yields every line of `doctor`'s report."""
    tree = DiskTree(repo)
    try:
        config = required_config(tree) or DEFAULT_CONFIG
    except CannotCheck as error:
        config = DEFAULT_CONFIG
        yield Result("config", ERROR, error.message, f"correct {CONFIG_PATH}")
    project = Project(tree, config.layout)
    listings = _listings(repo)
    is_listed_to_stamp = any(listing.is_stamping for listing in listings)
    is_frameworks = is_listed_to_stamp and not clone.has_native_hooks(repo)
    granted = granted_to_the_framework(repo) if is_frameworks else set()

    yield from diagnose_hooks(repo, listings)
    for sample in merge_drivers.samples(project.layout):
        if tree.is_file(sample.place) or tree.is_folder(sample.place):
            yield _merge_driver(repo, sample)
    yield from diagnose_suite(repo, project, config, granted)
    if quality_proofs(repo, config).command not in granted:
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
    if merge_drivers.is_outdated(command):
        return Result(_DRIVER, WARNING, f"the line of {name} in git's config is outdated", INSTALL)
    return Result(_DRIVER, OK, f"{name} is set up")


def _quality_commands(repo: Repository, config: Config) -> Iterator[Result]:
    if config[MEASURE_ON_COMMIT] and not quality_proofs(repo, config).is_approved:
        problem = "the quality commands are not approved, so no commit runs them"
        yield Result("quality", WARNING, problem, "continuity quality measure")


def _integration_branch(repo: Repository, config: Config) -> Iterator[Result]:
    if repo.head and (lapse := lapse_of(repo, integration_branch(repo, config))):
        problem, advice = lapse
        yield Result("claims", WARNING, problem, advice)


def _history(repo: Repository) -> Result:
    if not repo.shallow_commits:
        return Result("history", OK, "is complete")
    problem = "this clone is shallow, so a range may have no verdict"
    return Result("history", WARNING, problem, f"git fetch --unshallow {FETCH_ALL}")
