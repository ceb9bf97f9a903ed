"""Finds the frontmatter block, with python-frontmatter.

`frontmatter.loads` rewrites CRLF and strips the text, which would move every position. So the
handler's steps are called one by one.
"""

import re

from frontmatter.default_handlers import YAMLHandler

from continuity_hooks.base.light_typing import Any


class Handler(YAMLHandler):
    """The library's YAML handler, with a stricter boundary and a parse that keeps positions."""

    # A line of dashes. The library's own pattern also takes the blank lines below it.
    FM_BOUNDARY = re.compile(r"^-{3,}[^\S\n]*$", re.MULTILINE)

    def block(self, text: str) -> str | None:
        """Returns the lines between the dashes, or None if the block never closes.

        The text must be one that `detect` accepts.
        """
        try:
            block, _content = self.split(text)
        except ValueError:
            return None
        return block.removeprefix("\n")  # It ends the opening line.

    def load(self, fm: str, **kwargs: object) -> Any:
        """Parses a block as YAML events, so that ids stay text and aliases are not expanded."""
        from ruamel.yaml import YAML  # Slow to import, and finding the block does not need it.

        return YAML(typ="base", pure=True).parse(fm)
