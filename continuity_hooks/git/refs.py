"""Questions about branches."""

from functools import lru_cache

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.repository import Repository

_LOCAL = "refs/heads/"
_REMOTE = "refs/remotes/"
UPSTREAMS = (
    "for-each-ref",
    "--format=%(refname) %(upstream:remotename) %(upstream:remoteref) %(upstream)",
    _LOCAL,
)


class Upstream(NamedTuple):
    """The remote branch that a local branch follows."""

    remote: str  # Such as `origin`.
    remote_ref: str  # The branch there, such as `refs/heads/main`.
    tracking_ref: str  # Our copy of it, such as `refs/remotes/origin/main`.


class Tip(NamedTuple):
    """A branch's name, and the commit that it points to."""

    ref: str  # Short, such as `main` or `origin/main`.
    commit: str


def default_branch(repo: Repository, usual_names: tuple[str, ...] = ("main", "master")) -> str:
    """Returns the repository's default branch.

    That is the forge's, or else origin's, or else one that has or once had a usual name. The last
    resort is the current branch.
    """
    if repo.forge_default:
        return repo.forge_default
    remote_head = repo.git.line("symbolic-ref", "-q", f"{_REMOTE}origin/HEAD", allow=[1])
    if remote_head and repo.resolve(remote_head):
        return branch_name(remote_head)
    for name in usual_names:
        if repo.resolve(_LOCAL + name) or repo.resolve(f"{_REMOTE}origin/{name}"):
            return name
    for name in usual_names:
        if new_name := renamed_to(repo, name):
            return new_name
    return repo.branch


def renamed_to(repo: Repository, name: str) -> str:
    """Returns the branch that once had this name here, by the reflogs, or else ""."""
    renaming = f"--grep-reflog=Branch: renamed {_LOCAL}{name} to "
    options = ("--walk-reflogs", "--branches", "--fixed-strings", "--no-show-signature", "-1")
    entry = repo.git.line("log", *options, renaming, "--format=%gD", "--", allow=[128])
    ref, _, _ = entry.rpartition("@{")  # Such as `trunk@{2}`.
    return branch_name(ref)


def origins_of(repo: Repository, name: str) -> set[str]:
    """Returns the branch that a local one follows, and the one that its reflog says it left."""
    origins = {branch_name(repo.git.line("config", f"branch.{name}.merge", allow=[1]))}
    created, entry = next(iter(_reflog(repo, _LOCAL + name)), (0, ""))
    _, _, source = entry.partition("branch: Created from ")
    if source == "HEAD":  # Then the checkout that came with it names the branch.
        moves = [text for at, text in _reflog(repo, "HEAD") if created <= at <= created + 1]
        move = next((text for text in moves if text.endswith(f" to {name}")), "")
        source = move.removeprefix("checkout: moving from ").removesuffix(f" to {name}")
    if source:
        options = ("--verify", "--quiet", "--symbolic-full-name", "--end-of-options")
        origins.add(branch_name(repo.git.line("rev-parse", *options, source, allow=[1, 128])))
    return origins - {""}


def _reflog(repo: Repository, ref: str) -> list[tuple[int, str]]:
    """Returns the time and the text of each entry in a ref's reflog, oldest first."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gd %gs")
    entries = []
    for row in repo.git.line("log", *options, ref, "--", allow=[128]).splitlines():
        selector, _, text = row.partition(" ")  # Such as `HEAD@{1700000000}`.
        seconds = selector.rpartition("@{")[2].removesuffix("}")
        if seconds.isdecimal():
            entries.append((int(seconds), text))
    return entries[::-1]


def last_rebased(repo: Repository, head: str, tip: str, folders: list[str]) -> str:
    """Returns the newest commit of `head` that `tip` has only as a rebased copy, or "".

    Only commits that change one of these folders count.
    """
    options = ("--left-right", "--topo-order", "--no-show-signature", "--format=%m %H %at %ae %B")
    paths = map(repo.from_top, folders)
    rows = repo.whole.git.fields("log", "-z", *options, f"{head}...{tip}", "--", *paths)
    commits = [row.split(" ", 2) for row in rows]
    copied = {authorship for side, _, authorship in commits if side == ">"}
    for side, commit, authorship in commits:
        if side == "<" and authorship in copied:
            return commit
    return ""


def first_commit(repo: Repository, tip: str) -> str:
    """Returns the oldest commit along a tip's first parents."""
    return repo.git.line("rev-list", "--first-parent", "--max-parents=0", tip, "--")


def remote_of(repo: Repository, name: str) -> Upstream:
    """Returns a branch's upstream, or else the usual remote's branch of the same name."""
    if upstream := _upstreams(repo).get(name):
        return upstream
    remote = _usual_remote(repo)
    return Upstream(remote, _LOCAL + name, f"{_REMOTE}{remote}/{name}")


def fetch_branch(repo: Repository, name: str) -> bool:
    """Fetches one branch, if there is a remote. Returns False if that could not be reached."""
    upstream = remote_of(repo, name)
    if not repo.config(f"remote.{upstream.remote}.url"):
        return True
    # With the stars, a branch that was never pushed is no failure.
    refspec = f"+{upstream.remote_ref}*:{upstream.tracking_ref}*"
    options = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    status, _ = repo.git.as_user("fetch", *options, upstream.remote, refspec)
    return status == 0


def _usual_remote(repo: Repository) -> str:
    """Returns `origin` or, in a clone that has none, the one remote that its branches follow."""
    followed = {upstream.remote for upstream in _upstreams(repo).values()}
    if len(followed) != 1 or "origin" in followed or repo.config("remote.origin.url"):
        return "origin"
    return followed.pop()


def has_lost_upstream(repo: Repository, name: str) -> bool:
    """Tells whether a branch follows one that its remote lacks.

    An empty remote has lost nothing.
    """
    upstream = _upstreams(repo).get(name)
    if upstream is None or repo.resolve(upstream.tracking_ref):
        return False
    return bool(repo.git.line("for-each-ref", "--count=1", f"{_REMOTE}{upstream.remote}/"))


@lru_cache(maxsize=1)
def _upstreams(repo: Repository) -> dict[str, Upstream]:
    found = {}
    for row in repo.git.line(*UPSTREAMS).split("\n"):
        words = row.split()
        if len(words) != 4:  # This branch has no upstream.
            continue
        ref, remote, remote_ref, tracking_ref = words
        if tracking_ref.startswith(_REMOTE):
            found[branch_name(ref)] = Upstream(remote, remote_ref, tracking_ref)
    return found


def branch_tips(repo: Repository, name: str) -> list[Tip]:
    """Returns the tips of a branch here and of its upstream, the newer one first."""
    if name in repo.incoming:
        return [Tip(name, repo.incoming[name])]
    if not name:
        return []
    tracking_ref = remote_of(repo, name).tracking_ref
    local = repo.resolve(_LOCAL + name)
    remote = repo.resolve(tracking_ref)
    tips = []
    if local:
        tips.append(Tip(name, local))
    if remote:
        tips.append(Tip(tracking_ref.removeprefix(_REMOTE), remote))
    if local and remote and _is_remote_newer(repo, local, remote):
        tips.reverse()
    return tips


def _is_remote_newer(repo: Repository, local: str, remote: str) -> bool:
    if local == remote:
        return False
    base = repo.merge_base(local, remote)
    if base == local:
        return True
    if base == remote:
        return False
    # They have parted, so only their dates can tell.
    return repo.objects.commit(remote).time >= repo.objects.commit(local).time


def branch_tip(repo: Repository, name: str) -> Tip | None:
    """Returns the newer of a branch's local and upstream tips, or None if it has neither."""
    tips = branch_tips(repo, name)
    return tips[0] if tips else None


def branch_named_by(repo: Repository, revision: str) -> str:
    """Returns the branch that a revision such as `HEAD` or `origin/topic` stands for, or ""."""
    ref = repo.git.line(
        "rev-parse", "-q", "--verify", "--symbolic-full-name", revision, allow=[1, 128]
    )
    return branch_name(ref) if ref.startswith((_LOCAL, _REMOTE)) else ""


def branches(repo: Repository, relation: str, commit: str) -> set[str]:
    """Returns the local and remote branches that have a commit, or that point at it.

    `relation` is `contains` or `points-at`.
    """
    refs = repo.git.line(
        "for-each-ref", "--format=%(refname)", f"--{relation}={commit}", _LOCAL, _REMOTE
    )
    return {branch_name(ref) for ref in refs.split()} - {"HEAD"}


def all_tips(repo: Repository) -> set[str]:
    """Returns the commits that the local and remote branches point to."""
    commits = repo.git.line("for-each-ref", "--format=%(objectname)", _LOCAL, _REMOTE)
    return set(commits.split())


def named_tips(repo: Repository) -> list[Tip]:
    """Returns the tip of every local and remote branch, named without its remote."""
    rows = repo.git.line("for-each-ref", "--format=%(objectname) %(refname)", _LOCAL, _REMOTE)
    tips = []
    for row in rows.splitlines():
        commit, _, ref = row.partition(" ")
        tips.append(Tip(branch_name(ref), commit))
    return tips


def branch_name(ref: str) -> str:
    """Returns a ref's branch: `topic` for `refs/heads/topic` or `refs/remotes/origin/topic`."""
    if not ref.startswith(_REMOTE):
        return ref.removeprefix(_LOCAL)
    remote, slash, name = ref.removeprefix(_REMOTE).partition("/")
    return name if slash else remote


def last_commits_mentioning(
    repo: Repository, tip: str, folder: str, word: str, depth: int
) -> list[str]:
    """Returns the commits that add or remove a word in a folder, newest first.

    Only the last `depth` commits in that folder are searched.
    """
    git = repo.whole.git  # A bare repository has no subfolder to run it in.
    path = repo.from_top(folder)
    commits = git.run("rev-list", "--full-history", f"--max-count={depth}", tip, "--", path)
    if not commits:
        return []
    options = ("--stdin", "-r", "-s", "--root", "--no-textconv", f"-S{word}")
    return git.line("diff-tree", *options, "--", path, stdin=commits).split()
