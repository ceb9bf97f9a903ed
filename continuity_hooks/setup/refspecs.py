"""Makes a plain `git fetch` bring the claims, in a clone that fetches only some branches."""

from collections.abc import Iterator

from continuity_hooks.base.wording import quote
from continuity_hooks.core.model import ERROR
from continuity_hooks.git import claims_ref, refs
from continuity_hooks.git.refs import Upstream
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup.diagnosis import INSTALL, OK, Result

_ADDED_KEY = "continuity.addedRefspec"  # Each value is `REMOTE REFSPEC`, for `uninstall`.
_NO_SUCH_VALUE = 5  # The status of `git config --unset-all`.


def add_missing(repo: Repository, integration: str) -> Iterator[str]:
    """Makes `git fetch` bring the claims and the integration branch, and yields a report."""
    for branch in _needed_branches(repo, integration):
        if _is_fetched(repo, branch):
            continue
        # With a `*`, a fetch still works while the remote lacks that branch.
        refspec = f"+{branch.remote_ref}*:{branch.tracking_ref}*"
        repo.git.run("config", "--local", "--add", _ADDED_KEY, f"{branch.remote} {refspec}")
        repo.git.run("config", "--local", "--add", _key(branch.remote), refspec)
        yield f"`git fetch` now brings {refs.branch_name(branch.remote_ref)} too; run it once"


def remove_added(repo: Repository) -> None:
    """Removes the refspecs that `add_missing` added."""
    for added in _values(repo, _ADDED_KEY):
        remote, _, refspec = added.rpartition(" ")
        _unset(repo, "--fixed-value", _key(remote), refspec)
    _unset(repo, _ADDED_KEY)


def diagnose(repo: Repository, integration: str) -> Iterator[Result]:
    """Yields whether `git fetch` brings each branch that the hooks need."""
    for branch in _needed_branches(repo, integration):
        name = refs.branch_name(branch.remote_ref)
        problem = f"`git fetch` does not bring {name}, so hooks here cannot tell who holds what"
        if exclusion := _exclusion(repo, branch):
            repair = f"git config --fixed-value --unset {_key(branch.remote)} {quote(exclusion)}"
            yield Result("claims", ERROR, problem, repair)
        elif not _is_fetched(repo, branch):
            yield Result("claims", ERROR, problem, INSTALL)
        else:
            yield Result("claims", OK, f"`git fetch` brings {name} from {branch.remote}")


def _needed_branches(repo: Repository, integration: str) -> list[Upstream]:
    """Returns the claims branch, and the integration branch, which says which claims ended."""
    upstream = refs.remote_of(repo, integration)
    remote = upstream.remote
    if not integration or not repo.config(f"remote.{remote}.url"):
        return []
    return [Upstream(remote, claims_ref.OWN_REF, claims_ref.tracking_ref(remote)), upstream]


def _is_fetched(repo: Repository, branch: Upstream) -> bool:
    for refspec in _values(repo, _key(branch.remote)):
        source, _, destination = refspec.removeprefix("+").partition(":")
        starred = _starred_part(source, branch.remote_ref)
        if starred is not None and destination.replace("*", starred) == branch.tracking_ref:
            return True
    return False


def _exclusion(repo: Repository, branch: Upstream) -> str:
    for refspec in _values(repo, _key(branch.remote)):
        if refspec.startswith("^") and _starred_part(refspec[1:], branch.remote_ref) is not None:
            return refspec
    return ""


def _starred_part(pattern: str, ref: str) -> str | None:
    """Returns what the pattern's `*` stands for in the ref, or None if they do not match."""
    before, star, after = pattern.partition("*")
    if not star:
        return "" if pattern == ref else None
    if ref.startswith(before) and ref.removeprefix(before).endswith(after):
        return ref.removeprefix(before).removesuffix(after)
    return None


def _key(remote: str) -> str:
    return f"remote.{remote}.fetch"


def _values(repo: Repository, key: str) -> list[str]:
    return repo.git.fields("config", "-z", "--get-all", key, allow=[1])


def _unset(repo: Repository, *arguments: str) -> None:
    repo.git.run("config", "--local", "--unset-all", *arguments, allow=[_NO_SUCH_VALUE])
