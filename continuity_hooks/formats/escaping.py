"""Makes a user's text safe to write into Markdown: it stays text, and opens no structure."""

import re

from continuity_hooks.formats.markdown_inline import without_code

_ANYWHERE = re.compile(
    r"""
    (?<!\\) (?P<backslashes>\\*+)
    (?: \[!\]                    # A claim's flag.
      | <(?=[!/a-zA-Z])          # A tag or a comment.
      | \|                       # A cell's border.
      | (?<=\]) \( (?!https?:)   # A link into the repository, which nothing would keep alive.
    )
    """,
    re.VERBOSE,
)
# It ends where the backslash must go: after a list's number, or else before everything.
_AT_THE_START = re.compile(
    r"""
    \d{1,9} (?= [.)] (?:[ ]|$) )       # A numbered item.
    | (?= [-+*•] (?:[ ]|$)             # A bullet.
        | \#+ (?:[ ]|$)                # A heading.
        | >                            # A quote.
        | <{7}                         # A conflict marker.
        | ([-=*_]) (?:[ ]?\1){2}       # A rule.
        | ``` | ~~~                    # A fence.
        | \[ .{0,3} \] (?!\()          # A box.
        | \[ [^\]]* \]:                # A link definition.
        | \[? (?:\*\*|__) [ ]? (?:slice|status|progress|overall) \b   # A slice or a field.
      )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BORDER = re.compile(r"(?<!\\)\|")  # A `|` that is not escaped.
_PUNCTUATION = re.compile(r"[\W_]+")  # All but letters and digits.


def inline(text: str) -> str:
    """One line that cannot open a row, a box, a claim, a field, a fence or a comment.

    Emphasis and code still work.
    """
    line = _escaped_within(_on_one_line(text))
    start = _AT_THE_START.match(line)
    if start is None:
        return line
    return line[: start.end()] + "\\" + line[start.end() :]


def _on_one_line(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())


def _escaped_within(line: str) -> str:
    # Backticks that would open a fence get escaped, and then shield nothing.
    outside_code = line if line.startswith("```") else without_code(line)
    chars = list(line)
    for match in _ANYWHERE.finditer(outside_code):
        # A backslash of the user's own would cancel ours, so it is doubled.
        escape = match["backslashes"] + "\\"
        chars[match.start()] = escape + chars[match.start()]
    return "".join(chars)


def cell(text: str) -> str:
    """In a table, a `|` splits the row even inside a code span."""
    return _BORDER.sub(r"\\|", inline(text))


def gist(text: str) -> str:
    """Equal for a text and what `inline` makes of it, whatever its emphasis or punctuation."""
    letters = _PUNCTUATION.sub("", text).casefold()
    return letters or text.replace("\\", "")
