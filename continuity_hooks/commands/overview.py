"""`continuity --help` and `continuity help --all`: the list of commands."""

from collections.abc import Container

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.commands.catalogue import BY_PROTOCOL, COMMANDS, EVERYDAY, GROUPS, USAGE
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core.declaration import Declaration
from continuity_hooks.core.model import Project
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports.terminal import show


def show_for_this_project() -> None:
    """Shows the everyday commands, and those of the protocols that this project uses."""
    verbs = set(EVERYDAY)
    for name in _protocols_here():
        verbs.update(BY_PROTOCOL.get(name, ()))
    _show_commands(verbs)
    show()
    show("`continuity help COMMAND` gives its options, and `continuity help --all` every command.")


def show_all() -> None:
    """Shows every command, and what the exit statuses mean."""
    _show_commands(COMMANDS)
    _show_heading("Run by other programs:")
    show("  hook        a git hook")
    show("  agent-hook  a hook of a coding agent")
    show()
    show("`continuity help COMMAND` gives its options, and `continuity --version` the version.")
    show(
        "Exit status: 0 clean or warnings only, 1 errors found or request refused, "
        "2 could not check."
    )


def _protocols_here() -> list[str]:
    """Returns the names of the protocols in use. None outside a project, or if it is broken."""
    try:
        with open_repository() as repo:
            project = working_state(repo).project
            return [protocol.name for protocol in PROTOCOLS if _is_used(protocol, project)]
    except (CannotCheck, OSError):
        return []


def _is_used(protocol: Declaration, project: Project) -> bool:
    if protocol.claim_store and load(protocol.claim_store).has_tasks(project):
        return True
    return bool(load(protocol.is_in_use)(project))


def _show_commands(verbs: Container[str]) -> None:
    show(USAGE)
    show()
    show("Git hooks that keep a coding agent's tests, ticks and claims true.")
    for title, group in GROUPS.items():
        shown = [verb for verb in group if verb in verbs]
        if shown:
            _show_heading(f"{title}:")
        for verb in shown:
            show(f"  {verb:<12}{group[verb].purpose}")


def _show_heading(heading: str) -> None:
    show()
    show(heading, mark=(heading, "title"))
