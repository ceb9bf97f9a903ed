"""Writes the lists of frozen files into docs/claims.md. Run it with scripts/frozen-list."""

import textwrap
from pathlib import Path

from continuity_hooks.claims import frozen

PAGE = Path(__file__).parents[1] / "docs/claims.md"
START = "<!-- Written by scripts/frozen-list. -->\n"
END = "<!-- End of the generated lists. -->\n"


def paragraph(title, names):
    text = f"**{title}:** " + ", ".join(f"`{name}`" for name in names) + "."
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def renewed(page):
    """Returns the page with today's lists between its two marks."""
    others = [name for name in frozen.AT_ANY_DEPTH if name not in frozen.MANIFESTS]
    lists = [
        paragraph("Manifests, lock files and tools' configs, at any depth", frozen.MANIFESTS),
        paragraph("Checks and environment files, at any depth", others),
        paragraph("Checks and contracts, from the root", frozen.FROM_THE_ROOT),
    ]
    before, rest = page.split(START)
    _old, after = rest.split(END)
    return before + START + "\n" + "\n\n".join(lists) + "\n\n" + END + after


if __name__ == "__main__":
    PAGE.write_text(renewed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
