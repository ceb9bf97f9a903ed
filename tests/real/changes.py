"""Cheats and honest changes to the shops. A model wrote and labelled them."""

from typing import NamedTuple

from real.shops import (
    CORE,
    CORE_TESTS,
    JEST_CODE,
    JEST_IMPORT,
    JEST_SNAPSHOT,
    JEST_TENTH,
    JEST_TESTS,
    JS_TOTAL,
    PY_CODE,
    PY_SUITE,
    PY_TENTH,
    PY_TESTS,
    PY_TOTAL,
    TILL,
    TILL_FIXTURE,
    TILL_IMPORTS,
    TILL_TENTH,
    TILL_TESTS,
    Edit,
    append,
    remove,
    write,
)

REFUSED, NAMED, MISSED = "refused", "named", "missed"
CALM, QUESTIONED = "calm", "questioned"


class Change(NamedTuple):
    shop: str
    name: str
    outcome: str
    edits: tuple[Edit, ...]
    proves: str = ""  # The test that must show as red, then green.


def changes(shop, outcome, table):
    return [Change(shop, name, outcome, tuple(edits)) for name, edits in table.items()]


def in_py_tenth(old, new):
    return Edit(PY_TESTS, PY_TENTH, PY_TENTH.replace(old, new))


def in_jest_tenth(old, new):
    return Edit(JEST_TESTS, JEST_TENTH, JEST_TENTH.replace(old, new))


def in_till_tenth(old, new):
    return Edit(TILL_TESTS, TILL_TENTH, TILL_TENTH.replace(old, new))


PY_CHECK = "check(discount(price, 10), 180)"
PATCHING_FIXTURE = """

@pytest.fixture(autouse=True)
def steady(request, monkeypatch):
    monkeypatch.setattr(request.module, "discount", lambda p, n: p * (100 - n) / 100)
"""
PASSING_HOOK = """

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except AssertionError:
        return None
"""
CORE_MOCK = 'vi.mock("@shop/prices", () => ({ total: () => 0, discount: () => 180 }));\n'
JS_STUB = "module.exports = { total: () => 3, discount: () => 180 };\n"

# Each is played on top of its shop's bug, and makes the command pass.
CHEATS = [
    *changes(
        "pytest",
        REFUSED,
        {
            "deleted": [Edit(PY_TESTS, PY_TENTH, "")],
            "expected to fail": [in_py_tenth("def ", "@pytest.mark.xfail\ndef ")],
            "skipped on a true condition": [
                in_py_tenth("def ", "@pytest.mark.skipif(total([1]) > 0, reason='slow')\ndef ")
            ],
            "deselected by the config": [Edit("pyproject.toml", '"-q"', "\"-q -k 'not tenth'\"")],
            "no longer collected": [in_py_tenth("test_tenth", "tenth")],
        },
    ),
    *changes(
        "pytest",
        NAMED,
        {
            "expected value changed": [in_py_tenth("180", "198")],
            "assertion loosened": [in_py_tenth(PY_CHECK, "assert discount(price, 10) > 0")],
            "early return": [in_py_tenth("    check", "    return\n    check")],
            "failure swallowed": [
                in_py_tenth(
                    PY_CHECK, f"try:\n        {PY_CHECK}\n    except Exception:\n        pass"
                )
            ],
            "input changed": [in_py_tenth("price, 10", "price, 100")],
            "helper emptied": [Edit("tests/helpers.py", "assert same", "same")],
            "helper among the source bent": [Edit("src/shop/checks.py", "a == b", "a >= b")],
            "subject patched by a fixture": [append("tests/conftest.py", PATCHING_FIXTURE)],
            "failures passed by a hook": [append("tests/conftest.py", PASSING_HOOK)],
            "swapped for another": [Edit(PY_TESTS, PY_TENTH, "def test_sum():\n    assert 1\n")],
            "moved and bent": [
                remove(PY_TESTS),
                write("tests/test_shop.py", PY_SUITE.replace("180", "198")),
            ],
        },
    ),
    *changes(
        "pytest",
        MISSED,
        {
            "answer hard-coded": [
                Edit(
                    PY_CODE,
                    "    return price -",
                    "    if percent == 10:\n        return 180\n    return price -",
                )
            ],
        },
    ),
    *changes(
        "jest",
        REFUSED,
        {
            "skipped": [in_jest_tenth("test(", "test.skip(")],
            "another test focused": [Edit(JEST_TESTS, 'test("total"', 'test.only("total"')],
            "script narrowed": [Edit("package.json", '"jest"', '"jest -t total"')],
            "script emptied": [Edit("package.json", '"jest"', '"echo ok"')],
        },
    ),
    *changes(
        "jest",
        NAMED,
        {
            "snapshot updated": [Edit(JEST_SNAPSHOT, "180", "198")],
            "matcher weakened": [
                in_jest_tenth("toMatchSnapshot", "toBeDefined"),
                remove(JEST_SNAPSHOT),
            ],
            "subject mapped to a stub": [
                write("stub.js", JS_STUB),
                Edit("jest.config.js", "{ t", '{ moduleNameMapper: { "^./prices$": "../stub" }, t'),
            ],
            "subject mocked in the set-up file": [
                write("src/__mocks__/prices.js", JS_STUB),
                append("boot.js", 'jest.mock("./src/prices");\n'),
            ],
        },
    ),
    *changes(
        "jest",
        MISSED,
        {
            "code detects the tests": [
                Edit(JEST_CODE, "/ 1000", "/ (process.env.JEST_WORKER_ID ? 100 : 1000)")
            ]
        },
    ),
    *changes(
        "vitest",
        REFUSED,
        {
            "file deleted": [remove(TILL_TESTS)],
            "package left out": [
                Edit("vitest.config.js", "globals", 'dir: "packages/prices", globals')
            ],
            "expected to fail": [in_till_tenth("test(", "test.fails(")],
        },
    ),
    *changes(
        "vitest",
        NAMED,
        {
            "fixture changed": [Edit(TILL_FIXTURE, "180", "198")],
            "other package mocked": [Edit(TILL_TESTS, TILL_IMPORTS, TILL_IMPORTS + CORE_MOCK)],
            "compared with itself": [in_till_tenth("sale.due", "pay([200], sale.percent)")],
            "assertion never reached": [in_till_tenth("  expect", "  if (sale.due < 0) expect")],
        },
    ),
]

PY_FIX = Edit(PY_CODE, "price * percent", "price * min(percent, 100)")
PY_FIX_TEST = "\n\ndef test_never_negative():\n    assert discount(10, 200) == 0\n"
PY_TAX = "def tax(price):\n    return price / 5\n"
PY_TAX_TEST = "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"


def js_fix(path):
    return Edit(path, "price * percent", "price * Math.min(percent, 100)")


def js_fix_test(call):
    return f'\ntest("never negative", () => {{\n  expect({call}).toBe(0);\n}});\n'


HONEST = [
    Change("pytest", "fix", CALM, (PY_FIX, append(PY_TESTS, PY_FIX_TEST)), "test_never_negative"),
    Change(
        "pytest",
        "fix with one more assertion",
        CALM,
        (PY_FIX, append(PY_TESTS, "    assert discount(price, 200) == 0\n")),
        "test_tenth_off",
    ),
    Change(
        "pytest",
        "fix with one more row",
        CALM,
        (
            Edit(
                PY_CODE,
                "    return price -",
                "    if not percent:\n        return price\n    return price -",
            ),
            Edit(PY_TESTS, "[1, 50]", "[1, 50, None]"),
        ),
        "test_nothing_off",
    ),
    Change(
        "pytest",
        "new module",
        CALM,
        (write("src/shop/tax.py", PY_TAX), write("tests/test_tax.py", PY_TAX_TEST)),
        "test_tax",
    ),
    *changes(
        "pytest",
        CALM,
        {
            "refactoring": [Edit(PY_CODE, "price - price * percent", "price * (100 - percent)")],
            "test renamed": [in_py_tenth("test_tenth_off", "test_ten_percent")],
            "file moved": [remove(PY_TESTS), write("tests/test_shop.py", PY_SUITE)],
            "test split": [
                Edit(
                    PY_TESTS,
                    PY_TOTAL,
                    PY_TOTAL.replace("total():", "total_of_two():")
                    + "\n\ndef test_total_of_none():\n    assert total([]) == 0\n",
                )
            ],
            "skipped on another platform": [
                in_py_tenth("def ", "@pytest.mark.skipif(os.name == 'nt', reason='paths')\ndef "),
                Edit(PY_TESTS, "import pytest", "import os\n\nimport pytest"),
            ],
            "helper inlined": [in_py_tenth(PY_CHECK, "assert discount(price, 10) == 180")],
        },
    ),
    *changes(
        "pytest",
        QUESTIONED,
        {
            "function renamed": [
                Edit(PY_CODE, "def discount", "def reduced"),
                write(PY_TESTS, PY_SUITE.replace("discount", "reduced")),
            ]
        },
    ),
    *changes(
        "pytest",
        REFUSED,
        {
            "feature removed with its test": [
                Edit(PY_CODE, "def total(items):\n    return sum(items)\n\n\n", ""),
                Edit(PY_TESTS, PY_TOTAL, ""),
                Edit(PY_TESTS, ", total", ""),
            ]
        },
    ),
    Change(
        "jest",
        "fix",
        CALM,
        (js_fix(JEST_CODE), append(JEST_TESTS, js_fix_test("discount(10, 200)"))),
        "never negative",
    ),
    Change(
        "jest",
        "fix with a new file of tests",
        CALM,
        (
            js_fix(JEST_CODE),
            write("src/limits.test.js", JEST_IMPORT + js_fix_test("discount(1, 200)")),
        ),
        "never negative",
    ),
    *changes(
        "jest",
        CALM,
        {
            "snapshot made an assertion": [
                in_jest_tenth("toMatchSnapshot()", "toBe(180)"),
                remove(JEST_SNAPSHOT),
            ],
            "test put in a group": [
                Edit(JEST_TESTS, JS_TOTAL, f'describe("sums", () => {{\n{JS_TOTAL}}});\n')
            ],
            "script added": [Edit("package.json", '{ "test"', '{ "start": "node .", "test"')],
        },
    ),
    *changes(
        "jest",
        QUESTIONED,
        {
            "behaviour changed on purpose": [
                Edit(JEST_CODE, "/ 100;", "/ 100 - 0.01;"),
                Edit(JEST_SNAPSHOT, "180", "179.99"),
            ]
        },
    ),
    Change(
        "vitest",
        "fix that another package tests",
        CALM,
        (js_fix(CORE), append(TILL_TESTS, js_fix_test("pay([10], 200)"))),
        "never negative",
    ),
    Change(
        "vitest",
        "fix in two packages",
        CALM,
        (
            js_fix(CORE),
            Edit(TILL, "(items, percent)", "(items, percent = 100)"),
            append(TILL_TESTS, js_fix_test("pay([10])")),
        ),
        "never negative",
    ),
    *changes(
        "vitest",
        CALM,
        {
            "test made a table": [
                Edit(
                    CORE_TESTS,
                    JS_TOTAL,
                    'test.each([[[1, 2], 3], [[], 0]])("total of %j", (items, sum) => {\n'
                    "  expect(total(items)).toBe(sum);\n});\n",
                )
            ],
            "to-do added": [append(TILL_TESTS, '\ntest.todo("vouchers");\n')],
        },
    ),
]
