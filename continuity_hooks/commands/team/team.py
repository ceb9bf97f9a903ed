"""`continuity team`"""

import time
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base.wording import shorten
from continuity_hooks.commands import edits
from continuity_hooks.commands.team import team_task
from continuity_hooks.commands.team.team_task import member, require_memory
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.team import memory_writer
from continuity_hooks.protocols.team.index import mended_index
from continuity_hooks.protocols.team.memory import INDEX, PHASES, path_of
from continuity_hooks.protocols.team.roster import definitions, roster_of
from continuity_hooks.protocols.team.templates import DECISION_FIELDS, REFERENCES
from continuity_hooks.protocols.team.writes import ALL, NONE, right_to

_HANDOFF_LISTS = {
    "context": "Context",
    "question": "Open Questions",
    "done": "What Was Accomplished",
    "decision": "Key Decisions Made",
}


def configure(parser: ArgumentParser) -> None:
    actions = edits.Actions(parser)
    task = actions.parsers.add_parser("task", help="add a task to the registry, or set its status")
    team_task.configure(task)
    actions.add(
        "decide",
        "append a decision",
        _decide,
        "TITLE",
        context="why it came up",
        decision="",
        rationale="",
        alternatives="",
        impact="",
    )
    note = actions.add(
        "note", "add to a feature's notes, or to an architecture file", _note, "WHERE", "TEXT"
    )
    note.add_argument("--title", metavar="TEXT", default="")
    _configure_phase(actions)
    _configure_handoff(actions)
    actions.add(
        "index", "bring INDEX.md up to date, and list the roster and the definition files", _index
    )


def _configure_phase(actions: edits.Actions) -> None:
    phase = actions.add("phase", "move the project to a phase", _phase)
    phase.add_argument("number", metavar="N", type=int, choices=range(len(PHASES)), help="0 to 7")
    phase.add_argument("--status", choices=("in-progress", "completed"), default="in-progress")
    phase.add_argument("--feature", metavar="TEXT", default="", help="the active feature")
    phase.add_argument("--agent", metavar="NAME", default="", help="the active agent")
    edits.add_list(phase, "--next", "replaces the next steps")
    for key in REFERENCES:
        phase.add_argument(f"--{key.lower()}", metavar="PATH", type=edits.words, help="a reference")
    phase.add_argument(
        "--screen",
        metavar=("NAME", "NODE", "FILE"),
        nargs=3,
        action="append",
        default=[],
        type=edits.words,
        help="maps a screen to its node in the design; repeatable",
    )


def _configure_handoff(actions: edits.Actions) -> None:
    handoff = actions.add(
        "handoff",
        "write your handoff and today's summary",
        _handoff,
        status="what you were doing",
        next="what comes next",
    )
    handoff.add_argument(
        "--waiting", metavar="TEXT", default="nothing", help="whose input you wait for"
    )
    handoff.add_argument(
        "--feature", metavar="TEXT", default="", help="default: as before, else the project's"
    )
    handoff.add_argument("--duration", metavar="TEXT", default="")
    for flag, section in _HANDOFF_LISTS.items():
        edits.add_list(handoff, f"--{flag}", f"an entry under {section}")


def run(options: Namespace) -> int:
    def verb(repo: Repository, start: Proposal) -> Proposal:
        require_memory(start.change.before)
        proposal: Proposal = options.verb(repo, start, options)
        return proposal

    return edits.edit(verb, options)


def _decide(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    texts = (
        options.context,
        options.decision,
        options.rationale,
        options.alternatives,
        options.impact,
    )
    fields = dict(zip(DECISION_FIELDS, texts, strict=True))
    files = memory_writer.add_decision(
        proposal.change.before, _own_role(proposal), options.title, fields, edits.today()
    )
    return proposal.with_files(files).with_subject(f"Decide: {shorten(options.title, 60)}")


def _note(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    project = proposal.change.before
    name = memory_writer.find_notebook(project, options.where)
    files = memory_writer.add_note(
        project, name, _own_role(proposal), options.title.strip(), options.text, edits.today()
    )
    return proposal.with_files(files).with_subject(f"Add a note to {name}")


def _phase(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    title = f"{options.number} ({PHASES[options.number]})"
    fields = {
        "Last Updated": time.strftime("%Y-%m-%d %H:%M"),
        "Updated By": _own_role(proposal),
        "Phase": str(options.number),
        "Phase Name": PHASES[options.number],
        "Status": options.status,
        "Active Feature": options.feature.strip(),
        "Active Agent": member(proposal.change, options.agent) if options.agent else "",
    }
    files = memory_writer.set_phase(proposal.change.before, fields, options.next)
    proposal = proposal.with_files(files).with_subject(f"Move to phase {title}")
    given = {key: getattr(options, key.lower()) for key in REFERENCES}
    references = {key: path for key, path in given.items() if path}
    files = memory_writer.set_references(proposal.change.after, references, options.screen)
    return proposal.with_files(files).saying(f"phase {title} is {options.status}")


def _handoff(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    fields = {
        "Active feature": options.feature.strip(),
        "Status": options.status,
        "Waiting for": options.waiting,
        "Next action": options.next,
        "Duration": options.duration.strip(),
    }
    entries = {section: getattr(options, flag) for flag, section in _HANDOFF_LISTS.items()}
    role = _own_role(proposal)
    files = memory_writer.hand_off(proposal.change.before, role, fields, entries, edits.today())
    return proposal.with_files(files).with_subject(f"Hand off the work of {role}")


def _index(repo: Repository, proposal: Proposal, options: Namespace) -> Proposal:
    change = proposal.change
    project = change.before
    found = definitions(project, change.config)
    lines = [f"roster: {', '.join(roster_of(project, change.config))}"]
    for definition in found:
        line = f"{definition.name}  {definition.path}  {shorten(definition.description)}"
        lines.append(line.rstrip())
    proposal = proposal.with_subject("Update the memory index").saying(*lines)

    path = path_of(project, INDEX)
    today = edits.today()
    right = right_to(change, INDEX)
    if right != NONE:
        may_change_all = right == ALL
        proposal = proposal.with_files({path: mended_index(project, today, may_change_all, found)})
    after = proposal.change.after
    fully_mended = mended_index(after, today, True, found)
    if fully_mended != after.tree.read(path):
        return proposal.saying(f"{path} needs changes that only project-owner may make")
    return proposal


def _own_role(proposal: Proposal) -> str:
    return member(proposal.change, proposal.change.actor.name)
