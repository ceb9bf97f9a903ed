"""Runs a verb on the working files: under the clone's lock, judged first, whole or not at all."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from continuity_hooks.base.errors import Failure, Refused
from continuity_hooks.base.wording import some
from continuity_hooks.changes.building import on_behalf_of
from continuity_hooks.changes.trailer import TRAILER
from continuity_hooks.changes.working import working_change
from continuity_hooks.core.change import Actor
from continuity_hooks.core.model import Verdict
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


def run_verb(repo: Repository, verb: Verb, commit: bool, actor: Actor | None = None) -> Outcome:
    """`actor` is given when the verb is run in this worktree for someone who is in another."""
    with repo.progress_lock():
        change = working_change(repo)
        start = start_proposal(on_behalf_of(actor or change.actor, change))
        proposal, verdict = checked(verb(start))
        notes = _write(repo, proposal, commit)
        return Outcome(proposal, verdict, tuple(notes))


def commit_message(proposal: Proposal) -> str:
    subject = " ".join(proposal.subject.split())
    name = proposal.change.actor.name
    if not name:
        return subject
    return f"{subject}\n\n{TRAILER}: {name}"


def _write(repo: Repository, proposal: Proposal, commit: bool) -> list[str]:
    """Returns lines that say what was done."""
    old = {path: repo.read_working(path) for path in proposal.files}
    _require_checked_out(repo, old)
    notes = [_describe_write(path, data) for path, data in proposal.files.items()]
    try:
        _put(repo, proposal.files, proposal.unlinked)
        if commit:
            notes += _commit(repo, proposal)
    except (OSError, Failure):
        _put_back(repo, old, proposal.files)
        raise
    return notes


def _require_checked_out(repo: Repository, working: Files) -> None:
    for path, data in working.items():
        if data is None and path in unwatched_entries(repo, [path]):
            raise Refused(
                f"{path} is outside this sparse checkout",
                "git sparse-checkout add, with its folder",
            )


def _describe_write(path: str, data: bytes | None) -> str:
    return f"removed {path}" if data is None else f"wrote {path}"


def _put(repo: Repository, files: Files, unlinked: Collection[str] = ()) -> None:
    """Removals come last, so that a file which is being moved always exists somewhere."""
    with repo.snapshot_lock():
        for path, data in files.items():
            if data is not None:
                repo.write_working(path, data, follows_link=path not in unlinked)
        for path, data in files.items():
            if data is None:
                repo.remove_working(path)


def _put_back(repo: Repository, old: Files, written: Files) -> None:
    """A file that someone else has changed since we wrote it is left as it is."""
    ours = {path: data for path, data in old.items() if repo.read_working(path) == written[path]}
    _put(repo, ours)


def _commit(repo: Repository, proposal: Proposal) -> list[str]:
    paths = sorted(proposal.paths.intersection(uncommitted_paths(repo)))
    _require_not_ignored(repo, [path for path in proposal.files if path not in paths])
    if not paths:
        return ["nothing to commit"]
    is_made, output = commit_paths(repo, paths, commit_message(proposal))
    if not is_made:
        raise Refused("the commit failed, so the files are as they were", output)
    repo.forget_head()
    return [*output.splitlines(), f"committed {str(repo.head)[:10]}: {proposal.subject}"]


def _require_not_ignored(repo: Repository, unlisted: list[str]) -> None:
    """A written file that is neither in `git status` nor in HEAD is one that git ignores."""
    head = repo.tree(repo.head)
    ignored = [path for path in unlisted if repo.read_working(path) and not head.is_file(path)]
    if ignored:
        raise Refused(
            f"{some(ignored)} is ignored by git, so it cannot be committed", "leave out --commit"
        )
