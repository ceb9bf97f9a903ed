"""A rule's page, for `explain` and for the manual."""

import re
import textwrap
from collections.abc import Callable

from continuity_hooks.core.change import Rule
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.rule_examples import (
    STAGED_CHECK,
    Example,
    Script,
    Topic,
    project_files,
    topics,
)

_WIDTH = 100
_BEFORE_AN_ITEM = re.compile(r"\n\s*(?=- )")
_NOT_IN_AN_ANCHOR = re.compile(r"[^\w -]")
_INTRODUCTION = """\
# Rules

Every finding names its rule, as in `error[write-outside-claim]`. An error stops the commit, and a
warning does not. `[rules]` in the [config](configuration.md) changes a rule's level or turns it
off. `continuity explain RULE` prints one rule with its example, and this whole file is the output
of `continuity explain --markdown`.

Each rule has an example that fails, and then a way to mend it. All are set in
[one small project](#the-example-project). `lead` is a lead, who hands out the work, and `be-1` and
`fe-1` are workers. A line that starts with `$` is a command. Under `--- PATH`, a line with `-` is
removed from that file, and one with `+` is added."""

# Sets some lines of a script apart from the prose around them.
_Block = Callable[[list[str]], list[str]]


def paragraphs(rule: Rule) -> list[str]:
    """Returns the paragraphs of a rule's page, each on one line, or a line for each list item."""
    found = []
    for paragraph in rule.page.split("\n\n"):
        items = _BEFORE_AN_ITEM.split(paragraph)
        found.append("\n".join(" ".join(item.split()) for item in items))
    return found


def terminal_page(rule: Rule) -> list[str]:
    """Returns the lines that `explain` prints for a rule."""
    lines = [f"{rule.name} ({_traits(rule)})"]
    for paragraph in paragraphs(rule):
        lines += _prose(paragraph)
    for topic in topics():
        if rule.name in topic.examples:
            lines += _prose(f"Example. {topic.scene}")
            lines += _example(topic.examples[rule.name], "{}:", _indented)
    return lines


def manual_page() -> str:
    """Returns the text of docs/rules.md."""
    lines = [_INTRODUCTION, *_contents()]
    for topic in topics():
        lines += ["", f"## {topic.title}", "", topic.about]
        lines += _prose(f"**In these examples.** {topic.scene}")
        for name, example in topic.examples.items():
            lines += _manual_section(all_rules()[name], example)
    lines += _example_project()
    return "\n".join(lines) + "\n"


def _traits(rule: Rule) -> str:
    if rule.fixable:
        return f"{rule.level}, mended by `continuity fix`"
    return rule.level


def _contents() -> list[str]:
    lines = ["", "| Topic | Rules |", "|---|---|"]
    for topic in topics():
        links = ", ".join(_link(name) for name in topic.examples)
        lines.append(f"| {_link(topic.title)} | {links} |")
    return lines


def _link(heading: str) -> str:
    anchor = _NOT_IN_AN_ANCHOR.sub("", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def _manual_section(rule: Rule, example: Example) -> list[str]:
    summary, *details = paragraphs(rule)
    lines = ["", f"### {rule.name}", *_prose(f"{summary} Level: {_traits(rule)}.")]
    for paragraph in details:
        lines += _prose(paragraph)
    return lines + _example(example, "**{}:**", _fenced)


def _example(example: Example, label: str, block: _Block) -> list[str]:
    lines = _script(example.given, label.format("Earlier"), block)
    lines += _script(example.fails, label.format("Fails"), block)
    if example.check != STAGED_CHECK:
        lines += _prose(f"`{example.check}` reports it.")
    if example.also:
        others = " and ".join(f"`{name}`" for name in example.also)
        lines += _prose(f"That also breaks {others}.")
    return lines + _script(example.mended, label.format("Mended"), block)


def _script(script: Script, label: str, block: _Block) -> list[str]:
    lines = []
    for turn in script:
        lines += _prose(f"{label} {turn.sentence}")
        if turn.steps:
            lines += ["", *block("\n".join(turn.steps).splitlines())]
        label = "Then"
    return lines


def _example_project() -> list[str]:
    lines = ["", "## The example project"]
    lines += _prose(
        "The examples start from a booking site for a ferry, with these files committed on `main`. "
        "Some topics add to it first."
    )
    lines += _folded("The files", _files(project_files()))
    for topic in topics():
        if topic.files or topic.start:
            lines += _folded(f"Added for: {topic.title}", _additions(topic))
    return lines


def _additions(topic: Topic) -> list[str]:
    return _files(topic.files) + _script(topic.start, "First", _fenced)


def _files(files: dict[str, str]) -> list[str]:
    lines = []
    for path, text in files.items():
        lines += ["", f"`{path}`", "", "```text", *text.splitlines(), "```"]
    return lines


def _folded(summary: str, lines: list[str]) -> list[str]:
    return ["", f"<details><summary>{summary}</summary>", *lines, "", "</details>"]


def _prose(paragraph: str) -> list[str]:
    """Returns a blank line, and then a paragraph's wrapped lines."""
    lines = [""]
    for item in paragraph.splitlines():
        indent = "  " if item.startswith("- ") else ""
        lines += textwrap.wrap(item, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return lines


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _fenced(lines: list[str]) -> list[str]:
    return ["```diff", *lines, "```"]
