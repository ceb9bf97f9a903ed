"""The forges whose CI jobs we write and judge."""

import re

from continuity_hooks.git.objects import Commit

_BY_GITLAB = "\nSee merge request "
_FORGE_COMMITTER = r"(?i)<noreply@git(hub|lab)\.com$|^git(hub|lab)( enterprise)? <noreply@"


def is_made_by_a_forge(commit: Commit) -> bool:
    return bool(re.search(_FORGE_COMMITTER, commit.committer)) or _BY_GITLAB in commit.message


def merges_a_squash(merge: Commit) -> bool:
    """Whether its forge may have squashed a request into the one commit that it merges."""
    return _BY_GITLAB in merge.message
