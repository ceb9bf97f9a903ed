"""`continuity team task`"""

import difflib
import re
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import slug
from continuity_hooks.commands import editing
from continuity_hooks.core.change import Change
from continuity_hooks.core.model import ERROR, Project
from continuity_hooks.editing.history_queries import versions_elsewhere
from continuity_hooks.editing.proposal import Proposal
from continuity_hooks.engine.judge import judge_change
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.team import registry, task_writer
from continuity_hooks.protocols.team.memory import INDEX, REGISTRY, path_of
from continuity_hooks.protocols.team.roster import roster_of


def configure(parser: ArgumentParser) -> None:
    actions = editing.Actions(parser)
    add = actions.add(
        "add", "as team-lead, plan a task and make its feature's folder", _add, "FEATURE"
    )
    add.add_argument("--agent", metavar="NAME", required=True, help="who it is assigned to")
    add.add_argument("--title", metavar="TEXT", default="", help="for the feature's breakdown")
    set_ = actions.add("set", "set a task's status", _set, "ID")
    set_.add_argument(
        "status",
        metavar="STATUS",
        type=slug,
        choices=registry.STATUSES,
        help=", ".join(registry.STATUSES),
    )
    set_.add_argument("--blocker", metavar="TEXT", default="", help="what blocks it")
    for action in (add, set_):
        action.add_argument("--branch", metavar="NAME", default="")


def require_memory(project: Project) -> None:
    if not project.tree.is_file(path_of(project, INDEX)):
        raise CannotCheck(
            f"{path_of(project, INDEX)} does not exist",
            "for the first run: continuity init --with team",
        )


def member(change: Change, name: str) -> str:
    """The name as the roster has it."""
    roster = roster_of(change.before, change.config)
    if name.strip().lower() in roster:
        return name.strip().lower()
    advice = f"the roster is: {', '.join(roster)}\nto add a role: `roster` under [team] in .continuity.toml"
    if not name.strip():
        raise CannotCheck(
            "this needs a role, and nobody is named", f"continuity whoami --set ROLE\n{advice}"
        )
    nearest = [
        f" (did you mean {match}?)"
        for match in difflib.get_close_matches(name.lower(), roster, n=1)
    ]
    raise CannotCheck(f"{name} is not on the roster{''.join(nearest)}", advice)


def _add(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project, agent = proposal.change.before, member(proposal.change, options.agent)
    if not slug(options.feature):
        raise CannotCheck("a feature's name needs a letter or a digit, since it names a folder")
    texts = versions_elsewhere(repo, project, path_of(project, REGISTRY))
    numbers = (
        int(number)
        for text in texts
        for number in re.findall(rb"(?mi)^\W{0,9}task-(\d{1,9})\b", text)
    )
    id_ = f"TASK-{max(numbers, default=0) + 1:03}"
    values = {
        registry.FEATURE: options.feature,
        registry.AGENT: agent,
        registry.BRANCH: options.branch,
    }
    proposal = proposal.with_files(
        task_writer.add_task(project, id_, values, options.title.strip(), editing.today())
    )
    return proposal._replace(subject=f"Plan {id_} for {agent}").saying(id_)


def _set(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project, status, blocker = proposal.change.before, options.status, options.blocker.strip()
    row = task_writer.find_row(project, options.id)
    if blocker and status != registry.BLOCKED:
        raise CannotCheck("--blocker goes with the status blocked")
    values = {registry.STATUS: status} if status != row.status else {}
    if blocker or (row.status == registry.BLOCKED and values):
        values[registry.BLOCKERS] = blocker or registry.NOTHING
    if options.branch:
        values[registry.BRANCH] = options.branch
    id_, path = row.text(registry.ID), path_of(project, REGISTRY)
    proposal = proposal.touching(path)._replace(subject=f"Set {id_} to {status}")
    if not values:
        return proposal.saying(f"{id_} is {status} already")
    proposal = proposal.with_files(
        task_writer.set_cells(project, row, {**values, registry.UPDATED: editing.today()})
    )
    return _as_one_step(repo, proposal.saying(f"{id_} is {status}"), path, id_)


def _as_one_step(repo: Repository, proposal: Proposal, path: str, id_: str) -> Proposal:
    """A commit sees only the step from HEAD, whatever steps the working file took on the way."""

    def is_refused(change: Change) -> bool:
        return any(
            f.severity == ERROR and f.facts[:2] == ("row", id_) for f in judge_change(change)
        )

    committed = repo.tree(repo.head).read(path)
    from_head = proposal.judged_against({path: committed})
    if committed is None or is_refused(proposal.change) == is_refused(from_head.change):
        return proposal
    if is_refused(proposal.change):
        return from_head  # It takes back a step that was never committed.
    return proposal.saying(
        f"warning: the last step of {id_} is not committed, and a commit takes one step at a time"
    )
