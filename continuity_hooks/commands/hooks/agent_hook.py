"""`continuity agent-hook CLIENT`: what an agent's hooks run, with the event on standard input.

A client may take a failing status for a refusal, so a fault of ours never ends with one.
"""

import io
import os
import sys

from continuity_hooks.adapters.clients import (
    BEFORE_TOOL,
    CLIENTS,
    PROMPT,
    Client,
    Event,
    Reply,
    UnknownPayload,
    client_named,
)
from continuity_hooks.base.errors import Failure, describe
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.reports.terminal import note, printable, show, show_failure, show_reply

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.hazards import Hazard
    from continuity_hooks.core.model import Finding

_USAGE = (
    f"usage: continuity agent-hook {'|'.join(CLIENTS)}, with the event as JSON on standard input"
)
_GO_ON = "Two changes to one file may conflict when they are merged. You may go on."
# A command line with none of these words destroys nothing that we know of, and is not parsed.
_REMOVING = {"rm", "mv", "cp", "patch", "unlink", "shred", "truncate", "rimraf", "-delete", "rsync"}
_GIT_DESTROYING = {
    *("reset", "checkout", "checkout-index", "restore", "switch", "clean", "stash", "read-tree"),
    *("remove", "apply", "--abort", "--skip"),
}
_GIT_PRINTING = {"show", "cat-file", "archive"}
# These run code that the command line does not show. A version, as in python3.12, is cut off.
_RUNNING_SCRIPTS = {
    *("sh", "bash", "zsh", "dash", "source", "eval", "python", "ruby", "perl", "php", "node"),
    *("deno", "bun", "tsx", "npm", "npx", "pnpm", "yarn", "uv", "uvx", "poetry", "pdm", "hatch"),
    *("make", "just", "task", "rake", "mise", "cargo", "go", "gradle", "mvn", "dotnet"),
}
_BETWEEN_COMMANDS = str.maketrans(dict.fromkeys(";&|(`", "\n"))
_BETWEEN_WORDS = str.maketrans(dict.fromkeys(";&|()`'\"\\/", " "))


def run(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] not in CLIENTS:
        note(_USAGE)
        return 0
    client = client_named(arguments[0])
    try:
        event = client.read_event(sys.stdin.buffer.read())
        if event.sender:
            client = client_named(event.sender)
        warning = _save_for_undo(event)  # First, so that no fault in a check costs the work.
        reply = _reply_to(client, event)
        if warning and reply.document is None and not reply.status:
            note(warning)
            reply = client.warn_user(printable(f"continuity: {warning}"))
        return _send(reply)
    except UnknownPayload as error:
        note(f"nothing was checked: {error.message}")
        return 0
    except Exception as error:  # The commit hook still stands.
        message = f"nothing was checked: {_cause_of(error)}"
        note(message)
        return _send(client.warn_user(f"continuity: {message}"))


def _save_for_undo(event: Event) -> str:
    """Saves a checkpoint if the event calls for one. Returns a warning if some work is in none."""
    try:
        if hazards := _hazards_of(event):
            return _save_before_command(event, hazards)
        if event.kind == PROMPT or _runs_a_script(event.command):
            from continuity_hooks.actions.undo import save_as_a_precaution

            save_as_a_precaution(event.folder, event.command)
    except Exception as error:  # The command runs all the same, and is still checked.
        return f"no checkpoint was saved: {_cause_of(error)}"
    return ""


def _may_destroy(command: str) -> bool:
    words = set(command.translate(_BETWEEN_WORDS).split())
    if words & _REMOVING:
        return True
    if "git" not in words:
        return False
    writes_files = ">" in command.replace("2>", "") or words & {"tar", "tee"}
    return bool(words & _GIT_DESTROYING or (writes_files and words & _GIT_PRINTING))


def _runs_a_script(command: str) -> bool:
    """Tells whether a command line names an interpreter or a task runner, or runs a path."""
    words = command.translate(_BETWEEN_WORDS).split()
    if any(word.rstrip("0123456789.") in _RUNNING_SCRIPTS for word in words):
        return True
    for part in command.translate(_BETWEEN_COMMANDS).splitlines():
        program = next((word for word in part.split() if "=" not in word), "")
        if "/" in program or program == ".":
            return True
    return False


def _deleted_by(event: Event) -> list[str]:
    return [path for path, is_removed in event.writes.items() if is_removed]


def _hazards_of(event: Event) -> "list[Hazard]":
    deleted = _deleted_by(event)
    if not deleted and not _may_destroy(event.command):
        return []
    from continuity_hooks.adapters.clients.hazards import find_hazards, removal_of

    removals = [removal_of(os.path.join(event.folder, path)) for path in deleted]
    return [*find_hazards(event.command, event.folder), *removals]


def _save_before_command(event: Event, hazards: "list[Hazard]") -> str:
    from continuity_hooks.actions.undo import before_command

    command = event.command or f"deleting {', '.join(_deleted_by(event))}"
    gaps = before_command(command, hazards, event.start_folder or event.folder)
    return f"this command cannot be undone in full: {'; '.join(gaps)}" if gaps else ""


def _reply_to(client: Client, event: Event) -> Reply:
    if event.kind != BEFORE_TOOL:
        from continuity_hooks.commands.hooks.agent_session import reply_to_session_event

        return reply_to_session_event(client, event)
    guarded_command = ""
    if client.run_instead and event.command:
        guarded_command = _with_our_git_hooks(event)
    if reason := _reason_against_command(event, has_own_hooks=bool(client.run_instead)):
        return client.refuse(event, reason)
    if event.writes and (reply := _reply_to_writes(client, event)):
        return reply
    if client.run_instead and guarded_command:
        return client.run_instead(event, guarded_command)
    if not event.restarts_after_compaction and _is_owed_briefing(event):
        from continuity_hooks.commands.hooks.agent_session import reply_to_session_event

        return reply_to_session_event(client, event)
    return Reply()


def _with_our_git_hooks(event: Event) -> str:
    """Returns the event's command behind the line that switches our git hooks on, if it needs them.

    An agent may copy that line from its history. It is taken out of the event, as it is no bypass.
    """
    from continuity_hooks.formats.command_lines import may_run_git_hooks

    if not may_run_git_hooks(event.command):
        return ""
    from continuity_hooks.git.repository import open_repository
    from continuity_hooks.setup import own_hooks

    with open_repository(event.start_folder or event.folder) as repo:
        # Gemini knows an allowed command only if a space follows it.
        switch = f"{own_hooks.switch_on(repo)} ; "
    event.command = event.command.removeprefix(switch)
    return switch + event.command


def _is_owed_briefing(event: Event) -> bool:
    from continuity_hooks.context.agent_identity import briefing_mark

    return os.path.exists(briefing_mark(event))


def _send(reply: Reply) -> int:
    for line in reply.error_text.splitlines():
        show(line, sys.stderr)
    if reply.document is not None:
        show_reply(reply.document)
    return reply.status


def _cause_of(error: Exception) -> str:
    if isinstance(error, Failure | OSError):
        return describe(error)
    return f"{type(error).__name__}: {error}"


def _reply_to_writes(client: Client, event: Event) -> Reply | None:
    """Returns a refusal, or a word about another worktree. None if there is nothing to say."""
    from continuity_hooks.check.agent_writes import judge_writes

    findings, overlaps = judge_writes(event)
    if findings:
        return client.refuse(event, _reason_for(findings))
    if not overlaps:
        return None
    text = "\n".join(printable(f"continuity: {line}") for line in overlaps)
    if client.hears_before_a_tool:
        return client.add_context(event, f"{text}\n{_GO_ON}")
    return client.refuse(event, f"{text}\n{_GO_ON} To do so, make this same write again.")


def _reason_for(findings: "list[Finding]") -> str:
    from contextlib import redirect_stderr

    from continuity_hooks.core.model import Verdict
    from continuity_hooks.reports.verdict import show_findings

    with redirect_stderr(io.StringIO()) as reason:  # The client chooses where it goes.
        show_findings(Verdict(tuple(findings)), sys.stderr)
        note("this write was stopped before it happened")
    return reason.getvalue()


def _reason_against_command(event: Event, has_own_hooks: bool) -> str:
    if not any(word in event.command.lower() for word in ("git", "continuity", "uninstall")):
        return ""
    from continuity_hooks.check.agent_commands import (
        objection_to_command,
        objection_to_unguarded_commit,
    )

    objection = objection_to_command(event)
    if objection is None and not has_own_hooks:
        objection = objection_to_unguarded_commit(event)
    if objection is None:
        return ""
    from contextlib import redirect_stderr

    with redirect_stderr(io.StringIO()) as reason:
        show_failure(*objection)
    return reason.getvalue()
