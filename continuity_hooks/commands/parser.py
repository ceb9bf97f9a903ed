"""Turns a command line into options. Only the parser of the verb in hand is built."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

from continuity_hooks import __version__
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.invocation import ARGUMENTS
from continuity_hooks.base.lazy import load
from continuity_hooks.commands.catalogue import COMMANDS, USAGE
from continuity_hooks.reports.terminal import show

_HELP = ("help", "-h", "--help")


def run(arguments: list[str]) -> int:
    verb = arguments[0] if arguments else ""
    if verb in COMMANDS:
        options = parser_for(verb).parse_args(arguments[1:])
        ARGUMENTS.set(tuple(arguments))
        return int(load(COMMANDS[verb].module).run(options))
    if verb == "--version":
        show(f"continuity-hooks {__version__}")
    elif verb == "help" and arguments[1:] in (["hook"], ["agent-hook"]):
        show(f"usage: continuity {arguments[1]} NAME")
        show("Other programs run this; `continuity install` tells them to.")
    elif verb in _HELP and arguments[1:] == ["--all"]:
        load("commands.overview:show_all")()
    elif verb == "help" and arguments[1:] not in ([], ["help"]):
        return run([*arguments[1:], "--help"])
    elif verb in _HELP:
        load("commands.overview:show_for_this_project")()
    else:
        raise CannotCheck(_why_unknown(verb), "continuity help --all")
    return 0


def _why_unknown(verb: str) -> str:
    import difflib

    if not verb:
        return USAGE
    problem = f"invalid choice of command: `{verb}`"
    nearest = difflib.get_close_matches(verb, COMMANDS, n=1)
    if nearest:
        problem += f" (did you mean `{nearest[0]}`?)"
    return problem


def parser_for(verb: str) -> ArgumentParser:
    purpose = COMMANDS[verb].purpose
    parser = ArgumentParser(
        prog=f"continuity {verb}",
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=f"example:\n  {_example(verb)}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module = load(COMMANDS[verb].module)
    if hasattr(module, "configure"):
        module.configure(parser)
    return parser


def _example(verb: str) -> str:
    return f"continuity {verb} {COMMANDS[verb].example}".rstrip()
