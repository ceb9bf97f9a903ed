"""What a hook prints of its verdict: nothing twice, and nothing about another's commit.

A commit or a push is judged twice when both a shim and a hook manager run us, or when a verb
judges it first.
"""

import os

from continuity_hooks.base import posix, storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.invocation import ARGUMENTS
from continuity_hooks.context.staged import Staged
from continuity_hooks.core.model import Finding, Verdict
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.rival_commits import was_overtaken
from continuity_hooks.git.this_commit import (
    calling_git,
    digest_of,
    is_too_soon_to_tell_an_amend,
    leave_unsaid,
    left_unsaid,
)
from continuity_hooks.reports.terminal import note
from continuity_hooks.reports.verdict import has_lines, show_findings

_RECORD = "shown.json"
_TOO_SOON = (
    "if this is an amend, run it again: on this system, one that follows its commit "
    "within a second or two is judged as a new commit"
)


def show_verdict(repo: Repository, staged: Staged | None, verdict: Verdict) -> None:
    """Prints what is new in the verdict on a commit.

    Raises `Refused` instead if another commit has overtaken it, since the errors may be that one's.
    """
    if staged and verdict.failed and was_overtaken(repo, staged.tree, staged.change.paths):
        raise Refused("another commit moved HEAD while this one was being made", "commit again")
    show_findings(unshown(repo, verdict))
    if verdict.failed and is_too_soon_to_tell_an_amend(repo):
        note(_TOO_SOON)


def unshown(repo: Repository, verdict: Verdict) -> Verdict:
    """Returns the part of a verdict that the user has not seen, and records it as seen."""
    if not has_lines(verdict) or repo.is_bare:
        return verdict
    by_others = _shown_by_other_hooks(repo)
    seen = {digest for digests in by_others.values() for digest in digests}
    unsaid = left_unsaid(repo)
    findings = [one for one in verdict.findings if not _is_shown(one, seen, unsaid)]
    skipped = [entry for entry in verdict.skipped if digest_of(entry) not in seen | unsaid]
    rest = verdict._replace(findings=tuple(findings), skipped=tuple(skipped))
    if verdict.failed and not rest.failed:
        note("refused for the errors above")
    identities = [one.identity for one in findings] + [_with_level(one) for one in findings]
    leave_unsaid(repo, [*identities, *skipped])
    if occasion := _occasion():
        shown = {**by_others, _this_hook(): sorted(left_unsaid(repo))}
        storage.write_record(repo.own_path(_RECORD), {"occasion": occasion, "shown": shown})
    return rest


def _is_shown(finding: Finding, by_other_hooks: set[str], unsaid: set[str]) -> bool:
    if digest_of(_with_level(finding)) in by_other_hooks:
        return True
    return not finding.is_error and digest_of(finding.identity) in unsaid


def _with_level(finding: Finding) -> tuple[object, ...]:
    return (finding.severity, finding.rule, finding.identity)


def _shown_by_other_hooks(repo: Repository) -> dict[str, list[str]]:
    record = storage.read_record(repo.own_path(_RECORD))
    if record.get("occasion") != _occasion():
        return {}
    return {hook: digests for hook, digests in record["shown"].items() if hook != _this_hook()}


def _this_hook() -> str:
    return " ".join(("shim" if posix.caller_of_shim() else "manager", *ARGUMENTS.get()))


def _occasion() -> str:
    """Returns what tells this run of git from others, or "" if no git is known to run us."""
    git = calling_git()
    # Where git is hidden, a shim knows only who called the shim.
    pid = str(git.pid) if git.arguments else ""
    return pid + os.environ.get("GIT_AUTHOR_DATE", "")
