"""Tells, in a clone that never saw the claims branch, that it once was there."""

from continuity_hooks.context.claims_branch import ClaimsBranch
from continuity_hooks.context.trailers import TRAILER, name_in_trailer
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import DONE_KIND, INBOX, Entry, readable_entries
from continuity_hooks.engine.config import config_of
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH

_MOST_COMMITS = 20
_MOST_RECENT = 200
HOW_TO_RESTORE = "in a clone that has seen it, `continuity claim` prints the push that restores it"


def why_claims_are_missing(branch: ClaimsBranch, tip: str) -> str:
    """Returns the sign that the claims branch was deleted, or begun anew, or else "".

    The sign is a task that was finished under a claim which the branch does not have.
    """
    entry = _latest_claimed_tick(branch, _ends(branch, tip))
    if entry is None and not branch.tip and (worker := _worker_of_a_merged_tick(branch)):
        return f"{worker} finished a task under a claim, but {CLAIMS_BRANCH} is not there"
    if entry is None or branch.find(entry.claim, entry.branch):
        return ""
    state = "lacks that claim" if branch.tip else "is not there"
    return f"{entry.by or 'someone'} finished a task under a claim, but {CLAIMS_BRANCH} {state}"


def has_workers_commits(branch: ClaimsBranch, tip: str, config: Config) -> bool:
    """Tells whether a worker made a recent commit. A name is most often that of a claim."""
    commits = branch.commits
    recent = commits.repo.git.line("rev-list", f"-{_MOST_RECENT}", *_ends(branch, tip), "--")
    names = {name_in_trailer(commits.objects.commit(oid).message) for oid in recent.split()}
    return not all(map(config.is_lead, names - {""}))


def _ends(branch: ClaimsBranch, tip: str) -> list[str]:
    return [branch.integration.commit, tip] if branch.integration else [tip]


def _worker_of_a_merged_tick(branch: ClaimsBranch) -> str:
    """Returns a worker whose tick in a list was merged while claims were on the branch, or ""."""
    if not branch.integration:
        return ""
    commits = branch.commits
    options = ("--format=%H", f"-{_MOST_COMMITS}", "--no-show-signature")
    ticks = (f"--grep=^{TRAILER}:", r"-G\[[xX]\]", branch.integration.commit, "--", "*.md")
    for oid in commits.repo.git.line("--no-literal-pathspecs", "log", *options, *ticks).split():
        config = config_of(commits.tree(oid))
        name = name_in_trailer(commits.objects.commit(oid).message)
        if name and config.uses_claims_branch and not config.is_lead(name):
            return name
    return ""


def _latest_claimed_tick(branch: ClaimsBranch, ends: list[str]) -> Entry | None:
    commits = branch.commits
    options = ("--format=%H", f"-{_MOST_COMMITS}", "--diff-filter=A", "--no-show-signature")
    log = ("--no-literal-pathspecs", "log", *options, *ends, "--", f"{INBOX}/*-{DONE_KIND}-*")
    for commit in commits.repo.git.line(*log).split():
        added = commits.tree(commits.parent(commit)).differences(commits.tree(commit), INBOX)
        for entry in readable_entries(commits.project(commit), list(added)):
            if entry.claim:
                return entry
    return None
