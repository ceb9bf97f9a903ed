"""Which config a change is judged by, and whether there is anything to judge."""

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.config import CONFIG_PATH, BrokenConfig, Config, Layout, parse_config
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress.tree import load_progress


def usable_config(tree: Tree) -> Config | None:
    config = tree.parse(CONFIG_PATH, parse_config)
    return config if isinstance(config, Config) else None


def required_config(tree: Tree, where: str = "", advice: str = "") -> Config | None:
    """The tree's config, if it has one. A broken one gives no verdict at all."""
    config = tree.parse(CONFIG_PATH, parse_config)
    if isinstance(config, BrokenConfig):
        place = f"{CONFIG_PATH}:{config.line}" if config.line else CONFIG_PATH
        raise CannotCheck(f"{place}{where}: {config.problem}", advice)
    return config


def project_of(tree: Tree, fallback: Layout) -> Project:
    """Each tree says itself where its files are, so that one commit can move them."""
    config = usable_config(tree)
    return Project(tree, config.layout if config else fallback)


def has_progress(project: Project) -> bool:
    progress = project.load(load_progress)
    return bool(progress.overview or progress.sheets)


def is_guarded(project: Project) -> bool:
    return project.tree.is_file(CONFIG_PATH) or has_progress(project)


def is_active(project: Project) -> bool:
    tree, layout = project.tree, project.layout
    if is_guarded(project) or tree.is_file(layout.quality):
        return True
    from continuity_hooks.protocols.progress.journal import load_records, sessions_folder
    from continuity_hooks.protocols.progress.specs import load_tracker
    from continuity_hooks.protocols.snapshot.model import load_snapshot

    snapshot, folders = (
        project.load(load_snapshot),
        (layout.context, layout.modes, layout.team, sessions_folder(project)),
    )
    has_files = (
        snapshot.end
        or snapshot.problem
        or project.load(load_records)
        or project.load(load_tracker).shards
    )
    return bool(has_files) or any(map(tree.is_folder, folders))


def integration_branch(repo: Repository, config: Config) -> str:
    return config.integration_branch or refs.default_branch(repo)


def integration_branch_by(repo: Repository, commits: list[str | None]) -> str:
    """By the first of these commits that has a usable config."""
    config = next(filter(None, (usable_config(repo.tree(commit)) for commit in commits)), Config())
    return integration_branch(repo, config)
