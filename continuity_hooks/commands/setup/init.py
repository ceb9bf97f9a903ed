"""`continuity init`"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from continuity_hooks.adapters.clients import client_named
from continuity_hooks.adapters.forges import jobs
from continuity_hooks.adapters.forges.model import JobFile
from continuity_hooks.adapters.managers.lefthook_config import OUR_FILE
from continuity_hooks.base import invocation
from continuity_hooks.base.errors import CannotCheck, Failure, Refused
from continuity_hooks.base.storage import starts_again
from continuity_hooks.base.wording import count, quote, some
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.here import empty_change
from continuity_hooks.context.identity import bind_name
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.change import LEAD, WORKER, State
from continuity_hooks.core.config import CONFIG_PATH, ROOT_PATH
from continuity_hooks.core.entries import FOLDED
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.protocol_parts import SetUp
from continuity_hooks.engine.config import open_project, usable_config
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import (
    agent_signs,
    agents,
    choices,
    clone,
    first_commit,
    flows,
    lasting_copy,
    manager_lines,
    prettier,
    project_files,
    subfolder,
)
from continuity_hooks.setup.choices import Survey
from continuity_hooks.setup.merge_drivers import ATTRIBUTES_PATH
from continuity_hooks.setup.project_files import Asked, planned_files

_FROZEN = "frozen-file-edited"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verify",
        metavar="CMD",
        help="the test command, in place of the one that is found",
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
    if not options.no_install:
        lasting_copy.require()
    protocols = list(dict.fromkeys(options.protocols))
    asked = Asked((options.verify or "").strip(), options.flow or "", protocols)
    faults: list[Failure] = []
    with open_repository() as opened:
        repo = opened.at(subfolder.folder_to_set_up(opened))
        found = choices.survey(repo)
        _write_project(repo, asked, found)
        state = working_state(repo)
        job = _write_job(repo.whole, state, options.ci) if options.ci else None
        _show(choices.tests_lines(state, found))
        _show(choices.plan_lines(state, found))
        show(choices.branch_line(state))
        try:
            if not options.no_install:
                _show(_hook_into_agents(repo, state, faults))
                _show(_hook_into_git(repo, state))
                _show(_name_the_lead(repo, state))
        finally:
            if advice := list(_advice(repo, state, project_files.set_ups(protocols), job)):
                _show(["", *advice])
    agents.require_no_faults(faults)
    return 0


def _show(lines: Iterable[str]) -> None:
    for line in lines:
        show(line)


def _write_project(repo: Repository, asked: Asked, found: Survey) -> None:
    written = _write_files(repo, asked, found)
    layout = working_state(repo).project.layout
    if prettier.ignore(repo, [layout[STATE_FILE]]):
        written.append(prettier.IGNORE_FILE)
    if written:
        show(f"wrote {', '.join(written)}")
    if repo.folder:
        _write_root_file(repo)
    project_files.ignore_private_folders(repo, layout, asked.protocols)


@starts_again
def _write_files(repo: Repository, asked: Asked, found: Survey) -> list[str]:
    # Planned before the lock is taken too, so that a refusal leaves not even the lock's file.
    _require_leave(repo, planned_files(repo, working_state(repo), asked, found))
    with repo.snapshot_lock():
        state = working_state(repo)
        files = planned_files(repo, state, asked, found)
        for path, data in files.items():
            repo.write_working(path, data, replacing=state.project.tree.read(path))
    return list(files)


def _require_leave(repo: Repository, files: dict[str, bytes]) -> None:
    """Refuses an agent that would change the checks of a project that is set up already."""
    head = repo.tree(repo.head)
    config = usable_config(head)
    if config is None:
        return
    before = open_project(head, config.layout)
    change = empty_change(repo, before, config)
    if not change.actor.is_supervised:
        return
    after = before.with_tree(ProposedTree(head, files))
    findings = judge_change(change.with_diff(after=after, paths=tuple(sorted(files))))
    if frozen := [one.path for one in findings if one.is_error and one.rule == _FROZEN]:
        advice = "ask the person you work for to run this command in a terminal of their own"
        raise Refused(f"this would change the checks on an agent's work: {some(frozen)}", advice)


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


def _hook_into_agents(repo: Repository, state: State, faults: list[Failure]) -> Iterator[str]:
    """Sets up each agent that the project shows signs of, and renews the lessons of all."""
    earlier = agents.installed(repo)
    new = [name for name in agent_signs.agents_in_use(repo) if name not in earlier]
    for name in (*earlier, *new):
        try:
            list(agents.install(repo, name, state.config, faults))  # One line below says it all.
        except CannotCheck as fault:
            faults.append(fault)
    names = agents.installed(repo)
    yield choices.agents_line(names)
    for name in names:
        if name in new and client_named(name).after_install:
            yield f"  {client_named(name).after_install}"
    if names and not invocation.is_on_path():
        yield f"  warning: agents look for `continuity` on PATH; {invocation.how_to_put_on_path()}"


def _hook_into_git(repo: Repository, state: State) -> Iterator[str]:
    for manager in manager_lines.managers_of(repo)[:1]:
        if OUR_FILE in manager_lines.add(repo, manager) and not repo.folder:
            prettier.ignore(repo, [OUR_FILE])
        if manager_lines.files_of(repo, manager):
            yield choices.manager_line(manager.host.NAME)
    yield from clone.install(repo, state, clone.hooks_beside_framework(repo))


def _name_the_lead(repo: Repository, state: State) -> Iterator[str]:
    """Makes a lead of the person who takes up the pull-request flow, who would be a guest."""
    earlier = usable_config(repo.tree(repo.head))
    if not state.config.has_pull_requests or (earlier and earlier.has_pull_requests):
        return
    actor = empty_change(repo, state.project, state.config).actor
    names = _names_for_leads(state)
    if names and actor.role != LEAD and not actor.name and not actor.is_agent:
        bind_name(repo, names[0])
        yield choices.lead_line(names[0])


def _names_for_leads(state: State) -> list[str]:
    return [name for name in state.config.leads if "@" not in name]


def _advice(
    repo: Repository, state: State, set_ups: list[SetUp], job: JobFile | None
) -> Iterator[str]:
    for set_up in set_ups:
        if advice := set_up.config_advice(state.config) if set_up.config_advice else "":
            yield advice
    if job:
        yield from job.advice
    yield from (set_up.first_step for set_up in set_ups if set_up.first_step)
    yield from _who_may_commit(repo, state)
    places = _places_to_commit(repo, state, set_ups, job)
    yield from first_commit.advice(repo, state, places, _needed_files(repo, state))


def _who_may_commit(repo: Repository, state: State) -> Iterator[str]:
    change = empty_change(repo, state.project, state.config)
    if change.actor.role == LEAD or change.actor.is_nameless_agent:
        return
    if change.actor.role == WORKER:
        yield (
            f"You are {change.actor.name}, a worker, who may not commit the config: "
            "add that name to `leads` in it."
        )
        return
    names = _names_for_leads(state)
    command = f"continuity whoami --set {quote(names[0] if names else 'NAME')}"
    if claims := held_claims(change):
        yield f"With {count(len(claims), 'claim')} live, say who you are: {command}"
    elif state.config.has_pull_requests:
        yield f"With no name you are a guest. If you lead this project: {command}"


def _needed_files(repo: Repository, state: State) -> list[str]:
    """Returns the files without which another clone is not guarded, from the top."""
    own = [CONFIG_PATH, ATTRIBUTES_PATH, FOLDED, state.project.layout[STATE_FILE]]
    paths = [*map(repo.from_top, own), ROOT_PATH]
    for manager in manager_lines.managers_of(repo):
        paths += manager_lines.files_of(repo, manager)
    return paths


def _places_to_commit(
    repo: Repository, state: State, set_ups: list[SetUp], job: JobFile | None
) -> list[str]:
    """Returns the other files and folders that belong to the set-up, from the top."""
    own = [state.project.layout[place] for set_up in set_ups for place in set_up.committed]
    own += [path for name in agents.installed(repo) for path in agents.files_of(repo, name)]
    own += [prettier.IGNORE_FILE, *_untracked_lists(repo, state)]
    places = [*map(repo.from_top, own), ".pre-commit-config.yaml"]
    if job:
        places += filter(None, (job.path, job.included_by))
    return places


def _untracked_lists(repo: Repository, state: State) -> list[str]:
    head = repo.tree(repo.head)
    return [path for path in list_paths(state.project) if not head.is_file(path)]
