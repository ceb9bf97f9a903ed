"""Runs a verb on the working files: locked, judged first, and finished by a rerun if it is killed.

If the verb is killed, the same command finds the note and carries out the rest. It does not work
the edits out again, since a verb that finds half of its own work may refuse, or do it twice.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from continuity_hooks.actions import own_edits
from continuity_hooks.actions.proposal import Proposal, checked, start_proposal
from continuity_hooks.base import storage
from continuity_hooks.base.errors import ChangedMeanwhile, Failure, Refused
from continuity_hooks.base.invocation import ARGUMENTS
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.storage import starts_again
from continuity_hooks.base.wording import git_on_path, some
from continuity_hooks.context.change import on_behalf_of
from continuity_hooks.context.trailers import signature
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.change import Actor
from continuity_hooks.core.entries import is_entry
from continuity_hooks.core.model import Tree, Verdict
from continuity_hooks.core.stored import Fields, Unusable
from continuity_hooks.git.commits import commit_paths, remove_dead_commits_locks
from continuity_hooks.git.index import staged_tree, unwatched_entries
from continuity_hooks.git.process import merge_file
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.this_commit import leave_unsaid
from continuity_hooks.stamp.attempt import finish_path_commit

_VERSION = 1
_MARKER_SIZE = "7"  # As in git. A merge with markers is never written.
_ANY_BYTES = "latin-1"  # JSON holds only text, and this encoding gives every byte a character.
Verb = Callable[[Proposal], Proposal]
Files = Mapping[str, bytes | None]  # By path; None where there is no file.


class _Note(NamedTuple):
    """What a run set out to write."""

    head: str | None
    agent: str
    files: dict[str, list[str | None]]  # The old and the new text of each.
    subject: str
    report: tuple[str, ...]
    paths: tuple[str, ...]
    unlinked: tuple[str, ...]
    whole: tuple[str, ...]


def _read_note(repo: Repository) -> _Note | None:
    """Returns this command's note. A damaged one counts as none."""
    try:
        fields = Fields(storage.read_record(_note_path(repo)))
        note = _Note(
            fields.text("head") if fields.has("head") else None,
            fields.text("agent"),
            fields.part("files").values,
            fields.text("subject"),
            fields.texts("report"),
            fields.texts("paths"),
            fields.texts("unlinked"),
            fields.texts("whole") if fields.has("whole") else (),
        )
        is_usable = fields.number("version") == _VERSION
    except Unusable:
        return None
    return note if is_usable and all(map(_is_old_and_new, note.files.values())) else None


def _is_old_and_new(versions: object) -> bool:
    match versions:
        case [str() | None, str() | None]:
            return True
    return False


def remember(repo: Repository, proposal: Proposal, disk: Tree) -> None:
    """Writes a note of a proposal's edits, from which a rerun can finish them."""
    files = {}
    for path, new in proposal.files.items():
        files[path] = [_as_text(disk.read(path)), _as_text(new)]
    note: dict[str, object] = {
        "version": _VERSION,
        "head": repo.head,
        "agent": proposal.change.actor.name,
        "files": files,
        "subject": proposal.subject,
        "report": proposal.report,
        "paths": sorted(proposal.paths),
        "unlinked": sorted(proposal.unlinked),
        "whole": sorted(proposal.whole),
    }
    storage.write_record(_note_path(repo), note)


def forget(repo: Repository) -> None:
    """Removes this command's note."""
    storage.remove_file(_note_path(repo))


def exists(repo: Repository) -> bool:
    """Tells whether an earlier run of this command left a note."""
    return os.path.exists(_note_path(repo))


def clear_up_after_git(repo: Repository) -> None:
    """Removes the locks of a killed commit, and brings the index up to what it committed.

    The earlier run's commit may have been killed even after it had moved the branch.
    """
    note = _read_note(repo)
    if remove_dead_commits_locks(repo) and note:
        before = repo.tree(note.head)
        staged = staged_tree(repo, allow_conflicts=True)
        committed = set(before.differences(repo.tree(repo.head))).intersection(note.paths)
        behind = [path for path in committed if staged.entry(path) == before.entry(path)]
        if behind:
            repo.git.run("reset", "-q", "--", *behind)
    finish_path_commit(repo)


def rest_of(repo: Repository, start: Proposal) -> Proposal | None:
    """Returns what an earlier run of this command left to do.

    Returns None if there was no such run, or the files show nothing of it, or have moved on too far
    to tell.
    """
    note = _read_note(repo)
    if note is None or _is_history(repo, note.head, note.paths):
        return None
    if note.agent != start.change.actor.name:
        return None
    unwritten = {}
    for path, (old, new) in note.files.items():
        now = start.change.before.tree.read(path)
        if now == _as_bytes(old):
            unwritten[path] = _as_bytes(new)
        elif not _shows_edit(now, _as_bytes(old), _as_bytes(new)):
            return None
    if len(unwritten) == len(note.files):
        return None
    rest = start.with_files(unwritten).touching(*note.paths).with_subject(note.subject)
    rest = rest.taking_whole(*note.whole)
    return rest.saying(*note.report)._replace(unlinked=frozenset(note.unlinked))


def half_written(repo: Repository) -> list[str]:
    """Returns the files that an earlier run wrote, if it never got to write the others."""
    note = _read_note(repo)
    if note is None or _is_history(repo, note.head, note.paths):
        return []
    begun: list[str] = []
    written: list[str] = []
    for path, (old, new) in note.files.items():  # In the order of writing.
        if new is None:
            continue
        now = repo.read_working(path)
        if now == _as_bytes(old):
            return written
        begun.append(path)
        if _shows_edit(now, _as_bytes(old), _as_bytes(new)):
            written = list(begun)  # Those before it too, whatever was saved in them since.
    return []


def without_its_edits(repo: Repository, paths: list[str]) -> dict[str, bytes | None]:
    """Returns the files with the earlier run's edits taken out, the last written first.

    Whatever was saved in them since is kept. Returns nothing if the two cannot be told apart.
    """
    note = _read_note(repo)
    if note is None:
        return {}
    files = {}
    for path in reversed(paths):
        old, new = map(_as_bytes, note.files[path])
        now = repo.read_working(path)
        if now == new:
            files[path] = old
            continue
        if old is None or new is None or now is None:
            return {}
        files[path], is_clean = merge_file(new, now, old, _MARKER_SIZE)
        if not is_clean:
            return {}
    return files


def paths_of(repo: Repository) -> list[str]:
    """Returns the paths that an earlier run of this command may have written."""
    note = _read_note(repo)
    return list(note.files) if note else []


def is_all_that_differs(repo: Repository) -> bool:
    """Tells whether an earlier run of this command made all uncommitted edits in its files."""
    note = _read_note(repo)
    if note is None:
        return False
    head = repo.tree(repo.head)
    for path, versions in note.files.items():
        if _as_text(repo.read_working(path)) not in versions:
            return False
        if _as_text(head.read(path)) not in versions:
            return False
    return True


def _is_history(repo: Repository, head: str | None, paths: Collection[str]) -> bool:
    """Tells whether the earlier run is all committed and work has gone on since."""
    if repo.head == head or repo.resolve("HEAD^") == head:
        return False
    return set(paths).isdisjoint(uncommitted_paths(repo))


def _shows_edit(now: bytes | None, old: bytes | None, new: bytes | None) -> bool:
    """Tells whether a file has the edit from `old` to `new`, whatever else was saved in it."""
    if now is None or new is None:
        return now == new
    lines = Counter(now.splitlines())
    old_lines = Counter((old or b"").splitlines())
    new_lines = Counter(new.splitlines())
    has_added = all(lines[line] >= new_lines[line] for line in new_lines - old_lines)
    lacks_removed = all(lines[line] < old_lines[line] for line in old_lines - new_lines)
    return has_added and lacks_removed


def _note_path(repo: Repository) -> str:
    """Returns the path of this command's note.

    Each command has its own, so that others can run before it is run again.
    """
    words = [word for word in ARGUMENTS.get() if word != "--commit"]
    digest = hashlib.sha256(json.dumps(words).encode()).hexdigest()
    return repo.own_path(f"unfinished-{digest[:16]}.json")


def _as_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(_ANY_BYTES)


def _as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(_ANY_BYTES)


class Outcome(NamedTuple):
    """A proposal that was carried out, its warnings, and notes on what was done."""

    proposal: Proposal
    verdict: Verdict
    notes: tuple[str, ...] = ()

    def noting(self, *lines: str) -> "Outcome":
        return self._replace(notes=(*self.notes, *lines))


@starts_again
def run_verb(repo: Repository, verb: Verb, commit: bool, actor: Actor | None = None) -> Outcome:
    """Runs a verb under the lock: judges its edits, writes them, and commits if asked.

    It finishes an interrupted run instead, if there is one. `actor` is given when the verb is run
    in this worktree for someone who is in another.
    """
    with repo.progress_lock():
        start = _start(repo, actor)
        disk = start.change.before.tree  # It keeps each file as it was first read.
        if exists(repo):
            clear_up_after_git(repo)
            _claim_its_edits(repo)
        if rest := rest_of(repo, start):
            outcome = Outcome(rest, Verdict(), ("this finishes a run that was interrupted",))
            outcome = outcome.noting(*_write(repo, rest, disk, commit))
        elif written := half_written(repo):
            notes = _take_back(repo, written)
            start = _start(repo, actor)
            outcome = _run_anew(repo, verb(start), start.change.before.tree, commit).noting(*notes)
        else:
            outcome = _run_anew(repo, verb(start), disk, commit)
        forget(repo)
        return outcome


def _claim_its_edits(repo: Repository) -> None:
    """Makes sure that what an interrupted run wrote is not taken for a person's edit."""
    note = _read_note(repo)
    noted = own_edits.noted_paths(repo)
    files = {path: both for path, both in note.files.items() if path not in noted} if note else {}
    old = {path: _as_bytes(text) for path, (text, _) in files.items()}
    own_edits.note_writes(repo, old, {path: _as_bytes(text) for path, (_, text) in files.items()})


def _start(repo: Repository, actor: Actor | None) -> Proposal:
    change = working_change(repo)
    return start_proposal(on_behalf_of(actor or change.actor, change))


def _take_back(repo: Repository, written: list[str]) -> list[str]:
    """Undoes half of an interrupted run, which must not be done twice.

    Returns a note for the user if it cannot.
    """
    now = {path: repo.read_working(path) for path in written}
    files = without_its_edits(repo, written)
    if not files:
        return [f"an interrupted run had written {some(written)}: look there for anything doubled"]
    _put(repo, files, now)
    return []


def _run_anew(repo: Repository, proposal: Proposal, disk: Tree, commit: bool) -> Outcome:
    proposal, verdict = checked(proposal.touching(*paths_of(repo)))
    _require_checked_out(repo, proposal)
    if proposal.files or commit:
        remember(repo, proposal, disk)
    leave_unsaid(repo, [finding.identity for finding in verdict.findings])
    try:
        notes = _write(repo, proposal, disk, commit)
    except (OSError, Failure):
        forget(repo)  # The files were put back.
        raise
    return Outcome(proposal, verdict, tuple(notes))


def commit_message(proposal: Proposal) -> str:
    """Returns the proposal's subject on one line, followed by the committer's trailers."""
    subject = " ".join(proposal.subject.split())
    return "\n".join([subject, "", *signature(proposal.change)]).rstrip()


def _write(repo: Repository, proposal: Proposal, disk: Tree, commit: bool) -> list[str]:
    """Writes a proposal, commits it if asked, and returns lines that say what was done.

    If that fails, the files are put back.
    """
    old = {path: disk.read(path) for path in proposal.files}
    notes = _describe_writes(proposal.files)
    versions = own_edits.versions_to_commit(repo, proposal, disk) if commit else {}
    own_edits.note_writes(repo, old, proposal.files)  # First, in case we are killed.
    try:
        _put(repo, proposal.files, old, proposal.unlinked)
        if commit:
            notes += _commit(repo, proposal, versions)
    except (OSError, Failure):
        _put_back(repo, old, proposal.files)
        with suppress(OSError):
            own_edits.note_writes(repo, proposal.files, old)
        raise
    return notes


def _require_checked_out(repo: Repository, proposal: Proposal) -> None:
    for path in proposal.files:
        if repo.read_working(path) is None and path in unwatched_entries(repo, [path]):
            raise Refused(
                f"{path} is outside this sparse checkout",
                "git sparse-checkout add, with its folder",
            )


def _describe_writes(files: Files) -> list[str]:
    """Returns a line for each file, but none for the entries that go, which may be hundreds."""
    lines = []
    for path, data in files.items():
        if data is not None:
            lines.append(f"wrote {path}")
        elif not is_entry(path):
            lines.append(f"removed {path}")
    return lines


def _put(repo: Repository, files: Files, old: Files, unlinked: Collection[str] = ()) -> None:
    """Writes files and then removes files, so that a moved one always exists somewhere."""
    with repo.snapshot_lock():
        for path, data in files.items():
            if data is not None:
                repo.write_working(
                    path, data, replacing=old[path], follows_link=path not in unlinked
                )
        for path, data in files.items():
            if data is None:
                repo.remove_working(path, replacing=old[path])


def _put_back(repo: Repository, old: Files, written: Files) -> None:
    """Restores the old files, except any that someone else has changed since we wrote it."""
    removals_last = sorted(old, key=lambda path: old[path] is None)
    for path in removals_last:
        if repo.read_working(path) == written[path]:
            with suppress(ChangedMeanwhile):
                _put(repo, {path: old[path]}, written)


def _commit(repo: Repository, proposal: Proposal, versions: Mapping[str, bytes]) -> list[str]:
    """Commits the proposal's paths: as they are on disk, or as `versions` has them."""
    paths = sorted(proposal.paths.intersection(uncommitted_paths(repo)))
    _require_not_ignored(repo, [path for path in proposal.files if path not in paths])
    head = repo.tree(repo.head)
    paths = [path for path in paths if path not in versions or versions[path] != head.read(path)]
    if not paths:
        return ["nothing to commit"]
    left_out = [path for path in paths if path in versions]
    is_made, output = commit_paths(repo, paths, commit_message(proposal), versions)
    repo.forget_head()
    # The git of a run that was killed may have gone on, and made this very commit.
    if not is_made and not set(paths).isdisjoint(uncommitted_paths(repo)):
        for path in left_out:
            output += f"\nif it needs your unstaged edits, first run: {git_on_path('add', path)}"
        raise Refused("the commit failed, so the files are as they were", output)
    if not is_made:
        return ["nothing to commit"]
    own_edits.forget(repo, paths)
    lines = [*output.splitlines(), f"committed {str(repo.head)[:10]}: {proposal.subject}"]
    return lines + [f"your own edits to {some(left_out)} stay unstaged"] * bool(left_out)


def _require_not_ignored(repo: Repository, unlisted: list[str]) -> None:
    """Refuses if git ignores a written file, which is then neither in its status nor HEAD."""
    head = repo.tree(repo.head)
    ignored = [path for path in unlisted if repo.read_working(path) and not head.is_file(path)]
    if ignored:
        raise Refused(
            f"{some(ignored)} is ignored by git, so it cannot be committed", "leave out --commit"
        )
