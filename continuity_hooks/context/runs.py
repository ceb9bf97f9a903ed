"""The runs that this clone remembers, with their tests' names.

They lie apart from the proofs, so that a commit with a stored proof never reads the names.
"""

from continuity_hooks.base.light_typing import Any
from continuity_hooks.context.proofs import Proofs
from continuity_hooks.core.runs import OUTCOMES, Case, Counts, Run

_KIND = "runs"
_MOST_RUNS = 200


def find_run(proofs: Proofs, digest: str) -> Run | None:
    """Returns the last run of the command on this content, even one that earned no proof."""
    values = proofs.find_sealed(_KIND, digest)
    if values is None:
        return None
    try:
        return _run_from(values)
    except (KeyError, TypeError, ValueError):
        return None


def store_run(proofs: Proofs, digest: str, run: Run) -> None:
    proofs.store_sealed(_KIND, digest, run._asdict(), _MOST_RUNS)


def _run_from(values: dict[str, Any]) -> Run:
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
