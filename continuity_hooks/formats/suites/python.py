"""The tests of a pytest or unittest file."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from continuity_hooks.formats.suites import (
    EXPECTED_FAILURE,
    SKIP,
    Declared,
    Mark,
    Unparsable,
    digest,
)

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_PLAIN_MARKS = {
    "pytest.mark.skip": SKIP,
    "unittest.skip": SKIP,
    "unittest.expectedFailure": EXPECTED_FAILURE,
}
# Each holds when its condition has this value, or when it is given none.
_CONDITIONAL_MARKS = {
    "pytest.mark.skipif": (SKIP, True),
    "pytest.mark.xfail": (EXPECTED_FAILURE, True),
    "unittest.skipIf": (SKIP, True),
    "unittest.skipUnless": (SKIP, False),
}
_STATEMENTS = {
    "pytest.skip": SKIP,
    "pytest.skip.Exception": SKIP,
    "pytest.xfail": EXPECTED_FAILURE,
    "self.skipTest": SKIP,
    "unittest.SkipTest": SKIP,
}
_SET_UP = {
    *("setUp", "asyncSetUp", "setUpClass", "setUpModule"),
    *("setup_method", "setup_function", "setup_class", "setup_module"),
}


def declared_tests(data: bytes) -> tuple[Declared, ...]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for a bad escape in a string.
            module = ast.parse(data)
        return tuple(_Reader(module).tests_in(module.body, (), None))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unparsable from error


class _Reader:
    def __init__(self, module: ast.Module) -> None:
        self._imports = dict(_imported_names(module))
        self._values = _names_bound_once(module)

    def tests_in(
        self, body: Sequence[ast.stmt], groups: tuple[str, ...], outer: Mark | None
    ) -> Iterator[Declared]:
        """Yields the tests of a module or a class. `outer` is the mark that they inherit."""
        outer = outer or self._mark_of_group(body)
        for node in body:
            if isinstance(node, ast.ClassDef):
                mark = outer or self._first_mark(node.decorator_list)
                yield from self.tests_in(node.body, (*groups, node.name), mark)
            elif isinstance(node, _FUNCTIONS) and self._is_test(node):
                mark = outer or self._first_mark(node.decorator_list) or self._stop_in(node.body)
                yield Declared(groups, node.name, self._digest(node.body), mark)
                if mark is None:
                    yield from self._cases(node, groups)

    def _is_test(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        is_fixture = "pytest.fixture" in map(self._name, function.decorator_list)
        return function.name.startswith("test") and not is_fixture

    def _digest(self, body: Sequence[ast.stmt]) -> str:
        """Returns a body's digest without any skip, so that a renamed, skipped test is known."""
        return digest("".join(ast.dump(node) for node in body if not self._stop_in([node])))

    def _cases(
        self, function: ast.FunctionDef | ast.AsyncFunctionDef, groups: tuple[str, ...]
    ) -> Iterator[Declared]:
        """Yields each row that `parametrize` spells out, since a row can have its own mark."""
        for call in function.decorator_list:
            if not isinstance(call, ast.Call) or self._name(call) != "pytest.mark.parametrize":
                continue
            table = _argument(call, 1, "argvalues")
            for row in _items(self._resolved(table)) if table else ():
                values, mark = _items(row), None
                if isinstance(row, ast.Call) and self._name(row) == "pytest.param":
                    marks = _argument(row, len(row.args), "marks")
                    values, mark = row.args, self._first_mark(_items(marks)) if marks else None
                label = ", ".join(map(ast.unparse, values))
                yield Declared(groups, f"{function.name}[{label}]", "", mark)

    def _mark_of_group(self, body: Sequence[ast.stmt]) -> Mark | None:
        for node in body:
            mark = None
            if isinstance(node, _FUNCTIONS) and self._runs_before_each_test(node):
                mark = self._stop_in(node.body)
            elif (binding := _binding(node)) and binding[0] == "pytestmark":
                mark = self._first_mark(_items(binding[1]))
            if mark:
                return mark
        return self._stop_in(body)

    def _runs_before_each_test(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        for call in function.decorator_list:
            if isinstance(call, ast.Call) and self._name(call) == "pytest.fixture":
                return self._truth(_argument(call, len(call.args), "autouse")) is True
        return function.name in _SET_UP

    def _first_mark(self, decorators: Iterable[ast.expr]) -> Mark | None:
        for decorator in decorators:
            if kind := self._kind_of(self._resolved(decorator)):
                return Mark(kind, decorator.lineno)
        return None

    def _kind_of(self, decorator: ast.expr) -> str:
        name = self._name(decorator)
        if name not in _CONDITIONAL_MARKS:
            return _PLAIN_MARKS.get(name, "")
        kind, holds_when = _CONDITIONAL_MARKS[name]
        condition = _argument(decorator, 0, "condition")
        if condition is None:
            return kind
        if isinstance(condition, ast.Constant) and isinstance(condition.value, str):
            return kind if condition.value.strip() in ("True", "1") else ""  # pytest evaluates it.
        return kind if self._truth(condition) is holds_when else ""

    def _stop_in(self, body: Sequence[ast.stmt]) -> Mark | None:
        """Returns the skip that these statements always reach, if there is one."""
        for node in body:
            mark = None
            if isinstance(node, ast.Expr | ast.Return | ast.Raise):
                value = node.exc if isinstance(node, ast.Raise) else node.value
                kind = _STATEMENTS.get(self._name(value)) if value else None
                mark = Mark(kind, node.lineno) if kind else None
            elif isinstance(node, ast.If) and (truth := self._truth(node.test)) is not None:
                mark = self._stop_in(node.body if truth else node.orelse)
            if mark or _may_return(node):
                return mark
        return None

    def _truth(self, node: ast.expr | None) -> bool | None:
        """Returns a constant condition's value, and None for a real condition."""
        node = self._resolved(node) if node else None
        match node:
            case ast.Constant(value):
                return bool(value)
            case ast.UnaryOp(ast.Not(), operand):
                truth = self._truth(operand)
                return None if truth is None else not truth
            case ast.Compare(
                ast.Constant(left), [ast.Eq() | ast.NotEq() as op], [ast.Constant(right)]
            ):
                return (left == right) == isinstance(op, ast.Eq)
            case ast.BoolOp(op, values):
                decisive = isinstance(op, ast.Or)
                truths = set(map(self._truth, values))
                if decisive in truths:
                    return decisive
                return None if None in truths else not decisive
        return None

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self._values.get(node.id, node) if isinstance(node, ast.Name) else node

    def _name(self, node: ast.expr) -> str:
        """Returns the dotted name of what is called or named, whatever it was imported as."""
        if isinstance(node, ast.Call):
            node = node.func
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        alias = self._values.get(node.id)
        if isinstance(alias, ast.Attribute) and not ast.unparse(alias).startswith(f"{node.id}."):
            return self._name(alias)
        return self._imports.get(node.id, node.id)


def _imported_names(module: ast.Module) -> Iterator[tuple[str, str]]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from ((alias.asname, alias.name) for alias in node.names if alias.asname)
        elif isinstance(node, ast.ImportFrom):
            source = (node.module or "").removesuffix(".case")  # As in `unittest.case`.
            for alias in node.names:
                yield alias.asname or alias.name, f"{source}.{alias.name}"


def _names_bound_once(module: ast.Module) -> dict[str, ast.expr]:
    """Returns the value of each name that the top level sets, and nothing else does."""
    names = (node for node in ast.walk(module) if isinstance(node, ast.Name))
    bindings = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    at_the_top = filter(None, map(_binding, module.body))
    return {name: value for name, value in at_the_top if bindings[name] == 1}


def _binding(node: ast.stmt) -> tuple[str, ast.expr] | None:
    match node:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
            ast.Name(name), _, ast.expr() as value
        ):
            return name, value
    return None


def _argument(call: ast.expr, position: int, keyword: str) -> ast.expr | None:
    if not isinstance(call, ast.Call):
        return None
    if position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg == keyword), None)


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.List | ast.Tuple) else [node]


def _may_return(node: ast.stmt) -> bool:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.Expr, ast.Assign, ast.Assert)):
        return False
    return any(isinstance(inner, ast.Return) for inner in ast.walk(node))
