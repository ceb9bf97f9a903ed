"""Finds the frontmatter block and reads it as YAML events, so that ids stay text and aliases stay shut."""

from collections.abc import Iterator
from typing import Any

from frontmatter.default_handlers import YAMLHandler
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE
from continuity_hooks.formats.frontmatter import BLOCK, FLOW, OTHER, SCALAR, Frontmatter, Value

MAX_CHARACTERS = 100_000


class _Problem(Exception):
    def __init__(self, problem: str, position: int) -> None:
        self.problem, self.position = problem, position


def read_frontmatter(data: bytes) -> Frontmatter:
    if len(data) > MAX_FILE_BYTES:
        return Frontmatter(problem=TOO_LARGE)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        if b"---" not in data[:8].replace(b"\0", b""):
            return Frontmatter()  # Another tool's file, whatever it holds.
        line = data.count(b"\n", 0, error.start) + 1
        return Frontmatter(problem="the file is not UTF-8 text", problem_line=line)
    body = text.removeprefix("\ufeff")
    if body.startswith("---\r") and not body.startswith("---\r\n"):
        return Frontmatter(
            problem="its lines end in a lone carriage return; save it with LF or CRLF"
        )
    boundary = YAMLHandler().FM_BOUNDARY
    if not boundary.match(body):
        return Frontmatter()
    start = text.find("\n") + 1
    closing = boundary.search(text, start) if start else None
    if closing is None:
        return Frontmatter(problem="the frontmatter has no closing `---`")
    try:
        return Frontmatter(tuple(_Reader(text, start, closing.start()).read()), closing.start())
    except _Problem as error:
        return Frontmatter((), 0, error.problem, text.count("\n", 0, error.position) + 1)


class _Reader:
    def __init__(self, text: str, start: int, end: int) -> None:
        if end - start > MAX_CHARACTERS:
            raise _Problem(f"the frontmatter is longer than {MAX_CHARACTERS:,} characters", 0)
        self._text, self._offset = text, start
        self._events: Iterator[Any] = YAML(typ="base", pure=True).parse(text[start:end])
        self._values: list[Value] = []
        self._anchors: dict[str, str] = {}

    def read(self) -> list[Value]:
        try:
            for event in self._events:
                if isinstance(event, events.MappingStartEvent) and not self._values:
                    self._mapping(event, ())
                elif isinstance(event, events.NodeEvent):
                    raise _Problem(
                        "the frontmatter is not a list of `key: value` lines", self._start(event)
                    )
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or str(error).splitlines()[0]
            position = mark.index if mark else getattr(error, "position", 0)
            raise _Problem(
                f"the frontmatter is not valid YAML: {problem}", self._offset + position
            ) from None
        return sorted(self._values, key=lambda value: value.key_start)

    def _node(self, event: Any, path: tuple[str, ...]) -> tuple[str, str, int]:
        """Consumes one value and gives its kind, text and end."""
        if len(path) > MAX_DEPTH:
            raise _Problem(
                f"the frontmatter nests deeper than {MAX_DEPTH} levels", self._start(event)
            )
        if isinstance(event, events.MappingStartEvent):
            kind = OTHER if event.anchor or event.ctag else FLOW if event.flow_style else BLOCK
            return kind, "", self._mapping(event, path)
        if isinstance(event, events.SequenceStartEvent):
            end = self._end(event)
            while not isinstance(entry := next(self._events), events.SequenceEndEvent):
                end = self._node(entry, (*path, "", ""))[2]
            end = self._end(entry) if event.flow_style else end
            return OTHER, " ".join(self._text[self._start(event) : end].split()), end
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise _Problem(f"the alias *{event.anchor} has no anchor", self._start(event))
            return OTHER, self._anchors[event.anchor], self._end(event)
        source = self._text[self._start(event) : self._end(event)].rstrip()
        is_simple = (
            source and not event.anchor and source.isprintable() and event.style not in ("|", ">")
        )
        return SCALAR if is_simple else OTHER, event.value, self._start(event) + len(source)

    def _mapping(self, opening: Any, path: tuple[str, ...]) -> int:
        seen = set()
        end = self._end(opening)
        while not isinstance(key_event := next(self._events), events.MappingEndEvent):
            key_start = self._start(key_event)
            _, key, key_end = self._node(key_event, (*path, "", ""))
            if key in seen:
                raise _Problem(f"the frontmatter repeats the key `{key}`", key_start)
            seen.add(key)
            event = next(self._events)
            start = self._start(event)
            kind, text, end = self._node(event, (*path, key))
            if event.anchor and not isinstance(event, events.AliasEvent):
                self._anchors[event.anchor] = text
            if start == end:  # The parser puts an empty value wherever the next token is.
                start = end = self._text.find(":", key_end) + 1 or key_end
            if len(path) < 2:
                line = self._text.count("\n", 0, key_start) + 1
                self._values.append(
                    Value("".join(path), key, kind, text, line, key_start, start, end)
                )
        return self._end(key_event) if opening.flow_style else end

    def _start(self, event: Any) -> int:
        return self._offset + int(event.start_mark.index)

    def _end(self, event: Any) -> int:
        return self._offset + int(event.end_mark.index)
