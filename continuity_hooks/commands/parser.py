"""Turns a command line into options. Only the parser of the verb in hand is built."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

from continuity_hooks import __version__
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.invocation import ARGUMENTS
from continuity_hooks.base.lazy import load
from continuity_hooks.commands.catalogue import COMMANDS, GROUPS
from continuity_hooks.reports.terminal import show

_USAGE = "usage: continuity COMMAND [OPTION...]"
_FEATURED = ("init", "check", "claim", "team", "resume", "report")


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
    elif verb == "help" and arguments[1:] not in ([], ["help"]):
        return run([*arguments[1:], "--help"])
    elif verb in ("help", "-h", "--help"):
        _show_overview()
    else:
        raise CannotCheck(_why_unknown(verb), "continuity --help")
    return 0


def _why_unknown(verb: str) -> str:
    import difflib

    if not verb:
        return _USAGE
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


def _show_overview() -> None:
    show(_USAGE)
    show()
    show("Git hooks that enforce the progress, claim and state files of coding agents.")
    for title, group in GROUPS.items():
        _show_heading(f"{title}:")
        for verb, command in group.items():
            show(f"  {verb:<12}{command.purpose}")
    _show_heading("Run by other programs:")
    show("  hook        a git hook")
    show("  agent-hook  a hook of a coding agent")
    _show_heading("Examples:")
    for verb in _FEATURED:
        show(f"  {_example(verb)}")
    show()
    show("`continuity COMMAND --help` gives its options, and `continuity --version` the version.")
    show(
        "Exit status: 0 clean or warnings only, 1 errors found or request refused, "
        "2 could not check."
    )


def _show_heading(heading: str) -> None:
    show()
    show(heading, mark=(heading, "title"))
