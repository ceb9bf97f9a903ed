"""The command line: finds the verb, imports only that, and turns every failure into a message."""

import os
import sys
from collections.abc import Sequence

from continuity_hooks.errors import Failure, describe
from continuity_hooks.reports.terminal import prepare_streams, show_failure

# Run by git, hook runners and agents on every commit or edit, so they go without argparse.
_ENTRY_POINTS = (
    "hook",
    "framework-hook",
    "agent-hook",
    "merge-state",
    "merge-progress",
    "merge-memory",
    "merge-quality",
)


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
    if arguments == ["check"]:
        from continuity_hooks.commands.check import run_without_options

        return run_without_options()
    is_entry_point = bool(arguments) and arguments[0] in _ENTRY_POINTS
    name = arguments[0].replace("-", "_") if is_entry_point else "parsing"
    module = __import__(f"continuity_hooks.commands.{name}", fromlist=["run"])
    return int(module.run(arguments[is_entry_point:]))
