"""Reads the frontmatter block's values and their positions, or says what is wrong with it."""

from collections.abc import Iterator

from ruamel.yaml import events
from ruamel.yaml.error import YAMLError

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.frontmatter_block import Handler
from continuity_hooks.formats.frontmatter_values import (
    BLOCK,
    FLOW,
    OTHER,
    SCALAR,
    Frontmatter,
    Value,
)
from continuity_hooks.formats.text import split_bom

MAX_CHARACTERS = 100_000
_KEPT_LEVELS = 2
# Added to the path of a list's entry or of a key, which puts all inside it below the kept levels.
_UNKEPT = ("",) * _KEPT_LEVELS


class _Problem(Exception):
    def __init__(self, problem: str, position: int) -> None:
        self.problem = problem
        self.position = position


class _Node(NamedTuple):
    kind: str
    text: str
    end: int


def read_frontmatter(data: bytes) -> Frontmatter:
    """Returns a file's frontmatter, which is empty if it has none, or has a `problem`."""
    if len(data) > MAX_FILE_BYTES:
        return Frontmatter(problem=TOO_LARGE)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        return _undecodable(data, error.start)
    try:
        return _read_text(text)
    except _Problem as error:
        line = text.count("\n", 0, error.position) + 1
        return Frontmatter(problem=error.problem, problem_line=line)


def _undecodable(data: bytes, position: int) -> Frontmatter:
    opening = data[:8].replace(b"\0", b"")  # UTF-16 puts a NUL beside each dash.
    if b"---" not in opening:
        return Frontmatter()  # Another tool's file, whatever it holds.
    line = data.count(b"\n", 0, position) + 1
    return Frontmatter(problem="the file is not UTF-8 text", problem_line=line)


def _read_text(text: str) -> Frontmatter:
    _, without_bom = split_bom(text)
    if without_bom.startswith("---\r") and not without_bom.startswith("---\r\n"):
        raise _Problem("its lines end in a lone carriage return; save it with LF or CRLF", 0)
    handler = Handler()
    if not handler.detect(without_bom):
        return Frontmatter()
    block = handler.block(without_bom)
    if block is None:
        raise _Problem("the frontmatter has no closing `---`", 0)
    if len(block) > MAX_CHARACTERS:
        raise _Problem(f"the frontmatter is longer than {MAX_CHARACTERS:,} characters", 0)
    start = text.index("\n") + 1
    values = _Reader(text, start, handler.load(block)).read()
    return Frontmatter(tuple(values), end=start + len(block))


class _Reader:
    """A walker over the YAML events of the block that starts at `offset` in a file's text."""

    def __init__(self, text: str, offset: int, block_events: Iterator[Any]) -> None:
        self._text = text
        self._offset = offset
        self._events = block_events
        self._values: list[Value] = []
        self._anchors: dict[str, str] = {}

    def read(self) -> list[Value]:
        try:
            for event in self._events:
                if isinstance(event, events.MappingStartEvent) and not self._values:
                    self._mapping(event, ())
                elif isinstance(event, events.NodeEvent):
                    problem = "the frontmatter is not a list of `key: value` lines"
                    raise _Problem(problem, self._start(event))
        except YAMLError as error:
            raise self._invalid(error) from None
        return sorted(self._values, key=lambda value: value.key_start)

    def _invalid(self, error: YAMLError) -> _Problem:
        """Returns the problem to report for a YAML error.

        A syntax error has a problem and a mark. A forbidden character has only a position.
        """
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        mark = getattr(error, "problem_mark", None)
        position = mark.index if mark else getattr(error, "position", 0)
        return _Problem(f"the frontmatter is not valid YAML: {cause}", self._offset + position)

    def _node(self, event: Any, path: tuple[str, ...]) -> _Node:
        """Consumes the value that opens with this event. `path` holds the keys that lead to it."""
        if len(path) > MAX_DEPTH:
            problem = f"the frontmatter nests deeper than {MAX_DEPTH} levels"
            raise _Problem(problem, self._start(event))
        if isinstance(event, events.MappingStartEvent):
            return self._mapping(event, path)
        if isinstance(event, events.SequenceStartEvent):
            return self._sequence(event, path)
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        return self._scalar(event)

    def _mapping(self, opening: Any, path: tuple[str, ...]) -> _Node:
        seen: set[str] = set()
        end = self._end(opening)
        event = next(self._events)
        while not isinstance(event, events.MappingEndEvent):
            key_start = self._start(event)
            key = self._node(event, path + _UNKEPT)
            if key.text in seen:
                raise _Problem(f"the frontmatter repeats the key `{key.text}`", key_start)
            seen.add(key.text)
            end = self._value_of(key, key_start, path)
            event = next(self._events)
        if opening.flow_style:
            end = self._end(event)
        return _Node(_mapping_kind(opening), "", end)

    def _value_of(self, key: _Node, key_start: int, path: tuple[str, ...]) -> int:
        """Consumes and notes the value that follows a key, and gives its end."""
        event = next(self._events)
        start = self._start(event)
        kind, text, end = self._node(event, (*path, key.text))
        if event.anchor and not isinstance(event, events.AliasEvent):
            self._anchors[event.anchor] = text
        if start == end:  # The parser puts an empty value wherever the next token is.
            colon = self._text.find(":", key.end)
            start = end = key.end if colon == -1 else colon + 1
        if len(path) < _KEPT_LEVELS:
            parent = path[0] if path else ""
            line = self._text.count("\n", 0, key_start) + 1
            self._values.append(Value(parent, key.text, kind, text, line, key_start, start, end))
        return end

    def _sequence(self, opening: Any, path: tuple[str, ...]) -> _Node:
        end = self._end(opening)
        event = next(self._events)
        while not isinstance(event, events.SequenceEndEvent):
            end = self._node(event, path + _UNKEPT).end
            event = next(self._events)
        if opening.flow_style:
            end = self._end(event)
        source = self._text[self._start(opening) : end]
        return _Node(OTHER, " ".join(source.split()), end)

    def _alias(self, event: Any) -> _Node:
        if event.anchor not in self._anchors:
            raise _Problem(f"the alias *{event.anchor} has no anchor", self._start(event))
        return _Node(OTHER, self._anchors[event.anchor], self._end(event))

    def _scalar(self, event: Any) -> _Node:
        start = self._start(event)
        source = self._text[start : self._end(event)].rstrip()
        end = start + len(source)
        is_one_line = source.isprintable() and event.style not in ("|", ">")
        if source and is_one_line and not event.anchor:
            return _Node(SCALAR, event.value, end)
        return _Node(OTHER, event.value, end)

    def _start(self, event: Any) -> int:
        return self._offset + int(event.start_mark.index)

    def _end(self, event: Any) -> int:
        return self._offset + int(event.end_mark.index)


def _mapping_kind(opening: Any) -> str:
    if opening.anchor or opening.ctag:
        return OTHER
    return FLOW if opening.flow_style else BLOCK
