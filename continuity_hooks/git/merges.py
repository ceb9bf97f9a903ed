"""What git itself makes of a merge, and whether one branch's work has reached another.

A commit does not record the options that it was merged with. No merge driver is run, so that every
clone gives the same answer.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.git.index import scratch_index
from continuity_hooks.git.objects import EXECUTABLE, FILE, Entry
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.tree import GitTree, paths_inside

_RENAME_SETTINGS = (
    ("-c", "merge.renames=true", "-c", "merge.directoryRenames=true"),
    ("-c", "merge.renames=true", "-c", "merge.directoryRenames=false"),
    ("-c", "merge.renames=false"),
)
_MERGE_TREE = ("merge-tree", "--write-tree", "-z", "--no-messages", "--allow-unrelated-histories")
_WITHOUT_A_DRIVER = ("unspecified", "set", "unset", "text", "binary", "union")
_STAGES = {"1": "base", "2": "ours", "3": "theirs"}
_MOST_TRIAL_MERGES = 50


class Conflict(NamedTuple):
    """The base's, our and their version of a file in conflict, under whichever names they had."""

    base: Entry | None = None
    ours: Entry | None = None
    theirs: Entry | None = None


class TrialMerge(NamedTuple):
    """The tree of an automatic merge, and its conflicts by path."""

    tree: GitTree
    conflicts: dict[str, Conflict]


def trial_merges(repo: Repository, ours: str, theirs: str) -> Iterator[TrialMerge]:
    """Yields git's merge of two commits for each way of following renames, most usual first."""
    no_drivers = []
    pattern = r"^merge\..*\.driver$"
    for key in repo.git.fields("config", "-z", "--name-only", "--get-regexp", pattern, allow=[1]):
        no_drivers += ["-c", f"{key}=false"]
    for settings in _RENAME_SETTINGS:
        command = (*no_drivers, *settings, *_MERGE_TREE, ours, theirs)
        fields = repo.whole.git.fields(*command, allow=[1])
        if fields:
            root, *rows = fields
            tree = GitTree(repo.objects, repo.cache, root).project_part(repo.folder)
            yield TrialMerge(tree, _conflicts(rows, tree.folder))


def _conflicts(rows: Sequence[str], folder: str) -> dict[str, Conflict]:
    """Returns the conflicts in a folder, from rows of the form `MODE ID STAGE<TAB>PATH`."""
    versions: dict[str, dict[str, Entry]] = {}
    for row in rows:
        header, _, name = row.partition("\t")
        mode, oid, stage = header.split()
        for path in paths_inside(folder, [name]):
            versions.setdefault(path, {})[_STAGES[stage]] = Entry(mode, oid)
    return {path: Conflict(**entries) for path, entries in versions.items()}


def is_settled_by_an_option(repo: Repository, conflict: Conflict, result: Entry | None) -> bool:
    """Tells whether an option of `git merge` would have resolved a conflict to this result.

    Such options are `-X ours`, `-X theirs`, `merge=union`, and those that overlook white space.
    """
    if result is None:  # A side's own choice only if that side removed the file.
        return conflict.base is not None and None in (conflict.ours, conflict.theirs)
    if result in (conflict.ours, conflict.theirs):
        return True
    if not (conflict.ours and conflict.theirs):
        return False
    modes = {conflict.ours.mode, conflict.theirs.mode}
    if result.mode not in modes or not modes <= {FILE, EXECUTABLE}:
        return False
    ours = repo.objects.read(conflict.ours.oid)
    base = repo.objects.read(conflict.base.oid) if conflict.base else b""
    theirs = repo.objects.read(conflict.theirs.oid)
    merged = repo.objects.read(result.oid)
    if merged in _merges_of_text(repo, [ours, base, theirs]):
        return True
    if not set(merged.splitlines()) <= {*ours.splitlines(), *theirs.splitlines()}:
        return False
    unspaced = [_unspaced(text) for text in (ours, base, theirs)]
    return _unspaced(merged) in _merges_of_text(repo, unspaced)


def _merges_of_text(repo: Repository, versions: Sequence[bytes]) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for path, text in zip(paths, versions, strict=True):
            with open(path, "wb") as file:
                file.write(text)
        for favour in ("--ours", "--theirs", "--union"):
            attempt = repo.git.attempt("merge-file", "--stdout", favour, *paths)
            if attempt.succeeded:
                yield attempt.output


def _unspaced(text: bytes) -> bytes:
    return b"".join(b"".join(line.split()) + b"\n" for line in text.splitlines())


def given_to_a_driver(repo: Repository, commit: str, paths: Sequence[str]) -> list[str]:
    """Returns the paths that a commit's `.gitattributes` gives to a driver other than git's."""
    if not paths:
        return []
    listing = os.fsencode("".join(f"{repo.from_top(path)}\0" for path in paths))
    whole = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    with scratch_index(repo.whole) as (git, _):
        git.run(*whole, "read-tree", commit)
        fields = git.fields(
            *whole, "check-attr", "--cached", "-z", "--stdin", "merge", stdin=listing
        )
    drivers = fields[2::3]  # Each answer is a path, the attribute and its value.
    pairs = zip(paths, drivers, strict=True)
    return [path for path, driver in pairs if driver not in _WITHOUT_A_DRIVER]


def versions_between(repo: Repository, start: str | None, tip: str) -> set[tuple[str, str]]:
    """Returns the path from the top, and the id, of each file that was written after `start`."""
    commits = repo.git.run("rev-list", f"{start}..{tip}" if start else tip, "--")
    options = ("--stdin", "-r", "-z", "-m", "--root", "--no-commit-id", "--no-renames")
    fields = repo.whole.git.fields("diff-tree", *options, stdin=commits)
    rows = zip(fields[::2], fields[1::2], strict=True)  # The header is `:MODE MODE ID ID STATUS`.
    return {(path, header.split()[3]) for header, path in rows}


def has_landed(repo: Repository, tip: str, target: str) -> bool:
    """Tells whether the work at `tip` has reached `target`. In doubt, it has not.

    It has if its commits are there, or if some commit there had all that it changes.
    """
    repo = repo.whole
    fork = repo.merge_base(tip, target)
    if fork == tip:
        return True
    work = repo.whole_tree(tip)
    paths = list(repo.whole_tree(fork).differences(work)) if fork else []
    if not paths or _took_back_what_landed(repo, fork, tip, target):
        return False
    since = ("rev-list", "--first-parent", "--reverse", f"{fork}..{target}", "--")
    commits = repo.git.line(*since, *paths).split()
    earliest = commits[:_MOST_TRIAL_MERGES]
    start = repo.whole_tree(fork)
    if commits != earliest:
        blobs = {work.blob(path) or start.blob(path) for path in paths} - {""}
        commits = earliest + _commits_with_blobs(repo, f"{fork}..{target}", blobs, paths)
    for tree in map(repo.whole_tree, commits):
        if all(tree.entry(path) == work.entry(path) for path in paths):
            return True
    if not earliest:
        return False
    plain = set(paths).difference(given_to_a_driver(repo, target, paths))
    edits = [_LineEdit(path, _lines(start, path), _lines(work, path)) for path in sorted(plain)]
    likely = (commit for commit in earliest if _may_have(repo.whole_tree(commit), edits))
    return any(_gains_nothing(repo, commit, tip) for commit in likely)


def _commits_with_blobs(
    repo: Repository, span: str, blobs: set[str], paths: Sequence[str]
) -> list[str]:
    """Returns the first-parent commits of a range that write or replace any of these contents."""
    wanted = [f"--find-object={blob}" for blob in sorted(blobs)]
    options = ("--first-parent", "-m", "--no-patch", "--no-show-signature", "--format=%H")
    return repo.git.line("log", *options, *wanted, span, "--", *paths).split()


class _LineEdit:
    """The lines that a branch added to a file, and those that it removed."""

    def __init__(self, path: str, old: Counter[bytes], new: Counter[bytes]) -> None:
        self.path = path
        self.is_new = not old
        self._old = old
        self._added = new - old
        self._removed = old - new

    def may_be_in(self, lines: Counter[bytes]) -> bool:
        if self._added or not self._removed:
            return all(line in lines for line in self._added)
        return any(lines[line] < self._old[line] for line in self._removed)


def _lines(tree: GitTree, path: str) -> Counter[bytes]:
    return Counter(line.strip() for line in (tree.read(path) or b"").splitlines())


def _may_have(tree: GitTree, edits: Sequence[_LineEdit]) -> bool:
    """Tells whether a tree has enough of a branch's lines to be worth a trial merge.

    An old file that it lacks says nothing, since it may have been renamed.
    """
    telling = (edit for edit in edits if edit.is_new or tree.is_file(edit.path))
    return all(edit.may_be_in(_lines(tree, edit.path)) for edit in telling)


def _took_back_what_landed(repo: Repository, fork: str | None, tip: str, target: str) -> bool:
    """Tells whether `target` has a version of a file that the branch wrote and then undid."""
    start, work, landed = map(repo.whole_tree, (fork, tip, target))
    return any(
        start.blob(path) == work.blob(path) != oid == landed.blob(path)
        for path, oid in versions_between(repo, fork, tip)
    )


def _gains_nothing(repo: Repository, commit: str, tip: str) -> bool:
    """Tells whether merging `tip` into a commit would change nothing.

    This is for files that others changed too. A git that is too old for it gives False.
    """
    merged = repo.git.attempt("merge-tree", "--write-tree", commit, tip)
    return merged.succeeded and merged.output.decode().strip() == repo.objects.commit(commit).tree
