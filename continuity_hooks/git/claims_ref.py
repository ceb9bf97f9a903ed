"""The branch that holds claims: where this clone has it, and how it is fetched and moved."""

from continuity_hooks.base.errors import Refused, Unreachable
from continuity_hooks.base.wording import quote
from continuity_hooks.git import refs
from continuity_hooks.git.repository import Repository

CLAIMS_BRANCH = "continuity/claims"
OWN_REF = f"refs/heads/{CLAIMS_BRANCH}"
# The last tip that a verb saw. A fetch cannot prune it, so a deletion or a rewrite shows.
SEEN_REF = "refs/continuity/claims-seen"
CLONE_ID_FILE = "clone-id"  # By this, a claim knows the clone that made it.


def tracking_ref(remote: str) -> str:
    """Returns the name of this clone's copy of a remote's claims branch."""
    return f"refs/remotes/{remote}/{CLAIMS_BRANCH}"


def refspec(remote: str) -> str:
    """Returns the refspec that fetches the claims branch.

    It ends in `*`, since git fails on a plain one whose branch is absent.
    """
    return f"+{OWN_REF}*:{tracking_ref(remote)}*"


def known_tip(repo: Repository, remote: str) -> str | None:
    """Returns the newest commit of the claims branch that this clone knows, with no fetch."""
    if CLAIMS_BRANCH in repo.incoming:
        return repo.incoming[CLAIMS_BRANCH] or None  # Empty if it is known to be absent.
    fetched = repo.resolve(tracking_ref(remote))
    seen = repo.resolve(SEEN_REF)
    if fetched and seen:
        return fetched if _continues(repo, seen, fetched) else seen
    return fetched or seen or repo.resolve(OWN_REF)


def note_first_sight(repo: Repository, integration: str) -> None:
    """Records the fetched tip of the claims branch as seen, if no tip is recorded yet.

    Otherwise a clone that has run no command would take a deleted branch, once pruned, for no
    claims.
    """
    fetched = repo.resolve(tracking_ref(refs.remote_of(repo, integration).remote))
    if fetched and not repo.resolve(SEEN_REF):
        repo.git.run("update-ref", SEEN_REF, fetched)


def _continues(repo: Repository, old: str, new: str) -> bool:
    """Tells whether `new` is `old`, or descends from it."""
    if old == new:
        return True
    key = f"descends {old} {new} {len(repo.shallow_commits)}"
    return repo.cache.get(key, lambda: repo.is_ancestor(old, new))


class RemoteClaims:
    """The claims branch on the integration branch's remote."""

    def __init__(self, repo: Repository, integration: str) -> None:
        self._repo = repo
        self._upstream = refs.remote_of(repo, integration)
        self.remote = self._upstream.remote
        self.name = f"{CLAIMS_BRANCH} on {self.remote}"

    def fetch(self) -> str | None:
        """Fetches the claims and the integration branch. Returns the claims' tip to build on.

        Raises Refused if the claims branch was deleted or rewritten since this clone saw it.
        """
        repo = self._repo
        last = repo.resolve(SEEN_REF) or repo.resolve(tracking_ref(self.remote))
        if last:
            last = known_tip(repo, self.remote)
            repo.git.run("update-ref", SEEN_REF, str(last))
        integration = f"+{self._upstream.remote_ref}:{self._upstream.tracking_ref}"
        options = ("-q", "--no-tags", "--prune", "--no-write-fetch-head", "--no-auto-gc")
        status, output = repo.git.as_user(
            "fetch",
            *options,
            "--no-recurse-submodules",
            self.remote,
            integration,
            refspec(self.remote),
        )
        if status:
            raise Unreachable(f"could not fetch from {self.remote}, so nothing changed", output)
        tip = repo.resolve(tracking_ref(self.remote))
        if last and not (tip and _continues(repo, last, tip)):
            raise self._history_lost(last, tip)
        if tip:
            repo.git.run("update-ref", SEEN_REF, tip)
        return tip or repo.resolve(OWN_REF)  # Claims from before there was a remote go along.

    def move(self, old: str | None, new: str) -> str:
        """Pushes a new tip. Returns "" if that worked, and else what git said.

        The remote takes only a commit that follows its tip.
        """
        options = ("-q", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        status, output = self._repo.git.as_user("push", *options, self.remote, f"{new}:{OWN_REF}")
        if status:
            return output or "git push failed"
        self._repo.git.run("update-ref", SEEN_REF, new)
        self._repo.git.attempt("update-ref", tracking_ref(self.remote), new)
        return ""

    def branches(self) -> set[str]:
        """Returns the names of the branches that the remote has now."""
        status, output = self._repo.git.as_user("ls-remote", "--heads", self.remote)
        if status:
            raise Unreachable(f"could not reach {self.remote}, so nothing changed", output)
        return {line.partition("\trefs/heads/")[2] for line in output.splitlines()}

    def _history_lost(self, last: str, tip: str | None) -> Refused:
        remote = quote(self.remote)
        restored = last
        if tip and not _continues(self._repo, tip, last):
            from continuity_hooks.git.claims_join import joined

            restored = joined(self._repo, last, tip)
        restore = f"git push {remote} {restored}:{OWN_REF}"
        what = "rewritten" if tip else "deleted"
        advice = f"to restore it: {restore}\nif that was meant: git update-ref -d {SEEN_REF}"
        return Refused(f"{self.name} was {what} since this clone saw it", advice)


class LocalClaims:
    """The claims branch of a clone whose integration branch has no upstream."""

    name = CLAIMS_BRANCH

    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    def fetch(self) -> str | None:
        """Returns the tip of the local claims branch. There is nothing to fetch."""
        return self._repo.resolve(OWN_REF)

    def move(self, old: str | None, new: str) -> str:
        """Moves the branch from `old` to `new`. Returns "", or what git said if it failed."""
        attempt = self._repo.git.attempt("update-ref", OWN_REF, new, old or "")
        return "" if attempt.succeeded else attempt.complaint()

    def branches(self) -> set[str]:
        names = self._repo.git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/")
        return set(names.split())


def direct_claims_home(
    repo: Repository, integration: str, push: bool
) -> RemoteClaims | LocalClaims:
    """Returns where the direct flow keeps the claims branch: local, until someone shares it."""
    shared = RemoteClaims(repo, integration)
    if push or repo.resolve(SEEN_REF) or repo.resolve(tracking_ref(shared.remote)):
        return shared
    if repo.config(f"remote.{shared.remote}.url"):
        # Work that was never shared must not depend on the network, so a failure means no.
        status, _ = repo.git.as_user("ls-remote", "--exit-code", shared.remote, OWN_REF)
        if status == 0:
            return shared
    return LocalClaims(repo)


def claims_home(repo: Repository, integration: str) -> RemoteClaims | LocalClaims:
    """Returns the remote's claims branch, or the local one if integration has no remote."""
    upstream = refs.remote_of(repo, integration)
    if repo.resolve(upstream.tracking_ref) or repo.config(f"branch.{integration}.remote"):
        return RemoteClaims(repo, integration)
    # A single-branch clone of another branch has no sign of it at all.
    has_own = repo.resolve(f"refs/heads/{integration}")
    if not has_own and repo.config(f"remote.{upstream.remote}.url"):
        return RemoteClaims(repo, integration)
    return LocalClaims(repo)
