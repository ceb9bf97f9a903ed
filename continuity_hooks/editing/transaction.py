"""Runs a verb on the working files: under the clone's lock, judged first, whole or not at all."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from continuity_hooks.base.errors import ChangedMeanwhile, Failure, Refused
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.storage import starts_again
from continuity_hooks.base.wording import some
from continuity_hooks.changes.building import on_behalf_of
from continuity_hooks.changes.trailer import TRAILER
from continuity_hooks.changes.working import working_change
from continuity_hooks.core.change import Actor
from continuity_hooks.core.model import Tree, Verdict
from continuity_hooks.editing import unfinished
from continuity_hooks.editing.proposal import Proposal, checked, start_proposal
from continuity_hooks.git.committing import commit_paths
from continuity_hooks.git.index import unwatched_entries
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import uncommitted_paths

Verb = Callable[[Proposal], Proposal]
Files = Mapping[str, bytes | None]  # By path; None where there is no file.


class Outcome(NamedTuple):
    proposal: Proposal
    verdict: Verdict
    notes: tuple[str, ...] = ()

    def noting(self, *lines: str) -> "Outcome":
        return self._replace(notes=(*self.notes, *lines))


@starts_again
def run_verb(repo: Repository, verb: Verb, commit: bool, actor: Actor | None = None) -> Outcome:
    """`actor` is given when the verb is run in this worktree for someone who is in another."""
    with repo.progress_lock():
        start = _start(repo, actor)
        disk = start.change.before.tree  # It keeps each file as it was first read.
        if unfinished.exists(repo):
            unfinished.clear_up_after_git(repo)
        if rest := unfinished.rest_of(repo, start):
            outcome = Outcome(rest, Verdict(), ("this finishes a run that was interrupted",))
            outcome = outcome.noting(*_write(repo, rest, disk, commit))
        elif written := unfinished.half_written(repo):
            notes = _take_back(repo, written)
            start = _start(repo, actor)
            outcome = _run_anew(repo, verb(start), start.change.before.tree, commit).noting(*notes)
        else:
            outcome = _run_anew(repo, verb(start), disk, commit)
        unfinished.forget(repo)
        return outcome


def _start(repo: Repository, actor: Actor | None) -> Proposal:
    change = working_change(repo)
    return start_proposal(on_behalf_of(actor or change.actor, change))


def _take_back(repo: Repository, written: list[str]) -> list[str]:
    """Half of an interrupted run, which cannot be finished and must not be done twice."""
    now = {path: repo.read_working(path) for path in written}
    files = unfinished.without_its_edits(repo, written)
    if not files:
        return [f"an interrupted run had written {some(written)}: look there for anything doubled"]
    _put(repo, files, now)
    return []


def _run_anew(repo: Repository, proposal: Proposal, disk: Tree, commit: bool) -> Outcome:
    proposal, verdict = checked(proposal.touching(*unfinished.paths_of(repo)))
    _require_checked_out(repo, proposal)
    if proposal.files or commit:
        unfinished.remember(repo, proposal, disk)
    try:
        notes = _write(repo, proposal, disk, commit)
    except (OSError, Failure):
        unfinished.forget(repo)  # The files were put back.
        raise
    return Outcome(proposal, verdict, tuple(notes))


def commit_message(proposal: Proposal) -> str:
    subject = " ".join(proposal.subject.split())
    name = proposal.change.actor.name
    if not name:
        return subject
    return f"{subject}\n\n{TRAILER}: {name}"


def _write(repo: Repository, proposal: Proposal, disk: Tree, commit: bool) -> list[str]:
    """Returns lines that say what was done."""
    old = {path: disk.read(path) for path in proposal.files}
    notes = [_describe_write(path, data) for path, data in proposal.files.items()]
    try:
        _put(repo, proposal.files, old, proposal.unlinked)
        if commit:
            notes += _commit(repo, proposal)
    except (OSError, Failure):
        _put_back(repo, old, proposal.files)
        raise
    return notes


def _require_checked_out(repo: Repository, proposal: Proposal) -> None:
    for path in proposal.files:
        if repo.read_working(path) is None and path in unwatched_entries(repo, [path]):
            raise Refused(
                f"{path} is outside this sparse checkout",
                "git sparse-checkout add, with its folder",
            )


def _describe_write(path: str, data: bytes | None) -> str:
    return f"removed {path}" if data is None else f"wrote {path}"


def _put(repo: Repository, files: Files, old: Files, unlinked: Collection[str] = ()) -> None:
    """Removals come last, so that a file which is being moved always exists somewhere."""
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
    """A file that someone else has changed since we wrote it is left as it is."""
    removals_last = sorted(old, key=lambda path: old[path] is None)
    for path in removals_last:
        if repo.read_working(path) == written[path]:
            with suppress(ChangedMeanwhile):
                _put(repo, {path: old[path]}, written)


def _commit(repo: Repository, proposal: Proposal) -> list[str]:
    paths = sorted(proposal.paths.intersection(uncommitted_paths(repo)))
    _require_not_ignored(repo, [path for path in proposal.files if path not in paths])
    if not paths:
        return ["nothing to commit"]
    is_made, output = commit_paths(repo, paths, commit_message(proposal))
    repo.forget_head()
    # The git of a run that was killed may have gone on, and made this very commit.
    if not is_made and not set(paths).isdisjoint(uncommitted_paths(repo)):
        raise Refused("the commit failed, so the files are as they were", output)
    if not is_made:
        return ["nothing to commit"]
    return [*output.splitlines(), f"committed {str(repo.head)[:10]}: {proposal.subject}"]


def _require_not_ignored(repo: Repository, unlisted: list[str]) -> None:
    """A written file that is neither in `git status` nor in HEAD is one that git ignores."""
    head = repo.tree(repo.head)
    ignored = [path for path in unlisted if repo.read_working(path) and not head.is_file(path)]
    if ignored:
        raise Refused(
            f"{some(ignored)} is ignored by git, so it cannot be committed", "leave out --commit"
        )
