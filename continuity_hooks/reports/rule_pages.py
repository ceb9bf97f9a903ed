"""A rule's page, for `explain` and for the manual."""

from continuity_hooks.core.change import Rule
from continuity_hooks.engine.protocols import all_rules


def paragraphs(rule: Rule) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in rule.page.split("\n\n")]


def traits(rule: Rule) -> str:
    if rule.fixable:
        return f"{rule.level}, mended by `continuity fix`"
    return rule.level


def manual_page() -> str:
    """The text of docs/rules.md."""
    lines = [
        "# Rules",
        "",
        "`continuity explain RULE` prints a rule's page. "
        "`[rules]` in the [config](configuration.md) sets its level.",
        "This file is the output of `continuity explain --markdown`.",
    ]
    for name, rule in all_rules().items():
        summary, *details = paragraphs(rule)
        lines += ["", f"## {name}", "", f"{summary} Level: {traits(rule)}."]
        for paragraph in details:
            lines += ["", paragraph]
    return "\n".join(lines) + "\n"
