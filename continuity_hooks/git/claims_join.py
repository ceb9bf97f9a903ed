"""Joins two histories of the claims branch, after it was deleted and begun anew, or rewritten."""

import posixpath

from continuity_hooks.core.claim_files import CLAIMS_FOLDER, ENDED_FOLDER
from continuity_hooks.core.model import files_below
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree_writer import store_tree


def joined(repo: Repository, seen: str, found: str) -> str:
    """Returns a commit that follows both tips, so that no push of it needs force.

    It has the claims that this clone has seen, and those that were made on the other side since.
    """
    base, ours, theirs = map(repo.whole_tree, (repo.merge_base(seen, found), seen, found))
    changes = {
        path: theirs.file_entry(path)
        for path in base.differences(theirs)
        if ours.entry(path) == base.entry(path)
    }
    ended = {
        posixpath.basename(path) for path in files_below(ours.with_changes(changes), ENDED_FOLDER)
    }
    changes |= dict.fromkeys(f"{CLAIMS_FOLDER}/{name}" for name in ended)
    tree = store_tree(repo, seen, changes)
    message = "Restore the claims, and keep those made since [skip ci]"
    return repo.git.line("commit-tree", tree, "-p", seen, "-p", found, "-m", message)
