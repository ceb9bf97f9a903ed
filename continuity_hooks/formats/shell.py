"""Splits a shell command line into commands and words. It expands nothing."""

import re
from collections.abc import Iterator

_WORD = r"""(?:[^\s'"\\;&|()`<>]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++"""
_TOKEN = re.compile(
    rf"(?s)\\\n|(?P<comment>#[^\n]*)|(?P<redirect>\d?[<>]++&?|&>)|(?P<operator>&&|\|\||[;&|()`\n])|{_WORD}"
)
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?(['"]?)([A-Za-z_][\w-]{0,99})\1""")
_QUOTED = re.compile(r"""(?s)\\(.)|'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?""")


def commands(line: str) -> Iterator[tuple[list[str], str]]:
    """The words of each simple command, and the operator after it."""
    words: list[str] = []
    is_target = False
    for token in _TOKEN.finditer(_without_heredocs(line)):
        if token["operator"]:
            yield words, token["operator"]
            words, is_target = [], False
        elif token["redirect"] or is_target:
            is_target = bool(token["redirect"])
        elif not token["comment"] and token[0] != "\\\n":
            words.append(_QUOTED.sub(_unquoted, token[0]))
    yield words, ""


def _unquoted(match: re.Match[str]) -> str:
    if match[3] is not None:
        return re.sub(r'\\(["\\$`])', r"\1", match[3])
    return match[2] if match[1] is None else match[1].strip("\n")


def _without_heredocs(line: str) -> str:
    """Their text is data, such as a commit's message, and may hold any quote."""
    lines = line.split("\n")
    last = {text.strip(): at for at, text in enumerate(lines)}
    kept, ends = [], list[str]()
    for at, text in enumerate(lines):
        if not ends:
            kept.append(text)
            ends = [match[2] for match in _HEREDOC.finditer(text) if last.get(match[2], 0) > at][::-1]
        elif text.strip() == ends[-1]:
            ends.pop()
    return "\n".join(kept)
