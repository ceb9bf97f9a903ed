"""Whether a branch's work has reached another: by a merge, a squash or a rebase."""

from continuity_hooks.git.repository import Repository

_MOST_TRIAL_MERGES = 50


def has_landed(repo: Repository, tip: str, target: str) -> bool:
    """Its commits are there, or some commit there had all that it changes. In doubt, it has not."""
    repo = repo.whole
    fork = repo.merge_base(tip, target)
    if fork == tip:
        return True
    work = repo.whole_tree(tip)
    paths = list(repo.whole_tree(fork).differences(work)) if fork else []
    if not paths:
        return False
    since = ("rev-list", "--first-parent", "--reverse", f"{fork}..{target}", "--")
    commits = repo.git.line(*since, *paths).split()
    for commit in commits:
        tree = repo.whole_tree(commit)
        if all(tree.entry(path) == work.entry(path) for path in paths):
            return True
    return any(_gains_nothing(repo, commit, tip) for commit in commits[:_MOST_TRIAL_MERGES])


def _gains_nothing(repo: Repository, commit: str, tip: str) -> bool:
    """For files that others changed too. A git that is too old for this keeps the branch."""
    merged = repo.git.attempt("merge-tree", "--write-tree", commit, tip)
    return merged.succeeded and merged.output.decode().strip() == repo.objects.commit(commit).tree
