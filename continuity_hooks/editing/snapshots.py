"""Gathers what `pause` and `wrap` write into the snapshot."""

import time
from collections import Counter
from collections.abc import Callable

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import some
from continuity_hooks.claims.live import held_claims
from continuity_hooks.core.change import Change
from continuity_hooks.core.tasks import BLOCKED, DOING, DONE
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.formats.frontmatter import NONE, parse_frontmatter
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.protocols.progress.position import resume_position
from continuity_hooks.protocols.progress.session_writer import slice_name
from continuity_hooks.protocols.progress.tree import load_progress
from continuity_hooks.protocols.snapshot import STATE_FILE, ledgers
from continuity_hooks.protocols.snapshot.ledgers import Todo
from continuity_hooks.protocols.snapshot.model import load_snapshot
from continuity_hooks.protocols.snapshot.pausing import Pause, paused
from continuity_hooks.protocols.snapshot.template import first_snapshot
from continuity_hooks.stamping.baseline import Runner, make_stamp, now
from continuity_hooks.stamping.freshness import working_subject
from continuity_hooks.stamping.writer import stamped

MOST_LISTED = 50


def observed(repo: Repository, change: Change) -> Pause:
    """What can be seen without asking the user."""
    project, progress = change.after, change.after.load(load_progress)
    todos, ledger = project.load(ledgers.load_todos), ledgers.readable_ledger(project)
    if todos is None:
        states = {DONE: "done", BLOCKED: "blocked", DOING: "in progress"}
        todos = tuple(
            Todo(states.get(s.mark, "active"), slice_name(p.phase, s.number, s.title))
            for p, s, _ in progress.slices()
        )
    has_source = bool(todos) or project.load(ledgers.load_todos) is not None
    counts = (
        ledgers.task_counts(todos)
        if has_source or not project.load(load_snapshot).find("tasks")
        else {}
    )
    totals = ", ".join(
        f"{number} {state}" for state, number in Counter(todo.state for todo in todos).items()
    )
    under_way = [
        f"{todo.state.capitalize()}: {todo.text}"
        for todo in todos
        if todo.state not in ("active", "done")
    ]
    dirty = [path for path in uncommitted_paths(repo) if path != project.layout[STATE_FILE]]
    work = [
        f"Branch: {repo.branch or 'none, HEAD is detached'}",
        f"Uncommitted: {some(dirty, MOST_LISTED) or 'nothing'}",
    ]
    work += [
        f"{claim.owner} holds {claim.address}: {claim.task.title}" for claim in held_claims(change)
    ]
    position = resume_position(progress)
    action = (
        f"Resume at {slice_name(position.phase, position.slice, position.title)}"
        if position
        else ""
    )
    return Pause(
        counts, [totals or "No tasks", *under_way[:MOST_LISTED]], work, ledger, time.time(), action
    )


def with_snapshot(
    repo: Repository, proposal: Proposal, pause: Pause, say: Callable[[str], None]
) -> Proposal:
    project = proposal.change.after
    path, front, data = (
        project.layout[STATE_FILE],
        project.load(load_snapshot),
        project.tree.read(project.layout[STATE_FILE]),
    )
    if data is not None and not front.end:
        problem = front.problem or "the file has no frontmatter"
        raise CannotCheck(
            f"{path}:{front.problem_line}: {problem}",
            "repair it" if front.problem else "continuity init",
        )
    data = paused(path, data or first_snapshot(None, now(), NONE, "").encode(), pause)
    subject = working_subject(repo, proposal.change.config, parse_frontmatter(data))
    stamp = make_stamp(repo, subject, Runner(say, repo.environment_for_commands))
    return proposal.with_files({path: stamped(repo, path, data, stamp)}).saying(
        f"baseline: {stamp.baseline.result}"
    )
