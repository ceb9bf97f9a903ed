"""What `init` finds in a project, and the lines that say what it chose."""

from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import within
from continuity_hooks.base.wording import count, some
from continuity_hooks.core.change import State
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.ignored_files import unignored_files
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.task_lists import LIST_PATHS, discovery
from continuity_hooks.protocols.task_lists.checklists import (
    SUPERPOWERS,
    Checklists,
    find_checklists,
)
from continuity_hooks.protocols.task_lists.paths import list_paths
from continuity_hooks.protocols.task_lists.unread_lines import unread_notes
from continuity_hooks.setup import lessons, suites
from continuity_hooks.stamp.baseline import HOW_TO_SET_COMMAND

_LIST_SETTING = f"{LIST_PATHS.key} in {CONFIG_PATH}"


class Survey(NamedTuple):
    tests: suites.Found
    tools: discovery.Found
    checklists: Checklists


def survey(repo: Repository) -> Survey:
    """Looks for the tests and the plans, among the files that git does not ignore."""
    paths = unignored_files(repo)
    return Survey(
        tests=suites.find_command(repo.root, repo.top, paths),
        tools=discovery.discover(paths),
        checklists=find_checklists(DiskTree(repo), set(paths)),
    )


def tests_lines(state: State, found: Survey) -> Iterator[str]:
    if command := command_of(state.project.load(load_snapshot)):
        yield _choice("tests", command, HOW_TO_SET_COMMAND)
        return
    yield _choice("tests", "none found, so no baseline can be green", HOW_TO_SET_COMMAND)
    yield from map(_note, found.tests.notes)


def lead_line(name: str) -> str:
    return _choice("you", f"{name}, in this checkout", "continuity whoami --set NAME")


def plan_lines(state: State, found: Survey) -> Iterator[str]:
    project = state.project
    plans = []
    if lessons.has_tree(project.tree, state.config):
        plans.append(f"the progress tree in {project.layout[PROGRESS_FOLDER]}")
    paths = list_paths(project)
    if paths:
        plans.append(f"found {count(len(paths), 'task list')}: {some(paths, 3)}")
    if plans:
        yield _choice("plan", "; ".join(plans), _LIST_SETTING)
    elif patterns := project.layout[LIST_PATHS]:
        yield _choice("plan", f"{some(patterns, 3)}, once there is such a list", _LIST_SETTING)
    else:
        advice = "write `- [ ]` boxes in TODO.md, then: continuity init"
        yield _choice("plan", "none that we read; the project is guarded all the same", advice)
    yield from map(_note, unread_notes(project, most=2))
    yield from map(_note, _plans_left_out(found.checklists, project.layout[LIST_PATHS]))
    if any(path.startswith(SUPERPOWERS) for path in paths):
        advice = f"move finished plans to {SUPERPOWERS}/archive/"
        yield _note(f"Superpowers often leaves the boxes of finished work open, so {advice}")


def _plans_left_out(found: Checklists, chosen: tuple[str, ...]) -> Iterator[str]:
    reasons = dict.fromkeys(found.readable, f"it is not among {_LIST_SETTING}") | found.unreadable
    for pattern, reason in reasons.items():
        if not within(pattern, *chosen):
            yield f"not read: {pattern}, since {reason}"


def agents_line(names: list[str]) -> str:
    if not names:
        return _choice("agents", "none", "continuity install --agent NAME")
    advice = "continuity install --agent NAME, or: continuity uninstall --agent NAME"
    return _choice("agents", ", ".join(names), advice)


def manager_line(name: str) -> str:
    return _choice("hook manager", f"{name}, whose files have our lines", "continuity uninstall")


def branch_line(state: State) -> str:
    branch = state.integration_branch or "none, since HEAD is detached"
    return _choice("integration branch", branch, f"integration_branch in {CONFIG_PATH}")


def _choice(subject: str, value: str, how_to_change: str) -> str:
    return f"{subject}: {value}  (to change: {how_to_change})"


def _note(text: str) -> str:
    return f"  {text}"
