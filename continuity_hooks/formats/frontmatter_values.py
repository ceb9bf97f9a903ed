"""What a frontmatter block holds: values as text, each with its place in the file."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.records import storable

# The kinds of value.
SCALAR = "scalar"  # On one line, so that another can take its place.
BLOCK = "block"  # A mapping with one key on each line.
FLOW = "flow"  # A mapping in braces.
OTHER = "other"


@storable
class Value(NamedTuple):
    """One key and its value. Its positions count characters of the decoded file."""

    parent: str
    key: str
    kind: str
    text: str
    line: int
    key_start: int
    start: int
    end: int


@storable
class Frontmatter(NamedTuple):
    """The top two levels of the block. With a `problem`, there are no values."""

    values: tuple[Value, ...] = ()
    end: int = 0  # Where the closing `---` starts; 0 if the file has no block.
    problem: str = ""
    problem_line: int = 1

    def find(self, key: str, parent: str = "") -> Value | None:
        """Returns the value of a key, given in lower case, or None if it is missing.

        The file may use any letter case, but an exact match wins.
        """
        in_other_case = None
        for value in self.values:
            if value.key.lower() != key or value.parent.lower() != parent:
                continue
            if value.key == key and value.parent == parent:
                return value
            if in_other_case is None:
                in_other_case = value
        return in_other_case

    def text(self, key: str, parent: str = "") -> str:
        """Returns the text of a key's value, or "" if the key is missing."""
        value = self.find(key, parent)
        return value.text if value else ""
