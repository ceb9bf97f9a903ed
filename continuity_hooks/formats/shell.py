"""Splits a shell command line into commands and words. It expands nothing."""

import re
from collections.abc import Iterator

SHELLS = ("sh", "bash", "zsh", "dash")
UNKNOWN = "$"  # Stands in a word for a substitution's output.

# A token's kind is the name of the group that matches it.
_ANYWHERE = (
    r"(?s)(?P<continuation>\\\n)"
    r"|\\(?P<escaped>.)"
    r"|(?P<substitution>\$\()"
    r"|(?P<backtick>`)"
    r'|(?P<quote>")'
)
_IN_QUOTES = re.compile(_ANYWHERE + r'|(?P<text>[^"\\`$]++|.)')
_BARE = re.compile(
    _ANYWHERE
    + (
        r"|\$'(?P<ansi_quoted>(?:[^'\\]++|\\.)*+)'?"  # $'text'
        r"|'(?P<single_quoted>[^']*+)'?"
        r"|(?P<process>[<>]\()"  # <(command)
        r"|(?P<redirect>\d?[<>]++&?|&>)"  # >, 2>>, >& or &>
        r"|(?P<operator>&&|\|\||[;&|()\n])"
        r"|(?P<space>[^\S\n]++)"
        r"""|(?P<text>[^\s'"\\;&|()`<>$]++|.)"""
    )
)
# <<EOF, <<-'EOF' or <<\EOF, but not <<<word.
_HEREDOC = re.compile(
    r"""(?<!<)<<-?[ \t]*+\\?(?P<quote>['"]?)(?P<delimiter>[A-Za-z_][\w-]{0,99})(?P=quote)"""
)
# The kinds of token that open a substitution, and what closes each.
_CLOSERS = {"substitution": ")", "process": ")", "backtick": "`"}


class _Command:
    """The command that is being read, in the line itself or in a substitution."""

    def __init__(self, closer: str) -> None:
        self.closer = closer
        self.subshells = 0
        self.is_quoted = False
        self.is_target = False  # The word being read names a redirection's file: no argument.
        self.words: list[str] = []
        self.pieces: list[str] = []  # Of the word being read.

    def token_at(self, text: str, position: int) -> re.Match[str] | None:
        pattern = _IN_QUOTES if self.is_quoted else _BARE
        return pattern.match(text, position)

    def is_closed_by(self, kind: str, source: str) -> bool:
        return source == self.closer and kind != "text" and not self.subshells

    def count_subshell(self, operator: str) -> None:
        if operator == "(":
            self.subshells += 1
        elif operator == ")" and self.subshells:
            self.subshells -= 1

    def add(self, kind: str, text: str) -> None:
        """Takes a token that neither starts nor ends a command."""
        if kind == "space":
            self.end_word()
        elif kind == "redirect":
            self.end_word()
            self.is_target = True
        elif kind == "quote":
            self.is_quoted = not self.is_quoted
            self.pieces.append("")  # Even `""` is a word.
        elif kind != "continuation":
            self.pieces.append(text)

    def end_word(self) -> None:
        if not self.pieces:
            return
        if not self.is_target:
            self.words.append("".join(self.pieces))
        self.is_target = False
        self.pieces = []

    def end(self) -> list[str]:
        self.end_word()
        words = self.words
        self.words = []
        self.is_target = False
        return words


def commands(line: str) -> Iterator[tuple[list[str], str]]:
    """Yields the words of each simple command in a line, and the operator after it.

    A substitution comes before the command that holds it, as a subshell.
    """
    text = _without_heredocs(line)
    position = 0
    stack = [_Command(closer="")]
    while token := stack[-1].token_at(text, position):
        command = stack[-1]
        kind = str(token.lastgroup)
        source = token.group()
        position = token.end()
        if command.is_closed_by(kind, source):
            stack.pop()
            yield command.end(), ")"
        elif kind in _CLOSERS:
            command.pieces.append(UNKNOWN)
            stack.append(_Command(_CLOSERS[kind]))
            yield [], "("
        elif kind == "operator":
            command.count_subshell(source)
            yield command.end(), source
        elif kind == "text" and source.startswith("#") and not command.pieces:
            position = _end_of_comment(text, position)
        else:
            command.add(kind, token[kind])
    for command in reversed(stack):
        yield command.end(), ""


def _end_of_comment(text: str, position: int) -> int:
    newline = text.find("\n", position)
    return len(text) if newline == -1 else newline


def _without_heredocs(source: str) -> str:
    """Returns a command line without the bodies of its heredocs.

    Those are data, such as a commit's message, and may hold any quote.
    """
    lines = source.split("\n")
    last_index_of = {line.strip(): index for index, line in enumerate(lines)}
    kept = []
    awaited: list[str] = []  # The delimiters of the open heredocs; the next to come is last.
    for index, line in enumerate(lines):
        if not awaited:
            kept.append(line)
            delimiters = [opening["delimiter"] for opening in _HEREDOC.finditer(line)]
            # A `<<` whose delimiter never comes is something else, such as a shift.
            awaited = [word for word in reversed(delimiters) if last_index_of.get(word, 0) > index]
        elif line.strip() == awaited[-1]:
            awaited.pop()
    return "\n".join(kept)
