"""`continuity tidy`"""

from argparse import Namespace

from continuity_hooks.actions.claim.branch_store import fetch_claims_if_possible
from continuity_hooks.actions.tidy import Tidying
from continuity_hooks.git.repository import open_repository
from continuity_hooks.reports.terminal import show


def run(options: Namespace) -> int:
    with open_repository() as repo, repo.progress_lock():
        notes = fetch_claims_if_possible(repo)
        lines = list(Tidying(repo).run())
    for line in lines or ["nothing to tidy"]:
        show(line)
    for line in notes:
        show(line)
    return 0
