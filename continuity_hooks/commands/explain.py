"""`continuity explain`"""

import difflib
import textwrap
from argparse import ArgumentParser, Namespace

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.wording import shorten
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.reports.rule_pages import manual_page, paragraphs, traits
from continuity_hooks.reports.terminal import show

_WIDTH = 100


def configure(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("rule", nargs="?", metavar="RULE", help="without one, lists them all")
    subject.add_argument("--markdown", action="store_true", help="print every rule's page")


def run(options: Namespace) -> int:
    if options.markdown:
        lines = manual_page().splitlines()
    elif options.rule is None:
        width = max(map(len, all_rules())) + 2
        lines = [
            f"{name:<{width}}{rule.level:<9}{shorten(paragraphs(rule)[0])}"
            for name, rule in all_rules().items()
        ]
    else:
        lines = _page(options.rule.lower().replace("_", "-"))
    for line in lines:
        show(line)
    return 0


def _page(name: str) -> list[str]:
    if name not in all_rules():
        nearest = difflib.get_close_matches(name, all_rules(), n=1, cutoff=0)[0]
        raise CannotCheck(
            f"there is no rule `{name}` (did you mean `{nearest}`?)",
            "list them: continuity explain",
        )
    lines = [f"{name} ({traits(all_rules()[name])})"]
    for paragraph in paragraphs(all_rules()[name]):
        lines += ["", *textwrap.wrap(paragraph, _WIDTH, break_on_hyphens=False)]
    return lines
