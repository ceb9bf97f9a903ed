"""The progress tree: phases, slices, tasks and the claims on them, with its specs and records."""

from continuity_hooks.base.patterns import path_set
from continuity_hooks.core.change import Change
from continuity_hooks.core.config import CONFIG_PATH, Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver, Pack
from continuity_hooks.core.settings import Setting, location

PROGRESS_FOLDER = Setting("paths.progress", ".memory/pipeline/progress", location)
WIKI_FOLDER = Setting("paths.wiki", ".memory/wiki", location)
WIKI_FILES = ("patterns.md", "blockers.md", "decisions.md")


def _bookkeeping(layout: Layout) -> list[str]:
    return [layout[PROGRESS_FOLDER], *(f"{layout[WIKI_FOLDER]}/{name}" for name in WIKI_FILES)]


def _judged_places(layout: Layout) -> list[str]:
    return [layout[PROGRESS_FOLDER], layout[WIKI_FOLDER], CONFIG_PATH]


def _is_an_agents_test(change: Change) -> bool:
    if not change.actor.is_supervised or not PROTOCOL.has_files(change.before):
        return False
    tests = path_set(change.config.test_patterns)
    return any(path in tests for path in change.paths)


def _merged_files(layout: Layout) -> list[str]:
    wiki = [f"{layout[WIKI_FOLDER]}/{name}" for name in WIKI_FILES]
    return [f"{layout[PROGRESS_FOLDER]}/**/*.md", *wiki]


PROTOCOL = Declaration(
    name="progress",
    places=(PROGRESS_FOLDER, WIKI_FOLDER),
    bookkeeping=_bookkeeping,
    packs=(
        Pack("protocols.progress.order_rules:TEST_RULES", also_judges=_is_an_agents_test),
        Pack("protocols.progress.rules:RULES", _judged_places, watches_state=True),
    ),
    is_in_use="protocols.progress.presence:is_in_use",
    item_source="protocols.progress.item_source",
    claim_store="protocols.progress.store",
    merge_driver=MergeDriver(
        word="progress",
        purpose="merge item by item",
        merge="protocols.progress.merge.driver:merge",
        patterns=_merged_files,
        sample="index.md",
    ),
    reminder="protocols.progress.lesson:missing_log",
    lesson="protocols.progress.lesson:lesson",
    mends="protocols.progress.fixes:mends",
    entry_kinds=(
        *("done", "note", "session"),
        *("blocker", "resolve", "pattern", "apply", "decision", "review"),
    ),
    fold="protocols.progress.entries:fold",
)
