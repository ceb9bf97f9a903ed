"""Turns a command line into options. Only the parser of the verb in hand is built."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterator

from continuity_hooks import __version__
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.commands.catalogue import COMMANDS, GROUPS
from continuity_hooks.reports.terminal import show

_USAGE = "usage: continuity COMMAND [OPTION...]"
_FEATURED = ("init", "check", "claim", "team", "resume", "report")


def run(arguments: list[str]) -> int:
    verb = arguments[0] if arguments else ""
    if verb == "--version":
        show(f"continuity-hooks {__version__}")
    elif verb in ("-h", "--help"):
        for line in _overview():
            show(line, mark=(line, "title") if line.endswith(":") else None)
    elif verb in COMMANDS:
        options = parser_for(verb).parse_args(arguments[1:])
        return int(load(COMMANDS[verb].module).run(options))
    else:
        import difflib

        nearest = "".join(
            f" (did you mean `{match}`?)"
            for match in difflib.get_close_matches(verb, COMMANDS, n=1)
        )
        raise CannotCheck(
            f"invalid choice of command: `{verb}`{nearest}" if verb else _USAGE, "continuity --help"
        )
    return 0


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


def _overview() -> Iterator[str]:
    yield from (
        _USAGE,
        "",
        "Git hooks that enforce the progress, claim and state files of coding agents.",
    )
    for title, group in GROUPS.items():
        yield from (
            "",
            f"{title}:",
            *(f"  {verb:<12}{command.purpose}" for verb, command in group.items()),
        )
    yield from (
        "",
        "Run by other programs:",
        "  hook        a git hook",
        "  agent-hook  a hook of Claude Code or Codex",
    )
    yield from ("", "Examples:", *(f"  {_example(verb)}" for verb in _FEATURED))
    yield from (
        "",
        "`continuity COMMAND --help` gives its options, and `continuity --version` the version.",
    )
    yield "Exit status: 0 clean or warnings only, 1 errors found or request refused, 2 could not check."
