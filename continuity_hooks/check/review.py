"""What a reviewer should know of a request: its claims, and what it did with them."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import PathSet
from continuity_hooks.check.range.claims import RangeClaims
from continuity_hooks.check.range.resolve import resolve_range
from continuity_hooks.context.claims_branch import file_of
from continuity_hooks.context.commits import Commits
from continuity_hooks.core.claim_files import WaiverFile
from continuity_hooks.core.config import Config
from continuity_hooks.core.entries import INBOX, Entry, waiting_ticks
from continuity_hooks.core.tasks import Claim
from continuity_hooks.git.repository import Repository


class ClaimReview(NamedTuple):
    claim: Claim
    is_carried: bool  # It is another branch's, and this request is stacked on its work.
    changed: list[str]
    tick: Entry | None  # Its `done` entry, if the branch has one.


class Review(NamedTuple):
    branch: str
    claims: list[ClaimReview]
    shared: list[str]
    unclaimed: list[str]  # Changed, and in none of those claims.
    waivers: list[WaiverFile]


def review_request(repo: Repository, span: str, branch: str, config: Config) -> Review:
    """Returns a request's claims and waivers, with the changed files sorted by claim."""
    commits = Commits(repo, config.layout)
    range_ = resolve_range(repo, commits.history, span, branch, config)
    range_claims = RangeClaims(commits, range_)
    own = {file_of(claim).id: claim for claim in range_claims.own(branch, range_.tip)}
    carried = {file_of(claim).id: claim for claim in range_claims.finished_here}
    claims = own | carried

    changed = commits.tree(range_.base).differences(commits.tree(range_.tip))
    ticks = {entry.claim: entry for entry in waiting_ticks(commits.project(range_.tip))}
    work = [path for path in changed if not _is_bookkeeping(path, config)]

    reviews = []
    rest = set(work)
    for claim_id, claim in claims.items():
        covered = PathSet(pattern for pattern, _ in file_of(claim).covered)
        within = [path for path in work if path in covered]
        rest.difference_update(within)
        reviews.append(ClaimReview(claim, claim_id not in own, within, ticks.get(claim_id)))
    shared_paths = PathSet(config.shared)
    shared = {path for path in rest if path in shared_paths}
    waivers = range_claims.branch.waivers_for(branch, list(claims.values()))
    return Review(branch, reviews, sorted(shared), sorted(rest - shared), waivers)


def _is_bookkeeping(path: str, config: Config) -> bool:
    return path in config.layout.bookkeeping or path.startswith(f"{INBOX}/")
