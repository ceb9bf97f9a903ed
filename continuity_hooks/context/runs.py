"""The runs that this clone remembers, with their tests' names.

They lie apart from the proofs, so that a commit with a stored proof never reads the names.
"""

import os
from collections.abc import Collection, Iterable

from continuity_hooks.base.light_typing import Any
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.runs import FAILED, OUTCOMES, PASSED, Case, Counts, Run
from continuity_hooks.git.repository import Repository

_KIND = "runs"
_REPLAYS = "replays"
_FAILING = "failing"
_MOST_RUNS = 200
_MOST_FAILING = 10_000


def find_run(proofs: Proofs, digest: str) -> Run | None:
    """Returns the last run of the command on this content, even one that earned no proof."""
    return _find(proofs, _KIND, digest)


def find_replay(proofs: Proofs, key: str) -> Run | None:
    """Returns a run that was made in a scratch copy, and that proves nothing by itself."""
    return _find(proofs, _REPLAYS, key)


def store_replay(proofs: Proofs, key: str, run: Run) -> None:
    proofs.store_sealed(_REPLAYS, key, run._asdict(), _MOST_RUNS)


def _find(proofs: Proofs, kind: str, digest: str) -> Run | None:
    values = proofs.find_sealed(kind, digest)
    if values is None:
        return None
    try:
        return run_from(values)
    except (KeyError, TypeError, ValueError):
        return None


def store_run(repo: Repository, proofs: Proofs, digest: str, run: Run) -> None:
    """Stores a run, and notes its failures, so that none can be swapped for another test."""
    store_base_run(proofs, digest, run)
    earlier = seen_failing(repo, proofs)
    if earlier or run.failures:
        passed = {case.key for case in run.tests or () if case.outcome == PASSED}
        failing = [case.key for case in run.failures] + sorted(earlier - passed)
        failing = failing[:_MOST_FAILING]
        heads = _failing_record(repo, proofs).get("heads", {})
        heads |= {case.key: repo.head for case in run.failures}
        record = {"tests": failing, "heads": {key: heads.get(key) for key in failing}}
        proofs.store_sealed(_FAILING, _worktree(repo), record, _MOST_RUNS)


def store_base_run(proofs: Proofs, digest: str, run: Run) -> None:
    """Stores a run for later ones to be compared with. It says nothing of this worktree."""
    proofs.store_sealed(_KIND, digest, run._asdict(), _MOST_RUNS)
    if run.counts:
        proofs.record_counted_tests()


def seen_failing(repo: Repository, proofs: Proofs) -> frozenset[str]:
    """Returns the key of each test that failed in this worktree, and has not passed since."""
    return frozenset(_failing_record(repo, proofs).get("tests", ()))


def _failing_record(repo: Repository, proofs: Proofs) -> dict[str, Any]:
    return proofs.find_sealed(_FAILING, _worktree(repo)) or {}


def labels_failing_on(repo: Repository, proofs: Proofs, commits: Collection[str]) -> set[str]:
    """Returns those of `labels_seen_failing` that last failed while one of the commits was HEAD."""
    heads = _failing_record(repo, proofs).get("heads", {})
    return {plain_label(key) for key, head in heads.items() if head in commits}


def given_up(failing: Iterable[str], base: Run, now: Run) -> list[Case]:
    """Returns the tests with these labels that came after `base`, and are gone from `now`.

    No commit need have had one, so `tests-lost` cannot see it. A file that has gained a test is
    passed over, since that may be the same test under another name.
    """
    if not now.tests or now.is_cut_short or not now.is_finished:
        return []
    old = {plain_label(case.key) for case in base.tests or ()}
    grown = {case.file for case in now.tests if plain_label(case.key) not in old}
    grown.update(now.broken_files)
    gone = (label.partition("::") for label in sorted(set(failing) - old))
    return [Case(file, name, "", FAILED) for file, _, name in gone if name and file not in grown]


def labels_seen_failing(repo: Repository, proofs: Proofs) -> set[str]:
    """Returns `seen_failing` in a form that may be shown."""
    return set(map(plain_label, seen_failing(repo, proofs)))


def plain_label(key: str) -> str:
    """Returns a test's key up to its parameters, which can hold secrets."""
    file, separator, name = key.partition("::")
    return file + separator + name.partition("[")[0]


def _worktree(repo: Repository) -> str:
    return os.path.relpath(repo.git_dir, repo.common_dir)


def run_from(values: dict[str, Any]) -> Run:
    """Returns the run whose fields were stored as JSON."""
    run = Run(*(values[field] for field in Run._fields))
    tests = None if run.tests is None else tuple(Case(*row) for row in run.tests)
    if any(case.outcome not in OUTCOMES for case in tests or ()):
        raise ValueError("an unknown outcome")
    return run._replace(
        counts=None if run.counts is None else Counts(*run.counts),
        tests=tests,
        broken_files=tuple(run.broken_files),
        runners=tuple(run.runners),
    )
