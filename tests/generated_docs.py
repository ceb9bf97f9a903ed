"""Writes the parts of the manual that come from the code. Run it with scripts/renew-docs."""

import textwrap
from argparse import _AppendAction, _HelpAction, _SubParsersAction
from pathlib import Path

from continuity_hooks.claims import frozen
from continuity_hooks.commands.catalogue import GROUPS
from continuity_hooks.commands.parser import parser_for

ROOT = Path(__file__).parents[1]
START = "<!-- Written by scripts/renew-docs. -->\n"
END = "<!-- End of the generated lists. -->\n"
WIDTH = 100
UNBROKEN_SPACE = "\0"


def wrapped(text, indent=""):
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def paragraph(title, names):
    return wrapped(f"**{title}:** " + ", ".join(f"`{name}`" for name in names) + ".")


def frozen_files():
    """Returns a paragraph for each kind of frozen file."""
    others = [name for name in frozen.AT_ANY_DEPTH if name not in frozen.MANIFESTS]
    return [
        paragraph("Manifests, lock files and tools' configs, at any depth", frozen.MANIFESTS),
        paragraph("Checks and environment files, at any depth", others),
        paragraph("Checks and contracts, from the root", frozen.FROM_THE_ROOT),
    ]


def spelling(argument):
    """Returns an argument as it is typed. Argparse's own usage differs between Pythons."""
    value = argument.metavar or "|".join(map(str, argument.choices or ()))
    if isinstance(value, tuple):
        value = " ".join(value)
    if argument.nargs in ("*", "+"):
        value += "..."
    return f"{'|'.join(argument.option_strings)} {value}".strip()


def rank(argument):
    """Sorts positional arguments first, then required flags, and `--commit` last."""
    if not argument.option_strings:
        return 0
    if argument.required:
        return 1
    return 3 if argument.dest == "commit" else 2


def synopsis(parser):
    """Returns the usage of a command that has no actions."""
    rivals = {
        argument: group._group_actions
        for group in parser._mutually_exclusive_groups
        for argument in group._group_actions
    }
    arguments = [each for each in parser._actions if not isinstance(each, _HelpAction)]
    parts = []
    for argument in sorted(arguments, key=rank):
        alternatives = rivals.get(argument, [argument])
        part = " | ".join(map(spelling, alternatives))
        if not argument.required or argument.nargs == "*":
            part = f"[{part}]"
        if any(isinstance(each, _AppendAction) and not each.nargs for each in alternatives):
            part += "..."
        parts.append(part.replace(" ", UNBROKEN_SPACE))
    line = " ".join([parser.prog, *dict.fromkeys(parts)])
    return wrapped(line, "    ").replace(UNBROKEN_SPACE, " ")


def synopses(parser):
    """Returns the usage of each of a command's actions, or its own if it has none."""
    for argument in parser._actions:
        if isinstance(argument, _SubParsersAction):
            return [line for inner in argument.choices.values() for line in synopses(inner)]
    return [synopsis(parser)]


def commands():
    """Returns a section for each group of commands."""
    sections = []
    for title, verbs in GROUPS.items():
        parsers = map(parser_for, verbs)
        entries = ["\n".join([f"# {each.description}", *synopses(each)]) for each in parsers]
        sections.append(f"### {title}\n\n```text\n" + "\n\n".join(entries) + "\n```")
    return sections


PARTS = {"docs/claims.md": frozen_files, "docs/commands.md": commands}


def renewed(path, page):
    """Returns the page with today's lists between its two marks."""
    before, rest = page.split(START)
    _old, after = rest.split(END)
    return before + START + "\n" + "\n\n".join(PARTS[path]()) + "\n\n" + END + after


if __name__ == "__main__":
    for path in PARTS:
        file = ROOT / path
        file.write_text(renewed(path, file.read_text(encoding="utf-8")), encoding="utf-8")
