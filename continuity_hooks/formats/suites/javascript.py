"""The tests of a jest, vitest, mocha or `node --test` file, in JavaScript or TypeScript."""

from collections.abc import Iterator

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.formats.suites import EXPECTED_FAILURE, ONLY, SKIP, Declared, Mark
from continuity_hooks.formats.suites.tokens import COMMENT, QUOTED, Tokens

_TEMPLATE = r"`(?:[^`\\$]|\\.|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*+\}|\$)*+`"
# A slash starts a regular expression only where a value is due. Elsewhere it divides.
_VALUE_IS_DUE = r"(?:(?<=[(,=:\[!&|?])|(?<=[(,=:\[!&|?>]\s)|(?<=\s\s)|(?<=return\s))"
_REGEX = rf"{_VALUE_IS_DUE}/(?![/*>])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){{0,200}}+\]){{1,500}}+/"
_LITERAL = f"{QUOTED}|{_TEMPLATE}|{_REGEX}"

_TESTS = {"it", "test", "specify", "fit", "xit", "xtest", "xspecify"}
_GROUPS = {"describe", "suite", "context", "fdescribe", "xdescribe", "xcontext"}
_SET_UP = {"before", "beforeEach", "beforeAll", "setup", "suiteSetup"}
_PREFIXES = {"x": SKIP, "f": ONLY}
# As a property of the function, or as a key of its options.
_MODIFIERS = {
    **dict.fromkeys(("skip", "todo"), SKIP),
    **dict.fromkeys(("failing", "fails", "expectFailure"), EXPECTED_FAILURE),
    "only": ONLY,
}
_SKIPS_WHEN = {"skipIf": True, "runIf": False}
_TAKE_ARGUMENTS = {"each", "for", *_SKIPS_WHEN}


class _Call(NamedTuple):
    """A call that declares a test or a group."""

    title: str
    is_group: bool
    span: range
    body: range
    mark: Mark | None


def declared_tests(data: bytes) -> tuple[Declared, ...]:
    tokens = Tokens(data, COMMENT, _LITERAL)
    calls = list(filter(None, (_call_at(tokens, at) for at in range(len(tokens)))))
    of_file = _skip_in_set_up(tokens, range(len(tokens)))
    # An `only` switches off the file's other tests, so they all bear it.
    of_file = of_file or next((c.mark for c in calls if c.mark and c.mark.kind == ONLY), None)
    tests = []
    for call, around in _nested(calls):
        if not call.is_group:
            marks = (*(outer.mark for outer in around), call.mark, of_file)
            groups = tuple(outer.title for outer in around)
            mark = next(filter(None, marks), None)
            tests.append(Declared(groups, call.title, tokens.digest(call.body), mark))
    return tuple(tests)


def _nested(calls: list[_Call]) -> Iterator[tuple[_Call, list[_Call]]]:
    """Yields each call with those that enclose it."""
    around: list[_Call] = []
    for call in calls:
        while around and call.span.start not in around[-1].span:
            around.pop()
        yield call, around
        around.append(call)


def _call_at(tokens: Tokens, start: int) -> _Call | None:
    name = tokens[start]
    if name not in _TESTS and name not in _GROUPS:
        return None
    is_subtest = name == "test" and tokens[start - 2] == "t"
    if tokens[start - 1] == "function" or (tokens[start - 1] == "." and not is_subtest):
        return None
    opener, mark = _past_modifiers(tokens, start)
    arguments = tokens.arguments(opener) if tokens[opener] == "(" else []
    if not arguments:
        return None
    title, *rest = arguments
    is_group = name in _GROUPS or tokens[start + 2] in _GROUPS
    callback = next((part for part in rest if _is_callback(tokens, part)), None)
    if callback is None and not tokens.is_string(title.start):
        return None  # A helper that only shares the name.
    body = _body_of(tokens, callback) if callback else range(0)
    if not rest:  # A test with no function is pending.
        mark = mark or Mark(SKIP, tokens.lines[start])
    mark = mark or _mark_in_options(tokens, rest)
    if is_group:
        mark = mark or _skip_in_set_up(tokens, body)
    elif callback:
        mark = mark or _skip_in_callback(tokens, callback)
    return _Call(tokens.title(title), is_group, tokens.inside(opener), body, mark)


def _past_modifiers(tokens: Tokens, start: int) -> tuple[int, Mark | None]:
    """Reads a chain such as `it.skip.each(rows)`. Returns where it ends, and its mark."""
    kind = _PREFIXES.get(tokens[start][0])
    at = start + 1
    while tokens[at] == ".":
        word = tokens[at + 1]
        at += 2
        kind = kind or _MODIFIERS.get(word)
        if word in _SKIPS_WHEN and tokens.truth(tokens.inside(at)) is _SKIPS_WHEN[word]:
            kind = kind or SKIP
        if word in _TAKE_ARGUMENTS:
            at = tokens.after(_past_type_arguments(tokens, at))
    return at, Mark(kind, tokens.lines[start]) if kind else None


def _past_type_arguments(tokens: Tokens, at: int) -> int:
    if tokens[at] != "<":
        return at
    nearby = tokens.level(range(at, at + 200))
    return next((end + 1 for end in nearby if tokens.text(range(end, end + 2)) == "> ("), at)


def _mark_in_options(tokens: Tokens, arguments: list[range]) -> Mark | None:
    for options in arguments:
        for entry in tokens.arguments(options.start) if tokens[options.start] == "{" else ():
            kind = _MODIFIERS.get(tokens.title(entry[:1]))
            if kind and tokens.truth(entry[2:]):
                return Mark(kind, tokens.lines[entry.start])
    return None


def _is_callback(tokens: Tokens, argument: range) -> bool:
    words = [tokens[at] for at in tokens.level(argument)]
    return "function" in words or ">" in words


def _body_of(tokens: Tokens, callback: range) -> range:
    """Returns what is inside a function's braces, or else what follows its arrow."""
    positions = list(tokens.level(callback))
    if tokens[positions[-1]] == "{":
        return tokens.inside(positions[-1])
    arrow = next((at for at in positions if tokens[at] == ">"), callback.stop)
    return range(arrow + 1, callback.stop)


def _skip_in_set_up(tokens: Tokens, body: range) -> Mark | None:
    for at in tokens.level(body):
        is_set_up = tokens[at] in _SET_UP and tokens[at + 1] == "("
        for argument in tokens.arguments(at + 1) if is_set_up else ():
            if _is_callback(tokens, argument) and (mark := _skip_in_callback(tokens, argument)):
                return mark
    return None


def _skip_in_callback(tokens: Tokens, callback: range) -> Mark | None:
    """Finds `this.skip()`, `t.skip()` on a parameter, or a `skip()` taken out of one."""
    body = _body_of(tokens, callback)
    parameters = {"this", *(tokens[at] for at in range(callback.start, body.start))}

    def is_skip(at: int) -> bool:
        if tokens[at] not in parameters:
            return False
        method = at + 2 if tokens[at + 1] == "." else at
        if tokens[method] not in ("skip", "todo") or tokens[method + 1] != "(":
            return False
        given = tokens.arguments(method + 1)  # In vitest, the first may be a condition.
        return not given or tokens.truth(given[0]) is True

    found = tokens.always_reached(body, is_skip)
    return None if found is None else Mark(SKIP, tokens.lines[found])
