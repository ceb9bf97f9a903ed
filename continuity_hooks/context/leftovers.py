"""The files that tests and editors leave in a working tree, and that no run depends on."""

import os
from collections.abc import Iterable

from continuity_hooks.base import storage
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import Difference

_CACHES = PathSet(
    (
        *("**/__pycache__", "**/.{pytest,mypy,ruff}_cache", "**/.hypothesis", "**/.eslintcache"),
        *("**/.coverage", "**/.nyc_output", "**/*.tsbuildinfo", "**/.DS_Store", "**/.*.sw{o,p}"),
        "**/*.egg-info",
    )
)
# A project may keep files of its own under these names, so a run must be seen to write them.
_REPORTS = PathSet(
    (
        *("**/{coverage,cover,lcov}.{xml,json,out,info,lcov}", "**/*.log"),
        *("**/{junit,test-results,test-report}*.xml", "**/report.xml"),
        *("**/{htmlcov,lcov-report,test-results,test-reports,playwright-report}",),
        "**/coverage/*.{xml,json,html,info,css,png}",
        "**/coverage/{prettify,sorter,block-navigation}.js",
    )
)
# A first run writes these. Once git tracks one, it is content like any other file.
_LOCK_FILES = PathSet(("**/{Cargo,uv,bun,deno,Gemfile}.lock", "**/pnpm-lock.yaml"))
_RECORD = "leftovers.json"


def is_by_product(path: str) -> bool:
    """Tells whether a file that was written during a run is the run's own, by its name."""
    return path in _CACHES or path in _REPORTS


def note_reports(repo: Repository, written: Iterable[str]) -> None:
    """Remembers the reports that a run wrote, each as it is now."""
    reports = {path: _version(repo, path) for path in written if _may_be_output(path)}
    if reports:
        record = {"version": 1, "reports": _unchanged_reports(repo) | reports}
        storage.write_record(repo.own_path(_RECORD), record)


def without_leftovers(repo: Repository, differences: list[Difference]) -> list[Difference]:
    """Returns the differences but for caches, and reports and new lock files as a run left them."""
    kept = [difference for difference in differences if difference.path not in _CACHES]
    if not any(_may_be_output(difference.path) for difference in kept):
        return kept
    reports = _unchanged_reports(repo)
    return [
        difference
        for difference in kept
        if difference.path not in reports or (difference.tracked and difference.path in _LOCK_FILES)
    ]


def _may_be_output(path: str) -> bool:
    return path in _REPORTS or path in _LOCK_FILES


def _unchanged_reports(repo: Repository) -> dict[str, int]:
    reports = storage.read_record(repo.own_path(_RECORD)).get("reports")
    noted = reports.items() if isinstance(reports, dict) else ()
    return {path: then for path, then in noted if then and then == _version(repo, path)}


def _version(repo: Repository, path: str) -> int:
    try:
        return os.lstat(f"{repo.root}/{path}").st_ctime_ns
    except OSError:
        return 0
