"""`continuity team task`"""

import difflib
import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.history import next_number
from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import slug
from continuity_hooks.commands import edits
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import Project, has_error
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.team import registry, task_writer
from continuity_hooks.protocols.team.memory import INDEX, REGISTRY, path_of
from continuity_hooks.protocols.team.roster import roster_of

# The id that starts a row of the registry, such as `| TASK-012 |`.
_TASK_NUMBER = re.compile(rb"(?mi)^\W{0,9}task-(\d{1,9})\b")


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    add = actions.add(
        "add", "as team-lead, plan a task and make its feature's folder", _add, "FEATURE"
    )
    add.add_argument("--agent", metavar="NAME", required=True, help="who it is assigned to")
    add.add_argument("--title", metavar="TEXT", default="", help="for the feature's breakdown")
    set_status = actions.add("set", "set a task's status", _set, "ID")
    set_status.add_argument(
        "status",
        metavar="STATUS",
        type=slug,
        choices=registry.STATUSES,
        help=", ".join(registry.STATUSES),
    )
    set_status.add_argument("--blocker", metavar="TEXT", default="", help="what blocks it")
    for action in (add, set_status):
        action.add_argument("--branch", metavar="NAME", default="")


def require_memory(project: Project) -> None:
    if not project.tree.is_file(path_of(project, INDEX)):
        raise CannotCheck(
            f"{path_of(project, INDEX)} does not exist",
            "for the first run: continuity init --with team",
        )


def member(change: Change, name: str) -> str:
    """Returns a name as the roster has it. Raises `CannotCheck` if it is not on the roster."""
    roster = roster_of(change.before, change.config)
    role = name.strip().lower()
    if role in roster:
        return role
    advice = (
        f"the roster is: {', '.join(roster)}\n"
        "to add a role: `roster` under [team] in .continuity.toml"
    )
    if not role:
        raise CannotCheck(
            "this needs a role, and nobody is named", f"continuity whoami --set ROLE\n{advice}"
        )
    problem = f"{name} is not on the roster"
    nearest = difflib.get_close_matches(name.lower(), roster, n=1)
    if nearest:
        problem += f" (did you mean {nearest[0]}?)"
    raise CannotCheck(problem, advice)


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    agent = member(proposal.change, options.agent)
    if not slug(options.feature):
        raise CannotCheck("a feature's name needs a letter or a digit, since it names a folder")
    number = next_number(repo, project, path_of(project, REGISTRY), _TASK_NUMBER)
    task_id = f"TASK-{number:03}"
    values = {
        registry.FEATURE: options.feature,
        registry.AGENT: agent,
        registry.BRANCH: options.branch,
    }
    files = task_writer.add_task(project, task_id, values, options.title.strip(), edits.today())
    return proposal.with_files(files).with_subject(f"Plan {task_id} for {agent}").saying(task_id)


def _set(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    status = options.status
    row = task_writer.find_row(project, options.id)
    cells = _cells_to_set(row.status, options)
    task_id = row.text(registry.ID)
    path = path_of(project, REGISTRY)
    proposal = proposal.touching(path).with_subject(f"Set {task_id} to {status}")
    if not cells:
        return proposal.saying(f"{task_id} is {status} already")
    cells[registry.UPDATED] = edits.today()
    files = task_writer.set_cells(project, row, cells)
    proposal = proposal.with_files(files).saying(f"{task_id} is {status}")
    return _as_one_step(repo, proposal, path, task_id)


def _cells_to_set(old_status: str, options: Namespace) -> dict[str, str]:
    blocker = options.blocker.strip()
    if blocker and options.status != registry.BLOCKED:
        raise CannotCheck("--blocker goes with the status blocked")
    cells = {}
    if options.status != old_status:
        cells[registry.STATUS] = options.status
        if old_status == registry.BLOCKED:
            cells[registry.BLOCKERS] = registry.NOTHING
    if blocker:
        cells[registry.BLOCKERS] = blocker
    if options.branch:
        cells[registry.BRANCH] = options.branch
    return cells


def _as_one_step(repo: Repository, proposal: Proposal, path: str, task_id: str) -> Proposal:
    """Returns the proposal, allowing for steps of a task that were never committed.

    A commit sees only the step from HEAD, whatever steps the working file took on the way.
    """
    committed = repo.tree(repo.head).read(path)
    if committed is None:
        return proposal
    from_head = proposal.judged_against({path: committed})
    is_refused_here = _refuses_row(proposal.change, task_id)
    is_refused_from_head = _refuses_row(from_head.change, task_id)
    if is_refused_here and not is_refused_from_head:
        return from_head  # It takes back a step that was never committed.
    if is_refused_from_head and not is_refused_here:
        return proposal.saying(
            f"warning: the last step of {task_id} is not committed, "
            "and a commit takes one step at a time"
        )
    return proposal


def _refuses_row(change: Change, task_id: str) -> bool:
    """Tells whether the rules reject a change for one task's row of the registry."""
    row = ("row", task_id)
    return has_error(
        finding for finding in judge_change(change) if finding.facts[: len(row)] == row
    )
