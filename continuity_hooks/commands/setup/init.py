"""`continuity init`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from continuity_hooks.adapters.forges import workflows
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import count, quote
from continuity_hooks.changes.here import empty_change
from continuity_hooks.changes.working import working_state
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.change import LEAD, WORKER, State
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.editing.session_file import ignore_session_state
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.installing import clone, project_files, protocol_files
from continuity_hooks.protocols.quality import CONTEXT_FOLDER, QUALITY_COMMANDS, QUALITY_FILE
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.ledgers import load_todos
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.snapshot.pausing import with_task_counts
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.reports.terminal import show
from continuity_hooks.stamping.baseline import HOW_TO_SET_COMMAND

_ATTRIBUTES = ".gitattributes"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verify", metavar="CMD", help="the shell command that proves the tree green"
    )
    parser.add_argument(
        "--with",
        dest="protocols",
        choices=protocol_files.PROTOCOLS,
        nargs="+",
        action="extend",
        default=[],
        help="set these protocols up too",
    )
    parser.add_argument("--ci", choices=workflows.FORGES, help="write a job that runs `check --ci`")
    parser.add_argument(
        "--no-install", action="store_true", help="write the files, but install no hooks"
    )


def run(options: Namespace) -> int:
    if options.verify is not None and not options.verify.strip():
        raise CannotCheck("--verify needs a command, such as 'npm test'")
    command = (options.verify or "").strip()
    protocols = list(dict.fromkeys(options.protocols))
    with open_repository() as repo:
        _planned_files(
            repo, command, protocols
        )  # A refusal leaves nothing behind, not even the lock's file.
        with repo.snapshot_lock():
            for path, data in _planned_files(repo, command, protocols).items():
                repo.write_working(path, data)
                show(f"wrote {path}")
        state = working_state(repo)
        jobs = [_write_job(repo, state, options.ci)] if options.ci else []
        if "modes" in protocols:
            ignore_session_state(repo, state.project.layout)
        show(f"integration branch: {state.integration_branch or 'none, since HEAD is detached'}")
        try:
            for line in () if options.no_install else clone.install(repo, state):
                show(line)
        finally:
            for line in _advice(repo, state, protocols, jobs):
                show(line)
    return 0


def _planned_files(repo: Repository, command: str, protocols: list[str]) -> dict[str, bytes]:
    project, config, *_ = working_state(repo)
    path, read = project.layout[STATE_FILE], project.tree.read
    usual_names = ("main", "master", *filter(None, [repo.config("init.defaultBranch")]), "trunk")
    branch = "" if config.integration_branch else refs.default_branch(repo, usual_names)
    layout, head = project.layout, repo.tree(repo.head)
    places = {
        layout[QUALITY_FILE]: "quality",
        layout[CONTEXT_FOLDER]: "quality",
        layout[TEAM_FOLDER]: "team",
    }
    found = [
        name
        for place, name in places.items()
        if project.tree.is_file(place) or project.tree.is_folder(place)
    ]
    files = {
        # First, as the one most likely to have no place: then nothing else is written either.
        path: project_files.snapshot_file(
            read(path), project.load(load_snapshot), path, repo.head, command
        ),
        CONFIG_PATH: protocol_files.with_tables(
            project_files.config_file(read(CONFIG_PATH), branch), protocols
        ),
        _ATTRIBUTES: project_files.attributes_file(read(_ATTRIBUTES), layout, [*protocols, *found]),
        **protocol_files.first_run(
            project, protocols, [*(f"{name}/" for name in head.folders("")), *head.files("")]
        ),
    }
    todos = project.load(load_todos)
    if todos and not project.load(load_snapshot).end:
        files[path] = with_task_counts(path, files[path], todos)
    return {name: data for name, data in files.items() if data != read(name)}


def _write_job(repo: Repository, state: State, forge: str) -> str:
    path, data = workflows.workflow(forge, state.project.tree, state.integration_branch or "main")
    old = repo.read_working(path)
    if old is None:
        with repo.snapshot_lock():
            repo.write_working(path, data)
    show(f"wrote {path}" if old is None else f"{path} exists, and is left as it is")
    return path


def _command(state: State) -> str:
    return command_of(state.project.load(load_snapshot))


def _advice(repo: Repository, state: State, protocols: list[str], jobs: list[str]) -> Iterator[str]:
    yield ""
    if not _command(state):
        yield f"No verification command is set, so no baseline can be green. Set one: {HOW_TO_SET_COMMAND}"
    if state.config.refresh == "always":
        yield f'With parallel pull requests, set refresh = "integration" in {CONFIG_PATH}.'
    if "quality" in protocols and not state.config[QUALITY_COMMANDS]:
        yield f"Name your tools under [quality.commands] in {CONFIG_PATH}, then: continuity quality measure"
    if workflows.GITLAB_INCLUDE in jobs:
        yield f"Add this to {workflows.GITLAB_PATH}: include: [{{local: {workflows.GITLAB_INCLUDE}}}]"
    if jobs and not workflows.own_source():
        yield f"Set the CI variable {workflows.SOURCE_VARIABLE} to where pip finds continuity-hooks: git+URL@COMMIT"
    if "modes" in protocols:
        yield "Start a session with, for example: continuity mode plan"
    if "team" in protocols:
        yield "Each agent names its role, for example: continuity whoami --set team-lead"
    change = empty_change(repo, state.project, state.config)
    if change.actor.role == WORKER:
        yield f"You are {change.actor.name}, a worker, who may not commit the config: add that name to `leads` in it."
    elif change.actor.role != LEAD and (claims := held_claims(change)):
        lead = next((name for name in state.config.leads if "@" not in name), "NAME")
        yield f"With {count(len(claims), 'claim')} live, say who you are: continuity whoami --set {quote(lead)}"
    set_up = (
        CONFIG_PATH,
        _ATTRIBUTES,
        state.project.layout[STATE_FILE],
        ".pre-commit-config.yaml",
        *jobs,
    )
    layout, uncommitted = state.project.layout, uncommitted_paths(repo)
    ours = [
        path
        for path in uncommitted
        if path in set_up or ("quality" in protocols and path == layout[QUALITY_FILE])
    ]
    ours += [layout[TEAM_FOLDER]] * any(
        "team" in protocols and path.startswith(f"{layout[TEAM_FOLDER]}/") for path in uncommitted
    )
    ours += [workflows.GITLAB_PATH] * (workflows.GITLAB_INCLUDE in ours)
    if ours:
        yield f"Commit the set-up: git add {' '.join(map(quote, ours))} && git commit -m 'Adopt continuity-hooks'"
