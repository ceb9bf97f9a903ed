"""Runs a verb on the integration branch, from any worktree: in this clone, or through its remote."""

import posixpath
import random
import time

from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.changes.building import on_integration_branch
from continuity_hooks.changes.identity import VARIABLE
from continuity_hooks.core.change import Change
from continuity_hooks.editing.proposal import checked, start_proposal
from continuity_hooks.editing.transaction import Outcome, Verb, commit_message, run_verb
from continuity_hooks.engine.config import open_project, required_config
from continuity_hooks.git import refs
from continuity_hooks.git.committing import commit_on_top
from continuity_hooks.git.index import stage_entry, staged_tree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.git.status import uncommitted_paths
from continuity_hooks.git.worktrees import list_worktrees

PUSH_ATTEMPTS = 30


def commit_on_integration(repo: Repository, here: Change, verb: Verb) -> tuple[Outcome, str]:
    """Returns the branch's new tip too. The caller holds the lock."""
    name = here.integration_branch
    tip = repo.resolve(f"refs/heads/{name}")
    if tip is None:
        raise Refused(
            f"this clone has no branch {name or 'to integrate on'}", "create it, or use --push"
        )
    outcome, commit = _on_top_of(
        repo, here, verb, tip
    )  # Also shows that the task is committed there.
    home = next(
        (
            worktree
            for worktree in list_worktrees(repo)
            if worktree.branch == name and worktree.exists
        ),
        None,
    )
    if home is None:
        repo.git.run(
            "update-ref", "-m", outcome.proposal.subject, f"refs/heads/{name}", commit, tip
        )
        return outcome._replace(
            notes=(f"committed {commit[:10]} on {name}",) * (commit != tip)
        ), commit
    with open_repository(home.path) as there:
        there.git.environment[VARIABLE] = here.actor.name
        if outcome.proposal.paths.isdisjoint(uncommitted_paths(there)):
            return run_verb(there, verb, True, here.actor), there.head or tip
        if commit == tip:
            return outcome, tip
        # The file holds other edits, which are not ours to commit: it gets the claim, and so does the branch.
        staged, made = staged_tree(there), repo.tree(commit)
        for path in outcome.proposal.files:
            if staged.entry(path) != repo.tree(tip).entry(path):
                raise Refused(
                    f"{path} has staged edits in {home.path}", "commit or unstage them first"
                )
        notes = run_verb(there, verb, False, here.actor).notes
        repo.git.run(
            "update-ref", "-m", outcome.proposal.subject, f"refs/heads/{name}", commit, tip
        )
        for path in outcome.proposal.files:
            stage_entry(
                there, path, made.entries(posixpath.dirname(path))[posixpath.basename(path)]
            )
        return outcome._replace(
            notes=(*notes, f"committed {commit[:10]} on {name}, without your other edits")
        ), commit


def push_to_integration(repo: Repository, here: Change, verb: Verb) -> tuple[Outcome, str]:
    """The remote moves a branch only from the tip that was checked, so of two racers one has to start again."""
    name = here.integration_branch
    remote, remote_branch, tracking = refs.remote_of(repo, name)
    tip, refusal = None, ""
    for attempt in range(PUSH_ATTEMPTS):
        status, output = repo.git.as_user(
            "fetch", "-q", "--no-tags", remote, f"+{remote_branch}:{tracking}"
        )
        fetched = repo.resolve(tracking)
        if status or fetched is None:
            raise CannotCheck(f"could not fetch {name} from {remote}", output)
        if fetched == tip and "lock" not in refusal:
            break  # Nobody got in first, so trying again would change nothing.
        tip = fetched
        outcome, commit = _on_top_of(repo, here, verb, tip)
        status, refusal = (
            repo.git.as_user("push", "-q", remote, f"{commit}:{remote_branch}")
            if commit != tip
            else (0, "")
        )
        if not status:
            repo.git.attempt("update-ref", tracking, commit, tip)
            notes = (f"pushed {commit[:10]} to {remote}",) * (commit != tip)
            return outcome._replace(notes=notes + _catch_up(repo, name, commit)), commit
        time.sleep(random.uniform(0, 0.05 * (attempt + 1)))
    raise Refused(f"{remote} refused the push, so nothing is claimed", refusal)


def _on_top_of(repo: Repository, here: Change, verb: Verb, tip: str) -> tuple[Outcome, str]:
    tree = repo.tree(tip)
    config = required_config(tree, f" on {here.integration_branch}") or here.config
    project = open_project(tree, config.layout)
    change = on_integration_branch(here, project, config)
    proposal, verdict = checked(verb(start_proposal(change)))
    commit = (
        commit_on_top(repo, tip, proposal.files, commit_message(proposal))
        if proposal.files
        else tip
    )
    return Outcome(proposal, verdict), commit


def _catch_up(repo: Repository, name: str, commit: str) -> tuple[str, ...]:
    if (
        repo.checked_out_branch != name
        or not repo.git.as_user("merge", "-q", "--ff-only", commit)[0]
    ):
        return ()
    return (f"{name} here could not be fast-forwarded to it; run: git pull",)
