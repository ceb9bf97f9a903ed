"""`continuity init`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.adapters.forges import jobs
from continuity_hooks.adapters.forges.model import JobFile
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.storage import starts_again
from continuity_hooks.base.wording import count, quote, some
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.change import LEAD, WORKER, State
from continuity_hooks.core.config import CONFIG_PATH, ROOT_PATH, Layout
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.protocol_parts import SetUp
from continuity_hooks.git import refs
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.protocols.task_lists.unread import unread_notes
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import clone, flows, project_files, subfolder
from continuity_hooks.setup.project_files import ATTRIBUTES_PATH, planned_files
from continuity_hooks.stamp.baseline import HOW_TO_SET_COMMAND


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verify", metavar="CMD", help="the shell command that proves the tree green"
    )
    parser.add_argument(
        "--flow", choices=flows.CHOICES, help="how work reaches the integration branch"
    )
    parser.add_argument(
        "--with",
        dest="protocols",
        choices=project_files.CHOICES,
        nargs="+",
        action="extend",
        default=[],
        help="set these protocols up too",
    )
    parser.add_argument("--ci", choices=jobs.CHOICES, help="write a job that runs `check --ci`")
    parser.add_argument(
        "--no-install", action="store_true", help="write the files, but install no hooks"
    )


def run(options: Namespace) -> int:
    if options.verify is not None and not options.verify.strip():
        raise CannotCheck("--verify needs a command, such as 'npm test'")
    command = (options.verify or "").strip()
    protocols = list(dict.fromkeys(options.protocols))
    with open_repository() as found:
        repo = found.at(subfolder.folder_to_set_up(found))
        _write_files(repo, command, protocols, options.flow or "")
        if repo.folder:
            _write_root_file(repo)
        state = working_state(repo)
        job = _write_job(repo.whole, state, options.ci) if options.ci else None
        project_files.ignore_private_folders(repo, state.project.layout, protocols)
        show(f"integration branch: {state.integration_branch or 'none, since HEAD is detached'}")
        _show_lists(state)
        try:
            if not options.no_install:
                for line in clone.install(repo, state, clone.hooks_beside_framework(repo)):
                    show(line)
        finally:
            for line in _advice(repo, state, project_files.set_ups(protocols), job):
                show(line)
    return 0


def _show_lists(state: State) -> None:
    if paths := list_paths(state.project):
        show(f"found {count(len(paths), 'task list')}: {some(paths, 3)}")
    for line in unread_notes(state.project):
        show(line)


@starts_again
def _write_files(repo: Repository, command: str, protocols: list[str], flow: str) -> None:
    # Planned before the lock is taken too, so that a refusal leaves not even the lock's file.
    planned_files(repo, working_state(repo), command, protocols, flow)
    with repo.snapshot_lock():
        state = working_state(repo)
        for path, data in planned_files(repo, state, command, protocols, flow).items():
            repo.write_working(path, data, replacing=state.project.tree.read(path))
            show(f"wrote {path}")


def _write_root_file(repo: Repository) -> None:
    if repo.whole.read_working(ROOT_PATH) is None:
        with repo.snapshot_lock():
            repo.whole.write_working(ROOT_PATH, os.fsencode(f"{repo.folder}\n"), replacing=None)
        show(f"wrote {ROOT_PATH} at the top of the repository")
    show(f"project: {repo.folder}; files outside it are not guarded")


def _write_job(repo: Repository, state: State, forge: str) -> JobFile:
    job = jobs.job_file(forge, DiskTree(repo), state.integration_branch or "main")
    if repo.read_working(job.path) is not None:
        show(f"{job.path} exists, and is left as it is")
        return job
    with repo.snapshot_lock():
        repo.write_working(job.path, job.data, replacing=None)
    show(f"wrote {job.path}")
    return job


def _advice(
    repo: Repository, state: State, set_ups: list[SetUp], job: JobFile | None
) -> Iterator[str]:
    yield ""
    yield from _what_to_configure(state, set_ups)
    if job:
        yield from job.advice
    for set_up in set_ups:
        if set_up.first_step:
            yield set_up.first_step
    yield from _who_may_commit(repo, state)
    if paths := _paths_to_commit(repo, state.project.layout, set_ups, job):
        listed = " ".join(map(quote, paths))
        command = f"git add {listed} && git commit -m 'Adopt continuity-hooks'"
        if _is_on_protected_branch(repo, state):
            command = f"git switch -c adopt-continuity && {command}"
        yield f"Commit the set-up: {command}"
        if state.config.has_pull_requests:
            yield from flows.advice(state.integration_branch or "main")


def _is_on_protected_branch(repo: Repository, state: State) -> bool:
    if not state.config.has_pull_requests or repo.branch != state.integration_branch:
        return False
    return bool(repo.resolve(refs.remote_of(repo, repo.branch).tracking_ref))


def _what_to_configure(state: State, set_ups: list[SetUp]) -> Iterator[str]:
    if not command_of(state.project.load(load_snapshot)):
        yield (
            "No verification command is set, so no baseline can be green. "
            f"Set one: {HOW_TO_SET_COMMAND}"
        )
    if state.config.refresh == "always":
        yield f'With parallel pull requests, set refresh = "integration" in {CONFIG_PATH}.'
    for set_up in set_ups:
        advice = set_up.config_advice(state.config) if set_up.config_advice else ""
        if advice:
            yield advice


def _who_may_commit(repo: Repository, state: State) -> Iterator[str]:
    change = empty_change(repo, state.project, state.config)
    if change.actor.role == LEAD:
        return
    if change.actor.role == WORKER:
        yield (
            f"You are {change.actor.name}, a worker, who may not commit the config: "
            "add that name to `leads` in it."
        )
        return
    names = [name for name in state.config.leads if "@" not in name]
    command = f"continuity whoami --set {quote(names[0] if names else 'NAME')}"
    if claims := held_claims(change):
        yield f"With {count(len(claims), 'claim')} live, say who you are: {command}"
    elif state.config.has_pull_requests:
        yield f"With no name you are a guest. If you lead this project: {command}"
    elif not change.actor.is_agent:
        yield f"Only a lead hands tasks out. If you lead this project: {command}"


def _paths_to_commit(
    repo: Repository, layout: Layout, set_ups: list[SetUp], job: JobFile | None
) -> list[str]:
    """From the project's root."""
    own = [CONFIG_PATH, ATTRIBUTES_PATH, FOLDED, layout[STATE_FILE]]
    for set_up in set_ups:
        own += [layout[place] for place in set_up.committed]
    places = [*map(repo.from_top, own), ROOT_PATH, ".pre-commit-config.yaml"]
    if job:
        places.append(job.path)
    uncommitted = uncommitted_paths(repo.whole)
    paths = [path for path in uncommitted if path in places]
    for folder in places:
        if any(path.startswith(f"{folder}/") for path in uncommitted):
            paths.append(folder)
    if job and job.included_by and job.path in paths:
        paths.append(job.included_by)
    return [os.path.relpath(os.path.join(repo.top, path), repo.root) for path in paths]
