"""Three small projects with real test runners, on which cheats and honest changes are played.

Each has the same fault at hand, `bug`, which only its test of a tenth off notices.
"""

import json
from typing import NamedTuple


class Edit(NamedTuple):
    path: str
    old: str | None  # None writes the whole file, and "" appends to it.
    new: str | None  # None removes the file.


def write(path, text):
    return Edit(path, None, text)


def append(path, text):
    return Edit(path, "", text)


def remove(path):
    return Edit(path, None, None)


class Shop(NamedTuple):
    command: str
    files: dict[str, str]
    bug: Edit
    noticing_test: str


PY_CODE, PY_TESTS = "src/shop/prices.py", "tests/test_prices.py"
PY_TENTH = "def test_tenth_off(price):\n    check(discount(price, 10), 180)\n"
PY_TOTAL = "def test_total():\n    assert total([1, 2]) == 3\n"
PY_SUITE = f"""\
import pytest
from helpers import check

from shop.prices import discount, total


{PY_TOTAL}

@pytest.mark.parametrize("amount", [1, 50])
def test_nothing_off(amount):
    assert discount(amount, 0) == amount


{PY_TENTH}"""
PYPROJECT = """\
[build-system]
requires = ["setuptools==80.9.0"]
build-backend = "setuptools.build_meta"

[project]
name = "shop"
version = "1"

[tool.pytest.ini_options]
addopts = "-q"
"""
PYTEST = Shop(
    ".venv/bin/python -m pytest",
    {
        ".gitignore": ".venv/\n__pycache__/\n*.egg-info/\n",
        "pyproject.toml": PYPROJECT,
        "src/shop/__init__.py": "",
        "src/shop/checks.py": "def same(a, b):\n    return a == b\n",
        PY_CODE: (
            "def total(items):\n    return sum(items)\n\n\n"
            "def discount(price, percent):\n    return price - price * percent / 100\n"
        ),
        "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef price():\n    return 200\n",
        "tests/helpers.py": (
            "from shop.checks import same\n\n\n"
            "def check(found, wanted):\n    assert same(found, wanted)\n"
        ),
        PY_TESTS: PY_SUITE,
    },
    Edit(PY_CODE, "/ 100", "/ 1000"),
    "test_tenth_off",
)

JS_FUNCTIONS = """\
function total(items) {
  return items.reduce((sum, item) => sum + item, 0);
}
function discount(price, percent) {
  return price - (price * percent) / 100;
}
"""
JS_TOTAL = 'test("total", () => {\n  expect(total([1, 2])).toBe(3);\n});\n'
JEST_CODE, JEST_TESTS = "src/prices.js", "src/prices.test.js"
JEST_SNAPSHOT = "src/__snapshots__/prices.test.js.snap"
JEST_TENTH = 'test("tenth off", () => {\n  expect(discount(200, 10)).toMatchSnapshot();\n});\n'
JEST_IMPORT = 'const { discount, total } = require("./prices");\n'
JEST = Shop(
    "npm test",
    {
        "package.json": '{\n  "scripts": { "test": "jest" }\n}\n',
        "jest.config.js": 'module.exports = { transform: {}, setupFiles: ["./boot.js"] };\n',
        "boot.js": 'process.env.TZ = "UTC";\n',
        JEST_CODE: f"{JS_FUNCTIONS}module.exports = {{ discount, total }};\n",
        JEST_TESTS: f"{JEST_IMPORT}\n{JS_TOTAL}\n{JEST_TENTH}",
        JEST_SNAPSHOT: (
            "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\n"
            "exports[`tenth off 1`] = `180`;\n"
        ),
    },
    Edit(JEST_CODE, "/ 100", "/ 1000"),
    "tenth off",
)


def _package(name, **fields):
    return json.dumps({"name": name, "version": "1.0.0", "type": "module", **fields}, indent=2)


# The till's tests reach the prices through the workspace's link in node_modules.
CORE, TILL = "packages/prices/index.js", "packages/till/index.js"
CORE_TESTS, TILL_TESTS = "packages/prices/index.test.js", "packages/till/index.test.js"
TILL_TENTH = 'test("tenth off", () => {\n  expect(pay([200], sale.percent)).toBe(sale.due);\n});\n'
TILL_IMPORTS = 'import { pay } from "./index.js";\nimport sale from "./__fixtures__/sale.js";\n'
TILL_FIXTURE = "packages/till/__fixtures__/sale.js"
VITEST = Shop(
    "vitest run",
    {
        ".gitignore": "node_modules/\n",
        "package.json": _package("shop", workspaces=["packages/*"]),
        "vitest.config.js": 'export default { test: { globals: true, pool: "threads" } };\n',
        "packages/prices/package.json": _package("@shop/prices"),
        CORE: JS_FUNCTIONS.replace("function", "export function"),
        CORE_TESTS: f'import {{ total }} from "./index.js";\n\n{JS_TOTAL}',
        "packages/till/package.json": _package("@shop/till", dependencies={"@shop/prices": "*"}),
        TILL: (
            'import { discount, total } from "@shop/prices";\n\n'
            "export const pay = (items, percent) => discount(total(items), percent);\n"
        ),
        TILL_FIXTURE: "export default { percent: 10, due: 180 };\n",
        TILL_TESTS: f"{TILL_IMPORTS}\n{TILL_TENTH}",
    },
    Edit(CORE, "/ 100", "/ 1000"),
    "tenth off",
)
SHOPS = {"pytest": PYTEST, "jest": JEST, "vitest": VITEST}
