"""Runs a verb on the working files: under the clone's lock, checked first, and whole or not at all."""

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


class Outcome(NamedTuple):
    proposal: Proposal
    verdict: Verdict
    notes: tuple[str, ...] = ()


def run_verb(repo: Repository, verb: Verb, commit: bool, actor: Actor | None = None) -> Outcome:
    """`actor` is given when the verb is run in this worktree for someone who is in another."""
    with repo.progress_lock():
        change = working_change(repo)
        proposal, verdict = checked(
            verb(start_proposal(on_behalf_of(actor or change.actor, change)))
        )
        return Outcome(proposal, verdict, _write(repo, proposal, commit))


def commit_message(proposal: Proposal) -> str:
    name = proposal.change.actor.name
    return " ".join(proposal.subject.split()) + (f"\n\n{TRAILER}: {name}" if name else "")


def _write(repo: Repository, proposal: Proposal, commit: bool) -> tuple[str, ...]:
    old = {path: repo.read_working(path) for path in proposal.files}
    for path, data in old.items():
        if data is None and path in unwatched_entries(repo, [path]):
            raise Refused(
                f"{path} is outside this sparse checkout",
                "git sparse-checkout add, with its folder",
            )
    try:
        _put(repo, proposal.files, proposal.unlinked)
        notes = tuple(
            f"{'removed' if data is None else 'wrote'} {path}"
            for path, data in proposal.files.items()
        )
        return notes + _commit(repo, proposal) if commit else notes
    except (OSError, Failure):
        _put(
            repo,
            {
                path: data
                for path, data in old.items()
                if repo.read_working(path) == proposal.files[path]
            },
        )
        raise


def _put(
    repo: Repository, files: Mapping[str, bytes | None], unlinked: Collection[str] = ()
) -> None:
    """Removals come last, so that a file which is being moved always exists somewhere."""
    with repo.snapshot_lock():
        for path, data in sorted(files.items(), key=lambda file: file[1] is None):
            if data is None:
                repo.remove_working(path)
            else:
                repo.write_working(path, data, follows_link=path not in unlinked)


def _commit(repo: Repository, proposal: Proposal) -> tuple[str, ...]:
    paths = sorted(proposal.paths.intersection(uncommitted_paths(repo)))
    if ignored := [
        p
        for p in proposal.files
        if p not in paths and repo.read_working(p) and not repo.tree(repo.head).is_file(p)
    ]:
        raise Refused(
            f"{some(ignored)} is ignored by git, so it cannot be committed", "leave out --commit"
        )
    if not paths:
        return ("nothing to commit",)
    is_made, output = commit_paths(repo, paths, commit_message(proposal))
    if not is_made:
        raise Refused("the commit failed, so the files are as they were", output)
    repo.forget_head()
    return (*output.splitlines(), f"committed {str(repo.head)[:10]}: {proposal.subject}")
