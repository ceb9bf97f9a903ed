"""The claims of a request, and what it did with them."""

from collections.abc import Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.check.range.bounds import Range
from continuity_hooks.check.range.claims import RangeClaims
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.commits import Commits
from continuity_hooks.context.content import content_digest
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import INBOX, Entry, waiting_ticks
from continuity_hooks.core.tasks import Claim
from continuity_hooks.engine.config import config_of
from continuity_hooks.tasks.claimed import is_done_in


class ClaimReview(NamedTuple):
    claim: Claim
    is_carried: bool  # It is another branch's, and this request is stacked on its work.
    changed: list[str]
    tick: Entry | None  # Its `done` entry, if the branch has one.
    is_outdated: bool  # The content has changed since that entry's run.
    is_finished: bool  # By that entry, or by ticks in a list.


class RequestClaims(NamedTuple):
    branch: str
    claims: list[ClaimReview]
    shared: list[str]
    unclaimed: list[str]  # Changed, and in none of those claims.
    waivers: list[WaiverFile]


def claims_of_request(
    commits: Commits, range_: Range, config: Config, uncommitted: Sequence[str]
) -> RequestClaims:
    """Returns a request's claims and waivers, with the changed files sorted by claim."""
    branch = range_.branch
    range_claims = RangeClaims(commits, range_)
    own = {file_of(claim).id: claim for claim in range_claims.own(branch, range_.tip)}
    carried = {file_of(claim).id: claim for claim in range_claims.finished_here}
    claims = own | carried

    tip = commits.tree(range_.tip)
    digest = content_digest(tip, config_of(tip), commits.repo.algorithm)
    changed = sorted({*commits.tree(range_.base).differences(tip), *uncommitted})
    ticks = {entry.claim: entry for entry in waiting_ticks(commits.project(range_.tip))}
    work = [path for path in changed if not _is_bookkeeping(path, config)]

    reviews = []
    rest = set(work)
    for claim_id, claim in claims.items():
        covered = PathSet(pattern for pattern, _ in file_of(claim).covered)
        within = [path for path in work if path in covered]
        rest.difference_update(within)
        tick = ticks.get(claim_id)
        is_outdated = tick is not None and tick.fields.get("content") != digest
        is_carried = claim_id not in own
        if is_carried and file_of(claim).ending and not within:
            continue  # `sync` only writes down the ticks of work that has landed.
        is_finished = is_done_in(claim, commits.project(range_.tip))
        reviews.append(ClaimReview(claim, is_carried, within, tick, is_outdated, is_finished))
    shared_paths = PathSet(config.shared)
    shared = {path for path in rest if path in shared_paths}
    waivers = range_claims.branch.waivers_for(branch, list(claims.values()))
    return RequestClaims(branch, reviews, sorted(shared), sorted(rest - shared), waivers)


def _is_bookkeeping(path: str, config: Config) -> bool:
    return path in config.layout.bookkeeping or path.startswith(f"{INBOX}/")
