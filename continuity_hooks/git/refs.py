"""Questions about branches."""

from continuity_hooks.git.repository import Repository

_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


def default_branch(repo: Repository, usual_names: tuple[str, ...] = ("main", "master")) -> str:
    remote_head = repo.git.line("symbolic-ref", "-q", f"{_REMOTE}origin/HEAD", allow=[1])
    if remote_head and repo.resolve(remote_head):
        return branch_name(remote_head)
    for name in usual_names:
        if repo.resolve(_LOCAL + name) or repo.resolve(f"{_REMOTE}origin/{name}"):
            return name
    return repo.branch


def branch_tip(repo: Repository, name: str) -> tuple[str, str] | None:
    """The short ref and commit of a branch: the local one, unless origin's is ahead of it."""
    local, remote = repo.resolve(_LOCAL + name), repo.resolve(f"{_REMOTE}origin/{name}")
    if remote and local != remote and (not local or repo.merge_base(local, remote) == local):
        return f"origin/{name}", remote
    return (name, local) if local else None


def branch_named_by(repo: Repository, revision: str) -> str:
    """The branch that a revision such as `HEAD` or `origin/topic` stands for, if any."""
    ref = repo.git.line("rev-parse", "-q", "--verify", "--symbolic-full-name", revision, allow=[1, 128])
    return branch_name(ref) if ref.startswith((_LOCAL, _REMOTE)) else ""


def branches(repo: Repository, relation: str, commit: str) -> set[str]:
    """The names of local and remote branches that stand in a relation, `contains` or `points-at`."""
    refs = repo.git.line("for-each-ref", "--format=%(refname)", f"--{relation}={commit}", _LOCAL, _REMOTE)
    return {branch_name(ref) for ref in refs.split()} - {"HEAD"}


def branch_name(ref: str) -> str:
    return ref.split("/", 3)[-1] if ref.startswith(_REMOTE) else ref.removeprefix(_LOCAL)


def last_commits_mentioning(repo: Repository, tip: str, folder: str, word: str, depth: int) -> list[str]:
    """Of the last commits that touch a folder, those that add or remove a word there, newest first."""
    commits = repo.git.run("rev-list", "--full-history", f"--max-count={depth}", tip, "--", folder)
    search = ("diff-tree", "--stdin", "-r", "-s", "--root", "--no-textconv", f"-S{word}", "--", folder)
    return repo.git.line(*search, stdin=commits).split() if commits else []
