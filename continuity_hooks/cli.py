"""The command line: finds the verb, imports only that, and turns every failure into a message."""

import importlib
import os
import sys
from collections.abc import Sequence

from continuity_hooks import __version__
from continuity_hooks.errors import Failure, describe
from continuity_hooks.reports.terminal import prepare_streams, show_failure

COMMANDS = {
    "init": "set a repository up: config, snapshot and hooks",
    "install": "put the hooks and the merge drivers in this clone",
    "uninstall": "take them out again",
    "check": "judge what is staged, the working tree, or a range of commits",
    "fix": "recompute the counts and statuses from the checkboxes",
    "verify": "run the verification command and store the proof",
    "refresh": "write the stamp into the working snapshot now",
    "resume": "say where work stands and what to do next",
    "next": "list the tasks that can be dispatched now",
    "claim": "lock files for a task, or widen a claim",
    "claims": "list the live claims and how each is getting on",
    "done": "tick an item, release its claim and roll the counts up",
    "release": "give a claim up",
    "recover": "reset a dead agent's claim, keeping its ticks",
    "merge": "judge a branch, merge it, recount, stamp and commit",
    "waive": "record a lead's exception to a rule, for one agent's claim",
    "spec": "track which shards have their IA, BE and FE specs",
    "plan": "turn a phase plan into progress files",
    "note": "add an implementation note to a slice",
    "blocker": "add or resolve a blocker",
    "pattern": "record a pattern, or one more use of it",
    "decision": "record or review a decision",
    "session": "close the session with a log",
    "pause": "write the whole snapshot",
    "wrap": "verify, then hand the sprint over: changelog, memory, archive, snapshot",
    "quality": "measure quality, accept a lower baseline, or show the trend",
    "context": "save this session's context for the next one",
    "checkpoint": "save the working tree without touching it, or open it again",
    "mode": "show, change or detect the session's mode",
    "team": "write the team memory: tasks, decisions, notes, phase, handoff, index",
    "whoami": "show or set who is committing, and what they may write",
    "explain": "describe a rule",
    "demo": "show the hooks at work in a new example repository",
}
# Run by git and by hook runners on every commit, so they go without argparse.
_ENTRY_POINTS = ("hook", "framework-hook", "merge-state", "merge-progress", "merge-memory", "merge-quality")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command. Returns 0 if clean, 1 for errors found or a refusal, 2 if it could not check."""
    prepare_streams()
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except SystemExit as stop:  # From argparse.
        return int(stop.code or 0)
    except KeyboardInterrupt:
        show_failure("interrupted")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("CONTINUITY_DEBUG") == "1":
            import traceback

            traceback.print_exc()
        if isinstance(error, Failure):
            show_failure(error.message, error.help)
            return error.status
        if isinstance(error, OSError):
            show_failure(describe(error))
        else:
            advice = "this is a bug; CONTINUITY_DEBUG=1 shows where"
            show_failure(f"internal fault: {type(error).__name__}: {error}", advice)
    return 2


def _dispatch(arguments: list[str]) -> int:
    verb = arguments[0] if arguments else ""
    is_known = verb in COMMANDS or verb in _ENTRY_POINTS
    module = importlib.import_module(f"continuity_hooks.commands.{verb.replace('-', '_')}") if is_known else None
    if module and verb in _ENTRY_POINTS:
        return int(module.run(arguments[1:]))
    import argparse

    parser = argparse.ArgumentParser(
        prog="continuity",
        description="Git hooks that enforce the progress, claim and state files of coding agents.",
        epilog="Exit status: 0 clean or warnings only, 1 errors found or request refused, 2 could not check.",
    )
    parser.add_argument("--version", action="version", version=f"continuity-hooks {__version__}")
    verbs = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        verb_parser = verbs.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.", allow_abbrev=False)
        if name == verb and module and hasattr(module, "configure"):
            module.configure(verb_parser)
    options = parser.parse_args(arguments)
    return int(module.run(options)) if module else 2
