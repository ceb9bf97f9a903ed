"""Gathers what `pause` and `wrap` write into the snapshot."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from continuity_hooks.actions.own_edits import persons_lines
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import some
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.applied_entries import with_ticks
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.model import Project
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.formats.frontmatter import NONE, parse_frontmatter
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress.position import resume_position
from continuity_hooks.protocols.progress.records.session_log import slice_name
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.snapshot import STATE_FILE, ledgers, worker_notes
from continuity_hooks.protocols.snapshot.ledgers import Todo
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.protocols.snapshot.writer import (
    Pause,
    first_snapshot,
    paused,
    paused_by_worker,
)
from continuity_hooks.stamp.baseline import Runner, make_stamp, now
from continuity_hooks.stamp.freshness import working_subject
from continuity_hooks.stamp.writer import stamped

MOST_LISTED = 50
_STATE_OF_MARK = {DONE: "done", BLOCKED: "blocked", DOING: "in progress"}


def observed(repo: Repository, change: Change) -> Pause:
    """Returns the facts for a snapshot that can be seen without asking the user."""
    project = with_ticks(change.after)
    ledger = ledgers.readable_ledger(project)
    todos = project.load(ledgers.load_todos)
    has_todo_file = todos is not None
    if todos is None:
        todos = _slices_as_todos(project)
    # With nothing to count, counts that someone wrote by hand are left alone.
    counts = {}
    if todos or has_todo_file or not project.load(load_snapshot).find("tasks"):
        counts = ledgers.task_counts(todos)
    tasks = _task_lines(todos)
    work = _work_lines(repo, change)
    return Pause(counts, tasks, work, ledger, time.time(), _next_action(project))


def _slices_as_todos(project: Project) -> tuple[Todo, ...]:
    todos = []
    for sheet, item, _ in project.load(load_progress).slices():
        state = _STATE_OF_MARK.get(item.mark, "active")
        todos.append(Todo(state, slice_name(sheet.phase, item.number, item.title)))
    return tuple(todos)


def _task_lines(todos: Sequence[Todo]) -> list[str]:
    """Returns a line of totals, and then a line for each task that is under way."""
    by_state = Counter(todo.state for todo in todos)
    totals = ", ".join(f"{number} {state}" for state, number in by_state.items())
    under_way = [todo for todo in todos if todo.state not in ("active", "done")]
    listed = [f"{todo.state.capitalize()}: {todo.text}" for todo in under_way[:MOST_LISTED]]
    return [totals or "No tasks", *listed]


def _work_lines(repo: Repository, change: Change) -> list[str]:
    state_file = change.after.layout[STATE_FILE]
    uncommitted = [path for path in uncommitted_paths(repo) if path != state_file]
    lines = [
        f"Branch: {repo.branch or 'none, HEAD is detached'}",
        f"Uncommitted: {some(uncommitted, MOST_LISTED) or 'nothing'}",
    ]
    for claim in held_claims(change):
        lines.append(f"{claim.owner} holds {claim.address}: {claim.task.title}")
    return lines


def _next_action(project: Project) -> str:
    position = resume_position(project.load(load_progress))
    if not position:
        return ""
    return f"Resume at {slice_name(position.phase, position.slice, position.title)}"


def with_snapshot(
    repo: Repository, proposal: Proposal, pause: Pause, say: Callable[[str], None]
) -> Proposal:
    """Returns the proposal with the snapshot rewritten from `pause`, and stamped."""
    project = proposal.change.after
    path = project.layout[STATE_FILE]
    data = _snapshot_to_edit(project)
    if name := _worker(repo, proposal.change):
        own = worker_notes.path_for(project, name)
        pause = pause._replace(typed=persons_lines(repo, project, own))
        note = paused_by_worker(own, project.tree.read(own), name, now(), pause)
        proposal = proposal.with_files({own: note})
    else:
        data = paused(path, data, pause._replace(typed=persons_lines(repo, project, path)))
    subject = working_subject(repo, proposal.change.config, parse_frontmatter(data))
    stamp = make_stamp(repo, subject, Runner(say, repo.environment_for_commands))
    proposal = proposal.with_files({path: stamped(repo, path, data, stamp)})
    return proposal.saying(f"baseline: {stamp.baseline.result}")


def _worker(repo: Repository, change: Change) -> str:
    """Returns the name under which a pause is kept apart from the lead's, or "".

    An agent with no name works beside others if it has a worktree of its own.
    """
    if change.actor.role == WORKER:
        return change.actor.name
    is_beside_others = change.actor.is_nameless_agent and repo.git_dir != repo.common_dir
    return change.branch if is_beside_others and change.branch != change.integration_branch else ""


def _snapshot_to_edit(project: Project) -> bytes:
    """Returns the state file's bytes, or those of a first one if there is none."""
    path = project.layout[STATE_FILE]
    data = project.tree.read(path)
    if data is None:
        return first_snapshot(None, now(), NONE, "").encode()
    front = project.load(load_snapshot)
    if front.end:
        return data
    place = f"{path}:{front.problem_line}"
    if front.problem:
        raise CannotCheck(f"{place}: {front.problem}", "repair it")
    raise CannotCheck(f"{place}: the file has no frontmatter", "continuity init")
