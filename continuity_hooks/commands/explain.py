"""`continuity explain`"""

import difflib
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import shorten
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.rule_pages import manual_page, paragraphs, terminal_page
from continuity_hooks.reports.terminal import show


def configure(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("rule", nargs="?", metavar="RULE", help="without one, lists them all")
    subject.add_argument("--markdown", action="store_true", help="print the manual's index")


def run(options: Namespace) -> int:
    if options.markdown:
        lines = manual_page().splitlines()
    elif options.rule is None:
        lines = _listing()
    else:
        lines = _page(options.rule.lower().replace("_", "-"))
    for line in lines:
        show(line)
    return 0


def _listing() -> list[str]:
    rules = all_rules()
    width = max(len(name) for name in rules) + 2
    lines = []
    for name, rule in rules.items():
        summary, *_details = paragraphs(rule)
        lines.append(f"{name:<{width}}{rule.level:<9}{shorten(summary)}")
    return lines


def _page(name: str) -> list[str]:
    rules = all_rules()
    if name not in rules:
        [nearest] = difflib.get_close_matches(name, rules, n=1, cutoff=0)
        problem = f"there is no rule `{name}` (did you mean `{nearest}`?)"
        raise CannotCheck(problem, "list them: continuity explain")
    return terminal_page(rules[name])
