"""The tests and subtests of a `go test` file."""

import re

from continuity_hooks.formats.suites import SKIP, Declared, Mark
from continuity_hooks.formats.suites.tokens import COMMENT, QUOTED, Tokens

_SKIP_CALL = r"(?P<on>\w+) (?P<suite>\. T \( \) )?\. Skip(f|Now)? \("
_NEVER_BUILT = rb"(?m)^(?:\xef\xbb\xbf)?//go:build ignore\s*$"


def declared_tests(data: bytes) -> tuple[Declared, ...]:
    tokens = Tokens(data, COMMENT, f"{QUOTED}|`[^`]*`")
    of_file = _build_constraint(data)
    tests = []
    around: list[tuple[range, Declared]] = []
    for at in range(len(tokens)):
        while around and at >= around[-1][0].stop:
            around.pop()
        found = _subtest_at(tokens, at) if around else _test_at(tokens, at)
        if found is None:
            continue
        name, body = found
        outer = around[-1][1].mark if around else of_file
        groups = tuple(test.name for _, test in around)
        tests.append(Declared(groups, name, tokens.digest(body), outer or _skip_in(tokens, body)))
        around.append((body, tests[-1]))
    return tuple(tests)


def _build_constraint(data: bytes) -> Mark | None:
    header = re.split(rb"(?m)^package ", data, maxsplit=1)[0]
    found = re.search(_NEVER_BUILT, header)
    return Mark(SKIP, header.count(b"\n", 0, found.start()) + 1) if found else None


def _test_at(tokens: Tokens, at: int) -> tuple[str, range] | None:
    if tokens[at] != "func":
        return None
    name = tokens.after(at + 1) if tokens[at + 1] == "(" else at + 1  # After any receiver.
    opener = tokens.after(name + 1)
    if not tokens[name].startswith(("Test", "Fuzz")) or tokens[opener] != "{":
        return None
    return tokens[name], tokens.inside(opener)


def _subtest_at(tokens: Tokens, at: int) -> tuple[str, range] | None:
    if tokens[at] != "Run" or tokens[at - 1] != ".":
        return None
    arguments = tokens.arguments(at + 1)
    if len(arguments) != 2 or tokens[arguments[1].start] != "func":
        return None
    title, function = arguments
    return tokens.title(title), tokens.inside(tokens.after(function.start + 1))


def _skip_in(tokens: Tokens, body: range) -> Mark | None:
    parameter = tokens[body.start - 7]  # As in `t *testing.T) {`.

    def is_skip(at: int) -> bool:
        call = re.match(_SKIP_CALL, tokens.text(range(at, at + 8)))
        return call is not None and (call["on"] == parameter or bool(call["suite"]))

    found = tokens.always_reached(body, is_skip)
    return None if found is None else Mark(SKIP, tokens.lines[found])
