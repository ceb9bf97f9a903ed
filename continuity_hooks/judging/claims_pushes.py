"""What a server lets a push do to the claims branch."""

from continuity_hooks.base.errors import Refused
from continuity_hooks.core import claim_files
from continuity_hooks.core.stored import Unusable
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH, OWN_REF
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree

_USE_THE_VERBS = "change claims with: continuity claim, release, recover or waive"


def require_sound_push(repo: Repository, old: str | None, new: str | None) -> None:
    """Only files that the push writes count, so an old fault never stands in a repair's way."""
    if new is None:
        raise _history_lost("deleted", f"-d {OWN_REF}")
    if old and repo.merge_base(old, new) != old:
        raise _history_lost("rewritten", f"{OWN_REF} COMMIT")
    tree = repo.whole_tree(new)
    for path in repo.whole_tree(old).differences(tree):
        try:
            _read(tree, path)
        except Unusable as fault:
            raise Refused(f"{CLAIMS_BRANCH}:{path}: {fault}", _USE_THE_VERBS) from None


def _read(tree: GitTree, path: str) -> None:
    data = tree.read(path)
    if data is None:
        return
    folder, _, _ = path.partition("/")
    if folder == claim_files.WAIVERS_FOLDER:
        claim_files.read_waiver(data)
    elif folder in (claim_files.CLAIMS_FOLDER, claim_files.ENDED_FOLDER):
        claim_files.read_claim(data)


def _history_lost(how: str, arguments: str) -> Refused:
    advice = f"{_USE_THE_VERBS}\nif it is meant, run this on the server: git update-ref {arguments}"
    return Refused(f"{CLAIMS_BRANCH} may not be {how}: every clone relies on its history", advice)
