"""`continuity uninstall`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from continuity_hooks.actions import checkpoints
from continuity_hooks.adapters.managers.lefthook_config import OUR_FILE
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import as_argument, some
from continuity_hooks.context.here import empty_change
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.checkpoints import NAMED
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.reports.terminal import show
from continuity_hooks.setup import (
    agent_instructions,
    agent_signs,
    agents,
    clone,
    manager_lines,
    prettier,
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        choices=agent_instructions.AGENTS,
        action="append",
        help="take out only this coding agent's hooks and instructions",
    )


def run(options: Namespace) -> int:
    with open_repository(allow_bare=True) as repo:
        if not repo.is_bare:
            _require_no_agent(repo)
        for line in _uninstall(repo, options):
            show(line)
    return 0


def _require_no_agent(repo: Repository) -> None:
    """Refuses a worker or an agent with no name, since the hooks serve every worktree."""
    head = repo.tree(repo.head)
    config = config_of(head)
    actor = empty_change(repo, open_project(head, config.layout), config).actor
    if actor.is_supervised:
        who = f"{actor.name}, a worker by {actor.source}" if actor.name else "an agent"
        advice = "a lead runs this in a terminal of their own, in their own checkout"
        raise Refused(f"the hooks check your work, and you are {who}", advice)


def _save_edited_blocks(repo: Repository, names: Sequence[str]) -> Iterator[str]:
    """Saves a checkpoint if one of our blocks has text that is neither ours nor committed."""
    config, head = config_of(DiskTree(repo)), repo.tree(repo.head)
    paths = {
        path for name in names for path in agent_instructions.outdated_files(repo, name, config)
    }
    edited = sorted(path for path in paths if repo.read_working(path) != head.read(path))
    if edited:
        name = checkpoints.unused_name(repo, NAMED, "before-uninstall")
        checkpoints.save(repo, name, "Before uninstall", ignored=list(map(repo.from_top, edited)))
        command = f"continuity checkpoint restore {name} {' '.join(map(as_argument, edited))}"
        yield f"our block was edited in {some(edited)}; to have that text again: {command}"


def _uninstall(repo: Repository, options: Namespace) -> Iterator[str]:
    names = options.agent or agent_instructions.AGENTS
    if not repo.is_bare:
        yield from _save_edited_blocks(repo, names)
    for name in names:
        yield from agents.uninstall(repo, name)
        if options.agent:
            agent_signs.decline(repo, name)
    if options.agent:
        return
    if not repo.is_bare:
        yield from manager_lines.remove(repo)
        prettier.stop_ignoring(repo, [OUR_FILE])
    yield from clone.uninstall(repo)
