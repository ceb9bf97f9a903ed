"""What an agent has ticked or dropped in the task lists, for its person to hear when it stops."""

from collections.abc import Sequence

from continuity_hooks.base.wording import shorten, some
from continuity_hooks.context.agent_identity import on_disk
from continuity_hooks.core.change import Change
from continuity_hooks.git.repository import Repository
from continuity_hooks.status.own_commits import commit_before, own_commits
from continuity_hooks.tasks.changes import DROPPED, TICKED, task_changes

_MOST_NAMES = 3
_SEPARATOR = ": "


def task_news(repo: Repository, change: Change, start: str, lists: Sequence[str]) -> list[str]:
    """Returns a text for each tick and drop, on disk or in the agent's commits since `start`."""
    commits = own_commits(repo, change, start)
    base = repo.tree(commit_before(repo, commits))
    changes = task_changes(change.before.with_tree(base), on_disk(repo, change.before), lists)
    return [
        f"{found.kind}{_SEPARATOR}{shorten(found.item.name, 120)}"
        for found in changes
        if found.kind in (TICKED, DROPPED)
    ]


def task_parts(news: Sequence[str], has_work: bool) -> list[str]:
    """Returns the parts of the person's line that tell of `task_news`."""
    labels = {TICKED: "ticked" if has_work else "ticked, with no other change", DROPPED: "dropped"}
    pairs = [text.split(_SEPARATOR, 1) for text in news]
    parts = []
    for kind, label in labels.items():
        if names := [name for its_kind, name in pairs if its_kind == kind]:
            parts.append(f"{label}: {some(names, _MOST_NAMES)}")
    return parts
