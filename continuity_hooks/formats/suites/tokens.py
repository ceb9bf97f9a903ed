"""Splits the source of a language with braces into tokens, and pairs its brackets.

A comment gives no token and a string gives one, so that nothing inside either is taken for code.
"""

import re
from collections.abc import Callable, Iterator

from continuity_hooks.formats.suites import Unparsable, digest
from continuity_hooks.formats.text import with_lf

COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_DEEPEST = 500  # Brackets of one kind. Each level is read again for the tests inside it.
_OPENERS = {")": "(", "]": "[", "}": "{"}
_CONSTANTS = {"true": True, "1": True, "! false": True, "false": False, "0": False, "! true": False}
_CONTINUES_A_LINE = {"else", "?", ":", "&", "|", "=", ">", ".", ","}


class Tokens:
    """Callers name a token by its position, and a stretch of tokens by a `range`."""

    def __init__(self, data: bytes, comment: str, literal: str) -> None:
        """Splits a source. `comment` and `literal` are the language's patterns for those."""
        self._texts: list[str] = []
        self.lines: list[int] = []
        source = with_lf(data.decode("utf-8-sig", errors="replace"))
        line, counted = 1, 0
        for found in re.finditer(rf"(?s)(?P<comment>{comment})|{literal}|[\w$]+|\\.|\S", source):
            if found["comment"] is None:
                line += source.count("\n", counted, found.start())
                counted = found.start()
                self._texts.append(found[0])
                self.lines.append(line)
        self._closers = _pair_brackets(self._texts)

    def __getitem__(self, at: int) -> str:
        """Returns the token's text, which is empty beyond either end."""
        return self._texts[at] if 0 <= at < len(self._texts) else ""

    def __len__(self) -> int:
        return len(self._texts)

    def after(self, at: int) -> int:
        """Returns the position after a token, or after the whole bracket that it opens."""
        return self._closers.get(at, at) + 1

    def inside(self, opener: int) -> range:
        return range(opener + 1, self._closers.get(opener, opener))

    def level(self, span: range) -> Iterator[int]:
        """Yields the positions in a span, stepping over what its brackets hold."""
        at = span.start
        while at < span.stop:
            yield at
            at = self.after(at)

    def arguments(self, opener: int) -> list[range]:
        """Returns what the commas inside a bracket divide."""
        span = self.inside(opener)
        commas = [at for at in self.level(span) if self[at] == ","]
        starts = [span.start, *(at + 1 for at in commas)]
        return [part for part in map(range, starts, [*commas, span.stop]) if part]

    def text(self, span: range) -> str:
        return " ".join(self._texts[span.start : span.stop])

    def digest(self, span: range) -> str:
        return digest(self.text(span))

    def is_string(self, at: int) -> bool:
        return len(self[at]) > 1 and self[at][0] in "'\"`"

    def title(self, span: range) -> str:
        """Returns a lone string without its quotes, and any other expression as it is written."""
        is_plain = len(span) == 1 and self.is_string(span.start)
        return self[span.start][1:-1] if is_plain else self.text(span)

    def truth(self, span: range) -> bool | None:
        """Returns a constant condition's value, and None for a real condition."""
        if len(span) == 1 and self.is_string(span.start):
            return bool(self.title(span))
        return _CONSTANTS.get(self.text(span)) if len(span) <= 2 else None

    def always_reached(self, block: range, is_wanted: Callable[[int], bool]) -> int | None:
        """Returns the start of the first wanted statement that a block runs on every path."""
        previous = block.start - 1
        for at in self.level(block):
            if at == block.start or self._starts_statement(previous, at):
                start = self._past_constant_if(at)
                if is_wanted(start + (self[start] == "return")):
                    return start
            if "return" in self._texts[at : self.after(at)] and not self._is_function(at):
                return None
            previous = at
        return None

    def _starts_statement(self, previous: int, at: int) -> bool:
        if self[previous] == ";":
            return True
        if self[previous] == "(" and self[previous - 1] in ("if", "while", "for"):
            return False
        return self.lines[at] > self.lines[at - 1] and self[previous] not in _CONTINUES_A_LINE

    def _past_constant_if(self, at: int) -> int:
        if self[at] != "if":
            return at
        condition = self.inside(at + 1) if self[at + 1] == "(" else range(at + 1, at + 2)
        body = self.after(at + 1)
        if not self.truth(condition) or not (self[at + 1] == "(" or self[body] == "{"):
            return at
        return body + (self[body] == "{")

    def _is_function(self, at: int) -> bool:
        """Tells whether a `return` in this bracket belongs to a callback, and not to the block."""
        return self[at] == "(" or self[at - 1] == ">"


def _pair_brackets(texts: list[str]) -> dict[int, int]:
    """Returns each opener's closer. Each kind is paired apart, so a stray one upsets no other."""
    closers = {}
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for at, text in enumerate(texts):
        if text in waiting:
            waiting[text].append(at)
            if len(waiting[text]) > _DEEPEST:
                raise Unparsable
        elif text in _OPENERS and waiting[_OPENERS[text]]:
            closers[waiting[_OPENERS[text]].pop()] = at
    return closers
