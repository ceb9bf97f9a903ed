"""Splits a shell command line into commands and words. It expands nothing."""

import re
from collections.abc import Iterator

UNKNOWN = "$"  # Stands in a word for a substitution's output.
_ANYWHERE = r'(?s)(?P<skip>\\\n)|\\(?P<escaped>.)|(?P<open>\$\()|(?P<tick>`)|(?P<quote>")|'
_IN_QUOTES = re.compile(_ANYWHERE + r'(?P<text>[^"\\`$]++|.)')
_BARE = re.compile(
    _ANYWHERE
    + r"\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'?|'(?P<single>[^']*+)'?|(?P<input>[<>]\()|(?P<redirect>\d?[<>]++&?|&>)"
    r"""|(?P<operator>&&|\|\||[;&|()\n])|(?P<space>[^\S\n]++)|(?P<text>[^\s'"\\;&|()`<>$]++|.)"""
)
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*+\\?(['"]?)([A-Za-z_][\w-]{0,99})\1""")


class _Command:
    """The one being read, in the line itself or in a substitution."""

    def __init__(self, closer: str) -> None:
        self.closer, self.subshells, self.is_quoted, self.is_target = closer, 0, False, False
        self.words: list[str] = []
        self.pieces: list[str] = []

    def end_word(self) -> None:
        if self.pieces and not self.is_target:
            self.words.append("".join(self.pieces))
        self.is_target, self.pieces = self.is_target and not self.pieces, []

    def end(self) -> list[str]:
        self.end_word()
        words, self.words, self.is_target = self.words, [], False
        return words


def commands(line: str) -> Iterator[tuple[list[str], str]]:
    """The words of each simple command, and the operator after it. A substitution comes first, as a subshell."""
    text, at, stack = _without_heredocs(line), 0, [_Command("")]
    while token := (_IN_QUOTES if stack[-1].is_quoted else _BARE).match(text, at):
        command, kind, at = stack[-1], str(token.lastgroup), token.end()
        if token[0] == command.closer and kind != "text" and not command.subshells:
            yield stack.pop().end(), ")"
        elif kind in ("open", "input", "tick"):
            command.pieces.append(UNKNOWN)
            stack.append(_Command("`" if kind == "tick" else ")"))
            yield [], "("
        elif kind == "operator":
            command.subshells = max(command.subshells + (token[0] == "(") - (token[0] == ")"), 0)
            yield command.end(), token[0]
        elif kind in ("space", "redirect"):
            command.end_word()
            command.is_target = command.is_target or kind == "redirect"
        elif kind == "text" and token[0].startswith("#") and not command.pieces:
            at = text.find("\n", at) % (
                len(text) + 1
            )  # A comment, to the end of its line or of all.
        elif kind != "skip":
            command.is_quoted ^= kind == "quote"
            command.pieces.append("" if kind == "quote" else token[kind])
    yield from ((command.end(), "") for command in reversed(stack))


def _without_heredocs(line: str) -> str:
    """Their text is data, such as a commit's message, and may hold any quote."""
    lines = line.split("\n")
    last = {text.strip(): at for at, text in enumerate(lines)}
    kept, ends = [], list[str]()
    for at, text in enumerate(lines):
        if not ends:
            kept.append(text)
            ends = [match[2] for match in _HEREDOC.finditer(text) if last.get(match[2], 0) > at][
                ::-1
            ]
        elif text.strip() == ends[-1]:
            ends.pop()
    return "\n".join(kept)
