"""The `tasks.md` files of Spec Kit, OpenSpec and Kiro. It is off until the config names them."""

from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.patterns import alternatives, path_set
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver, Pack
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import InvalidValue, Setting, pattern_list


def _markdown_patterns(value: Any) -> tuple[str, ...]:
    """Returns a setting's patterns, and raises InvalidValue unless each ends in `.md`.

    A folder would make all that is in it bookkeeping, which no claim or test run covers.
    """
    patterns = pattern_list(value)
    if not all(pattern.lower().endswith(".md") for pattern in patterns):
        raise InvalidValue('a list of patterns that end in .md, such as "specs/*/tasks.md"')
    return patterns


LIST_PATHS = Setting("lists.paths", (), _markdown_patterns)


def is_in_use(project: Project) -> bool:
    return bool(project.layout[LIST_PATHS])


def list_patterns(layout: Layout) -> list[str]:
    """Returns the configured patterns of the lists, with their braces expanded."""
    choices = [choice for pattern in layout[LIST_PATHS] for choice in alternatives(pattern)]
    return [choice for choice in choices if "{" not in choice]


def lists_changed_by(change: Change) -> list[str]:
    """Returns the paths of the lists that a change touches, or that a merge brings in."""
    patterns = change.after.layout[LIST_PATHS]
    if not patterns:
        return []
    paths = sorted({*change.merge.brought, *change.touched}) if change.merge else change.paths
    return [path for path in paths if path in path_set(patterns)]


PROTOCOL = Declaration(
    name="lists",
    places=(LIST_PATHS,),
    switch=LIST_PATHS,
    bookkeeping=list_patterns,
    packs=(
        Pack(
            "protocols.task_lists.rules:RULES",
            also_judges=lambda change: bool(lists_changed_by(change)),
        ),
    ),
    is_in_use="protocols.task_lists:is_in_use",
    item_source="protocols.task_lists.item_source",
    needs_claims_branch=True,
    merge_driver=MergeDriver(
        word="lists",
        purpose="merge ticks apart from text",
        merge="protocols.task_lists.merge_driver:merge",
        patterns=list_patterns,
        takes_path=False,
    ),
    resume={"lists": "protocols.task_lists.status:lists_section"},
    opens_resume=True,
    lesson="protocols.task_lists.lesson:lesson",
    entry_kinds=("done", "note"),
    fold="protocols.task_lists.entries:fold",
)
