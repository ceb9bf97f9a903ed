"""The tests of a Rust file, which `cargo test` runs."""

from collections.abc import Iterator, Sequence

from continuity_hooks.base.limits import MAX_DEPTH
from continuity_hooks.formats.suites import EXPECTED_FAILURE, SKIP, Declared, Mark
from continuity_hooks.formats.suites.tokens import Tokens

_COMMENT = r"//[^\n]*|/\*(?:/\*.*?(?:\*/|\Z)|.)*?(?:\*/|\Z)"  # One may hold another.
_LITERAL = (
    r'[bc]?r(?P<hashes>#*)".*?(?:"(?P=hashes)|\Z)'
    r'|"(?:[^"\\]|\\.)*+"'
    r"|'(?:[^'\\]|\\.[^'\n]{0,8})'"  # A character. A lifetime has no closing quote.
)
_TEST_ATTRIBUTES = {"test", "rstest", "test_case"}
_CONSTANTS = {
    **dict.fromkeys(("test", "true", "all ( )", "not ( any ( ) )"), True),
    **dict.fromkeys(("false", "FALSE", "any ( )", "not ( all ( ) )"), False),
}


def declared_tests(data: bytes) -> tuple[Declared, ...]:
    tokens = Tokens(data, _COMMENT, _LITERAL)
    return tuple(_tests_in(tokens, range(len(tokens)), (), None))


def _tests_in(
    tokens: Tokens, module: range, groups: tuple[str, ...], outer: Mark | None
) -> Iterator[Declared]:
    attributes: list[range] = []
    keyword = None  # Where the `fn` or the `mod` of the present item is.
    for at in tokens.level(module):
        if tokens[at] == "[" and tokens[at - 1] == "#":
            attributes.append(tokens.inside(at))
        elif tokens[at] == "[" and tokens.text(range(at - 2, at)) == "# !":
            outer = outer or _first_mark(tokens, [tokens.inside(at)])
        elif tokens[at] in ("fn", "mod") and keyword is None:
            keyword = at
        elif tokens[at] in ("{", ";"):
            if keyword is not None:
                name, body = tokens[keyword + 1], tokens.inside(at)
                mark = outer or _first_mark(tokens, attributes)
                if tokens[keyword] == "mod" and len(groups) < MAX_DEPTH:
                    yield from _tests_in(tokens, body, (*groups, name), mark)
                elif any(_is_test_attribute(tokens, span) for span in attributes):
                    yield Declared(groups, name, tokens.digest(body), mark)
            attributes, keyword = [], None


def _is_test_attribute(tokens: Tokens, attribute: range) -> bool:
    """Tells whether an attribute marks a test, also with a path as in `#[tokio::test]`."""
    return any(tokens[at] in _TEST_ATTRIBUTES for at in tokens.level(attribute))


def _first_mark(tokens: Tokens, attributes: Sequence[range]) -> Mark | None:
    for attribute in attributes:
        if kind := _kind_of(tokens, attribute):
            return Mark(kind, tokens.lines[attribute.start])
    return None


def _kind_of(tokens: Tokens, attribute: range) -> str:
    name = tokens[attribute.start]
    if name == "ignore":
        return SKIP
    if name == "should_panic":  # With the message that it expects, it is an assertion.
        return EXPECTED_FAILURE if len(attribute) == 1 else ""
    arguments = tokens.arguments(attribute.start + 1)
    holds = _CONSTANTS.get(tokens.text(arguments[0])) if arguments else None
    if name == "cfg" and holds is False:
        return SKIP
    if name == "cfg_attr" and holds and any(tokens[part.start] == "ignore" for part in arguments):
        return SKIP
    return ""
