"""The commands that a project's files name, and how each of them got into this clone."""

from collections.abc import Callable

from continuity_hooks.context.trailers import is_by_an_agent, name_in_trailer
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Tree
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import quality_command_of
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot

# How a reflog names a commit that was made here. A fetch, a merge or a rebase only brings one.
_MADE_HERE = r"^commit( \((initial|amend)\))?: "
_MOST_COMMITS = 20
_REFLOG = ("log", "--walk-reflogs", "--format=%H", "--no-show-signature")


def new_commands(before: Tree, after: Tree) -> set[str]:
    """Returns the commands that one version of a project names, and the one before did not."""
    return _commands(after) - _commands(before)


def _commands(tree: Tree) -> set[str]:
    config = config_of(tree)
    tests = command_of(open_project(tree).load(load_snapshot))
    return {tests, config.setup, quality_command_of(config)} - {""}


def granted_to_the_framework(repo: Repository) -> set[str]:
    """Returns the commands that came with the clone, and those that a person committed in it.

    Whoever installs the pre-commit framework asks for those, and for none that a pull brings.
    """
    cloned = repo.git.line(
        *_REFLOG, "-1", "--grep-reflog=^clone: ", "--branches", "HEAD", "--", allow=[128]
    )
    return _commands(repo.tree(cloned or None)) | _committed_here(repo, _is_a_persons)


def committed_by_the_lead(repo: Repository) -> set[str]:
    """Returns the commands that a lead wrote and committed in this clone, as its reflogs show."""
    return _committed_here(repo, _is_a_leads)


def _committed_here(repo: Repository, counts: Callable[[Config, str], bool]) -> set[str]:
    config = config_of(repo.tree(repo.head))
    made_here = (f"-{_MOST_COMMITS}", "-E", f"--grep-reflog={_MADE_HERE}", "--branches")
    oids = set()
    for changes in (("--", CONFIG_PATH), (f"-G^{COMMAND}", "--", config.layout[STATE_FILE])):
        oids.update(repo.git.line(*_REFLOG, *made_here, *changes, allow=[128]).split())
    commands = set()
    for commit in map(repo.objects.commit, oids):
        is_author = commit.committer.endswith(f"<{commit.author_email}")
        if is_author and counts(config, commit.message):
            parent = commit.parents[0] if commit.parents else None
            commands |= new_commands(repo.tree(parent), repo.tree(commit.oid))
    return commands


def _is_a_leads(config: Config, message: str) -> bool:
    return config.is_lead(name_in_trailer(message))


def _is_a_persons(config: Config, message: str) -> bool:
    is_nameless = not name_in_trailer(message) and not is_by_an_agent(message)
    return is_nameless or _is_a_leads(config, message)
