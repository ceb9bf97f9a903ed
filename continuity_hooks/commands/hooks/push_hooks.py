"""What the hooks around a push do."""

import os
import sys
from collections.abc import Iterable, Iterator

from continuity_hooks.check.pushes import Update, judge_push
from continuity_hooks.core.model import Verdict
from continuity_hooks.git import this_push
from continuity_hooks.git.repository import Repository
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import show_findings, show_totals

_NO_REFS = (
    "nothing was checked: this hook got no refs. If something was pushed, "
    "put our line in pre-push above any command that reads its input"
)


def run(repo: Repository, is_server: bool) -> int:
    updates = _read_updates(is_server)
    if not updates and not is_server:
        # Nothing is pushed, or another command of the user's hook has used the input up.
        arguments = this_push.push_arguments()
        if arguments is not None:
            return report(repo, judge_rehearsal(repo, arguments))
        if this_push.is_hidden():
            note(_NO_REFS)
    return report(repo, judge_push(repo, updates, is_server))


def judge_rehearsal(repo: Repository, arguments: list[str]) -> Iterator[Verdict]:
    """Judges the refs that a rehearsal of `git push` with these arguments would update."""
    updates = [Update(*update) for update in this_push.rehearse(repo, arguments)]
    return judge_push(repo, updates, is_server=False)


def _read_updates(is_server: bool) -> list[Update]:
    updates = []
    for line in sys.stdin.buffer:
        if not line.strip():
            continue
        words = os.fsdecode(line).split()
        if is_server:
            old, new, ref, *_ = words
        else:
            *_, new, ref, old = words  # The local name comes first, and may hold spaces.
        updates.append(Update(ref, old, new))
    return updates


def report(repo: Repository, verdicts: Iterable[Verdict]) -> int:
    """Prints each verdict that has a new finding, and returns the hook's status."""
    status = 0
    for verdict in verdicts:
        if any(not finding.inherited for finding in verdict.findings):
            _show(repo, verdict)
        if verdict.failed:
            status = 1
    repo.cache.save()
    return status


def _show(repo: Repository, verdict: Verdict) -> None:
    from continuity_hooks.commands.hooks.hook_output import unshown  # Most pushes are clean.

    show_findings(unshown(repo, verdict))
    show_totals(verdict)
