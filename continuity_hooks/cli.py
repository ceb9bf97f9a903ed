"""The command line: finds the verb, imports only that, and turns every failure into a message."""

import os
import sys
from collections.abc import Sequence

from continuity_hooks.base.errors import Failure, describe
from continuity_hooks.base.lazy import load
from continuity_hooks.reports.terminal import prepare_streams, show_failure

# Run by git, hook runners and agents on every commit or edit, so they go without argparse.
ENTRY_POINTS = {
    "hook": "commands.hooks.git_hook:run",
    "framework-hook": "commands.hooks.framework_hook:run",
    "agent-hook": "commands.hooks.agent_hook:run",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command.

    Returns 0 if clean, 1 for errors found or a refusal, and 2 if it could not check.
    """
    prepare_streams()
    arguments = sys.argv[1:] if argv is None else list(argv)
    try:
        return _dispatch(arguments)
    except SystemExit as stop:  # From argparse.
        return int(stop.code or 0)
    except KeyboardInterrupt:
        show_failure("interrupted")
    except BrokenPipeError:
        # The reader has gone, and the last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        return _report_error(error)
    return 2


def _report_error(error: Exception) -> int:
    """Prints an error with its advice, and returns the exit status."""
    if os.environ.get("CONTINUITY_DEBUG") == "1":
        import traceback

        traceback.print_exception(error)
    if isinstance(error, Failure):
        show_failure(error.message, _sandbox_advice(error) or error.help)
        return error.status
    if isinstance(error, OSError):
        show_failure(describe(error), _sandbox_advice(error))
    else:
        advice = "this is a bug; CONTINUITY_DEBUG=1 shows where"
        show_failure(f"internal fault: {type(error).__name__}: {error}", advice)
    return 2


def _sandbox_advice(error: Exception) -> str:
    return str(load("setup.sandboxes:advice_on")(error))


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["check"]:
        return int(load("commands.check:run_without_options")())
    if arguments and arguments[0] in ENTRY_POINTS:
        return int(load(ENTRY_POINTS[arguments[0]])(arguments[1:]))
    if arguments and arguments[0].startswith("merge-"):  # Each protocol declares its own driver.
        return int(load("commands.hooks.merge_driver:run")(arguments[0], arguments[1:]))
    return int(load("commands.parser:run")(arguments))
