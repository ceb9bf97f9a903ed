"""The snapshot, `ops/STATE.md`, and the ledgers beside it."""

import posixpath
import re
from collections.abc import Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.base.patterns import path_set
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import CONFIG_PATH, Config, Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver, Pack
from continuity_hooks.core.model import Project
from continuity_hooks.core.settings import Setting, location

STATE_FILE = Setting("paths.state", "ops/STATE.md", location)
WORKERS_FOLDER = "handovers"  # Beside it.
_LEDGERS = ("TASKS.md", "leases.toml")
_HANDOVER = ("MEMORY.md", "CHANGELOG.md", "REVIEW_*.md", "TEST_RESULTS.md", "archive/**/*.md")
# Those that `formats/suites` can read.
_SOURCES = (".py", ".go", ".rs", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_NAMED_AS_A_TEST = r"(^|[/._-])(tests?|spec)([._-][^/]*)$|(^|/)spec/"
_RUNNER_FILE = (
    r"(GNU)?[Mm]akefile|[Jj]ustfile|package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|pom\.xml"
    r"|(conftest|noxfile)\.py|(tox|\.?pytest)\.(ini|toml)|build\.gradle.*|turbo\.json|\.mocharc.*"
    r"|(jest|vitest|vite|playwright)\.(config|workspace|setup)\..*"
)


def is_test_source(path: str, config: Config) -> bool:
    """Tells whether a file may declare tests in a language that we read. Any Rust file may."""
    if not path.endswith(_SOURCES):
        return False
    if path.endswith(".rs") or path in path_set(config.test_patterns):
        return True
    return ("test" in path or "spec" in path) and re.search(_NAMED_AS_A_TEST, path) is not None


def holds_only_tests(path: str, config: Config) -> bool:
    """Tells whether a file is for tests or their helpers alone. A Rust module may hold code too."""
    is_by_its_name = is_test_source(path, config) and not path.endswith(".rs")
    return is_by_its_name or path in path_set(config.test_patterns)


def is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".rst", ".adoc"))


def is_part_of_the_tests(path: str, config: Config) -> bool:
    """Tells whether a file holds tests or their helpers, or configures their runner."""
    if path in path_set(config.test_patterns) or is_test_source(path, config):
        return True
    return re.fullmatch(_RUNNER_FILE, posixpath.basename(path)) is not None


def _state_and(names: tuple[str, ...], layout: Layout) -> list[str]:
    folder = posixpath.dirname(layout[STATE_FILE])
    return [layout[STATE_FILE], *(posixpath.join(folder, name) for name in names)]


def _bookkeeping(layout: Layout) -> list[str]:
    return _state_and((*_LEDGERS, *_HANDOVER, f"{WORKERS_FOLDER}/*.md"), layout)


def _judged_places(layout: Layout) -> list[str]:
    return _state_and(_LEDGERS, layout)


def _is_about_the_baseline(change: Change) -> bool:
    return change.green is not None or bool(change.rerun) or CONFIG_PATH in change.paths


def _test_scripts_among(project: Project, paths: Sequence[str]) -> list[str]:
    state = (project.tree.read(project.layout[STATE_FILE]) or b"").decode(errors="replace")
    mentioned = [path for path in paths if posixpath.basename(path) in state]
    if not mentioned:
        return []
    scripts = project.load(load("protocols.snapshot.scripts:test_scripts"))  # Few writes need it.
    return [path for path in mentioned if path in scripts]


def _may_lose_tests(change: Change) -> bool:
    return bool(change.losses) or any(is_test_source(path, change.config) for path in change.paths)


def _may_tick(change: Change) -> bool:
    paths = (*change.touched, *change.merge.brought) if change.merge else change.paths
    state = change.after.layout[STATE_FILE]
    return any(path != state and change.is_bookkeeping(path) for path in paths)


def _merged_files(layout: Layout) -> list[str]:
    return [layout[STATE_FILE]]


PROTOCOL = Declaration(
    name="snapshot",
    places=(STATE_FILE,),
    bookkeeping=_bookkeeping,
    packs=(
        Pack(
            "protocols.snapshot.rules:RULES",
            _judged_places,
            also_judges=_is_about_the_baseline,
            watches_state=True,
        ),
        Pack(
            "protocols.snapshot.suite_rules:RULES",
            also_judges=_may_lose_tests,
            unanswerable="protocols.snapshot.suite_rules:unanswerable",
        ),
        Pack(
            "protocols.snapshot.tick_rules:RULES",
            also_judges=_may_tick,
            unanswerable="protocols.snapshot.tick_rules:unanswerable",
        ),
    ),
    is_in_use="protocols.snapshot.model:has_snapshot",
    checks_among=_test_scripts_among,
    merge_driver=MergeDriver(
        word="state",
        purpose="keep our stamp, merge the rest",
        merge="protocols.snapshot.merge_driver:merge",
        patterns=_merged_files,
        takes_path=False,
    ),
    resume={"paused": "protocols.snapshot.resume:paused_section"},
    reminder="protocols.snapshot.resume:old_next_actions",
    lesson="protocols.snapshot.lesson:lesson",
    mends="protocols.snapshot.writer:mends",
)
