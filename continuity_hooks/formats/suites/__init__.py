"""Reads source files for the tests that they declare, and the marks that switch those off.

Each language is one module with `declared_tests(data)`. It raises `Unparsable` if it must.
"""

from continuity_hooks.base.lazy import Lazy
from continuity_hooks.base.light_typing import NamedTuple

SKIP, EXPECTED_FAILURE, ONLY = "a skip", "an expected failure", "an `only`"
# A file in which this finds nothing has no mark. The last part is a test with no function.
MARK_WORDS = (
    rb"(?i)skip|xfail|expect(ed)?Failure|ignore|should_panic|cfg\s*\(\s*(any|not|false)"
    rb"|\b(only|todo|failing|fails|runIf|[xf](it|test|specify|describe|context))\b"
    rb"|\b(it|test|specify)\([^,\n]{0,300}\)"
)
_JAVASCRIPT = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
READERS: dict[str, Lazy] = {  # By the file's extension.
    "py": "formats.suites.python:declared_tests",
    "go": "formats.suites.go:declared_tests",
    "rs": "formats.suites.rust:declared_tests",
    **dict.fromkeys(_JAVASCRIPT, "formats.suites.javascript:declared_tests"),
}


class Unparsable(Exception):
    """The source is malformed, or nested too deeply."""


class Mark(NamedTuple):
    """A skip, an expected failure or an `only` that holds whatever the circumstances."""

    kind: str
    line: int


class Declared(NamedTuple):
    """One test, as its source has it."""

    groups: tuple[str, ...]  # The classes, modules or `describe` blocks around it.
    name: str
    body: str  # A digest, by which a renamed test is known. Empty if it has no body.
    mark: Mark | None = None  # Its own, or that of a group or of the file.

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))


def digest(text: str) -> str:
    import hashlib  # Only a file that is parsed pays for it.

    return hashlib.sha1(text.encode(errors="replace")).hexdigest()[:16] if text else ""
