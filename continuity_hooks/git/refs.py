"""Questions about branches."""

from continuity_hooks.git.repository import Repository

_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
UPSTREAMS = (
    "for-each-ref",
    "--format=%(refname) %(upstream:remotename) %(upstream:remoteref) %(upstream)",
    _LOCAL,
)


def default_branch(repo: Repository, usual_names: tuple[str, ...] = ("main", "master")) -> str:
    if repo.forge_default:
        return repo.forge_default
    remote_head = repo.git.line("symbolic-ref", "-q", f"{_REMOTE}origin/HEAD", allow=[1])
    if remote_head and repo.resolve(remote_head):
        return branch_name(remote_head)
    for name in usual_names:
        if repo.resolve(_LOCAL + name) or repo.resolve(f"{_REMOTE}origin/{name}"):
            return name
    return repo.branch


def remote_of(repo: Repository, name: str) -> tuple[str, str, str]:
    """A branch's remote, its ref there, and our copy of that. Without an upstream, origin's branch of its name."""
    for row in repo.git.line(*UPSTREAMS).split("\n"):
        match row.split():
            case [ref, remote, remote_ref, tracking] if (
                ref == _LOCAL + name and tracking.startswith(_REMOTE)
            ):
                return remote, remote_ref, tracking
    return "origin", _LOCAL + name, f"{_REMOTE}origin/{name}"


def branch_tips(repo: Repository, name: str) -> list[tuple[str, str]]:
    """The short ref and commit of a branch here and of its upstream, the newer one first."""
    if name in repo.incoming:
        return [(name, repo.incoming[name])]
    tracking = remote_of(repo, name)[2] if name else ""
    local, remote = repo.resolve(_LOCAL + name), repo.resolve(tracking) if tracking else None
    tips = [
        (ref, tip) for ref, tip in ((name, local), (tracking.removeprefix(_REMOTE), remote)) if tip
    ]
    if local and remote and local != remote:
        base, times = (
            repo.merge_base(local, remote),
            [repo.objects.commit(tip).time for tip in (local, remote)],
        )
        if base == local or (base != remote and times[0] <= times[1]):
            tips.reverse()
    return tips


def branch_tip(repo: Repository, name: str) -> tuple[str, str] | None:
    return next(iter(branch_tips(repo, name)), None)


def branch_named_by(repo: Repository, revision: str) -> str:
    """The branch that a revision such as `HEAD` or `origin/topic` stands for, if any."""
    ref = repo.git.line(
        "rev-parse", "-q", "--verify", "--symbolic-full-name", revision, allow=[1, 128]
    )
    return branch_name(ref) if ref.startswith((_LOCAL, _REMOTE)) else ""


def branches(repo: Repository, relation: str, commit: str) -> set[str]:
    """The names of local and remote branches that stand in a relation, `contains` or `points-at`."""
    refs = repo.git.line(
        "for-each-ref", "--format=%(refname)", f"--{relation}={commit}", _LOCAL, _REMOTE
    )
    return {branch_name(ref) for ref in refs.split()} - {"HEAD"}


def all_tips(repo: Repository) -> set[str]:
    return set(repo.git.line("for-each-ref", "--format=%(objectname)", _LOCAL, _REMOTE).split())


def branch_name(ref: str) -> str:
    return ref.split("/", 3)[-1] if ref.startswith(_REMOTE) else ref.removeprefix(_LOCAL)


def last_commits_mentioning(
    repo: Repository, tip: str, folder: str, word: str, depth: int
) -> list[str]:
    """Of the last commits that touch a folder, those that add or remove a word there, newest first."""
    commits = repo.git.run("rev-list", "--full-history", f"--max-count={depth}", tip, "--", folder)
    search = (
        "diff-tree",
        "--stdin",
        "-r",
        "-s",
        "--root",
        "--no-textconv",
        f"-S{word}",
        "--",
        folder,
    )
    return repo.git.line(*search, stdin=commits).split() if commits else []
