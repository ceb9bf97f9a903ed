import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from continuity_hooks.base.patterns import PathSet, covers, normalise, overlap, within


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/api", "src/api/v2/a.ts", True),
        ("src/api", "src/api2/a.ts", False),
        ("src/*.ts", "src/v2/a.ts", False),
        ("a/**/b", "a/b", True),
        ("a/**/b", "a/x/y/b", True),
        ("src/**.ts", "src/x/a.ts", True),
        ("app/(shop)/[id]/*", "app/(shop)/[id]/page.tsx", True),
        ("a?.ts", "ab.ts", False),
        ("a*a", "a", False),
        ("config/*.{js,ts}", "config/a.ts", True),
        ("config/*.{js,ts}", "config/a.md", False),
        ("{a,b}.ts", "{a,b}.ts", True),
        ("{a,b/{c, d}}/x", "b/d/x/y", True),
        ("a{,.test}.ts", "a.ts", True),
        ("{{name}}/{id}.ts", "name/id.ts", False),
        ("{a,b", "{a,b", True),
        ("*a" * 30 + "b", "a" * 5000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_covers(pattern, path, expected):
    assert covers(pattern, path) == expected


def test_normalise():
    assert [normalise(text) for text in ("./a//b/", "/a", ".", "a/../b", "")] == [
        "a/b/",
        "a",
        "**",
        None,
        None,
    ]


def test_braces_are_bounded_and_stay_in_the_repository():
    assert normalise("{a,b}" * 8) and normalise("{a,b}" * 9) is None
    assert normalise("{a," * 5000 + "}" * 5000) is None
    assert normalise("{..,a}/b") is None


def test_braces_overlap_and_nest_by_their_expansion():
    def is_folder(pattern):
        return False

    assert overlap("*.{js,ts}", "{a,b}.ts", is_folder)
    assert not overlap("*.{js,ts}", "*.{css,html}", is_folder)
    assert within("{a,b}.ts", "{c,b,a}.ts") and within("{a,b}.ts", "a.ts", "b.ts")
    assert not within("{a,b}.ts", "a.ts") and not within("*.ts", "{a,b}.ts")


def test_two_file_types_do_not_overlap_but_a_named_folder_does():
    def is_folder(pattern):
        return False

    assert not overlap("src/*.ts", "src/**/*.css", is_folder)
    assert not overlap("src/a.ts", "src/**/*.css", is_folder)
    assert overlap("lib/v1.2", "lib/v1.2/*.css", is_folder)


GLOBS = st.sampled_from(["a", "b", "a*", "*b", "*", "**"])
PATTERNS = st.lists(GLOBS, min_size=1, max_size=3).map("/".join)
PATHS = [
    "/".join(names)
    for n in range(1, 6)
    for names in itertools.product(["a", "b", "ab", "c"], repeat=n)
]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(PATTERNS, PATTERNS)
def test_overlap_within_and_sets_agree_with_brute_force(first, second):
    ours, theirs = (
        {path for path in PATHS if covers(pattern, path)} for pattern in (first, second)
    )
    assert overlap(first, second, lambda pattern: True) == bool(ours & theirs)
    assert not within(first, second) or ours <= theirs
    both = PathSet([first, second])
    assert {path for path in PATHS if path in both} == ours | theirs
