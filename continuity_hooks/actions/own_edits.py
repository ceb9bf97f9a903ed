"""Keeps a person's unstaged edits out of a verb's commit, and takes the verbs' own along."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from continuity_hooks.actions.proposal import Proposal
from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.wording import git_on_path
from continuity_hooks.core.entries import is_entry
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.formats import own_lines
from continuity_hooks.formats.frontmatter import parse_frontmatter
from continuity_hooks.formats.own_lines import Balance
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.objects import EXECUTABLE, FILE
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import stamp_of, with_stamp

_RECORD = "own-edits.json"
_VERSION = 1


def note_writes(
    repo: Repository, old: Mapping[str, bytes | None], new: Mapping[str, bytes | None]
) -> None:
    """Records which lines a verb has written. The caller holds the lock."""
    balances = _recorded(repo)
    staged = staged_tree(repo, allow_conflicts=True)
    for path, data in new.items():
        balance = balances.pop(path, Counter())
        if data is None or is_entry(path):
            continue
        if old[path] is None or repo.blob_id(old[path] or b"") == staged.blob(path):
            balance.clear()  # What was noted has been committed since, or undone.
        balance.update(own_lines.balance_of(old[path], data))
        balances[path] = balance
    _record(repo, balances)


def noted_paths(repo: Repository) -> set[str]:
    return set(_recorded(repo))


def forget(repo: Repository, committed: list[str]) -> None:
    _record(repo, {path: kept for path, kept in _recorded(repo).items() if path not in committed})


def _recorded(repo: Repository) -> dict[str, Balance]:
    record = storage.read_record(repo.own_path(_RECORD))
    with suppress(KeyError, AttributeError, TypeError, ValueError):  # A damaged one is empty.
        if record["version"] == _VERSION:
            return {
                path: Counter({line: int(number) for line, number in balance.items()})
                for path, balance in record["files"].items()
            }
    return {}


def _record(repo: Repository, balances: Mapping[str, Balance]) -> None:
    files = {
        path: {line: number for line, number in balance.items() if number}
        for path, balance in balances.items()
    }
    if files:
        storage.write_record(repo.own_path(_RECORD), {"version": _VERSION, "files": files})
    else:
        storage.remove_file(repo.own_path(_RECORD))


def persons_lines(repo: Repository, project: Project, path: str) -> frozenset[str]:
    """Returns the lines of a file that someone typed, and that no commit has."""
    on_disk = project.tree.read(path) or b""
    committed = repo.tree(repo.head).read(path) or b""
    lines = own_lines.persons_lines(committed, on_disk, _recorded(repo).get(path, Counter()))
    return frozenset(line.decode(errors="replace").strip() for line in lines) - {""}


def versions_to_commit(repo: Repository, proposal: Proposal, disk: Tree) -> dict[str, bytes]:
    """Returns what to commit of the proposal's files, for those that should not go as on disk.

    Call it before the proposal is written. It refuses if the verb builds on a person's edit.
    """
    staged = staged_tree(repo)
    balances = _recorded(repo)
    versions = {}
    for path in sorted(proposal.paths - proposal.whole):
        entry, old = staged.entry(path), disk.read(path)
        new = proposal.files.get(path, old)
        if not entry or entry.mode not in (FILE, EXECUTABLE) or old is None or new is None:
            continue
        if repo.blob_id(old) == entry.oid:
            continue
        base = repo.git.run("cat-file", "--filters", f":0:{repo.from_top(path)}")
        if path == proposal.change.before.layout[STATE_FILE]:
            base = _with_stamp_of(old, base)
        try:
            version = own_lines.without_persons_edits(base, old, new, balances.get(path, Counter()))
        except own_lines.Entangled:
            raise needs_staging(path) from None
        if version is not None:
            versions[path] = version
    return _recounted(proposal, staged, versions) if versions else {}


def needs_staging(path: str) -> Refused:
    problem = f"this builds on your unstaged edits to {path}, which --commit does not take along"
    return Refused(problem, f"to commit them with it: {git_on_path('add', path)}, and run it again")


def _with_stamp_of(source: bytes, data: bytes) -> bytes:
    """Returns `data` with the stamp of `source`, since a stamp is never a person's edit."""
    theirs, front = parse_frontmatter(source), parse_frontmatter(data)
    if not theirs.end or not front.end or stamp_of(theirs) == stamp_of(front):
        return data
    stamped, new_front = with_stamp(data, front, stamp_of(theirs))
    return data if new_front.problem else stamped


def as_committed(proposal: Proposal, staged: Tree, versions: Mapping[str, bytes]) -> Project:
    """Returns the project as the verb's commit would have it."""
    after = proposal.change.after
    files = {path: after.tree.read(path) for path in proposal.paths}
    return after.with_tree(ProposedTree(staged, {**files, **versions}))


def _recounted(proposal: Proposal, staged: Tree, versions: dict[str, bytes]) -> dict[str, bytes]:
    """Returns the versions with counts that fit the commit, where those on disk fit the disk."""
    project = as_committed(proposal, staged, versions)
    mended = Proposal(proposal.change.with_diff(before=project, after=project)).rolled_up().files
    return versions | {
        path: data for path, data in mended.items() if data and path in proposal.paths
    }
