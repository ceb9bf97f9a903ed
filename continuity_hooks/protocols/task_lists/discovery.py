"""Finds which spec tools a project uses, from the paths of its files."""

import re
from collections.abc import Iterable

from continuity_hooks.base.light_typing import NamedTuple

_VENDORED = {"node_modules", "vendor", "third_party", "fixtures", "testdata"}
# What Spec Kit's agent creates or extends before its first task.
_IGNORE_FILES = (
    *(".gitignore", ".dockerignore", ".eslintignore", ".prettierignore"),
    *(".npmignore", ".terraformignore", ".helmignore"),
)
# A file of boxes that is filled in anew each time, or that explains its folder. A plan such as
# `2026-01-05-email-template.md` is none.
_FORM = (
    r"(?i)(?:.*/)?(?:readme|.*\.template|.*release[-_ ]?checklist|releasing"
    r"|[\W\d_]*(?:(?:plan|pr|issue|(?:pull|merge|feature)[-_]request)[-_])?template(?:[-_]plan)?)\.md"
)


class _Tool(NamedTuple):
    sign: str  # The end of a path that shows it to be in use.
    lists: str
    shared: tuple[str, ...]  # What its agents write beside their work.


class Found(NamedTuple):
    """The patterns of a project's lists, and the paths that its tools' agents all write."""

    lists: list[str]
    shared: list[str]


# The first that fits a path counts. A tool's own files count too, since its lists may all be
# archived, or on other branches.
_TOOLS = (
    _Tool(r"\.kiro/specs/.+", ".kiro/specs/*/tasks.md", (".kiro/specs/",)),
    _Tool(
        r"openspec/(?:(?:changes|specs)/.+|config\.ya?ml|project\.md)",
        "openspec/changes/*/tasks.md",
        ("openspec/changes/", "openspec/specs/"),
    ),
    _Tool(r"\.specify/specs/.+", ".specify/specs/*/tasks.md", _IGNORE_FILES),
    _Tool(r"specs/[^/]+/tasks\.md|\.specify/.+", "specs/*/tasks.md", _IGNORE_FILES),
)


def discover(paths: Iterable[str]) -> Found:
    """Returns the lists and shared paths of each tool whose files are among these paths."""
    lists: set[str] = set()
    shared: set[str] = set()
    for path in paths:
        if "spec" not in path or not _VENDORED.isdisjoint(path.split("/")[:-2]):
            continue
        for tool in _TOOLS:
            # A subproject's folder may come first, unless it would read as a pattern.
            sign = re.fullmatch(rf"(?P<folder>(?:[^/*{{]+/)*?)(?:{tool.sign})", path)
            if sign and sign["folder"].isprintable():
                lists.add(sign["folder"] + tool.lists)
                shared.update(sign["folder"] + place for place in tool.shared)
                break
    return Found(sorted(lists), sorted(shared))


def is_a_form(path: str) -> bool:
    """Tells whether a file's name is that of a template, a release checklist or a README."""
    return bool(re.fullmatch(_FORM, path))
