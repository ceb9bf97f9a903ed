"""The settings of `.continuity.toml`, and what follows from them."""

import posixpath
from functools import cache
from typing import NamedTuple

from continuity_hooks.base.patterns import PathSet
from continuity_hooks.base.records import storable

CONFIG_PATH = ".continuity.toml"
WIKI_FILES = ("patterns.md", "blockers.md", "decisions.md")
_TEST_NAMES = (
    "test/",
    "tests/",
    "__tests__/",
    "*.test.*",
    "*.spec.*",
    "test_*.py",
    "*_test.*",
    "*_spec.rb",
)
_TEST_PATTERNS = tuple(f"**/{name}" for name in _TEST_NAMES)
_DOCS = ("docs/", "**/*.md", "**/*.mdx", "**/*.rst", "**/*.adoc")
_TOOLING = """
    **/.* **/*.config.* **/*.toml **/*.lock **/package*.json **/tsconfig*.json **/Makefile **/Dockerfile scripts/
    *.json *.yaml *.yml *.ini *.cfg *.txt *.xml *.gradle* go.mod go.sum Gemfile setup.py
"""
_ROLES = "project-owner business-analyst team-lead backend-dev web-dev mobile-dev test-worker reviewer ui-designer"
_BESIDE_STATE = (
    "TASKS.md",
    "MEMORY.md",
    "CHANGELOG.md",
    "leases.toml",
    "REVIEW_*.md",
    "TEST_RESULTS.md",
)


@storable
class Layout(NamedTuple):
    """Where the protocols keep their files."""

    progress: str = ".memory/pipeline/progress"
    wiki: str = ".memory/wiki"
    state: str = "ops/STATE.md"
    quality: str = ".claude/quality-dna/current-state.json"
    context: str = ".claude/session-context"
    modes: str = ".session-state"
    team: str = ".serena/memories/ouroboros"


@storable
class Config(NamedTuple):
    integration_branch: str = ""
    layout: Layout = Layout()
    leads: tuple[str, ...] = ("lead", "orchestrator", "team-lead", "project-owner")
    unidentified: str = "strict"
    frozen_extend: tuple[str, ...] = ()
    frozen_allow: tuple[str, ...] = ()
    frozen_always: tuple[str, ...] = ()
    refresh: str = "always"
    commit_seconds: float = 30
    require_green: bool = False
    verify_include: tuple[str, ...] = ()
    stale_hours: float = 4
    test_patterns: tuple[str, ...] = _TEST_PATTERNS
    levels: tuple[tuple[str, str], ...] = ()
    quality_commands: tuple[tuple[str, str], ...] = ()  # Each with its domain.
    measure_on_commit: bool = False
    quality_floor: int = 0
    checkpoints_kept: int = 20
    uses_modes: bool = False
    doc_patterns: tuple[str, ...] = _DOCS
    tooling_patterns: tuple[str, ...] = tuple(_TOOLING.split())
    roster: tuple[str, ...] = tuple(_ROLES.split())
    definitions: tuple[str, ...] = (".claude/agents", ".claude/commands")
    delegate_phase: bool = False

    def is_lead(self, name: str) -> bool:
        return any(name.casefold() == lead.casefold() for lead in self.leads)


@storable
class BrokenConfig(NamedTuple):
    line: int | None
    problem: str


def parse_config(data: bytes) -> Config | BrokenConfig:
    from continuity_hooks.engine.config_reader import read_config  # Slow to import, and cached.

    return read_config(data)


def session_path(layout: Layout) -> str:
    return f"{layout.modes}/session.json"


def bookkeeping_patterns(layout: Layout) -> list[str]:
    beside_state = posixpath.dirname(layout.state)
    return [
        layout.progress,
        layout.state,
        layout.quality,
        f"{layout.context}/*.md",
        layout.modes,
        layout.team,
        *(f"{layout.wiki}/{name}" for name in WIKI_FILES),
        *(posixpath.join(beside_state, name) for name in (*_BESIDE_STATE, "archive/**/*.md")),
    ]


@cache
def bookkeeping(layout: Layout) -> PathSet:
    """The protocols' own files."""
    return PathSet(bookkeeping_patterns(layout))
