"""Splices into frontmatter, however it is laid out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from continuity_hooks.formats.frontmatter import parse_frontmatter, set_values

LAYOUTS = [
    "",
    "a: 1\nrun:\n  x: 1\n  y: 2\nz: 3\n",
    "a:\nrun:\nz: 3\n",
    "a:   # why\nrun: none  # later\n\n# last\n",
    "a: |\n  two\n  lines\n\nrun: {x: 1}\nz: [1, {k: v}]\n",
    "run: {}\na: 'it''s'\n",
    "  a: wrapped\n    plain\n  run:\n      other:\n        - 1\n      x:\n",
    "z: &id é完\na: *id\nrun:\n- 1\n",
    '"a": 1\nrun:\n  y: >-\n    folded\n',
]


def load(data):
    return (
        YAML(typ="base").load(
            data.decode().replace("\r\n", "\n").partition("\n")[2].rpartition("---\nbody")[0]
        )
        or {}
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, deadline=None, database=None, max_examples=8)
@given(st.text(), st.text())
def test_values_read_back_and_the_rest_stays(layout, newline, first, second):
    data = f"---\n{layout}---\nbody".replace("\n", newline).encode()
    before, front = load(data), parse_frontmatter(data)
    for text in (first, second):
        data, front = set_values(
            data, front, {("", "a"): text, ("run", "x"): text, ("run", "y"): "none"}
        )
        assert front == parse_frontmatter(data) and not front.problem
        kept = before["run"] if isinstance(before.get("run"), dict) else {}
        assert load(data) == before | {"a": text, "run": kept | {"x": text, "y": "none"}}
    assert all(
        comment.encode() in data for comment in ("# why", "# later", "# last") if comment in layout
    )
    assert data.count(b"\n") == data.count(newline.encode())


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("---\na: 1\n", "no closing"),
        ("---\ra: 1\r---\r", "carriage return"),
        ("---\n- a\n---\n", "not a list of `key: value`"),
        ("---\na:\n\tb: 1\n---\n", "not valid YAML"),
        ("---\na: *b\n---\n", "has no anchor"),
        ("---\na: " + "[" * 500 + "]" * 500 + "\n---\n", "nests deeper"),
        ("---\na: " + "x" * 100_000 + "\n---\n", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_problems_are_named(text, problem):
    assert problem in parse_frontmatter(text.encode()).problem
