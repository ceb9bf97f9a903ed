"""The commands that a project's files name, and how each of them got into this clone."""

from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Tree
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.objects import Commit
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import quality_command_of
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of, load_snapshot

# How a reflog names a commit that was made here. A fetch, a merge or a rebase only brings one.
_MADE_HERE = r"^commit( \((initial|amend)\))?: "
_MOST_COMMITS = 20


def new_commands(before: Tree, after: Tree) -> set[str]:
    """Returns the commands that one version of a project names, and the one before did not."""
    return _commands(after) - _commands(before)


def _commands(tree: Tree) -> set[str]:
    config = config_of(tree)
    tests = command_of(open_project(tree).load(load_snapshot))
    return {tests, config.setup, quality_command_of(config)} - {""}


def came_with_the_clone(repo: Repository) -> set[str]:
    """Returns the commands that the project named when it was cloned, as the reflogs show.

    Whoever installs the pre-commit framework in a clone asks for those, and for no later ones.
    """
    log = ("log", "--walk-reflogs", "--format=%H", "-1", "--no-show-signature")
    commit = repo.git.line(*log, "--grep-reflog=^clone: ", "--branches", "HEAD", "--", allow=[128])
    return _commands(repo.tree(commit)) if commit else set()


def committed_by_the_lead(repo: Repository) -> set[str]:
    """Returns the commands that a lead wrote and committed in this clone, as its reflogs show."""
    config = config_of(repo.tree(repo.head))
    log = ("log", "--walk-reflogs", "--format=%H", f"-{_MOST_COMMITS}", "--no-show-signature")
    made_here = ("-E", f"--grep-reflog={_MADE_HERE}", "--branches")
    oids = set()
    for changes in (("--", CONFIG_PATH), (f"-G^{COMMAND}", "--", config.layout[STATE_FILE])):
        oids.update(repo.git.line(*log, *made_here, *changes, allow=[128]).split())
    commands = set()
    for commit in map(repo.objects.commit, oids):
        if _is_a_leads_own(commit, config):
            parent = commit.parents[0] if commit.parents else None
            commands |= new_commands(repo.tree(parent), repo.tree(commit.oid))
    return commands


def _is_a_leads_own(commit: Commit, config: Config) -> bool:
    is_author = commit.committer.endswith(f"<{commit.author_email}")
    return is_author and config.is_lead(name_in_trailer(commit.message))
