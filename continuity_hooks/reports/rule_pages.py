"""A rule's page, for `explain`, and the manual's index of the rules."""

import re
import textwrap

from continuity_hooks.core.change import Rule
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.rule_examples import STAGED_CHECK, Example, Script, topics

_WIDTH = 100
_BEFORE_AN_ITEM = re.compile(r"\n\s*(?=- )")
_INTRODUCTION = """\
# Rules

Every finding names its rule, as in `error[write-outside-claim]`. An error stops the commit, and a
warning does not. `[rules]` in the [config](configuration.md) changes a rule's level or turns it
off. This index is the output of `continuity explain --markdown`.

**`continuity explain RULE` prints a rule's whole page:** why the rule exists, what it spares, and
an example that fails, with the way to mend it."""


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
            lines += _example(topic.examples[rule.name])
    return lines


def manual_page() -> str:
    """Returns the text of docs/rules.md."""
    rules = all_rules()
    lines = [_INTRODUCTION]
    for topic in topics():
        lines += ["", f"## {topic.title}", "", topic.about]
        for name in topic.examples:
            lines += _index_entry(rules[name])
    return "\n".join(lines) + "\n"


def _traits(rule: Rule) -> str:
    if rule.fixable:
        return f"{rule.level}, mended by `continuity fix`"
    return rule.level


def _index_entry(rule: Rule) -> list[str]:
    summary, *_details = paragraphs(rule)
    return ["", f"### {rule.name}", *_prose(f"{summary} Level: {_traits(rule)}.")]


def _example(example: Example) -> list[str]:
    lines = _script(example.given, "Earlier:")
    lines += _script(example.fails, "Fails:")
    if example.check != STAGED_CHECK:
        lines += _prose(f"`{example.check}` reports it.")
    if example.also:
        others = " and ".join(f"`{name}`" for name in example.also)
        lines += _prose(f"That also breaks {others}.")
    return lines + _script(example.mended, "Mended:")


def _script(script: Script, label: str) -> list[str]:
    lines = []
    for turn in script:
        lines += _prose(f"{label} {turn.sentence}")
        if turn.steps:
            lines += ["", *_indented("\n".join(turn.steps).splitlines())]
        label = "Then"
    return lines


def _prose(paragraph: str) -> list[str]:
    """Returns a blank line, and then a paragraph's wrapped lines."""
    lines = [""]
    for item in paragraph.splitlines():
        indent = "  " if item.startswith("- ") else ""
        lines += textwrap.wrap(item, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return lines


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
